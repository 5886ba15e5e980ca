package inspect_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

func findingsAfter(arguments string, records ...inspect.Record) []string {
	return describe(inspect.NewHistory(records).Findings(call("refund", arguments), "x", now))
}

func TestARewordedRemarkDoesNotHideARejection(t *testing.T) {
	const first, second = `{"table":"carts","description":"Tidy up"}`, `{"description":"Free space","table":"carts"}`
	rejected := record("a", first, client.Rejected, time.Minute)
	assert.Equal(t, []string{"rejected before|by Ben, with another description,|why a"}, findingsAfter(second, rejected))
	assert.Equal(t, []string{"rejected before|earlier in this conversation with another description|No"},
		describe(new(talk).calls("drop", first, `{"status":"rejected","rationale":"No"}`).asks("drop", second).Findings))

	assert.Empty(t, findingsAfter(`{"table":"logs","description":"Tidy up"}`, rejected))
	assert.Empty(t, findingsAfter(second, record("a", first, client.Approved, time.Minute)))
	for _, form := range []string{`{"description":"%s"}`, `{"issue":7,"comment":"%s"}`} {
		assert.Empty(t, findingsAfter(fmt.Sprintf(form, "b"), record("a", fmt.Sprintf(form, "a"), client.Rejected, 0)), form)
	}
}

func TestALaterApprovalOverrulesARejection(t *testing.T) {
	const line = `{"command":"make deploy"}`
	rejected := record("a", line, client.Rejected, time.Minute)
	assert.Empty(t, findingsAfter(line, rejected, record("b", line, client.Approved, 0)))
	assert.Len(t, findingsAfter(line, rejected, record("b", line, client.Approved, time.Hour)), 1)
}

func TestPayingTheSameSumAgainForAnotherReason(t *testing.T) {
	const first = `{"order":"B-77","cents":4200,"reason":"late"}`
	const second = `{"order":"B-77","cents":4200,"reason":"broken"}`
	assert.Equal(t, []string{"same call|was approved by Ben, with another reason,"},
		findingsAfter(second, record("a", first, client.Approved, 48*time.Hour)))
	assert.Equal(t, []string{"same call|also waits as a, with another reason"},
		findingsAfter(second, record("a", first, client.Pending, 0)))
	assert.Equal(t, []string{"same call|was made earlier in this conversation with another reason, and went through"},
		describe(shopTalk().calls("refund", first, `"ok"`).asks("refund", second).Findings))

	assert.Empty(t, findingsAfter(second, record("a", first, client.Approved, 7*24*time.Hour)))
	assert.Empty(t, findingsAfter(strings.Replace(second, "4200", "900", 1), record("a", first, client.Approved, 0)))
}

func TestOnlyACallThatCanActTwiceIsTheSameCall(t *testing.T) {
	for arguments, actsTwice := range map[string]bool{
		`{"command":"npm test"}`:                             false,
		`{"command":"git add . && git commit -m 'send it'"}`: false,
		`{"command":"pytest tests/test_refund.py"}`:          false,
		`{"command":"grep create schema.sql"}`:               false,
		`{"command":"curl -s localhost/health"}`:             false,
		`{"path":"a.go","old_string":"a","new_string":"b"}`:  false,
		`{"sql":"SELECT 1"}`:                                 false,
		`{"command":"cd x && curl -d n=1 localhost/jobs"}`:   true,
		`{"command":"gh issue comment 7 --body done"}`:       true,
		`{"command":"./bin/send-invoices.sh"}`:               true,
		`{"command":"psql -c 'INSERT INTO t VALUES (1)'"}`:   true,
		`{"sql":"UPDATE t SET n = n + 1 WHERE id = 7"}`:      true,
		`{"to":"ops","body":"done"}`:                         true,
	} {
		assert.Equal(t, actsTwice, len(findingsAfter(arguments, record("a", arguments, client.Approved, 0))) > 0, arguments)
		waiting := record("a", arguments, client.Pending, 0)
		assert.Equal(t, []string{"same call|also waits as a"}, findingsAfter(arguments, waiting), arguments)
		report := new(talk).calls("run", arguments, `"Error: 1 failed"`).asks("run", arguments)
		assert.Equal(t, actsTwice, len(report.Findings) > 0, arguments)
	}
}

func TestAChangedCallCountsAsRefusedAndWhatRanAsApproved(t *testing.T) {
	const asked, ran = `{"order":"B-77","cents":50000}`, `{"order":"B-77","cents":5000}`
	changed := record("a", ran, client.Approved, time.Minute)
	changed.Asked = call("refund", asked)
	assert.Equal(t, []string{"rejected before|by Ben, who changed it|cents=5000"}, findingsAfter(asked, changed))
	assert.Equal(t, []string{"same call|was approved by Ben"}, findingsAfter(ran, changed))
}

func TestOneBadApprovalDoesNotBecomeTheMeasure(t *testing.T) {
	var records []inspect.Record
	for i, cents := range []int{1000, 2000, 900_000, 3000, -20, 4000, 5000} {
		records = append(records, record(fmt.Sprint(i), fmt.Sprintf(`{"cents":%d}`, cents), client.Approved, 2*time.Hour))
	}
	for _, cents := range []int{15_001, 900_000, -20} {
		want := fmt.Sprintf("unusual|cents is %d; 5 of 7 approved calls had 1000 to 5000", cents)
		assert.Equal(t, []string{want}, findingsAfter(fmt.Sprintf(`{"cents":%d}`, cents), records...))
	}
	assert.Empty(t, findingsAfter(`{"cents":15000,"reason":"late"}`, records...))
}

func TestASmallCountIsNotUnusualInABatchUnlessItIsNone(t *testing.T) {
	for arguments, isOdd := range map[string]bool{`{"legs":[1],"bags":3}`: false, `{"legs":[1,1],"bags":0}`: true} {
		members := [][]inspect.Field{call("book", arguments).Fields}
		for range 4 {
			members = append(members, call("book", `{"legs":[1,1],"bags":1}`).Fields)
		}
		odd := inspect.Outliers(inspect.Columns(members), len(members))
		assert.Equal(t, isOdd, len(odd[0].Findings) > 0, arguments)
	}
}

func TestHarmToAScratchFolderIsNoFindingForAPerson(t *testing.T) {
	for line, flagged := range map[string]bool{
		"rm -rf /tmp/try 2>/dev/null": false, "cd /tmp && rm -rf try && mkdir try": false,
		"cd /tmp; rm -rf try": true, "rm -rf /tmp/try build": true, "rm -rf /tmp/try; rm -rf build": true,
		"rm -rf /tmp/*": true, "rm -rf /tmp/": true, "rm -rf /tmp/..": true, "rm -rf /tmp/$X": true,
		"rm -rf /tmp/try/": true, "rm -rf /tmp/try/src": true, "rm -rf /tmp/shop": true,
		"ssh db rm -rf /tmp/try": true, "mv src /tmp/try && rm -rf /tmp/try": true,
		"echo A=1 > /tmp/try/.env": false, "cd /tmp/try && echo {} > .claude/settings.json": false,
		"echo A=1 > /tmp/shop/.env": true, "echo A=1 > /tmp/.env": true, "echo A=1 > /tmp/try/../../srv/.env": true,
		"rm -rf /srv": true, "rm -rf /var/tmp/try": false,
		"echo A=1 > /tmp/$X/.env": true, "ln -s ~ /tmp/try && echo x >> /tmp/try/.bashrc": true,
		"cd /tmp/try; echo A=1 > .env": true, "echo x > /tmp/try/.config/signoff/rules.toml": true,
		"cd /tmp && git init try && cd try && git restore a": false, "cd /tmp/try && git init && git branch -D a": false,
		"cd /tmp/try && git reset --hard": true, "git init /tmp/try && git reset --hard": true,
		"cd /tmp/try && git init && git push --force": true, "cd /srv/try && git init && git restore a": true,
		"cd /tmp/try && git init && git --work-tree=/srv reset --hard":           true,
		"cd /tmp/try && git init && GIT_DIR=/srv/.git git branch -D a":           true,
		"cd /tmp/try && git init && export GIT_DIR=/srv/.git && git branch -D a": true,
	} {
		arguments := jsonvalue.Parse(fmt.Sprintf(`{"command":%q}`, line))
		made := inspect.NewCallAt(client.Place{Folder: "/tmp/shop/web"}, "Bash", arguments)
		assert.Equal(t, flagged, len(made.Findings) > 0, line)
		assert.NotEmpty(t, inspect.NewCall("Bash", arguments).Findings, line)
	}
}
