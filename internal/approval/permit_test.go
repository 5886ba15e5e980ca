package approval_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/approval/approvaltest"
	"signoff/internal/journal"
)

func TestEachObstacleHasItsReasonAndItsWords(t *testing.T) {
	attempt := func(outcome journal.Outcome, elsewhere bool) journal.Attempt {
		item := &journal.Item{Result: journal.Result{Outcome: outcome}}
		return journal.Attempt{Item: item, Batch: &journal.Batch{Elsewhere: elsewhere}}
	}
	type proposal = *approval.Proposal
	for _, c := range []struct {
		want   approval.Reason
		change func(proposal)
	}{
		{approval.None, func(proposal) {}},
		{approval.NoLongerWaiting, func(p proposal) { p.Entry.Status = client.Expired }},
		{approval.NoLongerWaiting, func(p proposal) { p.Departure = approval.LeftUnread }},
		{approval.SendingHere, func(p proposal) { p.Attempt = attempt(journal.Queued, false) }},
		{approval.SendingElsewhere, func(p proposal) { p.Attempt = attempt(journal.Sending, true) }},
		{approval.ViewerUnknown, func(p proposal) { p.Viewer = approval.Viewer{} }},
		{approval.OffRoster, func(p proposal) { p.Viewer.Role = "" }},
		{approval.AdminOffRoster, func(p proposal) { p.Viewer.Role, p.Viewer.TenantAdmin = "", true }},
		{approval.NotAPerson, func(p proposal) { p.Viewer.UserID = "" }},
		{approval.ReadOnlyKey, func(p proposal) { p.Viewer.ReadOnly = true }},
		{approval.TierTooLow, func(p proposal) { p.Entry.RequiredRole = client.Admin }},
		{approval.NamesAnother, func(p proposal) { p.Entry.Approver.UserID = "ben" }},
		{approval.OwnRequest, func(p proposal) { p.Entry.RequestedBy, p.Entry.SeparateApprover = "user:ADA", true }},
		{approval.NamesViewer, func(p proposal) { p.Entry.Approver.UserID, p.Verdict = "ada", client.Escalate }},
		{approval.TopTier, func(p proposal) {
			p.Viewer.Role, p.Entry.RequiredRole, p.Verdict = client.Admin, client.Admin, client.Escalate
		}},
		{approval.Changed, func(p proposal) { p.Shown = approvaltest.Call(1, "t", `{"n":2}`) }},
		{approval.MayHaveBeenSent, func(p proposal) { p.Attempt = attempt(journal.NotKnown, false) }},
		{approval.None, func(p proposal) { p.Attempt, p.Again = attempt(journal.NotKnown, false), true }},
		{approval.MayHaveBeenSent, func(p proposal) {
			p.Attempt, p.Again, p.InBatch = attempt(journal.NotKnown, false), true, true
		}},
		{approval.AnswerAlone, func(p proposal) { p.Entry.Kind, p.InBatch = approval.Question, true }},
		{approval.NotShown, func(p proposal) { p.Shown = p.Entry.WithoutBody() }},
		{approval.None, func(p proposal) { p.Shown, p.Verdict = p.Entry.WithoutBody(), client.Reject }},
		{approval.None, func(p proposal) { p.Shown, p.Entry = p.Entry, p.Entry.WithoutBody() }},
	} {
		p := approval.Proposal{Viewer: approvaltest.Ada, Verdict: client.Approve, Entry: approvaltest.Call(1, "t", `{"n":1}`)}
		c.change(&p)
		obstacle := p.Check()
		assert.Equal(t, c.want, obstacle.Reason, obstacle.String())
		assert.Equal(t, obstacle.Blocks(), obstacle.String() != "")
		assert.Equal(t, obstacle.Blocks(), obstacle.Reason.LeftOut() != "")
	}
}

func TestWhoAskedIsComparedInAnyLetterCase(t *testing.T) {
	own := &client.Approval{RequestedBy: "user:ADA", SeparateApprover: true, RequiredRole: client.Standard}
	assert.Contains(t, approvaltest.Ada.WhyNot(own, client.Approve), "You asked for it")
	assert.Empty(t, approvaltest.Ada.WhyNot(own, client.Reject))
}
