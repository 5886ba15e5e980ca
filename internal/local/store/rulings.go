package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"signoff/client"
	"signoff/internal/rules"
)

const (
	// noReviewer fills the reviewer's id of a rule's decision, which Kindgi's clients require.
	noReviewer = "00000000-0000-0000-0000-000000000000"
	// countedSpan is how far back RulesState counts.
	countedSpan = 24 * time.Hour
)

// origin is a call, with what a standing approval is scoped by.
type origin struct {
	rules.Call
	session string
	tier    client.Role
}

// originOf reads back the call that an approval is about. It is not ok for any other subject.
func (tx *Tx) originOf(approval *client.Approval) (call origin, ok bool) {
	if approval.SubjectKind != client.KindToolCall || !tx.isRequest(approval) {
		return origin{}, false
	}
	project, err := tx.Project(approval.ProjectID)
	if err != nil {
		tx.check(err)
		return origin{}, false
	}
	return tx.originIn(project.Name, approval), true
}

func (tx *Tx) originIn(project string, approval *client.Approval) origin {
	subject := decode[requestSubject](tx, approval.SubjectRef)
	return origin{session: subject.Session, tier: approval.RequiredRole, Call: rules.Call{
		Agent: subject.AgentID, Server: subject.Server, Project: project,
		Tool: subject.ToolID, Arguments: subject.Arguments, AlwaysAsk: approval.Extras.AlwaysAsk,
		Setting: subject.Setting, LinksOn: tx.store.rulebook.file.LinksOn,
	}}
}

// judge applies the rules and the standing approvals to a new request. A question is always asked.
func (tx *Tx) judge(in incoming) rules.Ruling {
	if in.Call == nil {
		return rules.Ruling{Verdict: rules.Ask}
	}
	// The project's own name, so that another spelling or its id gets round no rule.
	call := origin{session: in.Session, tier: cmp.Or(in.Role, client.Standard), Call: rules.Call{
		Agent: in.agent, Server: in.Call.Server, Project: in.project.Name,
		Tool: in.Call.Tool, Arguments: in.Call.Arguments, AlwaysAsk: in.Call.AlwaysAsk,
		Setting: in.Call.Setting, LinksOn: tx.store.rulebook.file.LinksOn,
	}}
	return tx.rules().set.Judge(call.Call, tx.standingFor(call)...)
}

// applyRuling gives a draft a rule's decision, and returns the event that tells of it.
// The answer to the Ask hands it over, so it counts as taken.
func (tx *Tx) applyRuling(approval *client.Approval, ruling rules.Ruling) Event {
	verdict := client.Reject
	if ruling.Verdict == rules.Allow {
		verdict = client.Approve
	}
	rule := &client.Rule{Name: ruling.Rule, Reason: ruling.Reason}
	if len(ruling.Standing) > 0 {
		rule.StandingID = ruling.Standing[0]
	}
	approval.Extras.DecidedBy = rule
	approval.Extras.Delivery = client.DeliveryTaken
	approval.Decision = &client.Decision{
		Verdict: verdict, Rationale: ruling.Reason, DecidedAt: tx.Now,
		ReviewerID: noReviewer, ReviewerRole: approval.RequiredRole, DecidedBy: "rule:" + rule.Name,
	}
	for _, id := range ruling.Standing {
		tx.countUse(id)
	}
	return Event{
		Kind: EventDecided, Outcome: string(verdict.Status()), Rationale: ruling.Reason,
		Actor: approval.Decision.DecidedBy, Rule: rule.Name, StandingID: rule.StandingID,
	}
}

// RulesProblem is what is wrong with the rules file, if anything.
func (tx *Tx) RulesProblem() string { return tx.rules().problem }

// CountRuled counts the approvals up to a tier that rules and standing approvals lately gave a status.
func (tx *Tx) CountRuled(status client.Status, upTo client.Role) int {
	var where conditions
	where.add(true, "decided_by = ? AND status = ?", noReviewer, status)
	addOneOf(&where, "tier", Filter{UpTo: upTo}.tiers())
	where.add(true, "created_at > ?", tx.Now.Add(-countedSpan).UnixMicro())
	query := "SELECT count(*) FROM approvals INDEXED BY approvals_decided WHERE " + where.String()
	count, _ := one[int](tx, query, where.args...)
	return count
}

// changeCall judges the changed call afresh, so that an edit gets round neither a denial nor a tier.
func (tx *Tx) changeCall(caller Caller, approval *client.Approval, arguments json.RawMessage) error {
	call, isCall := tx.originOf(approval)
	switch {
	case !isCall:
		return BadInput("Only a held call has arguments to change")
	case !isObject(arguments):
		return BadInput("A call's arguments must be a JSON object")
	case bytes.Equal(arguments, call.Arguments):
		return nil
	case !approval.Extras.Asker.CarriesChange:
		return BadInput("This agent cannot be given a changed call: reject it, and say what to change")
	}
	if err := approval.Extras.Asker.CheckChange(call.Arguments, arguments); err != nil {
		return BadInput("The change cannot be made: %v", err)
	}
	call.Arguments = arguments
	ruling := tx.rules().set.Judge(call.Call)
	switch {
	case ruling.Verdict == rules.Deny:
		return Denied("The changed call is denied by " + ruling.Rule)
	case ruling.Tier.Rank() > caller.Reviewer.Role.Rank():
		return Denied("The changed call needs the tier " + string(ruling.Tier) + ", by " + ruling.Rule)
	}
	approval.Extras.Arguments = arguments
	return nil
}
