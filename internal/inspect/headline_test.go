package inspect_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

func TestAHeadlineLeadsWithWhatACallDoes(t *testing.T) {
	const patch = "*** Begin Patch\n*** Update File: a.go\n@@\n-x\n+y\n+z\n*** Delete File: b.go\n*** End Patch"
	const diff = "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-x\n+y\n"
	place := client.Place{Root: "/srv/shop", Folder: "/srv/shop/web"}
	for _, test := range []struct{ arguments, want string }{
		{`{"description":"Test","command":"go test ./...","timeout":5}`, "go test ./..."},
		{`{"command":["git","commit","-m","a b"],"workdir":"/srv/shop/api"}`, "git commit -m 'a b'  in api"},
		{`{"command":"ls","dangerouslyDisableSandbox":true}`, "ls  dangerouslyDisableSandbox true"},
		{`{"database":"prod","sql":"DROP TABLE carts"}`, "DROP TABLE carts  database prod"},
		{`{"file_path":"/srv/shop/web/tax.go","old_string":"a\nb","new_string":"a\nc\nd"}`, "web/tax.go  +2  -1"},
		{
			`{"path":"tax.go","edits":[{"oldText":"a","newText":"a\nb"},{"oldText":"c","newText":""}]}`,
			"web/tax.go  +1  -1",
		},
		{`{"file_path":"/srv/shop2/x","content":"a\nb\n"}`, "/srv/shop2/x  +2"},
		{`{"file_path":"/srv/shop/link/../x"}`, "/srv/shop/link/../x"},
		{`{"command":` + strconv.Quote(patch) + `}`, "web/a.go  +2  -1  web/b.go  deleted"},
		{`{"patch":` + strconv.Quote(diff) + `}`, "web/a.go  +1  -1"},
		{`{"reason":"late","cents":499900,"order_id":"H-1180"}`, "H-1180  cents 499900  reason late"},
		{`{"subject":"Hello","body":"Dear Ann","to":["ann@shop.test"]}`, "ann@shop.test  Hello  Dear Ann"},
		{
			`{"order_id":7,"items":[{"sku":"A-1","count":2}],"password":"hunter2"}`,
			"order 7  items A-1 count 2  password •••",
		},
		{`{"login":{"user":"ann","password":"hunter2"}}`, "login ann •••"},
		{`{"plan":"# Add tax\n1. Round","planFilePath":"/home/ada/.claude/plans/a-b.md"}`, "plan # Add tax\n1. Round"},
		{`"plain"`, "plain"},
		{`{}`, ""},
	} {
		assert.Equal(t, test.want, inspect.HeadlineOf("act", jsonvalue.Parse(test.arguments), place).String())
	}
}

func TestSumsUpAResult(t *testing.T) {
	for result, want := range map[string]inspect.Outcome{
		`"Error: no such order"`: {Failed: true, Text: "Error: no such order"},
		`{"isError":true,"content":[{"type":"text","text":"No seats"}]}`: {Failed: true, Text: "No seats"},
		`{"status":"rejected","rationale":"too much"}`:                   {Failed: true, Text: "rejected: too much"},
		`{"error":"Exit code 1\nok a\nFAIL b\n"}`:                        {Failed: true, Text: "exit 1 · FAIL b"},
		`{"exit_code":0,"stdout":"a\nb\n","stderr":""}`:                  {Text: "exit 0 · b"},
		`"Wall time: 1 s\nProcess exited with code 0\nOutput:\n"`:        {Text: "exit 0"},
		`"Output: built\nExit Code: 2\nProcess Group PGID: 7"`:           {Failed: true, Text: "exit 2 · built"},
		`"[1,2,3]"`:            {Text: "3 items"},
		`{"rooms":[{},{}]}`:    {Text: "rooms 2"},
		`"package a\n\nvar b"`: {Text: "3 lines: package a"},
		`{"data":{"id":"C1","name":"Raj","status":"active","api_key":"k"}}`: {Text: "C1 · Raj · active"},
		`{"token":"abcdef123456"}`: {Text: "token •••"},
		`""`:                       {},
	} {
		assert.Equal(t, want, inspect.SumUp(jsonvalue.Parse(result)), result)
	}
}
