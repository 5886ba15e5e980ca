package inspect_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

func inShop(tool, arguments string) *inspect.Call {
	return inspect.NewCallAt(client.Place{Folder: "/srv/shop"}, tool, jsonvalue.Parse(arguments))
}

func approvedOnce(call *inspect.Call) *inspect.History {
	return inspect.NewHistory([]inspect.Record{{Call: call, Status: client.Approved}})
}

func TestFindsDecisionsOnTheSameObject(t *testing.T) {
	const patch = `{"input":"*** Begin Patch\n*** Update File: a.go\n+x"}`
	for _, test := range []struct{ tool, arguments, earlierTool, earlierArguments, want string }{
		{"change_booking", `{"booking_id":"H-22"}`, "add_breakfast", `{"days":2,"bookingId":"H-22"}`, "H-22"},
		{"refund", `{"order":"#W100"}`, "cancel_order", `{"id":"W100"}`, "#W100"},
		{"close_ticket", `{"id":7}`, "comment", `{"ticket_id":7}`, "7"},
		{"close_ticket", `{"id":7}`, "cancel_order", `{"id":7}`, ""},
		{"close_issue", `{"repo":"a","issue_number":7}`, "close_issue", `{"repo":"b","issue_number":7}`, ""},
		{"refuel", `{"customer_id":"C1","line_id":"L1"}`, "suspend_line", `{"customer_id":"C1","line_id":"L2"}`, ""},
		{"pay", `{"card_id":"c_1","bill_id":"B1"}`, "pay", `{"card_id":"c_1","bill_id":"B2"}`, ""},
		{"transfer", `{"from_account":"A-1","to_account":"A-2"}`, "freeze", `{"account_id":"A-2"}`, "A-2"},
		{"Edit", `{"file_path":"/srv/shop/a.go"}`, "patch", patch, "/srv/shop/a.go"},
		{"Edit", `{"file_path":"/srv/blog/a.go"}`, "Write", `{"file_path":"a.go"}`, ""},
	} {
		names := ""
		history := approvedOnce(inShop(test.earlierTool, test.earlierArguments))
		for _, earlier := range history.Earlier(inShop(test.tool, test.arguments)) {
			names += earlier.Object.Name
		}
		assert.Equal(t, test.want, names, test)
	}
}

func TestEarlierDecisionsComeNewestFirst(t *testing.T) {
	call := inShop("refund", `{"order_id":"W-1"}`)
	earlier := inspect.NewHistory([]inspect.Record{
		{Call: call, ApprovalID: "old", Status: client.Approved, At: time.Unix(1, 0)},
		{Call: call, ApprovalID: "waits", Status: client.Pending, At: time.Unix(3, 0)},
		{Call: call, ApprovalID: "new", Status: client.Rejected, At: time.Unix(2, 0)},
	}).Earlier(call)
	require.Len(t, earlier, 1)
	require.Len(t, earlier[0].Records, 2)
	assert.Equal(t, "new", earlier[0].Records[0].ApprovalID)
}

func TestPrecedentIsOfCallsThatAreAlike(t *testing.T) {
	for _, test := range []struct {
		key, one, other string
		alike           bool
	}{
		{"command", "npm test", "git push", false},
		{"command", "git push", "git commit -m x", false},
		{"command", "git push", "git push --force", false},
		{"command", "npm run lint", "npm run deploy", false},
		{"command", "python a.py", "python b.py", false},
		{"command", "go test ./...", "go test ./... && git push", false},
		{"command", "cat a", "cat a > b", false},
		{"command", "go test ./...", "cd web && go test -run X . 2>&1 | tail -5", true},
		{"command", "git push", "git -C web push origin fix", true},
		{"command", "grep -r a . | head", "grep b c", true},
		{"sql", "UPDATE carts SET a=1 WHERE id=1", "update carts set b=2 where id=2", true},
		{"sql", "UPDATE carts SET a=1 WHERE id=1", "UPDATE users SET a=1 WHERE id=1", false},
		{"file_path", "a.go", "b.go", true},
		{"file_path", "a.json", ".claude/settings.json", false},
		{"action", "open", "delete", false},
		{"order_id", "W-1", "W-2", true},
	} {
		with := func(value string) *inspect.Call { return inShop("act", `{"`+test.key+`":`+strconv.Quote(value)+`}`) }
		assert.Equal(t, test.alike, approvedOnce(with(test.one)).Alike(with(test.other)) != nil, test)
	}
	assert.Nil(t, approvedOnce(inShop("refund", `{}`)).Alike(inShop("cancel", `{}`)))
}
