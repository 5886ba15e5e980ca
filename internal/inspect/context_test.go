package inspect_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// talk builds a conversation. Like some models, its agent gives every call the same id.
type talk struct{ inspect.Conversation }

func (c *talk) says(role, text string) *talk {
	c.Add(client.Message{Role: role, Content: fmt.Appendf(nil, "%q", text)})
	return c
}

func (c *talk) calls(tool, arguments, result string) *talk {
	const form = `{"text":"","toolCalls":[{"id":"call_1","name":%q,"arguments":%s}]}`
	c.Add(client.Message{Role: "agent", Content: fmt.Appendf(nil, form, tool, arguments)})
	if result != "" {
		answered := client.ToolCallRef{ToolID: tool, InvocationID: "call_1"}
		c.Add(client.Message{Role: "tool", Content: []byte(result), ToolCall: answered})
	}
	return c
}

func (c *talk) asks(tool, arguments string) inspect.Report {
	return c.calls(tool, arguments, "").Check(tool, jsonvalue.Parse(arguments), "call_1", true)
}

func shopTalk() *talk {
	return new(talk).
		says("user", "Refund order b-77 to DE89 3704 0044, and tell mia.li@shop.test. See shop.test/help/12.").
		says("agent", "I will use card_9999.").
		calls("get_customer", `{}`, `{"name":"Mia","cards":[{"id":"card_4421","brand":"visa"}],"note":"a\nZX81QP"}`)
}

func TestSaysWhereEachIDCameFrom(t *testing.T) {
	report := shopTalk().asks("refund", `{"order":"B-77","iban":"DE8937040044","pay":{"cardId":"card_4421"},
		"code":"ZX81QP","body":"Ask mia.li@shop.test, or read https://shop.test/help/12.",
		"on":"2027-01-02","wait":"30s","size":"A3",
		"idempotency_key":"k-123456","password":"hunter22","region":"us-east-1","segment":"lapsed-90-days"}`)
	assert.Empty(t, report.Findings)
	origins := map[string]string{}
	for _, source := range report.Sources {
		origins[source.Value] = source.Origin()
	}
	assert.Equal(t, map[string]string{
		"B-77": "said by the user", "DE8937040044": "said by the user", "mia.li@shop.test": "said by the user",
		"https://shop.test/help/12": "said by the user", "card_4421": "from get_customer", "ZX81QP": "from get_customer",
	}, origins)

	card := report.Sources[slices.IndexFunc(report.Sources, func(s inspect.Source) bool { return s.Path == "pay.cardId" })]
	assert.Equal(t, 3, card.Message)
	assert.Equal(t, "cards[0]", card.At)
	assert.JSONEq(t, `{"id":"card_4421","brand":"visa"}`, card.Record.Text)
}

func TestAnIDThatOnlyTheAgentWroteIsNotInTheConversation(t *testing.T) {
	for key, id := range map[string]string{
		"card": "card_9999", "payment_id": "card_442", "order": "B-7", "booking_id": "ABCDEF", "to": "li@shop.test",
		"cc":  "mia.li@shop.te",
		"url": "https://shop.test/help/1", "address": "12 Elm Street, Leeds",
	} {
		assert.Equal(t, []string{"not in the conversation|" + key + "|" + id},
			describe(shopTalk().asks("refund", object(key, id)).Findings))
	}
}

func TestAPieceOfALongerIDIsNotThatID(t *testing.T) {
	said := func() *talk { return new(talk).says("user", "Use gift_card_12 and ab-12-cd at shop.co.uk.") }
	for _, id := range []string{"card_12", "ab-12", "https://shop.co"} {
		assert.Len(t, said().asks("pay", object("id", id)).Findings, 1, id)
	}
	assert.Empty(t, said().asks("pay", `{"id":12,"url":"https://www.shop.co.uk/"}`).Findings)
}

func TestPartOfAConversationProvesNoAbsence(t *testing.T) {
	report := shopTalk().Check("refund", jsonvalue.Parse(`{"card":"card_9999","order":"B-77"}`), "", false)
	assert.Empty(t, report.Findings)
	assert.Len(t, report.Sources, 1)
	assert.Contains(t, report.Unchecked[0], "only part of the conversation")
}

func TestWhatFollowsACallIsNoSourceForIt(t *testing.T) {
	const arguments = `{"card":"card_9999"}`
	report := shopTalk().calls("pay", arguments, `{"paidWith":"card_9999"}`).
		Check("pay", jsonvalue.Parse(arguments), "call_1", true)
	assert.Equal(t, []string{"not in the conversation|card|card_9999"}, describe(report.Findings))
}

func TestEarlierCallsOfTheConversation(t *testing.T) {
	const asked, reordered, other = `{"a":1,"b":2}`, `{"b":2,"a":1}`, `{"a":3}`
	const failed = "failed before|this tool's last call returned|"
	for _, example := range []struct {
		arguments, result string
		want              []string
	}{
		{reordered, `"done"`, []string{"same call|was made earlier in this conversation, and went through"}},
		{reordered, `{"status":"rejected","rationale":"No"}`, []string{"rejected before|earlier in this conversation|No"}},
		{other, `"Error: no seats"`, []string{failed + "Error: no seats"}},
		{other, `{"isError":true,"content":[{"type":"text","text":"no seats"}]}`, []string{failed + "no seats"}},
		{other, `"{\"error\":{\"code\":4,\"message\":\"no seats\"}}"`, []string{failed + "no seats"}},
		{other, `"Errors fell by half"`, nil},
		{other, `{"error":null,"errors":[],"ok":true}`, nil},
		{other, `{"ok":true,"error":""}`, nil},
		{other, `{"success":true,"error":"no error"}`, nil},
		{other, `{"error":{"code":0,"message":"OK"}}`, nil},
		{other, `{"error":{"code":0,"message":" "},"errors":[null],"exit_code":0.0}`, nil},
		{other, `{"ok":false,"error":"","message":"no seats"}`, []string{failed + "no seats"}},
	} {
		report := shopTalk().calls("book", example.arguments, example.result).calls("look", `{}`, `"x"`).asks("book", asked)
		assert.Equal(t, example.want, describe(report.Findings), example.result)
	}
	assert.Empty(t, shopTalk().calls("book", other, `"Error: x"`).calls("book", `{}`, `"ok"`).asks("book", asked).Findings)
	assert.Empty(t, shopTalk().calls("look", asked, `"Error: x"`).asks("book", asked).Findings)
}

var now = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func record(id, arguments string, status client.Status, age time.Duration) inspect.Record {
	return inspect.Record{
		Call: call("refund", arguments), ApprovalID: id, Status: status, At: now.Add(-age), By: "Ben", Rationale: "why " + id,
	}
}

func TestTheSameCallInTheHistory(t *testing.T) {
	history := inspect.NewHistory([]inspect.Record{
		record("a", `{"n":1,"m":0}`, client.Pending, 0), record("b", `{"m":0,"n":1}`, client.Assigned, 0),
		record("c", `{"n":2}`, client.Rejected, 48*time.Hour), record("d", `{"n":2}`, client.Rejected, time.Minute),
		record("e", `{"n":3}`, client.Approved, time.Minute), record("f", `{"n":4}`, client.Approved, 2*time.Hour),
		record("g", `{"n":5}`, client.Escalated, 0), record("h", `{"n":5}`, client.Pending, 0),
	})
	found := func(id, arguments string) []string {
		return describe(history.Findings(call("refund", arguments), id, now))
	}
	assert.Equal(t, []string{"same call|also waits as b"}, found("a", `{"n":1,"m":0}`))
	assert.Equal(t, []string{"rejected before|by Ben|why d"}, found("x", `{"n":2}`))
	assert.Equal(t, []string{"same call|was approved by Ben"}, found("x", `{"n":3}`))
	assert.Empty(t, found("x", `{"n":4}`))
	assert.Empty(t, found("h", `{"n":5}`))

	precedent := history.Alike(call("refund", `{"n":9}`))
	assert.Equal(t, [2]int{2, 2}, [2]int{precedent.Approved, precedent.Rejected})
	assert.Equal(t, "d", precedent.Recent[0].ApprovalID)
	assert.Nil(t, history.Alike(call("other", `{"n":9}`)))
}

func TestUnusualNeedsEnoughPrecedent(t *testing.T) {
	const form = `{"order":%d,"cents":%d,"to":"u%[1]d@%[3]s","link":"https://%[1]d.test"%[4]s}`
	var records []inspect.Record
	for i := range 5 {
		arguments := fmt.Sprintf(form, i, 1000*(i+1), "shop.test", "")
		records = append(records, record(fmt.Sprint(i), arguments, client.Approved, 0))
	}
	records = append(records, record("no", fmt.Sprintf(form, 9, 9_000_000, "evil.test", ""), client.Rejected, 0))
	for arguments, want := range map[string]string{
		fmt.Sprintf(form, 7, 1_899_000, "shop.test", ""):       "cents is 1899000; 5 approved calls had 1000 to 5000",
		fmt.Sprintf(form, 7, -20, "shop.test", ""):             "cents is -20; 5 approved calls had 1000 to 5000",
		fmt.Sprintf(form, 7, 20, "evil.test", ""):              "to names evil.test, which none of 5 approved calls did",
		fmt.Sprintf(form, 7, 20, "shop.test", `,"force":true`): "none of 5 approved calls had the key force",
	} {
		asked := call("refund", arguments)
		assert.Equal(t, []string{"unusual|" + want}, describe(inspect.NewHistory(records).Findings(asked, "x", now)))
		assert.Empty(t, inspect.NewHistory(records[1:]).Findings(asked, "x", now))
	}
	ordinary := call("refund", fmt.Sprintf(form, 70_000, 9000, "shop.test", ""))
	assert.Empty(t, inspect.NewHistory(records).Findings(ordinary, "x", now))
}

func TestTheOddMemberOfABatchIsUnusual(t *testing.T) {
	const form = `{"order":"B-%d","cents":%d,"to":"u%[1]d@%[3]s","token":"%[4]s"}`
	for arguments, want := range map[string]string{
		fmt.Sprintf(form, 50, 900_000, "shop.test", "a"): "cents is 900000; the median is 1010",
		fmt.Sprintf(form, 50, 1000, "evil.test", "a"):    "to is u50@evil.test; 20 others go to shop.test",
		fmt.Sprintf(form, 50, 1000, "shop.test", "b"):    "token is •••; 20 others have •••",
	} {
		members := [][]inspect.Field{call("refund", arguments).Fields}
		for i := range 20 {
			members = append(members, call("refund", fmt.Sprintf(form, i, 1000+i, "shop.test", "a")).Fields)
		}
		odd := inspect.Outliers(inspect.Columns(members), len(members))
		require.Equal(t, []string{"unusual|" + want}, describe(odd[0].Findings))
		assert.False(t, slices.ContainsFunc(odd[1:], func(o inspect.Oddity) bool { return len(o.Findings) > 0 }))
	}
}

func BenchmarkFindingsOf10000Rows(b *testing.B) {
	var records []inspect.Record
	var members [][]inspect.Field
	for i := range 10_500 {
		status := client.Pending
		if i >= 10_000 {
			status = client.Approved
		}
		arguments := fmt.Sprintf(`{"order":"B-%d","cents":%d,"reason":"arrived broken"}`, i, 1000+i%900)
		records = append(records, record(fmt.Sprint(i), arguments, status, 0))
		members = append(members, records[i].Fields)
	}
	b.Run("history", func(b *testing.B) {
		for b.Loop() {
			history := inspect.NewHistory(records)
			for _, waiting := range records[:10_000] {
				history.Findings(waiting.Call, waiting.ApprovalID, now)
			}
		}
	})
	b.Run("batch", func(b *testing.B) {
		for b.Loop() {
			inspect.Outliers(inspect.Columns(members[:10_000]), 10_000)
		}
	})
}

func TestASumOtherThanTheOnesAgreed(t *testing.T) {
	agreed := func() *talk {
		return new(talk).says("user", "It broke.").says("agent", "I can return $1,042.50, or 18,99 €.").says("user", "Yes.")
	}
	assert.Equal(t, []string{"not in the conversation|cents is 42; the last sums named were $1,042.50, 18,99 €"},
		describe(agreed().asks("refund", `{"cents":42}`).Findings))
	for _, arguments := range []string{`{"cents":104250}`, `{"amount":"18.99"}`, `{"amount":0}`, `{"quantity":42}`} {
		assert.Empty(t, agreed().asks("refund", arguments).Findings, arguments)
	}
	assert.Empty(t, shopTalk().asks("refund", `{"cents":4200}`).Findings, "no sum was named")
}

func TestPayingAgainAnotherWay(t *testing.T) {
	const first, second = `{"order":"B-77","payment":"cash"}`, `{"payment":"credit","order":"B-77"}`
	assert.Equal(t, []string{"same call|went through earlier in this conversation, with only payment different"},
		describe(shopTalk().calls("buy", first, `"ok"`).asks("buy", second).Findings))
	assert.Empty(t, shopTalk().calls("refund", `{"payment":"a","why":"late"}`, `"ok"`).
		asks("refund", `{"payment":"b","why":"late"}`).Findings)
}
