package inspect_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

func (c *talk) explains(tool, arguments string) inspect.Explanation {
	return c.Explain(tool, jsonvalue.Parse(arguments), "")
}

// claims gives a line for each value of a call about which something is said.
func (c *talk) claims(tool, arguments string) []string {
	var lines []string
	explanation := c.explains(tool, arguments)
	explanation.Arguments.Walk(func(path string, m *inspect.Meaning) {
		var words []string
		switch {
		case m.Effect == inspect.Kept && !m.Value.Container():
			words = append(words, "kept")
		case m.Effect == inspect.Inserted:
			words = append(words, "added")
		case m.Old.Type != jsonvalue.Absent:
			words = append(words, "was "+m.Old.Text)
		}
		for _, item := range m.Dropped {
			words = append(words, "drops "+item.String())
		}
		if len(m.Is) > 0 {
			words = append(words, "("+m.Is.String()+")")
		}
		if len(words) > 0 {
			lines = append(lines, path+" "+strings.Join(words, " "))
		}
	})
	return lines
}

func hotel() *talk {
	return new(talk).
		calls("get_booking", `{"booking_id":"H-2291"}`, `{"booking_id":"H-2291","guest":{"name":"Lena Roth"},
			"name":"Lena Roth","status":"confirmed","check_in":"2027-03-12","room_id":"R-12","guests":2,"card_id":"card_1"}`).
		calls("search_rooms", `{"check_in":"2027-03-14"}`,
			strconv.Quote(`{"results":[{"room_id":"R-40","name":"Garden suite","price":240.00,"currency":"EUR"}]}`)).
		calls("search_rooms", `{"check_in":"2027-03-20"}`, `[{"room_id":"R-40","name":"Garden suite","price":310}]`).
		calls("list_cards", `{}`, `{"card_7731":{"brand":"visa","last4":"4451","cvv":"123","token":"tok_9f8e7d6c"}}`)
}

func retail() *talk {
	return new(talk).
		calls("get_user_details", `{"user_id":"ann_42"}`, `{"name":{"first_name":"Ann","last_name":"Wu"},
			"address":{"street":"1 Elm St","city":"Austin","zip":"07301"},"orders":["#W100"],
			"payment_methods":{"gift_9":{"id":"gift_9","source":"gift_card","balance":60}}}`).
		calls("get_order_details", `{"order_id":"#W100"}`, `{"order_id":"#W100","user_id":"ann_42","status":"pending",
			"amount":49.99,"reason":"gift","address":{"street":"9 Oak Rd","city":"Austin"},"tags":["gift","rush"],
			"items":[{"name":"Mug","product_id":"77","item_id":"1001","price":9.99,"quantity":1},
				{"name":"Shirt","product_id":"88","item_id":"2001","price":40,"quantity":1}],
			"payment_history":[{"payment_method_id":"gift_9","amount":49.99}]}`).
		calls("get_product_details", `{"product_id":"88"}`, `{"name":"Shirt","product_id":"88","variants":{
			"2001":{"item_id":"2001","options":{"size":"M"},"price":45},
			"2002":{"item_id":"2002","options":{"size":"L"},"available":false,"price":46}}}`)
}

func telecom() *talk {
	return new(talk).
		calls("get_customer_by_phone", `{"phone":"555-0100"}`,
			`{"customer_id":"C1","full_name":"Raj Rao","status":"Active","line_ids":["L1"]}`).
		calls("get_details_by_id", `{"id":"L1"}`, `{"line_id":"L1","status":"Suspended","plan_id":"P1","roaming":false}`).
		calls("get_details_by_id", `{"id":"P2"}`, `{"plan_id":"P2","name":"Unlimited","price":65}`)
}

func tickets() *talk {
	const ticket = `{"data":{"id":7,"fields":{"summary":"Login fails","status":"open",
		"assignee":{"id":"u1","name":"Bo"}}}}`
	return new(talk).
		calls("mcp__desk__getTicket", `{"id":7}`, `{"content":[{"type":"text","text":`+strconv.Quote(ticket)+`}]}`).
		calls("mcp__desk__listUsers", `{}`, `[{"id":7,"name":"Cy","status":"away"},{"id":"u2","name":"Di","status":"busy"}]`)
}

func bank() *talk {
	return new(talk).
		calls("list_accounts", `{"customer_id":"K-5"}`, `{"accounts":[
			{"customer_id":"K-5","account_id":"A-1","type":"checking","balance":900,"daily_limit":500,"pin":"4321"},
			{"customer_id":"K-5","account_id":"A-2","type":"savings","balance":20}]}`).
		calls("list_transactions", `{"account_id":"A-1"}`, `[{"account_id":"A-1","amount":12,"status":"posted"}]`)
}

func TestSaysWhatACallMeans(t *testing.T) {
	const order, ann = "order_id (pending · amount 49.99 · reason gift)", "user_id (Ann Wu)"
	for name, test := range map[string]struct {
		talk            *talk
		tool, arguments string
		want            []string
	}{
		"a change, with the room as it was found for that date": {
			hotel(), "change_booking",
			`{"booking_id":"H-2291","check_in":"2027-03-14","room_id":"R-40","card_id":"card_7731","guests":2.0}`,
			[]string{
				"booking_id (Lena Roth · confirmed)", "check_in was 2027-03-12",
				"room_id was R-12 (Garden suite · price 240.00 EUR)", "card_id (visa · last4 4451)", "guests kept",
			},
		},
		"a room that was found for two dates":   {hotel(), "hold_room", `{"room_id":"R-40"}`, nil},
		"a room that was found for other dates": {hotel(), "book_room", `{"room_id":"R-40","check_in":"2027-05-01"}`, nil},
		"a number that may be a difference": {
			hotel(), "increase_booking", `{"booking_id":"H-2291","guests":1}`,
			[]string{"booking_id (Lena Roth · confirmed · check in 2027-03-12 · guests 2)"},
		},
		"a refund changes no amount": {
			retail(), "refund_order", `{"order_id":"W100","amount":10,"reason":"late"}`, []string{order},
		},
		"a part's amount is not the whole's": {
			retail(), "update_order_payment", `{"order_id":"#W100","amount":10,"payment_method_id":"gift_9"}`,
			[]string{order, "payment_method_id (gift_card · balance 60)"},
		},
		"a new thing changes nothing": {
			retail(), "create_order", `{"user_id":"ann_42","address":{"city":"Waco"}}`, []string{ann},
		},
		"flat arguments for a nested part": {
			retail(), "modify_user_address", `{"user_id":"ann_42","city":"Waco","zip":"07301"}`,
			[]string{ann, "city was Austin", "zip kept"},
		},
		"the named record, of two that have the field": {
			retail(), "update_order", `{"user_id":"ann_42","order_id":"#W100","address":{"street":"2 Ash Ln"}}`,
			[]string{"user_id kept (Ann Wu)", order, "address.street was 9 Oak Rd"},
		},
		"an exchange lists only some items": {
			retail(), "modify_order_items", `{"order_id":"#W100","item_ids":["2001"],"new_item_ids":["2002"]}`,
			[]string{
				order, "item_ids[] (Shirt · price 40 · quantity 1)",
				"new_item_ids[] (available false · price 46 · of Shirt · size L)",
			},
		},
		"lists": {
			retail(), "update_order",
			`{"order_id":"#W100","items":[{"item_id":"2001","quantity":3},{"item_id":"3003"}],"tags":["rush","vip"]}`,
			[]string{
				order, "items drops 1001 · Mug · price 9.99 · quantity 1",
				"items[].item_id kept (Shirt · price 40)", "items[].quantity was 1", "items[] added",
				"tags drops gift", "tags[] kept", "tags[] added",
			},
		},
		"an item of an order": {
			retail(), "update_order_item", `{"order_id":"#W100","item_id":"1001","quantity":2}`,
			[]string{order, "item_id (Mug · price 9.99)", "quantity was 1"},
		},
		"a tool named after the field that it sets": {
			telecom(), "change_plan", `{"customer_id":"C1","line_id":"L1","plan_id":"P2"}`,
			[]string{
				"customer_id (Raj Rao · Active)", "line_id (Suspended · roaming false)",
				"plan_id was P1 (Unlimited · price 65)",
			},
		},
		"the status of something that has no record": {
			telecom(), "update_subscription", `{"customer_id":"C1","status":"Paused"}`,
			[]string{"customer_id (Raj Rao · Active)"},
		},
		"a key that says new, in any language's tool": {
			telecom(), "tarif_wechseln", `{"line_id":"L1","new_plan_id":"P9"}`,
			[]string{"line_id (Suspended · roaming false)", "new_plan_id was P1"},
		},
		"one number for two kinds, in an MCP block": {
			tickets(), "mcp__desk__updateTicket", `{"id":7,"changes":{"status":"closed","assigneeId":"u2"}}`,
			[]string{"id (Login fails · assignee Bo)", "changes.status was open", "changes.assigneeId was u1 (Di · busy)"},
		},
		"a number of a third kind": {tickets(), "close_invoice", `{"invoice_id":7}`, nil},
		"the assignee's status is not the ticket's": {
			tickets(), "update_ticket", `{"ticket_id":8,"assignee_id":"u2","status":"closed"}`,
			[]string{"assignee_id (Di · busy)"},
		},
		"a transfer": {
			bank(), "transfer", `{"customer_id":"K-5","from_account":"A-1","to_account":"A-2","amount":50}`,
			[]string{"from_account (checking · balance 900 · daily limit 500)", "to_account (savings · balance 20)"},
		},
		"an id whose key does not say so": {
			new(talk).calls("hole_bestellung", `{}`, `{"bestellung":"B-77","kunde":{"name":"Lena"},"betrag":12}`),
			"erstatte", `{"bestellung":"B-77","betrag":5}`, []string{"bestellung (kunde Lena · betrag 12)"},
		},
		"a number in a row of no known kind": {
			new(talk).calls("query", `{}`, `[{"id":5,"name":"Widget"}]`), "delete_user", `{"id":5}`, nil,
		},
		"the same number in another repository": {
			new(talk).calls("get_issue", `{"repo":"a","issue_number":12}`, `{"number":12,"state":"open"}`),
			"update_issue", `{"repo":"b","issue_number":12,"state":"closed"}`, nil,
		},
		"a field of one part, but not of two": {
			new(talk).calls("get_user", `{}`, `{"id":"u1","prefs":{"lang":"de"},"home":{"city":"Ulm"},"work":{"city":"Rom"}}`),
			"update_user", `{"id":"u1","lang":"fr","city":"Pau"}`, []string{"lang was de"},
		},
		"the same id in another region": {
			new(talk).calls("list_services", `{"region":"eu"}`, `[{"service_id":"web-01","region":"eu","replicas":2}]`),
			"update_service", `{"service_id":"web-01","region":"us","replicas":2}`, nil,
		},
		"the same id under another value that its look-up needed": {
			new(talk).calls("get_rule", `{"id":"R-1","site":"ulm"}`, `{"id":"R-1","site":"ulm","port":22}`),
			"update_rule", `{"id":"R-1","site":"rom","port":22}`, nil,
		},
		"a value that a list was only filtered by": {
			new(talk).calls("list_tickets", `{"status":"open"}`, `[{"ticket_id":"T-1","status":"open"}]`),
			"update_ticket", `{"ticket_id":"T-1","status":"closed"}`, []string{"status was open"},
		},
		"a name that is kept as a tag": {
			new(talk).calls("describe_instances", `{}`,
				`[{"InstanceId":"i-0def5678","Tags":[{"Key":"Team","Value":"ops"},{"Key":"Name","Value":"prod-db"}]}]`),
			"terminate_instances", `{"InstanceIds":["i-0def5678"]}`, []string{"InstanceIds[] (prod-db)"},
		},
		"a secret is not compared": {
			bank(), "update_account", `{"account_id":"A-1","dailyLimit":"5000","pin":"0000"}`,
			[]string{"account_id (checking · balance 900)", "dailyLimit was 500"},
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, test.want, test.talk.claims(test.tool, test.arguments)) })
	}
}

func TestUsesTheLatestRecord(t *testing.T) {
	const first, second = `{"booking_id":"H-2291","guests":3}`, `{"booking_id":"H-2291","guests":4}`
	const whole = `{"booking_id":"H-2291","name":"Lena Roth","status":"confirmed","check_in":"2027-03-12",
		"room_id":"R-12","guests":3}`
	for result, want := range map[string]string{
		whole: "3",
		`{"booking_id":"H-2291","guests":3,"status":"ok"}`:       "3",
		`{"error":"no room","booking_id":"H-2291","guests":3}`:   "2",
		`{"content":[{"type":"text","text":"Error: no room"}]}`:  "2",
		`{"status":"rejected","rationale":"no"}`:                 "2",
		`{"booking_id":"H-2291","guests":3,"status":"rejected"}`: "3",
		`"Done"`: "",
	} {
		guests := hotel().calls("change_booking", first, result).explains("change_booking", second).Arguments.Item(1)
		assert.Equal(t, want, guests.Old.Text, result)
	}
}

func TestForgetsWhatAnEarlierCallMayHaveChanged(t *testing.T) {
	const transfer = `{"from_account":"A-1","amount":50}`
	assert.Equal(t, []string{"from_account (checking · daily limit 500)"},
		bank().calls("transfer", transfer, `{"transfer_id":"T-1","status":"sent"}`).claims("transfer", transfer))

	const refund = `{"order_id":"#W100","amount":10}`
	refunded := `{"order_id":"#W100","amount":10,"status":"refunded"}`
	assert.Equal(t, []string{"order_id (refunded · reason gift)"},
		retail().calls("refund_order", refund, refunded).claims("refund_order", refund))
	assert.Empty(t, new(talk).calls("refund_order", refund, refunded).claims("refund_order", refund))
}

func TestClaimsNoValueAfterACallThatDoesNotSayWhatItChanged(t *testing.T) {
	for tool, arguments := range map[string]string{
		"run_sql":       `{"sql":"UPDATE deals SET stage = 'lost' WHERE id = 'D-9'"}`,
		"update_deal":   `{"deal_id":"D-9","outcome":"lost"}`,
		"advance_deal":  `{"deal_id":"D-9"}`,
		"escalate_deal": `{"deal_id":"D-9"}`,
	} {
		for _, answer := range []string{`"ok"`, `{"deal_id":"D-9","ok":true}`} {
			claims := new(talk).calls("get_deal", `{}`, `{"deal_id":"D-9","name":"Acme","stage":"open","priority":"low"}`).
				calls(tool, arguments, answer).claims("update_deal", `{"deal_id":"D-9","stage":"open","priority":"high"}`)
			assert.Equal(t, []string{"deal_id (Acme)"}, claims, tool+" "+answer)
		}
	}
}

func TestWhatAnEarlierCallLeavesOfARecord(t *testing.T) {
	const tried = `{"id":"A-1","name":"Main","limit":500,"city":"Ulm"}`
	for _, test := range []struct {
		tool, arguments, answer string
		want                    []string
	}{
		{"set_field", `{"id":"A-1","field":"limit","value":1}`, `"ok"`, []string{"city kept"}},
		{"update_account", `{"id":"A-1","ops":[{"path":"/limit","value":1}]}`, `"ok"`, []string{"city kept"}},
		{"preview_account", `{"id":"A-1","limit":500}`, tried, []string{"limit was 900", "city kept"}},
		{"update_account", `{"id":"A-1","limit":500,"dry_run":true}`, tried, []string{"limit was 900", "city kept"}},
	} {
		claims := new(talk).calls("get_account", `{}`, `{"id":"A-1","name":"Main","limit":900,"city":"Ulm"}`).
			calls(test.tool, test.arguments, test.answer).claims("update_account", `{"id":"A-1","limit":500,"city":"Ulm"}`)
		assert.Equal(t, append([]string{"id (Main)"}, test.want...), claims, test.arguments)
	}
}

func TestAnObjectThatLeavesOutAFieldIsNotCalledUnchanged(t *testing.T) {
	address := retail().explains("update_order", `{"order_id":"#W100","address":{"city":"Austin"}}`).Arguments.Item(1)
	assert.Equal(t, inspect.NotKnown, address.Effect)
	assert.Equal(t, inspect.Kept, address.Item(0).Effect)
}

func TestAPriceHoldsOnlyWhereItWasQuoted(t *testing.T) {
	const order, paid = `{"items":[{"item_id":"I-5"}],"speed":"express"}`,
		`{"order_id":"W-1","items":[{"item_id":"I-5","name":"Lamp","price":53}]}`
	assert.Equal(t, []string{"items[].item_id (Lamp)"},
		new(talk).calls("get_order", `{}`, paid).claims("place_order", order))
	assert.Equal(t, []string{"items[].item_id (Lamp · express price 70)"}, new(talk).
		calls("search", `{}`, `[{"item_id":"I-5","name":"Lamp","prices":{"standard":60,"express":70}}]`).
		calls("get_order", `{}`, paid).claims("place_order", order))
}

func TestAClaimNamesItsRecord(t *testing.T) {
	room := hotel().explains("change_booking", `{"booking_id":"H-2291","room_id":"R-40","check_in":"2027-03-14"}`).
		Arguments.Item(1)
	require.Len(t, room.IsFrom, 1)
	assert.Equal(t, "from search_rooms", room.IsFrom[0].Origin())
	assert.Equal(t, 3, room.IsFrom[0].Message)
	assert.Equal(t, "results[0]", room.IsFrom[0].At)
	assert.Equal(t, "Garden suite", room.IsFrom[0].Record.Get("name").Text)
	require.Len(t, room.EffectFrom, 1)
	assert.Equal(t, 1, room.EffectFrom[0].Message)
}

func TestReadsNothingAfterTheCall(t *testing.T) {
	const change = `{"booking_id":"H-2291","guests":3}`
	explanation := hotel().says("user", "We are three now").calls("change_booking", change, change).
		says("user", "Thank you, that is all").Explain("change_booking", jsonvalue.Parse(change), "call_1")
	assert.Equal(t, "2", explanation.Arguments.Item(1).Old.Text)
	assert.Equal(t, "We are three now", explanation.Asked.Last.Text)
}

func TestFindsWhatWasAsked(t *testing.T) {
	const request, offer = "Move my stay to the 14th.", "Only a suite is free. Shall I book it?"
	const task = "Fix the tax rounding"
	for name, test := range map[string]struct {
		// turns alternate, from the user's on. An empty one is left out.
		turns []string
		want  [3]string
	}{
		"a request":  {[]string{"Hello there, how are you", "Well.", request}, [3]string{2: request}},
		"a greeting": {[]string{"", "How can I help?", request}, [3]string{2: request}},
		"agreement, past the details": {
			[]string{request, "Your booking?", "It is H-2291, I think", offer, "Sure, use the card ending 1234, thanks"},
			[3]string{request, offer, "Sure, use the card ending 1234, thanks"},
		},
		"in Japanese": {
			[]string{"宿泊を14日に変更してください。", "スイートを予約します。", "はい、それでお願いします。ありがとう。"},
			[3]string{"宿泊を14日に変更してください。", "スイートを予約します。", "はい、それでお願いします。ありがとう。"},
		},
		"a choice in Finnish": {
			[]string{request, "Sviitti vai huone?", "Otan sviitin kiitos paljon"},
			[3]string{request, "Sviitti vai huone?", "Otan sviitin kiitos paljon"},
		},
		"continue":               {[]string{task, "I changed tax.go.", "Please continue."}, [3]string{2: task}},
		"continue, as an answer": {[]string{task, "Push it?", "continue"}, [3]string{task, "Push it?", "continue"}},
		"a host's words": {
			[]string{
				"<system-reminder>a</system-reminder>\n" + task + "\n<system-reminder>b</system-reminder>", "Done.",
				"# AGENTS.md instructions for /srv\n<INSTRUCTIONS>x</INSTRUCTIONS>", "", "<bash-stdout>ok</bash-stdout>", "",
				"Stop hook feedback:\nrun the tests", "", "<environment_context>\n<cwd>/srv", "",
				"<command-name>/model</command-name>", "", "<local-command-stdout>Set</local-command-stdout>", "",
				"[Request interrupted by user]",
			},
			[3]string{2: task},
		},
		"a slash command": {
			[]string{"<command-message>review</command-message>\n" +
				"<command-name>/review</command-name>\n<command-args>PR 12</command-args>"},
			[3]string{2: "/review PR 12"},
		},
		"the user's own markup": {[]string{"Why is <skill> in <b>this</b>?"}, [3]string{2: "Why is <skill> in <b>this</b>?"}},
		"a secret":              {[]string{"Log in with password=hunter22x"}, [3]string{2: "Log in with password=•••"}},
	} {
		t.Run(name, func(t *testing.T) {
			conversation := new(talk)
			for i, text := range test.turns {
				if text != "" {
					conversation.says([]string{"user", "agent"}[i%2], text)
				}
			}
			asked := conversation.calls("look", `{}`, `"ok"`).explains("act", `{}`).Asked
			assert.Equal(t, test.want, [3]string{asked.Request.Text, asked.Proposal.Text, asked.Last.Text})
		})
	}
}

func TestCutsLongWordsToTheirTellingPart(t *testing.T) {
	asked := new(talk).says("user", "Please move my stay, since my train was cancelled, to the 14th").
		says("agent", "Thank you for waiting. I have looked at every room that we have.\n\n1. **Suite**: €240\n"+
			"2. Breakfast: €20\n\nWe look forward to having you here with us. Shall I book it?").
		says("user", "Yes").explains("book", `{}`).Asked
	assert.Equal(t, "… 1. Suite: €240 2. Breakfast: €20 … Shall I book it?", asked.Proposal.Within(70))
	assert.Equal(t, "Please move my stay, … to the 14th", asked.Request.Within(36))
	for most := 1; most < 200; most++ {
		assert.LessOrEqual(t, len([]rune(asked.Proposal.Within(most))), most)
		assert.LessOrEqual(t, len([]rune(asked.Request.Within(most))), most)
	}
}

func TestOneLineOfAProposalKeepsItsFiguresBeforeItsClosingPhrase(t *testing.T) {
	asked := new(talk).says("user", "Move my stay").
		says("agent", "I will move your stay to the garden suite, and charge the card that you gave me a further €90. "+
			"Please confirm that I should go ahead.").
		says("user", "Yes").explains("book", `{}`).Asked
	assert.Equal(t, "… I will move your stay to the garden … me a further €90. …", asked.Proposal.Within(64))
	for most := 1; most < 200; most++ {
		assert.LessOrEqual(t, len([]rune(asked.Proposal.Within(most))), most)
	}
}

func BenchmarkExplain(b *testing.B) {
	for name, rows := range map[string]int{"1000 messages": 3, "16 MiB": 360} {
		conversation := new(talk).says("user", "Change it")
		for i := range 500 {
			var items []string
			for j := range rows {
				items = append(items, fmt.Sprintf(
					`{"item_id":"I-%d","name":"A thing with a name","price":12.5,"options":{"size":"M","n":%d}}`, j, i))
			}
			conversation.calls("get_order", `{"order_id":"W-1"}`,
				`{"order_id":"W-1","status":"open","items":[`+strings.Join(items, ",")+`]}`)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				conversation.explains("update_order", `{"order_id":"W-1","items":[{"item_id":"I-1"},{"item_id":"I-2"}]}`)
			}
		})
	}
}
