package deployment

import (
	"cmp"
	"encoding/json"
	"slices"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/decide"
	"signoff/internal/inbox"
	"signoff/internal/inspect"
	"signoff/internal/journal"
	"signoff/internal/lists"
)

// Planner takes a verdict on some approvals to the plans that the engines send, for the Inbox and `decide` alike.
// It says which of them may be sent, what to warn of, and which deployment gets which.
type Planner struct {
	Verdict client.Verdict
	Targets []Target
	// InBatch is true if several were picked, even where only one is left.
	InBatch bool
	// Again says that the one target was read afresh, and that the person is told of any earlier attempt.
	Again bool
}

// Target is one approval that a planner works on.
type Target struct {
	// Row is the approval as it stands now.
	*inbox.Row
	// Shown is zero where nobody is shown the approval.
	Shown Shown
	// Arguments, if set, runs in place of the call's own.
	Arguments json.RawMessage
}

// Shown is what the person who decides has before them.
type Shown struct {
	Entry     *approval.Entry
	Findings  []inspect.Finding
	Unchecked []string
}

// Obstacle is why a target may not be sent.
func (p Planner) Obstacle(target Target) approval.Obstacle {
	proposal := target.Propose(p.Verdict)
	proposal.Shown = target.Shown.Entry
	proposal.InBatch = p.InBatch
	proposal.Again = p.Again
	return proposal.Check()
}

// CountBlocked counts the targets that may not be sent.
func (p Planner) CountBlocked() int {
	return lists.Count(p.Targets, func(target Target) bool { return p.Obstacle(target).Blocks() })
}

// Rows gives the targets' rows.
func (p Planner) Rows() []*inbox.Row {
	return lists.Map(p.Targets, func(target Target) *inbox.Row { return target.Row })
}

// repeats reports whether the plan sends afresh a decision whose earlier attempt may have landed.
func (p Planner) repeats() bool {
	return len(p.Targets) == 1 && p.Targets[0].Attempt.Unsettled() && !p.Obstacle(p.Targets[0]).Blocks()
}

// Warnings is what to read before confirming, though it stops nothing.
func (p Planner) Warnings() []string {
	var warnings []string
	if p.repeats() {
		warnings = append(warnings, approval.MayHaveLanded(p.Targets[0].Attempt))
	}
	if taken := inbox.TakenWarning(p.Rows()...); taken != "" {
		warnings = append(warnings, taken)
	}
	return warnings
}

// Plan is what one deployment's engine gets, so call it on a Share.
// A target that has met an obstacle since it was picked stays in it, to be reported as refused.
func (p Planner) Plan(rationale string) decide.Plan {
	plan := decide.Plan{Verdict: p.Verdict, Rationale: rationale, Again: p.repeats()}
	for _, target := range p.Targets {
		shown := target.Shown
		planned := decide.Target{
			Entry: cmp.Or(shown.Entry, target.Entry), Arguments: target.Arguments, Obstacle: p.Obstacle(target),
		}
		if shown.Entry != nil {
			planned.Review = approval.NewReview(shown.Findings, shown.Unchecked)
		}
		plan.Targets = append(plan.Targets, planned)
	}
	return plan
}

// destination is a Deployment, or a type that embeds one.
type destination interface{ holds(Target) bool }

func (d *Deployment) holds(target Target) bool { return target.Source == d.Source }

// Share is the part of a decision that goes to one deployment, where it is one batch.
type Share[D destination] struct {
	On D
	Planner
}

// Shares divides the targets among the deployments, in their order. One that has none gets no share.
func Shares[D destination](whole Planner, deployments []D) []Share[D] {
	var shares []Share[D]
	for _, d := range deployments {
		share := Share[D]{On: d, Planner: whole}
		isElsewhere := func(target Target) bool { return !d.holds(target) }
		if slices.ContainsFunc(whole.Targets, isElsewhere) {
			share.Targets = slices.DeleteFunc(slices.Clone(whole.Targets), isElsewhere)
		}
		if len(share.Targets) > 0 {
			shares = append(shares, share)
		}
	}
	return shares
}

// WithAttempts gives rows for entries that a command has just read, with what the journal holds on each.
// The engine must be open.
func (d *Deployment) WithAttempts(entries []*approval.Entry) ([]*inbox.Row, error) {
	engine := d.Engine()
	if err := engine.Refresh(); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		engine.Learn(entry.Approval)
	}
	attempts := journal.Attempts(engine.Batches())
	rows := make([]*inbox.Row, len(entries))
	for i, entry := range entries {
		rows[i] = inbox.NewRow(d.Source, entry)
		rows[i].Attempt = attempts.On(entry.Approval)
	}
	return rows, nil
}
