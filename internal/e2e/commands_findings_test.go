package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

func shellCall(command string) ask {
	return ask{Tool: "run_shell", Arguments: fmt.Sprintf(`{"command":%q}`, command)}
}

func TestCommandsGiveFindings(t *testing.T) {
	d := newDesk(t)
	d.decideAs(d.ben, d.Add(shellCall("git push --force")), client.Reject, "Not on main")
	push, harmless := d.Add(shellCall("git push --force")), d.Add(shellCall("go test ./..."))
	invented := d.Add(ask{Arguments: `{"card":"card_7815826"}`, Said: []string{"Pay with card_4421486"}})

	shown := d.run("show", push.ID).stdout
	require.Less(t, len(shown), 10_000, "no line is padded to the width of a pipe")
	assert.Regexp(t, `▲ destructive.*\n(.*\n)*▲ rejected before.*Ben Ito.*Not on main`, shown)
	assert.Equal(t, ids(push, invented), d.listed("--search", "is:flagged"))
	assert.Equal(t, ids(harmless), d.listed("--search", "-is:flagged"))
	assert.Equal(t, ids(push), d.listed("--search", `"rejected before"`))
	assert.Equal(t, ids(push, harmless), d.listed("--search", `-"not in the conversation"`))

	all := d.run("list", "--findings").stdout
	assert.JSONEq(t, `[true, false, true]`, gjson.Get(all, "#.flagged").Raw)
	assert.JSONEq(t, `[["destructive", "rejected before"], [], ["not in the conversation"]]`,
		gjson.Get(all, "#.findings.#.finding").Raw)
	assert.JSONEq(t, gjson.Get(all, "2").Raw, d.run("show", "--findings", invented.ID).stdout)
	assert.NotContains(t, d.run("show", "--json", push.ID).stdout, "findings")
}

func TestFindingsStandNextToDecidesQuestion(t *testing.T) {
	d := newDesk(t).narrow()
	long := d.Add(shellCall("rm -rf /srv\n" + strings.Repeat("echo done\n", 50)))
	d.start("decide", "approve", long.ID).Sees("▲ It is flagged above: destructive.", "[y/N]")

	targets := append(d.refunds(40), long)
	batch := d.start(append([]string{"decide", "approve"}, ids(targets...)...)...)
	batch.Sees("▲ 1 of 41 flagged above: destructive, unusual.", "[y/N]")
	assert.Contains(t, batch.Output(), "B-040")
}

func TestOnlyThePlainListMasksSecrets(t *testing.T) {
	d := newDesk(t)
	call := d.Add(ask{Arguments: `{"password":"hunter2hunter2","dsn":"postgres://app:hunter2hunter2@db/x"}`})
	for _, args := range [][]string{{"list"}, {"list", "--csv"}} {
		listed := d.run(args...).stdout
		assert.Contains(t, listed, "postgres://app:")
		assert.NotContains(t, listed, "hunter2")
	}
	assert.Contains(t, d.run("list", "--json").stdout, "hunter2hunter2")
	assert.Contains(t, d.run("show", call.ID).stdout, "hunter2hunter2")
}

func TestDecideAndListSayThatAnApprovedCallFailed(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	agent := d.Client(d.Agent("bot"))
	var requests []*client.Request
	for range 3 {
		call := &client.HeldCall{Tool: "pay", Arguments: []byte(`{}`)}
		request, err := agent.Ask(t.Context(), client.NewRequest{Call: call, Asker: client.Asker{Reports: true}})
		require.NoError(t, err)
		requests = append(requests, request)
	}
	// The runtime hears of each failure just after the decision has been answered.
	d.when(isDecision, func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		runtime.ServeHTTP(w, r)
		at := slices.IndexFunc(requests, func(q *client.Request) bool { return strings.Contains(r.URL.Path, q.ApprovalID) })
		failure := client.CallReport{Tool: "pay", Status: client.CallFailed, Message: "no funds", RequestID: requests[at].ID}
		assert.NoError(t, agent.ReportCalls(t.Context(), []client.CallReport{failure}, ""))
	})

	const failed = "The call failed: no funds."
	assert.Equal(t, []string{failed}, cut(d.run("decide", "approve", "--yes", requests[0].ApprovalID).stdout, 4))
	batch := d.run("decide", "approve", "--yes", requests[1].ApprovalID, requests[2].ApprovalID)
	assert.Len(t, cut(batch.stdout, 1), 2)
	assert.Equal(t, 2, strings.Count(batch.stdout+batch.stderr, failed))
	assert.Equal(t, []string{failed, failed, failed}, cut(d.run("list", "--status", "approved").stdout, 12))
}
