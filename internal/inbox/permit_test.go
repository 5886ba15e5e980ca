package inbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/inbox"
)

func TestEachObstacleHasItsReasonAndItsWords(t *testing.T) {
	attempt := func(outcome inbox.Outcome, elsewhere bool) inbox.Attempt {
		item := &inbox.Item{Result: inbox.Result{Outcome: outcome}}
		return inbox.Attempt{Item: item, Batch: &inbox.Batch{Elsewhere: elsewhere}}
	}
	type proposal = *inbox.Proposal
	for _, c := range []struct {
		want   inbox.Reason
		change func(proposal)
	}{
		{inbox.None, func(proposal) {}},
		{inbox.NoLongerWaiting, func(p proposal) { p.Entry.Status = client.Expired }},
		{inbox.NoLongerWaiting, func(p proposal) { p.Departure = inbox.LeftUnread }},
		{inbox.SendingHere, func(p proposal) { p.Attempt = attempt(inbox.Queued, false) }},
		{inbox.SendingElsewhere, func(p proposal) { p.Attempt = attempt(inbox.Sending, true) }},
		{inbox.ViewerUnknown, func(p proposal) { p.Viewer = inbox.Viewer{} }},
		{inbox.OffRoster, func(p proposal) { p.Viewer.Role = "" }},
		{inbox.AdminOffRoster, func(p proposal) { p.Viewer.Role, p.Viewer.TenantAdmin = "", true }},
		{inbox.NotAPerson, func(p proposal) { p.Viewer.UserID = "" }},
		{inbox.ReadOnlyKey, func(p proposal) { p.Viewer.ReadOnly = true }},
		{inbox.TierTooLow, func(p proposal) { p.Entry.RequiredRole = client.Admin }},
		{inbox.NamesAnother, func(p proposal) { p.Entry.Approver.UserID = "ben" }},
		{inbox.OwnRequest, func(p proposal) { p.Entry.RequestedBy, p.Entry.SeparateApprover = "user:ADA", true }},
		{inbox.NamesViewer, func(p proposal) { p.Entry.Approver.UserID, p.Verdict = "ada", client.Escalate }},
		{inbox.TopTier, func(p proposal) {
			p.Viewer.Role, p.Entry.RequiredRole, p.Verdict = client.Admin, client.Admin, client.Escalate
		}},
		{inbox.Changed, func(p proposal) { p.Shown = call(1, "t", `{"n":2}`) }},
		{inbox.MayHaveBeenSent, func(p proposal) { p.Attempt = attempt(inbox.NotKnown, false) }},
		{inbox.None, func(p proposal) { p.Attempt, p.Again = attempt(inbox.NotKnown, false), true }},
		{inbox.MayHaveBeenSent, func(p proposal) {
			p.Attempt, p.Again, p.InBatch = attempt(inbox.NotKnown, false), true, true
		}},
		{inbox.AnswerAlone, func(p proposal) { p.Entry.Kind, p.InBatch = inbox.Question, true }},
		{inbox.NotShown, func(p proposal) { p.Shown = p.Entry.WithoutBody("") }},
		{inbox.None, func(p proposal) { p.Shown, p.Verdict = p.Entry.WithoutBody(""), client.Reject }},
		{inbox.None, func(p proposal) { p.Shown, p.Entry = p.Entry, p.Entry.WithoutBody("") }},
	} {
		p := inbox.Proposal{Viewer: ada, Verdict: client.Approve, Entry: call(1, "t", `{"n":1}`)}
		c.change(&p)
		obstacle := p.Check()
		assert.Equal(t, c.want, obstacle.Reason, obstacle.String())
		assert.Equal(t, obstacle.Blocks(), obstacle.String() != "")
		assert.Equal(t, obstacle.Blocks(), obstacle.Reason.LeftOut() != "")
	}
}
