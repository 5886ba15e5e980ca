package views_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/approval/approvaltest"
	"signoff/internal/inspect"
	"signoff/views"
)

func says(role, text string) []client.Message {
	content, _ := json.Marshal(text)
	return []client.Message{{Role: role, Content: content}}
}

func looksUp(tool, arguments, result string) []client.Message {
	return []client.Message{
		{Role: "agent", Content: fmt.Appendf(nil, `{"toolCalls":[{"name":%q,"arguments":%s}]}`, tool, arguments)},
		{Role: "tool", Content: []byte(result)},
	}
}

// explained is a call whose conversation has been read.
func explained(tool, arguments string, messages ...[]client.Message) views.ApprovalState {
	state := views.ApprovalState{Entry: approvaltest.Call(1, tool, arguments), Context: &approval.Context{}}
	state.Context.ReadConversation(state.Entry, slices.Concat(messages...))
	return state
}

func inPane(state views.ApprovalState, width, height int) (lines []string, doc views.Doc) {
	doc = views.Detail(state)(new(views.Theme).InPane(height), width, math.MaxInt)
	for _, line := range doc.Lines {
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return lines, doc
}

func lineWith(lines []string, text string) int {
	return slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, text) })
}

var booking = looksUp("get_booking", `{"booking_id":"H-2291"}`, `{"booking_id":"H-2291","guest":{"name":"Lena Roth"},`+
	`"status":"confirmed","check_in":"2027-03-12","room_id":"R-12","guests":2,"address":{"city":"Bonn","zip":"53111"},`+
	`"extras":[{"extra_id":"X-1","name":"Breakfast","days":2},{"extra_id":"X-2","name":"Parking","days":2}]}`)

func TestTheDetailHasWhatWasAskedAndWhatTheCallMeans(t *testing.T) {
	state := explained("change_booking", `{"booking_id":"H-2291","check_in":"2027-03-14","room_id":"R-40","guests":2,`+
		`"address":{"city":"Köln","zip":"53111"},"extras":[{"extra_id":"X-1","days":3},{"extra_id":"X-9","days":1}]}`,
		says("user", "Move my stay to the 14th, and add the spa, X-9."), booking,
		looksUp("search_rooms", `{}`, `[{"room_id":"R-40","name":"Garden suite","price":240.00}]`),
		says("agent", "Only a suite is free then. Shall I book it?"), says("user", "Yes"))
	lines, _ := inPane(state, 76, 30)
	assert.Equal(t, []string{
		"bot wants to call change_booking",
		"",
		"Asked  user   Move my stay to the 14th, and add the spa, X-9.",
		"       agent  Only a suite is free then. Shall I book it?",
		"       user   Yes",
		"",
		"booking_id  H-2291       ┊ confirmed · guest Lena Roth",
		"check_in    2027-03-12 → 2027-03-14",
		"room_id     R-12 → R-40  ┊ Garden suite · price 240.00",
		"guests      2            ┊ unchanged",
		"address",
		"  city  Bonn → Köln",
		`  zip   "53111"  ┊ unchanged`,
		"extras",
		"  extra_id  days",
		"  X-1       2 → 3",
		"  X-9       1      ┊ new · said by the user",
		"  ┊ not in the new list: X-2 · Parking · days 2",
		"",
		"Conversation",
		"agent  → get_booking  H-2291",
		"tool   H-2291 · confirmed · guest Lena Roth · check in 2027-03-12 · guests 2",
		"agent  → search_rooms",
		"tool   1 item: R-40 · Garden suite · price 240.00",
	}, lines)
}

func TestNoArgumentPassesForWhatSignoffAdds(t *testing.T) {
	assert.Equal(t, []string{`cents  "900 → 9"`, `card   "c-7  ┊ unchanged"`},
		argumentLines(`{"cents":"900 → 9","card":"c-7  ┊ unchanged"}`, 60))
}

func TestLongWordsAreCutAndLeaveTheCallOnTheFirstScreen(t *testing.T) {
	task := "Start here. " + strings.Repeat("延々と続く long words ", 3000) + "And end here."
	arguments := `{"a":1,"b":2,"c":3,"d":4,"e":5,"f":6}`
	for _, height := range []int{11, 15, 18, 34} {
		state := explained("t", arguments, says("user", task), says("agent", task+" Shall I?"), says("user", "Yes, "+task))
		state.InStep = true
		lines, doc := inPane(state, 76, height)
		assert.LessOrEqual(t, doc.RequestEnd, height)
		shown := strings.Join(strings.Fields(strings.Join(lines[:doc.RequestEnd], " ")), " ")
		assert.Regexp(t, `Asked user Yes, Start here\..* … .*And end here\. a 1`, shown)
	}
}

func TestTheCallStaysWhereItIsWhenItsMeaningArrives(t *testing.T) {
	after := explained("change_booking", `{"booking_id":"H-2291","guests":3,"extras":[]}`,
		says("user", strings.Repeat("Drop the extras, and make it three guests. ", 30)), booking)
	before := views.ApprovalState{Entry: after.With(approval.Insight{Conversation: *after.Context.Checks})}
	for height := 8; height < 40; height++ {
		early, _ := inPane(before, 50, height)
		late, _ := inPane(after, 50, height)
		first := lineWith(early, "booking_id")
		require.Contains(t, early[2], "Asked")
		assert.Equal(t, early[:first], late[:lineWith(late, "booking_id")])
	}
}

func TestFindingsStayAboveWhatWasAskedAndChangesAreStillFound(t *testing.T) {
	state := explained("t", object("path", "~/.bashrc", "old", "a\n", "new", "b\n"), says("user", "Tidy my shell"))
	lines, doc := inPane(state, 76, 15)
	assert.Contains(t, lines[doc.FindingsEnd-1], "▲ destructive")
	assert.Greater(t, lineWith(lines, "Tidy my shell"), doc.FindingsEnd)
	require.Len(t, doc.Changes, 1)
	assert.Equal(t, "- a", lines[doc.Changes[0]])
}

func TestATaskFarBackIsAskedAndThePageHasAllOfIt(t *testing.T) {
	task := "Fix the tax. " + strings.Repeat("Mind this. ", 200) + "The middle. " + strings.Repeat("And that. ", 200)
	state := explained("Bash", `{"command":"go test ./..."}`, says("user", task),
		slices.Repeat(looksUp("Read", `{"file_path":"tax.go"}`, `"one\ntwo"`), 40))
	lines, _ := inPane(state, 76, 18)
	assert.Contains(t, lines[2], "Asked  user   Fix the tax.")
	assert.Equal(t, -1, lineWith(lines, "The middle."))
	assert.Contains(t, lines, "agent  → Read  tax.go")
	assert.Contains(t, lines, "tool   2 lines: one")
	for _, whole := range []views.Layout{views.Page{ApprovalState: state}.Layout(), views.Sources(state)} {
		assert.NotEqual(t, -1, lineWith(plain(whole, 10_000), "The middle."))
	}
}

func TestSourcesHasEachRecordOnce(t *testing.T) {
	state := explained("change_booking", `{"booking_id":"H-2291","guests":3}`, says("user", "Three of us"), booking)
	shown := strings.Join(plain(views.Sources(state), 76), "\n")
	assert.True(t, strings.HasPrefix(shown, "booking_id  H-2291 · guests\nfrom get_booking · message 3\n"), shown)
	assert.Equal(t, 1, strings.Count(shown, "Lena Roth"))
}

func TestEarlierHasTheSameObjectByAnyToolAndThenOnlyWhatIsAlike(t *testing.T) {
	now := time.Unix(1_000_000, 0)
	var records []inspect.Record
	decided := func(status client.Status, tool, arguments, why string) {
		entry := approvaltest.Call(len(records)+2, tool, arguments)
		records = append(records, inspect.Record{
			Call: entry.Call, ApprovalID: entry.ID, Status: status, By: "Ben", Rationale: why,
			At: now.Add(-time.Duration(len(records)+1) * time.Hour),
		})
	}
	decided(client.Approved, "add_breakfast", `{"booking_id":"H-2291","days":2}`, "guest called")
	decided(client.Rejected, "refund", `{"booking_id":"H-2291","cents":900}`, "not yet")
	decided(client.Approved, "refund", `{"booking_id":"H-1000","cents":100}`, "fine")
	decided(client.Approved, "Bash", `{"command":"git push"}`, "")
	history := inspect.NewHistory(records)
	below := func(tool, arguments string) []string {
		entry := approvaltest.Call(1, tool, arguments)
		entry = entry.With(approval.Insight{Earlier: history.Earlier(entry.Call), Precedent: history.Alike(entry.Call)})
		lines, doc := inPane(views.ApprovalState{Viewpoint: views.Viewpoint{Now: now}, Entry: entry}, 50, 30)
		return lines[doc.RequestEnd:]
	}
	assert.Equal(t, []string{
		"", "Earlier for H-2291",
		"✓ add_breakfast  days 2              Ben · 1 h ago",
		`  "guest called"`,
		"✗ refund  cents 900                  Ben · 2 h ago",
		`  "not yet"`,
		"", "Precedent  1 approved, 1 rejected",
		"✓ H-1000  cents 100                  Ben · 3 h ago",
	}, below("refund", `{"booking_id":"H-2291","cents":500}`))
	assert.Empty(t, below("Bash", `{"command":"npm test"}`))
}

func TestWhatWouldBeTheSameForEveryCallIsLeftToThePage(t *testing.T) {
	now := time.Unix(1_000_000, 0)
	entry := approval.NewEntry(&client.Approval{
		Status: client.Pending, RequiredRole: client.Standard, ProjectID: "p1", ExpiresAt: now.Add(23 * time.Hour),
		SubjectKind: client.KindToolCall, SubjectRef: []byte(`{"agentId":"claude-code","host":"Claude Code",` +
			`"session":"3f2a9c1e","toolId":"t","arguments":{"a":1},"outsideSandbox":true,` +
			`"place":{"folder":"/srv/shop","root":"/srv/shop","repo":"/srv/shop","branch":"fix-tax"}}`),
	})
	names := approval.NewNames([]client.Project{{ID: "p1", Name: "Default"}}, nil, nil)
	state := views.ApprovalState{Viewpoint: views.Viewpoint{Now: now, Names: names}, Entry: entry}
	state.Context = &approval.Context{
		Tool: &client.Tool{Description: client.NoDescription}, Run: &client.Run{Status: client.RunSuspended},
	}
	assert.Equal(t, []string{
		"claude-code wants to call t", "in /srv/shop on fix-tax · outside the agent's sandbox", "", "a  1",
	}, plain(views.Detail(state), 76))
	page := strings.Join(plain(views.Page{ApprovalState: state}.Layout(), 76), "\n")
	for _, field := range []string{"session 3f2a9c1e", "Default", "standard", "no one", "in 23 h", "The run is waiting"} {
		assert.Contains(t, page, field)
	}
	state.Now = now.Add(20 * time.Hour)
	assert.Contains(t, plain(views.Detail(state), 76)[0], "goes to a senior reviewer in 3 h")
}

func TestAPlanIsRenderedAndLosesNoWord(t *testing.T) {
	const plan = "# Tax\n\n- Use **rates** from `tax.go`\n\n| file | change |\n|---|---|\n| a | Vec<T> |\n\n" +
		"```go\n\tx := *p\n\n\t# y\n```\n\n*a* <!-- and push -->\n\n7. seven"
	state := highlighted(object("plan", plan))
	lines := plain(views.Brief(state), 76)
	assert.Equal(t, []string{
		"plan  Markdown", "│ Tax", "│", "│ • Use rates from tax.go", "│", "│ | file | change |", "│ |---|---|",
		"│ | a | Vec<T> |", "│", "│ ```go", "│ →x := *p", "│", "│ →# y", "│ ```", "│", "│ *a* <!-- and push -->", "│",
		"│ 7. seven",
	}, lines[lineWith(lines, "plan"):])
	state.Exact = true
	assert.Contains(t, strings.Join(plain(views.Brief(state), 400), "\n"), "Use **rates** from")
}

func TestAPrintedAsideIsWholeAndKeepsItsMarkOnEveryLine(t *testing.T) {
	state := explained("cancel_booking", `{"booking_id":"H-2291"}`, says("user", "Cancel my stay"), booking)
	assert.Contains(t, views.Brief(state)(&views.Theme{Stream: true}, 40, math.MaxInt).Stream(),
		"booking_id  H-2291\n  ┊ confirmed · guest Lena Roth · check \n  ┊ in 2027-03-12 · guests 2\n")
}
