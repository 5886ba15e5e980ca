package agents_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

// waiting waits until so many approvals are open.
func (r reviewer) waiting(count int) []client.Approval {
	r.t.Helper()
	var open []client.Approval
	require.Eventually(r.t, func() bool {
		open, _ = r.open()
		return len(open) == count
	}, patience, 5*time.Millisecond)
	return open
}

// result waits for the report of how an approved call ended.
func (r reviewer) result(id string) *client.CallResult {
	r.t.Helper()
	var approval *client.Approval
	require.Eventually(r.t, func() bool {
		approval, _ = r.Approval(r.t.Context(), id)
		return approval != nil && approval.Extras.Result != nil
	}, patience, 5*time.Millisecond)
	return approval.Extras.Result
}

func TestARejectionHasNoStructureThatBreaksTheToolsSchema(t *testing.T) {
	m := newMachine(t)
	s := m.gate()
	s.call(1, "stripe_refund", `{}`)
	m.owner().decide(s.waitsOn(), client.Reject, "Too much")
	result := s.response(1).Get("result")
	assert.True(t, result.Get("isError").Bool())
	assert.False(t, result.Get("structuredContent").Exists())
	assert.Regexp(t, "^The tool did not run.*Too much", result.Get("content.0.text").Str)
	assert.Equal(t, "Too much", gjson.Get(result.Get("content.1.text").Str, "rationale").Str)
}

func TestABurstIsListedAndItsBatchRunsInTheOrderAsked(t *testing.T) {
	const calls = 20
	m := newMachine(t)
	s, owner := m.gate(), m.owner()
	var asked []string
	for n := range calls {
		s.call(n, "stripe_charge", fmt.Sprintf(`{"n":%d}`, n))
		asked = append(asked, fmt.Sprintf(`{"name":"stripe_charge","arguments":{"n":%d}}`, n))
	}
	open := owner.waiting(calls)
	for n, approval := range open {
		require.EqualValues(t, n, gjson.GetBytes(approval.SubjectRef, "arguments.n").Int())
	}
	// The oldest is left waiting, and holds up nothing.
	for _, approval := range slices.Backward(open[1:]) {
		owner.decide(approval.ID, client.Approve, "Decided in a batch of 19 (batch 7c41e9a2).")
	}
	for n := 1; n < calls; n++ {
		assert.Len(t, s.response(n).Get("result.content").Array(), 1, "the marker is no note")
	}
	assert.Equal(t, asked[1:], m.ran())
}

func TestABatchSharedWithAnotherAgentStillRuns(t *testing.T) {
	m := newMachine(t)
	s, owner := m.gate(), m.owner()
	s.call(1, "stripe_charge", `{}`)
	s.call(2, "stripe_refund", `{}`)
	owner.decide(owner.waiting(2)[1].ID, client.Approve, "Decided in a batch of 5 (batch 7c41e9a2).")
	s.response(2)
}

func TestAFailingCallIsReportedWithItsMessage(t *testing.T) {
	m := newMachine(t)
	s, owner := m.gate(), m.owner()
	s.call(1, "stripe_charge", `{"fail":true}`)
	owner.decide(s.waitsOn(), client.Approve, "")
	result := owner.result(s.waitsOn())
	assert.Equal(t, client.CallFailed, result.Status)
	assert.Equal(t, "card declined", result.Message)
}

func TestAnApprovalIsNotTakenWhileTheServerDoesNotRead(t *testing.T) {
	m := newMachine(t)
	s, owner := m.gate("--always-ask", "stripe_*"), m.owner()
	s.call(1, "stripe_charge", `{}`)
	id := s.waitsOn()
	s.clog()
	assert.False(t, owner.decide(id, client.Approve, "").WaitpointResolved)
	s.leave()
	assert.Equal(t, client.DeliveryMissed, owner.sees(id, client.Approved).Extras.Delivery)
	assert.Equal(t, "not-run", m.audit("--approval", id).Get(`#(kind=="tool-call").outcome`).Str)
}

func TestEveryCallNamesItsServer(t *testing.T) {
	m := newMachine(t)
	owner := m.owner()
	for want, s := range map[string]*session{
		"pay":        m.gate(),
		"db-staging": m.gate("--server-name", "db-staging"),
		"pay at db-production:5432": m.mcp(slices.Concat([]string{"--", "/bin/sh", "-c", `"$@"`,
			"postgres://app:hunter2@db-production:5432/shop"}, m.wrappedServer())...),
	} {
		s.call(1, "stripe_charge", `{}`)
		subject := owner.sees(s.waitsOn(), client.Pending).SubjectRef
		assert.Equal(t, want, gjson.GetBytes(subject, "server").Str)
		assert.NotContains(t, string(subject), "hunter2")
	}
}

func TestANoteOnAnApprovalComesBesideTheResult(t *testing.T) {
	m := newMachine(t)
	s, owner := m.gate(), m.owner()
	s.call(1, "stripe_charge", `{}`)
	assert.True(t, owner.next().Extras.Asker.CarriesNote)
	owner.decide(s.waitsOn(), client.Approve, "Tell them it takes a week")
	content := s.response(1).Get("result.content")
	assert.Equal(t, "ran", content.Get("0.text").Str)
	assert.Contains(t, content.Get("1.text").Str, "approved it. Note: Tell them it takes a week")
}

func TestARetryJoinsTheOpenRequestAndRunsOnce(t *testing.T) {
	m := newMachine(t)
	s, owner := m.gate(), m.owner()
	s.call(1, "stripe_charge", `{"cents":5,"stick":true}`)
	s.call(2, "stripe_charge", `{"stick":true, "cents":5}`)
	s.call(3, "stripe_charge", `{"cents":5,"stick":true}`)
	s.notify("notifications/cancelled", `{"requestId":1}`)
	s.call(4, "stripe_charge", `{"cents":5.0,"stick":true}`)
	owner.decide(owner.waiting(2)[0].ID, client.Approve, "")
	require.Eventually(t, func() bool { return len(m.ran()) == 1 }, patience, 5*time.Millisecond)
	s.call(5, "stripe_charge", `{"cents":5,"stick":true}`)
	s.notify("test/finish", `{}`)
	for _, id := range []int{2, 3, 5} {
		content := s.response(id).Get("result.content")
		assert.Equal(t, "ran", content.Get("0.text").Str)
		assert.Contains(t, content.Get("1.text").Str, "3 identical calls shared one request. The tool ran once")
	}

	s.call(6, "stripe_charge", `{"cents":5,"stick":true}`)
	owner.waiting(2)
	assert.Len(t, m.ran(), 1)
}

// callUntilAnswered does as a model is told to under --hold.
func (s *session) callUntilAnswered(tool, arguments string) gjson.Result {
	s.t.Helper()
	for limit := time.Now().Add(patience); ; {
		s.call(1, tool, arguments)
		result := s.response(1).Get("result")
		if result.Get("structuredContent.status").Str != "pending" {
			return result
		}
		require.True(s.t, time.Now().Before(limit), result.Raw)
	}
}

func TestHoldAnswersInTimeAndTheSameCallCollectsOnce(t *testing.T) {
	m := newMachine(t)
	s, owner := m.gate("--hold", "100ms"), m.owner()
	description := s.exchange("tools/list", `{}`).Get("result.tools.0.description").Str
	assert.Contains(t, description, "make the same call again")
	for range 2 {
		s.call(1, "stripe_charge", `{}`)
		result := s.response(1).Get("result")
		assert.True(t, result.Get("isError").Bool())
		assert.Regexp(t, "not run yet.*still waiting.*call again", result.Get("content.0.text").Str)
	}
	id := owner.waiting(1)[0].ID
	assert.False(t, owner.decide(id, client.Approve, "").WaitpointResolved, "nobody is there to act on it")
	assert.Empty(t, m.ran())

	assert.Equal(t, "ran", s.callUntilAnswered("stripe_charge", `{}`).Get("content.0.text").Str)
	s.call(1, "stripe_charge", `{}`)
	assert.Equal(t, "pending", s.response(1).Get("result.structuredContent.status").Str)
	owner.decide(owner.next().ID, client.Reject, "Once is enough")
	assert.Contains(t, s.callUntilAnswered("stripe_charge", `{}`).Raw, "Once is enough")
	assert.Len(t, m.ran(), 1)
}

func TestHoldKeepsTheResultOfASlowTool(t *testing.T) {
	m := newMachine(t)
	s := m.gate("--hold", "100ms")
	s.call(1, "stripe_charge", `{"stick":true}`)
	m.owner().decide(s.waitsOn(), client.Approve, "")
	s.response(1)
	for len(m.ran()) == 0 {
		s.call(1, "stripe_charge", `{"stick":true}`)
		s.response(1)
	}
	s.call(1, "stripe_charge", `{"stick":true}`)
	assert.Contains(t, s.response(1).Raw, "was approved, and its result is not in yet")
	s.exchange("test/finish", `{}`)
	s.call(1, "stripe_charge", `{"stick":true}`)
	assert.Equal(t, "ran", s.response(1).Get("result.content.0.text").Str)
	assert.Len(t, m.ran(), 1)
}

func TestAnApprovalThatIsNeverCollectedIsAuditedAsNotRun(t *testing.T) {
	m := newMachine(t)
	s := m.gate("--hold", "100ms")
	s.call(1, "stripe_charge", `{}`)
	s.response(1)
	m.owner().decide(s.waitsOn(), client.Approve, "")
	s.leave()
	assert.JSONEq(t, `["not-run"]`, m.audit().Get(`#(kind=="tool-call")#.outcome`).Raw)
	assert.Empty(t, m.ran())
}

func TestHoldAndChoicesWorkOnAQuestion(t *testing.T) {
	const question = `{"question":"Where?","choices":["eu","us"]}`
	m := newMachine(t)
	s, owner := m.mcp("--hold", "100ms"), m.owner()
	s.call(1, "escalate_to_human", question)
	assert.Equal(t, "pending", s.response(1).Get("result.structuredContent.status").Str)
	assert.JSONEq(t, `["eu","us"]`, gjson.GetBytes(owner.next().SubjectRef, "choices").Raw)
	owner.decide(s.waitsOn(), client.Approve, "us")
	assert.Equal(t, "us", s.callUntilAnswered("escalate_to_human", question).Get("structuredContent.choice").Str)
}

func TestARetryDoesNotReplaceTheBytesThatTheReviewerSees(t *testing.T) {
	m := newMachine(t)
	s := m.gate()
	// To a server that ignores case in keys, the last of these counts.
	s.call(1, "stripe_charge", `{"to":"eve","To":"ada"}`)
	id := s.waitsOn()
	s.call(2, "stripe_charge", `{"To":"ada","to":"eve"}`)
	s.sync()
	m.owner().decide(id, client.Approve, "")
	s.response(1)
	assert.Equal(t, []string{`{"name":"stripe_charge","arguments":{"to":"eve","To":"ada"}}`}, m.ran())
}
