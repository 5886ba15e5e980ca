// Package query says which approvals are wanted, and in what order, for the Inbox, History and `signoff list`.
// It is pure: no I/O and no clock.
package query

import (
	"cmp"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/lists"
)

// Assignment filters by whom an approval is assigned to.
type Assignment uint8

// The assignments.
const (
	Anyone Assignment = iota
	Yours
	Unassigned
)

// Filter narrows a list. The zero Filter shows everything.
type Filter struct {
	// Deployment is the name of a source. Project is a name, which each source looks up among its own projects.
	Deployment, Project string

	ProjectID  string
	Tier       client.Role
	Assignment Assignment
	Search     string
	// These are the terms tool:, agent:, by:, since: and until: as flags give them, with no quotes to take off.
	// Letter case counts in Tool and Agent, since a script approves what they list.
	Tool, Agent, Decider, Since, Until string
}

// terms is those of the search, and those of the flags.
func (f Filter) terms() []term {
	flags := []term{
		{kind: byTool, text: f.Tool, exact: true},
		{kind: byAgent, text: f.Agent, exact: true},
		{kind: byDecider, text: f.Decider},
		{kind: bySince, text: f.Since},
		{kind: byUntil, text: f.Until},
	}
	return append(parseSearch(f.Search), slices.DeleteFunc(flags, func(t term) bool { return t.text == "" })...)
}

// Onto adds the part of the filter that the API can apply to a query.
func (f Filter) Onto(asked client.Query) client.Query {
	asked.ProjectID = f.ProjectID
	asked.Role = f.Tier
	asked.AssignedToMe = f.Assignment == Yours
	return asked
}

// Remote reports whether the API can apply any of it.
func (f Filter) Remote() bool { return f.ProjectID != "" || f.Tier != "" || f.Assignment == Yours }

// LocalOnly reports whether some of it can be applied only to what was read.
func (f Filter) LocalOnly() bool { return f.Assignment == Unassigned || len(f.terms()) > 0 }

// Matcher tests entries against the filter. Every term of a search must match, in any letter case.
// now is by the runtime's clock, for terms such as since:2h.
func (f Filter) Matcher(viewer approval.Viewer, names approval.Names, now time.Time) func(*approval.Entry) bool {
	terms := lists.Map(f.terms(), func(t term) func(*approval.Entry) bool { return t.matcher(viewer, names, now) })
	return func(e *approval.Entry) bool {
		switch {
		case f.ProjectID != "" && !approval.SameID(e.ProjectID, f.ProjectID),
			f.Tier != "" && e.RequiredRole != f.Tier,
			f.Assignment == Yours && !viewer.Owns(e.Approval),
			f.Assignment == Unassigned && e.AssignedTo != "":
			return false
		}
		return !slices.ContainsFunc(terms, func(matches func(*approval.Entry) bool) bool { return !matches(e) })
	}
}

// Narrows is true only if all that passes the filter passes an earlier one too, as after most keys of a search.
func (f Filter) Narrows(earlier Filter) bool {
	terms, earlierTerms := parseSearch(f.Search), parseSearch(earlier.Search)
	f.Search = earlier.Search
	if f != earlier || len(terms) < len(earlierTerms) {
		return false
	}
	return slices.EqualFunc(terms[:len(earlierTerms)], earlierTerms, func(t, before term) bool {
		return t == before || t.lengthens(before)
	})
}

// SameQuery reports whether the API can apply the same of both filters.
func (f Filter) SameQuery(other Filter) bool {
	return f.ProjectID == other.ProjectID && f.Tier == other.Tier && (f.Assignment == Yours) == (other.Assignment == Yours)
}

// AsksOtherThan reports whether the runtimes would be asked something else for this filter than for the other.
func (f Filter) AsksOtherThan(other Filter) bool {
	return f.Deployment != other.Deployment || f.Project != other.Project || !f.SameQuery(other)
}

// Sort is the order of a list.
type Sort uint8

// The orders.
const (
	LongestWaiting Sort = iota
	NearestDeadline
	LatestClosed
)

// Compare orders two entries. The API gives times to the millisecond, so ties are common;
// a stable sort leaves those in the runtime's order.
func (s Sort) Compare(a, b *approval.Entry) int { return s.CompareAcross(a, b, 0) }

// CompareAcross takes how far the clock of a's runtime is ahead of b's.
func (s Sort) CompareAcross(a, b *approval.Entry, ahead time.Duration) int {
	byAge := a.CreatedAt.Compare(b.CreatedAt.Add(ahead))
	switch s {
	case NearestDeadline:
		never := time.Unix(1<<40, 0)
		return cmp.Or(cmp.Or(a.ExpiresAt, never).Compare(cmp.Or(b.ExpiresAt, never).Add(ahead)), byAge)
	case LatestClosed:
		return b.ClosedAt().Add(ahead).Compare(a.ClosedAt())
	case LongestWaiting:
	}
	return byAge
}
