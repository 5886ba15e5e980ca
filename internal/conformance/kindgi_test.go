//go:build conformance

package conformance

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

// kindgi is Ada, a senior reviewer, logged in to testdata/kindgi.mjs.
type kindgi struct {
	*machine
	url string
}

// refund is an approval to add. The three faults are error codes for the storage behind Kindgi's routes to return.
type refund struct {
	Order               string      `json:"order"`
	Project             string      `json:"project,omitempty"`
	Tier                client.Role `json:"tier,omitempty"`
	FailBeforeRecording string      `json:"failBeforeRecording,omitempty"`
	FailAfterRecording  string      `json:"failAfterRecording,omitempty"`
	FailToResume        string      `json:"failToResume,omitempty"`
}

// answeredDecision is a decision that reached the server, with the HTTP status that it got.
type answeredDecision struct {
	ApprovalID string
	Status     int
}

func newKindgi(t *testing.T) *kindgi {
	m := newMachine(t)
	url := m.serve(m.script("kindgi.mjs", installed(t, "python/lib/*/site-packages/kindgi_cli/_cli")))
	m.setenv("KINDGI_API_URL="+url, "KINDGI_API_TOKEN=whole-tenant")
	return &kindgi{machine: m, url: url}
}

func (k *kindgi) control(name string, input any) string {
	answer, err := http.Post(k.url+"/control/"+name, "application/json", strings.NewReader(encode(k.t, input)))
	require.NoError(k.t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	require.NoError(k.t, err)
	return string(body)
}

func (k *kindgi) add(refunds ...refund) []client.Approval {
	return decode[[]client.Approval](k.t, k.control("add", refunds))
}

func (k *kindgi) stored(approval client.Approval) client.Approval {
	return decode[client.Approval](k.t, k.control("get", approval.ID))
}

func (k *kindgi) decisions() []answeredDecision {
	return decode[[]answeredDecision](k.t, k.control("decisions", nil))
}

func (k *kindgi) inbox() *ptytest.Terminal {
	return ptytest.Start(k.t, k.command(signoff), ptytest.Options{Width: 140, Height: 40}).Sees("Ada Okafor")
}

func refunds(count int) []refund {
	all := make([]refund, count)
	for i := range all {
		all[i].Order = fmt.Sprintf("B-%03d", i+1)
	}
	return all
}

func eachAnsweredOnce(approvals []client.Approval, status int) []answeredDecision {
	var decisions []answeredDecision
	for _, approval := range approvals {
		decisions = append(decisions, answeredDecision{approval.ID, status})
	}
	return decisions
}

func TestKindgiRecordsWhatTheInboxDecides(t *testing.T) {
	k := newKindgi(t)
	added := k.add(refunds(2)...)
	term := k.inbox().Sees("2 waiting").CursorOn("B-001")
	term.Press("r", "Ask for a photo").Sees("Ask for a photo").Enter().Sees("✓ rejected").CursorOn("B-002")
	term.Press("a").Enter().Sees("✓ approved")

	assert.Equal(t, eachAnsweredOnce(added, http.StatusOK), k.decisions())
	assert.Equal(t, client.Rejected, k.stored(added[0]).Status)
	assert.Equal(t, "Ask for a photo", k.stored(added[0]).Decision.Rationale)
	assert.Equal(t, client.Approved, k.stored(added[1]).Status)
}

func TestKindgisRunsWithOpenApprovalsAreTheAgents(t *testing.T) {
	k := newKindgi(t)
	added := k.add(refunds(2)...)
	first, second := "run "+added[0].Provenance.RunID[:8], "run "+added[1].Provenance.RunID[:8]
	term := k.inbox().Sees("2 waiting").Press("5").Sees("waits for you", first, second)
	term.Press("j").Sees("2 of 2").Enter().CursorOn("B-002").SeesNo("B-001")
	term.Press("a").Enter().Sees("✓ approved").Press("5").Sees(first, "1 of 1").SeesNo(second)
}

func TestKindgiRecordsABatchInOrderWithItsMarker(t *testing.T) {
	k := newKindgi(t)
	// More than one page, so that a sealed cursor is followed.
	added := k.add(refunds(120)...)
	k.inbox().Sees("120 waiting").Press("Xa", "All checked").Sees("All checked").Enter().Sees("120 approved")

	assert.Equal(t, eachAnsweredOnce(added, http.StatusOK), k.decisions())
	for _, approval := range added {
		assert.Regexp(t, `^All checked\n\nDecided in a batch of 120 \(batch \S+\)\.$`, k.stored(approval).Decision.Rationale)
	}
}

func TestKindgiErrorsAreJudgedByWhatWasRecorded(t *testing.T) {
	for name, scenario := range map[string]struct {
		refund refund
		answer int
		sees   []string
		stored client.Status
	}{
		"a refusal before recording": {
			refund{FailBeforeRecording: "run-already-terminal"},
			http.StatusConflict, []string{"refused", "already ended"}, client.Pending,
		},
		"a failure that could be either side of recording": {
			refund{FailBeforeRecording: "persistence-error"},
			http.StatusInternalServerError, []string{"not known"}, client.Pending,
		},
		"a 409 after recording": {
			refund{FailAfterRecording: "waitpoint-error"},
			http.StatusConflict, []string{"approved", "not released"}, client.Approved,
		},
		"a 500 after recording": {
			refund{FailAfterRecording: "journal-error"},
			http.StatusInternalServerError, []string{"approved", "journal-error"}, client.Approved,
		},
		"a run that fails to resume": {
			refund{FailToResume: "tool-version-unresolvable"},
			http.StatusOK, []string{"approved", "tool-version-unresolvable"}, client.Approved,
		},
	} {
		t.Run(name, func(t *testing.T) {
			k := newKindgi(t)
			scenario.refund.Order = "B-001"
			added := k.add(scenario.refund)
			k.inbox().CursorOn("B-001").Press("a").Enter().Sees(scenario.sees...)

			assert.Equal(t, eachAnsweredOnce(added, scenario.answer), k.decisions())
			assert.Equal(t, scenario.stored, k.stored(added[0]).Status)
		})
	}
}

func TestKindgiHidesNoApprovalBehindRowsOfAHigherTier(t *testing.T) {
	k := newKindgi(t)
	// Kindgi reads at most 400 rows for a page, so each run of these hides at least one whole page.
	hidden := slices.Repeat([]refund{{Order: "ADMIN-ONLY", Tier: client.Admin}}, 850)
	k.add(slices.Concat(hidden, []refund{{Order: "B-001"}}, hidden, []refund{{Order: "B-002"}}, hidden)...)

	assert.NotContains(t, k.inbox().Sees("2 waiting", "B-001", "B-002").Screen(), "ADMIN-ONLY")
	assert.Len(t, decode[[]client.Approval](t, k.signoff("list", "--json").output()), 2)
}

func TestKindgiKeyForOneProjectIsNeverToldThatAllIsClear(t *testing.T) {
	k := newKindgi(t)
	added := k.add(refund{Order: "B-001", Project: "Support"}, refund{Order: "B-002", Project: "Billing"})
	k.setenv("KINDGI_API_TOKEN=billing-only")
	term := k.inbox().Sees("1 waiting").CursorOn("B-002")
	term.Press("a").Enter().Sees("✓ approved").SeesNo("B-002").Sees("Billing")
	assert.NotContains(t, term.Screen(), "All clear")

	assert.Equal(t, 1, k.signoff("decide", "approve", "--yes", added[0].ID).wait())
	assert.Equal(t, eachAnsweredOnce(added[1:], http.StatusOK), k.decisions())
}

func TestKindgiRateLimitIsWaitedOut(t *testing.T) {
	k := newKindgi(t)
	added := k.add(refunds(20)...)
	term := k.inbox().Sees("20 waiting").Press("Xa")
	k.control("limit", 8)
	term.Enter().Sees("20 approved")

	decisions := k.decisions()
	assert.Greater(t, len(decisions), len(added), "some were turned away at first")
	turnedAway := func(d answeredDecision) bool { return d.Status == http.StatusTooManyRequests }
	admitted := slices.DeleteFunc(decisions, turnedAway)
	assert.Equal(t, eachAnsweredOnce(added, http.StatusOK), admitted)
}
