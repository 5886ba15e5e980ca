package admin

import (
	"cmp"
	"encoding/json"
	"iter"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/jsonvalue"
	"signoff/internal/local/store"
	"signoff/internal/rules"
	"signoff/internal/span"
)

// decidedCall is a call that a person approved or rejected.
type decidedCall struct {
	rules.Call
	approval *client.Approval
}

// refused is also true if the person approved other arguments than those that were asked for.
func (d decidedCall) refused() bool {
	return d.approval.Status == client.Rejected || d.approval.Extras.Arguments != nil
}

// history reads what people decided, a page at a time and oldest first. It keeps its first error.
type history struct {
	tx  *store.Tx
	err error
}

func (h *history) calls(during span.Period, statuses ...client.Status) iter.Seq[decidedCall] {
	const pageSize = 200
	projects := map[string]string{}
	for _, project := range h.tx.Projects() {
		projects[project.ID] = project.Name
	}
	return func(yield func(decidedCall) bool) {
		filter := store.Filter{UpTo: client.Admin, Statuses: statuses, OldestFirst: true, Limit: pageSize}
		for {
			page, next := h.tx.Approvals(filter)
			for _, document := range page {
				approval := &client.Approval{}
				h.err = cmp.Or(h.err, json.Unmarshal(document, approval))
				byPerson := approval.SubjectKind == client.KindToolCall && approval.Extras.DecidedBy == nil
				if byPerson && during.Holds(approval.DecidedAt) && !yield(callOf(approval, projects)) {
					return
				}
			}
			if next == 0 {
				return
			}
			filter.After = next
		}
	}
}

func callOf(approval *client.Approval, projects map[string]string) decidedCall {
	subject := jsonvalue.ParseBytes(approval.SubjectRef)
	var setting client.Setting
	_ = json.Unmarshal(approval.SubjectRef, &setting) // the store wrote it from one
	return decidedCall{approval: approval, Call: rules.Call{
		Agent: subject.Get("agentId").Text, Server: subject.Get("server").Text, Project: projects[approval.ProjectID],
		Tool: subject.Get("toolId").Text, Arguments: json.RawMessage(subject.Get("arguments").Text),
		AlwaysAsk: approval.Extras.AlwaysAsk, Setting: setting,
	}}
}

func inHistory(cmd *cobra.Command, dates cmdutil.PeriodFlags, read func(*history, span.Period)) error {
	if err := dates.Check(cmd); err != nil {
		return err
	}
	return inExistingStore(cmd, (*store.Store).View, func(tx *store.Tx) error {
		during, err := dates.At(tx.Now)
		if err != nil {
			return err
		}
		h := &history{tx: tx}
		read(h, during)
		return h.err
	})
}
