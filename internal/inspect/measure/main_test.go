package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func measured(t *testing.T, content string) (string, error) {
	file := filepath.Join(t.TempDir(), "calls")
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	var out strings.Builder
	err := measure(&out, file, 1, 1)
	return out.String(), err
}

func TestCountsFindingsOnRecordedRuns(t *testing.T) {
	const recorded = `{"task":0,"messages":[{"role":"user","content":"Cancel X7K2Q"},{"role":"agent","content":"Yes"}],` +
		`"calls":[{"at":1,"tool":"cancel","arguments":{"order_id":"X7K2Q"},"expected":true},` +
		`{"at":1,"tool":"cancel","arguments":{"order_id":"Z9Z9Z"}}]}`
	out, err := measured(t, recorded+"\r\n")
	require.NoError(t, err)
	assert.Regexp(t, `any finding +1 of 1 \(100.0%\) +0 of 1 `, out)
	assert.Contains(t, out, "one id altered in each call: 2 of 2")

	assert.Regexp(t, `last words +2 of 2 `, out)

	_, err = measured(t, recorded+"\n"+`{"calls":[{"at":3}]}`)
	require.ErrorContains(t, err, "line 2")
}

func TestCountsFindingsOnShellLines(t *testing.T) {
	out, err := measured(t, "ls | wc -l\nrm -r build\necho 'open\n")
	require.NoError(t, err)
	assert.Contains(t, out, "in their view: 0 of 3")
	assert.Contains(t, out, "not checked in full: 1 of 3")
	assert.Contains(t, out, "flagged 1\t[destructive: recursive delete] rm -r build")
}

func TestCountsTheCallsThatAreExplained(t *testing.T) {
	out, err := measured(t, `{"messages":[{"role":"user","content":"Two"},`+
		`{"role":"tool","content":{"order_id":"W-1","status":"open","count":1}},{"role":"agent","content":""}],"calls":[`+
		`{"at":2,"tool":"update_order","arguments":{"order_id":"W-1","count":2}},`+
		`{"at":2,"tool":"frobnicate","arguments":{"order_id":"W-1","count":2}},`+
		`{"at":2,"tool":"update_order","arguments":{"order_id":"W-2","count":2}}]}`)
	require.NoError(t, err)
	assert.Regexp(t, `an id, where one has a record +2 of 2 `, out)
	assert.Regexp(t, `differs from its record +1 of 2 `, out)
}

func TestCountsOnlyWhatIsOnTheFirstScreen(t *testing.T) {
	var filler strings.Builder
	for i := range 22 {
		fmt.Fprintf(&filler, `"x%d":1,`, i)
	}
	out, err := measured(t, `{"messages":[{"role":"user","content":"Two"},`+
		`{"role":"tool","content":{"order_id":"W-1","status":"open","count":1}},{"role":"agent","content":""}],"calls":[`+
		`{"at":2,"tool":"update_order","arguments":{"order_id":"W-1",`+filler.String()+`"count":2}}]}`)
	require.NoError(t, err)
	assert.Regexp(t, `differs from its record +0 of 1 \S+ +0 of 1 \S+ +1 of 1 \S+ +1 of 1 `, out)
}
