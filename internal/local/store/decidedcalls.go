package store

import (
	"iter"

	"signoff/client"
	"signoff/internal/rules"
	"signoff/internal/span"
)

// DecidedCall is a call that a person approved or rejected, as the rules would judge it.
type DecidedCall struct {
	rules.Call
	Approval *client.Approval
}

// Refused is also true if the person approved other arguments than those that were asked for.
func (d DecidedCall) Refused() bool {
	return d.Approval.Status == client.Rejected || d.Approval.Extras.Arguments != nil
}

// DecidedCalls reads what people decided, a page at a time and oldest first.
func (tx *Tx) DecidedCalls(during span.Period, statuses ...client.Status) iter.Seq[DecidedCall] {
	const pageSize = 200
	projects := map[string]string{}
	for _, project := range tx.Projects() {
		projects[project.ID] = project.Name
	}
	return func(yield func(DecidedCall) bool) {
		filter := Filter{UpTo: client.Admin, Statuses: statuses, OldestFirst: true, Limit: pageSize}
		for more := true; more; {
			page, next := tx.Approvals(filter)
			for _, document := range page {
				approval := decode[client.Approval](tx, document)
				byPerson := approval.SubjectKind == client.KindToolCall && approval.Extras.DecidedBy == nil
				if !byPerson || !during.Holds(approval.DecidedAt) {
					continue
				}
				if !yield(DecidedCall{tx.originIn(projects[approval.ProjectID], &approval).Call, &approval}) {
					return
				}
			}
			filter.After = next
			more = next != 0
		}
	}
}
