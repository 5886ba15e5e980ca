package deployment_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/journal"
)

func reviewedBy(name string) *deployment.Deployment {
	d := deployment.New(deployment.Config{Name: name})
	d.Source.Viewer = approval.Viewer{Known: true, UserID: "ada", Role: client.Standard}
	return d
}

func targetOn(d *deployment.Deployment, id string) deployment.Target {
	entry := approval.NewEntry(&client.Approval{ID: id, Status: client.Pending, RequiredRole: client.Standard})
	return deployment.Target{Row: inbox.NewRow(d.Source, entry)}
}

func TestEachTargetGoesOnlyToItsOwnDeployment(t *testing.T) {
	live, idle, backup := reviewedBy("live"), reviewedBy("idle"), reviewedBy("backup")
	targets := []deployment.Target{targetOn(backup, "a"), targetOn(live, "a"), targetOn(backup, "b")}
	planner := deployment.Planner{Verdict: client.Reject, Targets: targets, InBatch: true}

	shares := deployment.Shares(planner, []*deployment.Deployment{live, idle, backup})
	require.Len(t, shares, 2)
	assert.Same(t, live, shares[0].On)
	assert.Equal(t, []deployment.Target{targets[1]}, shares[0].Targets)
	assert.Same(t, backup, shares[1].On)
	assert.Equal(t, []deployment.Target{targets[0], targets[2]}, shares[1].Targets)
}

func TestAPlanRepeatsADecisionOnlyWithAWarning(t *testing.T) {
	notKnown := journal.Attempt{
		Batch: &journal.Batch{Verdict: client.Approve},
		Item:  &journal.Item{Result: journal.Result{Outcome: journal.NotKnown}},
	}
	for name, c := range map[string]struct {
		earlier                          journal.Attempt
		again, inBatch, repeats, blocked bool
	}{
		"asked afresh":     {earlier: notKnown, again: true, repeats: true},
		"not asked afresh": {earlier: notKnown, blocked: true},
		"in a batch":       {earlier: notKnown, again: true, inBatch: true, blocked: true},
		// An attempt that turns up after this must still stop the engine.
		"no attempt to tell of": {again: true},
	} {
		target := targetOn(reviewedBy("live"), "a")
		target.Attempt = c.earlier
		planner := deployment.Planner{
			Verdict: client.Reject, Targets: []deployment.Target{target}, Again: c.again, InBatch: c.inBatch,
		}
		plan := planner.Plan("")
		assert.Equal(t, c.repeats, plan.Again, name)
		assert.Equal(t, c.repeats, len(planner.Warnings()) == 1, name)
		assert.Equal(t, c.blocked, plan.Targets[0].Obstacle.Reason == approval.MayHaveBeenSent, name)
	}
}
