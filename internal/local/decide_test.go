package local_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

func TestEachDecisionHasItsFateForTheRun(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	for _, c := range []struct{ kind, verdict, status, run, failure string }{
		{client.KindToolCall, "approve", "approved", "completed", ""},
		{client.KindToolCall, "reject", "rejected", "completed", ""},
		{client.KindToolCall, "withdraw", "withdrawn", "failed", "hitl-withdrawn"},
		{client.KindSessionGate, "approve", "approved", "completed", ""},
		{client.KindSessionGate, "reject", "rejected", "failed", "hitl-rejected"},
	} {
		approval := world.Add(localtest.Ask{Kind: c.kind})
		ada.runOf(approval).has("status", "suspended", "waitingFor.approvals.0.approvalId", approval.ID)
		body := `{"decision":"` + c.verdict + `","rationale":"<why>","unknown":1}`
		ada.post("/v1/approvals/"+strings.ToUpper(approval.ID)+"/complete", body).has(
			"kind", "terminal", "approval.status", c.status, "waitpointResolved", "true", "resume.code", c.failure,
			"decision.approvalId", approval.ID, "decision.decidedBy", "")
		ada.approval(approval.ID).has("decision.decision", c.verdict, "decision.rationale", "<why>", "decision.id", "",
			"decision.deciderName", "Ada Okafor", "decision.reviewerRoleAtDecision", "standard", "withdrawnBecause", "")
		ada.runOf(approval).has("status", c.run, "failure.code", c.failure, "waitingFor", "")

		again := ada.decide(approval.ID, "approve").refused(409, "approval-terminal")
		assert.Equal(t, c.status, again.Get("error.details.status").Str)
	}
}

func TestEscalationLinksBothWaysAndKeepsTheRunWaiting(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	assignee := world.Reviewer("Ben", client.Standard)
	ben, mei := as(t, world, assignee), as(t, world, world.Reviewer("Mei", client.Admin))
	first := world.Add(localtest.Ask{AssignedTo: &assignee})

	second := ben.decide(first.ID, "escalate").has("kind", "escalated", "waitpointResolved", "false", "resume", "",
		"nextApproval.requiredRole", "senior", "nextApproval.escalatedFrom", first.ID, "nextApproval.status", "pending",
		"nextApproval.assignedTo", "", "nextApproval.decision", "").Get("nextApproval.id").Str
	ben.approval(first.ID).has("status", "escalated", "escalatedTo", second)
	ben.approval(second).refused(404, "approval-not-found")
	ben.decide(second, "approve").refused(404, "approval-not-found")

	third := mei.decide(second, "escalate").Get("nextApproval.id").Str
	mei.decide(third, "escalate").refused(409, "invalid-transition")
	mei.runOf(first).has("status", "suspended", "waitingFor.approvals.#.approvalId", `["`+third+`"]`)
}

func TestWhoeverAskedMayRejectButNotApprove(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	asker := world.Reviewer("Ada", client.Admin)
	ada := as(t, world, asker)
	own := world.Add(localtest.Ask{RequestedBy: &asker, SeparateApprover: true})
	ada.decide(own.ID, "approve").refused(403, "separate-approver-required")
	ada.decide(own.ID, "reject").has("approval.status", "rejected")
	ada.decide(world.Add(localtest.Ask{RequestedBy: &asker}).ID, "approve").has("approval.status", "approved")
}

func TestABadDecisionRecordsNothing(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	id := world.Add(localtest.Ask{}).ID
	for _, body := range []string{
		``, `[]`, `{`, `{"decision":"maybe"}`, `{"decision":1}`, `{"decision":"approve","rationale":null}`,
		`{"decision":"approve","rationale":7}`, `{"decision":"approve","value":null}`,
		"{\"decision\":\"approve\",\"rationale\":\"\xff\"}",
	} {
		ada.post("/v1/approvals/"+id+"/complete", body).refused(400, "bad-input")
	}
	ada.decide("not-an-id", "approve").refused(404, "approval-not-found")
	ada.approval(id).has("status", "pending")
}

func TestDeadlinesEscalateThenExpireWithNobodyLooking(t *testing.T) {
	t.Parallel()
	world, mei := reviewing(t, client.Admin)
	first := world.Add(localtest.Ask{Deadline: time.Hour})
	world.Advance(10 * time.Hour)

	second := mei.approval(first.ID).has("status", "escalated", "decision", "").Get("escalatedTo").Str
	third := mei.approval(second).has("requiredRole", "senior").Get("escalatedTo").Str
	last := mei.approval(third).has("requiredRole", "admin", "status", "expired", "decision", "")
	assert.WithinDuration(t, first.CreatedAt.Add(3*time.Hour), last.Get("updatedAt").Time(), time.Millisecond)
	mei.runOf(first).has("status", "failed", "failure.code", "hitl-cancelled", "failure.reason", "timeout")
}

func TestADecisionInTimeWinsAndALateOneIsRefused(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	timely, late := world.Add(localtest.Ask{Deadline: time.Hour}), world.Add(localtest.Ask{Deadline: time.Hour})
	world.Advance(59 * time.Minute)
	ada.decide(timely.ID, "approve").has()
	world.Advance(2 * time.Minute)
	ada.decide(late.ID, "approve").refused(409, "approval-terminal")
	ada.approval(timely.ID).has("status", "approved", "escalatedTo", "")
}

func TestARunTakesOnlyWhatItWaitsOnWithIt(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	call := world.Add(localtest.Ask{Flow: "nightly"})
	fact := world.Add(localtest.Ask{Kind: client.KindMemoryFact, RunID: call.Provenance.RunID})
	flowID := ada.runOf(call).Get("parentRunId").Str
	ada.get("/v1/runs/"+flowID).has("waitingFor.other.0.childRunId", call.Provenance.RunID)

	world.CancelRun(flowID)
	ada.approval(call.ID).has("status", "withdrawn", "withdrawnBecause", "run-cancelled", "decision", "")
	ada.runOf(call).has("status", "cancelled", "failure", "")
	ada.decide(fact.ID, "approve").has("approval.status", "approved", "waitpointResolved", "false", "resume", "")
	ada.decide(world.Add(localtest.Ask{RunID: call.Provenance.RunID}).ID, "approve").refused(409, "run-already-terminal")
}

func TestARunWaitsForAllOfItsApprovals(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	first := world.Add(localtest.Ask{})
	second := world.Add(localtest.Ask{RunID: first.Provenance.RunID})
	third := world.Add(localtest.Ask{RunID: first.Provenance.RunID})
	ada.decide(first.ID, "approve").has()
	ada.runOf(first).has("status", "suspended", "waitingFor.approvals.#", "2")
	ada.decide(second.ID, "withdraw").has()
	ada.approval(third.ID).has("status", "withdrawn", "withdrawnBecause", "run-ended")
}

func TestAnIdempotencyKeyReplaysOnlyTheSameSuccess(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	ben := as(t, world, world.Reviewer("Ben", client.Standard))
	ada.key, ben.key = "k1", "k1"
	id := world.Add(localtest.Ask{Deadline: 72 * time.Hour}).ID

	ada.decide(id, "maybe").refused(400, "bad-input")
	first, replay := ada.decide(id, "approve").has(), ada.decide(id, "approve").has()
	assert.Equal(t, first.Raw, replay.Raw)
	assert.Empty(t, first.header.Get("X-Idempotent-Replay"))
	assert.Equal(t, "true", replay.header.Get("X-Idempotent-Replay"))
	ada.decide(id, "reject").refused(409, "idempotency-key-body-mismatch")
	ben.decide(id, "approve").refused(409, "approval-terminal")
	world.Advance(25 * time.Hour)
	ada.decide(id, "approve").refused(409, "approval-terminal")

	events := world.Events()
	assert.Equal(t, store.EventDecided, events[len(events)-1].Kind)
	assert.Equal(t, store.EventAsked, events[len(events)-2].Kind)
}

func TestArgumentsKeepTheirBytes(t *testing.T) {
	t.Parallel()
	const arguments = `{"z":1.10,"a":12345678901234567890123,"z":"<b>&\u202e` + "\u2028" + `","e":1E+2}`
	world, mei := reviewing(t, client.Admin)
	id := world.Add(localtest.Ask{Arguments: arguments}).ID
	mei.get("/v1/approvals").has("data.0.subjectRef.arguments", arguments)
	next := mei.decide(id, "escalate").has("approval.subjectRef.arguments", arguments).Get("nextApproval.id").Str
	mei.approval(next).has("subjectRef.arguments", arguments)
}
