package feed

import (
	"context"
	"slices"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/lists"
	"signoff/internal/query"
)

// This file keeps a reading up to date on signoff's own runtime, which says what has changed.

// fewChanges is how many approvals are read one by one, where a walk would take fewer requests.
const fewChanges = 20

// AwaitChange returns once the runtime has moved on from the latest poll, or after client.MaxChangesWait.
// It needs a viewer with TellsChanges. Poll after it if moved is true.
func (f *Feed) AwaitChange(ctx context.Context) (changes *client.Changes, moved bool, err error) {
	var revision string
	if last := f.last.Load(); last != nil {
		revision = last.revision
	}
	wait := client.MaxChangesWait
	if !f.awaited.Load() {
		wait = 0 // only this answer says how the rules stand, and a broken file must show at once
	}
	changes, err = f.api.Changes(ctx, revision, wait)
	f.awaited.Store(err == nil)
	return changes, err == nil && changes.Revision != revision, err
}

// serves reports whether an earlier poll looked for all that is wanted now.
func (s *snapshot) serves(want Want) bool {
	if s == nil || s.revision == "" || query.Unsearched(s.Entries, want.Filter) > 0 {
		return false
	}
	if want.needsOwnWalk(s.Coverage) != s.filtered || s.filtered && !want.Filter.SameQuery(s.want.Filter) {
		return false
	}
	return s.Coverage == query.Complete || want.Limit == s.want.Limit
}

// update reads only what has changed since the last poll. It gives nil if the list has to be walked again.
func (f *Feed) update(ctx context.Context, last *snapshot, want Want) (*snapshot, error) {
	if err := f.awaitBudget(ctx); err != nil {
		return nil, err
	}
	changes, err := f.api.Changes(ctx, last.revision, 0)
	if err != nil {
		return nil, err
	}
	next := *last
	next.revision = changes.Revision
	if !changes.All && len(changes.Approvals) == 0 {
		return &next, nil
	}

	p := f.newPoll(last, want)
	changed := map[string]client.Status{}
	var arrived []string
	left := 0
	for _, change := range changes.Approvals {
		changed[change.ID] = change.Status
		switch {
		case change.Status.Closed():
			left++
		case p.previous[change.ID] == nil:
			arrived = append(arrived, change.ID)
		}
	}
	overLimit := len(arrived) > 0 && len(last.Entries)+len(arrived) > want.Limit
	if overLimit || last.Coverage != query.Complete {
		next.spare -= len(arrived) + left
	}
	if changes.All || len(arrived) > fewChanges || next.spare < 0 || last.filtered {
		return nil, nil
	}

	ids := lists.Map(last.Entries, func(e *approval.Entry) string { return e.ID })
	for _, id := range slices.Concat(ids, arrived) {
		status, hasChanged := changed[id]
		if status.Closed() {
			continue
		}
		if entry := p.previous[id]; !hasChanged && !p.memory.needsBody(entry) {
			p.keep(entry)
			continue
		}
		wire, err := f.api.Approval(ctx, id)
		if client.AsError(err).Code == client.CodeApprovalNotFound {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		// A tenant admin can read an approval that their list leaves out.
		if !wire.Status.Closed() && !want.Viewer.Below(wire.RequiredRole) {
			p.keep(p.entryOf(*wire))
		}
	}
	next.Entries = p.entries
	return &next, nil
}
