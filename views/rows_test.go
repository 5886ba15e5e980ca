package views_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/views"
)

// callFrom is a call whose subject has further members, such as its place.
func callFrom(agent, tool, arguments, more string) *approval.Entry {
	subject := fmt.Sprintf(`{"agentId":%q,"toolId":%q,"arguments":%s%s}`, agent, tool, arguments, more)
	return approval.NewEntry(&client.Approval{
		ID: subject, SubjectKind: client.KindToolCall, SubjectRef: []byte(subject), Wire: []byte(subject),
	})
}

func inRepository(root, branch string) string {
	const place = `,"session":"3f2a9c1e","place":{"folder":%q,"root":%[1]q,"repo":%[1]q,"branch":%q,"home":"/home/ada"}`
	return fmt.Sprintf(place, root, branch)
}

// drawRows gives the text of each row, in the order given.
func drawRows(t *testing.T, rows []*inbox.Row, width int) []string {
	t.Helper()
	shown := views.Rows{Rows: rows, Contrast: inbox.Snapshot(rows).Contrast(), Choosable: true}
	var texts []string
	linesOf := (&views.Theme{}).Rows(shown, width)
	for i := range shown.Rows {
		row := linesOf(i)
		var lines []string
		for _, line := range row {
			require.LessOrEqual(t, len([]rune(line.String())), width, line.String())
			lines = append(lines, strings.TrimRight(line.String(), " "))
		}
		texts = append(texts, strings.Join(lines, "\n"))
	}
	return texts
}

func TestRowsHaveColumnsAndLeadWithWhatTheCallDoes(t *testing.T) {
	here := inRepository("/home/ada/shop", "fix-tax")
	rows := rowsOf(
		callFrom("front.desk", "refund", `{"reason":"late","cents":4999,"order_id":"H-1180"}`, ""),
		callFrom("dba-bot", "db.migrate", `{"sql":"DROP TABLE carts"}`, ""),
		callFrom("claude", "Edit",
			`{"file_path":"/home/ada/shop/web/tax.go","old_string":"a\n","new_string":"b\nc\n"}`, here),
		callFrom("claude", "Bash", `{"description":"Run the tests","command":"go test ./..."}`, here),
	)
	assert.Equal(t, []string{
		" ○ refund      H-1180  cents 4999  reason late             front.desk    <1 m",
		" ○ db.migrate  DROP TABLE carts  ▲ destructive             dba-bot       <1 m",
		" ○ Edit        web/tax.go  +2 -1                           shop fix-tax  <1 m",
		" ○ Bash        go test ./...                               shop fix-tax  <1 m",
	}, drawRows(t, rows, 77))
	assert.Equal(t, " ○ db.migrate                dba-bot       <1 m\n   DROP TABLE carts  ▲ destructive",
		drawRows(t, rows, 47)[1])
	assert.Equal(t, []string{
		" ○ Edit  web/tax.go  +2 -1                 <1 m",
		" ○ Bash  go test ./...                     <1 m",
	}, drawRows(t, rows[2:], 47), "a narrow list leaves out an asker that all share")
}

func TestAPathStartsAtTheTopOfItsRepository(t *testing.T) {
	const inWeb = `,"place":{"folder":"/srv/shop/web","root":"/srv/shop","repo":"/srv/shop"}`
	for path, want := range map[string]string{"tax.go": "web/tax.go", "/srv/shop/go.mod": "go.mod", "/etc/x": "/etc/x"} {
		entry := callFrom("claude", "Write", `{"file_path":"`+path+`","content":"x"}`, inWeb)
		assert.Equal(t, "Write  "+want+"  +1", views.Summary(entry, 80))
	}
}

func TestRowsThatWouldLookAlikeAreToldApartAtEveryWidth(t *testing.T) {
	const long = "a note that is the same on both of them and goes on for a long time"
	const sameStart = `{"order":"B-1","a":"` + long + `","z":`
	refund := func(arguments string) *approval.Entry { return callFrom("clerk", "refund", arguments, "") }
	bash := func(command, place string) *approval.Entry {
		return callFrom("claude", "Bash", fmt.Sprintf(`{"command":%q}`, command), place)
	}
	write := func(folder string) *approval.Entry {
		return callFrom("claude", "Write",
			`{"file_path":"`+folder+`/internal/handlers/checkout/v2/main.go","content":"x"}`, "")
	}
	for name, pair := range map[string][2]*approval.Entry{
		"amounts":  {refund(`{"order":"B-1","cents":4999}`), refund(`{"order":"B-1","cents":499900}`)},
		"last":     {refund(sameStart + `"eu"}`), refund(sameStart + `"us"}`)},
		"endings":  {bash("echo "+long+" one", ""), bash("echo "+long+" two", "")},
		"paths":    {write("staging"), write("live")},
		"folders":  {bash("make", inRepository("/srv/shop", "main")), bash("make", inRepository("/srv/blog", "main"))},
		"namesake": {bash("make", inRepository("/srv/a/shop", "main")), bash("make", inRepository("/srv/b/shop", "main"))},
		"branches": {bash("make", inRepository("/s", "a-long-branch-name-1")), bash("make", inRepository("/s", "b"))},
	} {
		for width := 37; width < 130; width++ {
			drawn := drawRows(t, rowsOf(pair[:]...), width)
			require.NotEqual(t, drawn[0], drawn[1], "%s at %d", name, width)
		}
	}
}

func TestALateDifferenceDoesNotCostARowItsObject(t *testing.T) {
	const booking = `{"user_id":"mia_li_3668","origin":"JFK","destination":"SEA","cabin":"economy",` +
		`"payment_methods":[{"payment_id":"certificate_7504069","amount":250},{"payment_id":"card_44","amount":%d}],"bags":3}`
	rows := rowsOf(callFrom("airline.agent", "book_reservation", fmt.Sprintf(booking, 5), ""),
		callFrom("airline.agent", "book_reservation", fmt.Sprintf(booking, 55), ""))
	assert.Regexp(t, `book_reservation  mia_li_3668 … .*…amount 55 +airline.agent`, drawRows(t, rows, 77)[1])
}

func TestNoMarkAndNoAmountIsCutOff(t *testing.T) {
	marked := callFrom("an.agent.with.a.long.name", "a_tool_with_a_very_long_name_indeed",
		`{"sql":"DROP TABLE carts\u202e","sql":"SELECT 1"}`, "")
	rows := rowsOf(marked, callFrom("clerk", "refund", `{"order":"B-119","cents":149000,"why":"it never arrived"}`, ""))
	rows[0].New, rows[1].New = true, true
	for width := 37; width < 130; width++ {
		drawn := drawRows(t, rows, width)
		for _, mark := range []string{"▲ hidden text", "▲ repeated key", "▲ destructive", "● new"} {
			require.Contains(t, drawn[0], mark, width)
		}
		require.Contains(t, drawn[1], "B-119  cents 149000", width)
	}
}

func TestARowNamesItsProjectOnlyWhereProjectsDiffer(t *testing.T) {
	second := func(project string) string {
		var rows []*inbox.Row
		for i, name := range []string{"Default", project} {
			entry := callFrom("clerk", "t", `{}`, "")
			entry.ProjectID = fmt.Sprint("project", i)
			source := &inbox.Source{Names: approval.NewNames([]client.Project{{ID: entry.ProjectID, Name: name}}, nil, nil)}
			rows = append(rows, inbox.NewRow(source, entry))
		}
		return drawRows(t, rows, 77)[1]
	}
	assert.NotContains(t, second("Default"), "Default")
	assert.Contains(t, second("Support"), "clerk · Support")
}

func TestASummaryShowsWhatTellsItFromItsNeighbours(t *testing.T) {
	var entries []*approval.Entry
	for n := range 12 {
		const arguments = `{"cluster":"production-eu-west-1","namespace":"storefront","pod":"web-7d9f8c6b5d-frontend-x%02dq"}`
		entries = append(entries, call("k8s.delete_pod", fmt.Sprintf(arguments, n)))
	}
	for n, line := range views.Summaries(entries, 40) {
		assert.Contains(t, line, fmt.Sprintf("x%02dq", n))
	}
	assert.Equal(t, "k8s.delete_pod  cluster=production-eu-west-1 namespace=storefront pod=web-7d9f8c6b5d-frontend-x00q",
		views.KeyedSummary(entries[0], 200))

	tests := []*approval.Entry{
		call("sh", `{"command":"go test ./pkg/a -run TestThis"}`), call("sh", `{"command":"go test ./pkg/b -run TestThat"}`),
	}
	assert.Contains(t, views.Summaries(tests, 23)[1], "go test ./pkg/b", "a short shared start is left whole")
}
