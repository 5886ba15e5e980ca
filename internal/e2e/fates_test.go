package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

// heldCall is a request of an agent that confirms its answers and reports how its calls end.
type heldCall struct {
	*client.Request
	d     *desk
	agent *client.Client
}

func (d *desk) holdCall() heldCall {
	d.OfferFeatures()
	agent := d.Client(d.Agent("coder"))
	request, err := agent.Ask(d.t.Context(), client.NewRequest{
		Call:  &client.HeldCall{Tool: "pay", Arguments: json.RawMessage(`{"cents":500}`)},
		Asker: client.Asker{Takes: true, Reports: true},
	})
	require.NoError(d.t, err)
	return heldCall{request, d, agent}
}

func (c heldCall) take() {
	_, err := c.agent.Take(c.d.t.Context(), c.ID)
	require.NoError(c.d.t, err)
}

func (c heldCall) report(status client.CallStatus, message string) {
	reports := []client.CallReport{{Tool: "pay", RequestID: c.ID, Status: status, Message: message}}
	require.NoError(c.d.t, c.agent.ReportCalls(c.d.t.Context(), reports, string(status)))
}

func TestTheRunContinuesOnlyOnceTheAnswerIsTakenAndALaterFailureShowsEverywhere(t *testing.T) {
	d := newDesk(t)
	call := d.holdCall()
	term := d.open().Press("a").Enter().Sees("▲ approved", "has not taken the answer yet")
	assert.NotContains(t, term.Output(), "The run continues")

	call.take()
	term.Sees("✓ approved", "The run continues.")
	call.report(client.CallSucceeded, "")
	term.Sees("The call succeeded.")
	call.report(client.CallFailed, "card declined")
	const failure = "The call failed: card declined."
	term.Sees("▲ approved", failure).Press("l").Sees("Outcomes", failure).Press(esc)
	term.Press("2").CursorOn("▲ pay").Sees("▌  "+failure, "▲ "+failure)

	shown := strings.Split(d.run("show", call.ApprovalID).stdout, "\n")
	assert.Contains(t, shown[:5], "▲ "+failure)
}

func TestAnAnswerThatNobodyTakesEndsAsNotRun(t *testing.T) {
	d := newDesk(t)
	call := d.holdCall()
	decided := d.run("decide", "approve", "--yes", call.ApprovalID)
	assert.Zero(t, decided.code)
	assert.Contains(t, decided.stdout, "has not taken the answer yet")

	d.Advance(time.Hour)
	d.open().Press("l").Sees("▲ approved", "The agent had gone before it took the answer, so it was not run.")
}

func TestABatchDoesNotCountAnUntakenAnswerAsGoneWrong(t *testing.T) {
	d := newDesk(t)
	decided := d.run("decide", "approve", "--yes", d.holdCall().ApprovalID, d.holdCall().ApprovalID)
	assert.Contains(t, decided.stderr, "2 approved (2 not collected yet).")
}

func TestOnKindgiAToolThatFailedShowsInTheOutcomeAndInHistory(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	isRun := func(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/v1/runs/") && len(d.sent()) > 0 }
	d.when(isRun, answering(`{"status":"failed","failure":{"code":"tool-invocation-failed","message":"card declined"}}`))

	const failure = "The call failed: card declined."
	term := d.open("--poll", "1s").Press("a").Enter().Sees("▲ approved", failure)
	term.Press("2").CursorOn("▲ shop.refund").Sees("▌  " + failure)
	assert.Contains(t, d.as(d.ben).run("show", refund.ID).stdout, "▲ "+failure)
}

func TestAJournalFromALaterSignoffKeepsItsApprovalsFromBeingSentAgain(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(3)
	d.when(isDecision, refuse(http.StatusBadGateway, ""))
	require.Equal(t, 3, d.run("decide", "approve", "--yes", refunds[0].ID).code)
	d.Intercept(nil)
	files, err := filepath.Glob(filepath.Join(d.home, ".local/state/signoff/*/*.jsonl"))
	require.NoError(t, err)
	later := strings.Replace(d.state(), `"version":1`, `"version":7`, 1)
	require.NoError(t, os.WriteFile(files[0], []byte(later), 0o600))

	assert.Equal(t, 3, d.run("decide", "approve", "--yes", refunds[0].ID).code)
	term := d.open().Sees("a later signoff wrote it")
	term.Press("X").Sees("3 chosen", "approve 2").Press(esc)
	assert.Len(t, d.sent(), 1)

	term.SeesNo("chosen").Press("a").Sees("so an earlier attempt on it may have landed").Enter().Sees("✓ approved")
	assert.Equal(t, client.Approved, d.status(refunds[0]))
}

func TestTheFirstReleasesJournalAndDraftComeBack(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	require.Zero(t, d.run("decide", "approve", "--yes", refunds[0].ID).code)
	journals, err := filepath.Glob(filepath.Join(d.home, ".local/state/signoff/*"))
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(journals[0], os.DirFS("../decide/testdata/version1")))
	draftOf := func(id string) string { return filepath.Join(journals[0], "drafts", id+".txt") }
	require.NoError(t, os.Rename(draftOf("63003886-bfc3-4e0f-a927-b2a08e053992"), draftOf(refunds[1].ID)))

	term := d.open().Sees("An interrupted batch of 3: 1 approved, 1 not known, 1 unsent.")
	term.Press("r").Sees("not without a photo")
}

func answering(body string) localtest.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, body) }
}

func TestWhatLaterKindgiRuntimesSendIsShown(t *testing.T) {
	d := newDesk(t)
	const id = "00000000-0000-4000-8000-0000000000a1"
	for _, c := range []struct {
		fields string
		want   []string
	}{
		{
			`"status":"pending","subjectKind":"agent-pin","title":"Pin shop.clerk for Norway","subjectRef":{"agentId":"clerk"}`,
			[]string{"Pin shop.clerk for Norway", "segment org-7, country=NO, plan=pro", "1.1.0 → 1.2.0"},
		},
		{
			`"status":"approved","subjectKind":"fact","title":"Keep it for the whole workspace","description":"Pay at once",
			"subjectRef":{},"decision":{"decision":"approve","factText":"Pay within a week"}`,
			[]string{"Keep it for the whole workspace", "Pay at once", "in the reviewer's words:\n│ Pay within a week"},
		},
		{
			`"status":"pending","subjectKind":"tool-call:pending","connection":{"app":"gmail","account":"ceo@example.test"},
			"subjectRef":{"toolId":"send","arguments":{"n":"` + strings.Repeat("7", 70) + `"}}`,
			[]string{"Acts through gmail · account ceo@example.test", `"7777`},
		},
	} {
		d.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			switch r.URL.Path {
			case "/v1/approvals/" + id:
				fmt.Fprintf(w, `{"id":%q,%s}`, id, c.fields)
			case "/v1/agents/clerk/pin-history":
				fmt.Fprintf(w, `{"data":[{"id":"p","approvalId":%q,"fromVersion":"1.1.0","toVersion":"1.2.0","scope":
					{"kind":"segment","orgId":"org-7","path":[{"key":"country","value":"NO"},{"key":"plan","value":"pro"}]}}]}`, id)
			default:
				runtime.ServeHTTP(w, r)
			}
		})
		shown := d.run("show", id).stdout
		for _, want := range c.want {
			assert.Contains(t, shown, want)
		}
	}
}
