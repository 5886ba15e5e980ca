package local_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

const payment = `{"call":{"tool":"pay","arguments":{}},"asker":{"takes":true,"reports":true}}`

// held is a request that was opened over the wire.
type held struct{ id, path, approval string }

func (w wire) hold(body string) held {
	w.t.Helper()
	request := w.post(requests, body).has()
	id := request.Get("id").Str
	return held{id: id, path: requests + "/" + id, approval: request.Get("approvalId").Str}
}

func (w wire) report(request held, status, message string) {
	w.t.Helper()
	report := `{"tool":"pay","status":"` + status + `","message":"` + message + `","requestId":"` + request.id + `"}`
	w.post(calls, `{"calls":[`+report+`]}`).has()
}

func callOutcomes(world *localtest.World) (outcomes []string) {
	for _, event := range world.Events() {
		if event.Kind == store.EventToolCall {
			outcomes = append(outcomes, event.Outcome)
		}
	}
	return outcomes
}

func TestADecisionSaysThatTheRunGoesOnOnceTheAskerHasTakenIt(t *testing.T) {
	t.Parallel()
	for _, verdict := range []string{"approve", "reject"} {
		_, bot, ada := asking(t)
		request := bot.hold(payment)
		bot.post(request.path+"/take", "").refused(409, "invalid-transition")
		ada.key = "once"
		decided := make(chan answer)
		go func() { decided <- ada.decide(request.approval, verdict) }()
		for bot.get(request.path+"?waitMs=25000").Get("status").Str == "pending" {
			continue
		}
		bot.post(request.path+"/take", "").has("delivery", "taken")
		bot.post(request.path+"/take", "").has("delivery", "taken")
		first := (<-decided).has()
		assert.Equal(t, first.Get("approval.signoff.delivery").Str == "taken", first.Get("waitpointResolved").Bool())
		// A replay does not depend on whether the take was in time for the first answer.
		ada.decide(request.approval, verdict).has("waitpointResolved", "true", "resume.kind", "ok")
	}
}

func TestAnApprovalThatIsOnlyReadIsNeverSaidToRun(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	request := bot.hold(payment)
	ada.decide(request.approval, "approve").
		has("waitpointResolved", "false", "resume", "", "approval.signoff.delivery", "awaited")
	for range 3 {
		world.Advance(20 * time.Second)
		bot.get(request.path).has("status", "approved", "delivery", "awaited")
	}
	world.Advance(time.Minute)
	ada.get("/v1/approvals?status=approved").
		has("data.0.signoff.delivery", "missed", "data.0.signoff.result.status", "not-run")
	ada.get("/v1/runs/"+request.id).has("status", "failed")

	bot.post(request.path+"/take", "").refused(409, "answer-missed")
	bot.get(request.path).has("status", "withdrawn", "answer", "")
	bot.report(request, "not-run", "")
	assert.Equal(t, []string{"not-run"}, callOutcomes(world))
}

func TestAnAskerThatCannotActGivesTheAnswerUp(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	request := bot.hold(`{"question":"Deploy?","asker":{"takes":true}}`)
	ada.decide(request.approval, "approve").has()
	bot.report(request, "not-run", "Its parent has gone")
	ada.approval(request.approval).has("signoff.delivery", "missed", "signoff.result.message", "Its parent has gone")
	bot.post(request.path+"/take", "").refused(409, "answer-missed")
	assert.Equal(t, []string{"not-run"}, callOutcomes(world))
}

func TestAnAskerThatNeverConfirmsIsNotBlamedForIt(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	read := bot.hold(`{"call":{"tool":"pay","arguments":{}}}`)
	unread := bot.hold(`{"call":{"tool":"pay","arguments":{}}}`)
	ada.decide(read.approval, "approve").has("waitpointResolved", "false")
	ada.decide(unread.approval, "approve").has("waitpointResolved", "false")
	bot.get(read.path).has("status", "approved", "delivery", "sent")
	world.Advance(48 * time.Hour)
	ada.approval(read.approval).has("signoff.delivery", "sent", "signoff.result", "")
	ada.approval(unread.approval).has("signoff.delivery", "missed", "signoff.result.status", "not-run")
}

func TestHowACallEndedIsReadOnItsApproval(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	request := bot.hold(payment)
	run := "/v1/runs/" + request.id
	bot.report(request, "error", "Too early")
	ada.get(run).has("status", "suspended")
	ada.decide(request.approval, "approve").has("approval.signoff.result", "")
	bot.post(request.path+"/take", "").has()
	world.Advance(time.Hour)
	ada.get(run).has("status", "running")

	bot.report(request, "error", "Card declined"+strings.Repeat("!", 5000))
	ada.get(run).has("status", "failed", "failure.code", "tool-failed")
	result := ada.get("/v1/approvals?status=approved").has("data.0.signoff.result.status", "error")
	message := result.Get("data.0.signoff.result.message").Str
	require.Contains(t, message, "Card declined")
	assert.Less(t, len(message), 600)

	bot.report(request, "cancelled", "")
	ada.approval(request.approval).has("signoff.result.status", "cancelled", "signoff.delivery", "taken")
	bot.post(calls, `{"calls":[{"tool":"pay","status":"approved"}]}`).refused(400, "bad-input")
}

func TestTheRunOfAnAskerThatReportsNothingEndsWithTheTake(t *testing.T) {
	t.Parallel()
	_, bot, ada := asking(t)
	request := bot.hold(`{"call":{"tool":"Bash","arguments":{}},"asker":{"takes":true}}`)
	ada.decide(request.approval, "approve").has()
	bot.post(request.path+"/take", "").has()
	ada.get("/v1/runs/"+request.id).has("status", "completed")
}
