package feed

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/loop"
	"signoff/internal/query"
)

// Search walks the approvals that match a query, and stays right on a runtime that ignores part of it.
// It is not safe for concurrent use.
type Search struct {
	feed   *Feed
	pager  *client.ApprovalPager
	query  client.Query
	filter query.Filter
	viewer approval.Viewer
	memory memoryBudget
	pages  int
	// read counts the approvals that passed the query.
	read int
	// unordered is true once a page shows that the runtime ignores the order.
	unordered bool
}

// Search starts a walk. It makes no request yet.
func (f *Feed) Search(apiQuery client.Query, viewer approval.Viewer) *Search {
	return &Search{feed: f, pager: f.api.Approvals(apiQuery), query: apiQuery, viewer: viewer}
}

// For sets the filter that Find applies. Large approvals answer its search before their bodies are dropped.
func (s *Search) For(filter query.Filter) *Search {
	s.filter = filter
	s.memory.search = filter.Search
	return s
}

// Done reports whether there is nothing more to read.
func (s *Search) Done() bool { return s.pager.Done() }

// Gap reports whether the runtime has more that it gave no way to reach.
func (s *Search) Gap() bool { return s.pager.Gap() }

// More reads on until it has found something, within a few pages.
func (s *Search) More(ctx context.Context) ([]*approval.Entry, error) {
	const pagesAtOnce = 5
	last := s.pages + pagesAtOnce
	everything := func(*approval.Entry) bool { return true }
	return s.readWhile(ctx, func(found int) bool { return found == 0 && s.pages < last }, everything)
}

// readWhile reads pages for as long as goOn says, and gives the entries that keep accepts, even with an error.
// keep sees each entry with its body.
func (s *Search) readWhile(
	ctx context.Context, goOn func(found int) bool, keep func(*approval.Entry) bool,
) (found []*approval.Entry, err error) {
	for !s.Done() && goOn(len(found)) {
		page, err := s.feed.nextPage(ctx, s.pager, s.pages > 0)
		if err != nil {
			return found, err
		}
		s.pages++
		s.unordered = page.Order == ""
		for _, entry := range loop.Map(page.Data, newEntry) {
			if s.passedWrongly(entry.Approval, page) {
				continue
			}
			s.read++
			if keep(entry) {
				found = append(found, s.memory.admit(entry))
			}
		}
	}
	return found, nil
}

// newEntry takes a copy, so that one entry does not keep its whole page in memory.
func newEntry(wire client.Approval) *approval.Entry { return approval.NewEntry(&wire) }

// passedWrongly reports whether an approval is on the page only because the runtime ignored part of the query.
func (s *Search) passedWrongly(a *client.Approval, page *client.Page[client.Approval]) bool {
	return s.query.DecidedByMe && page.DecidedBy == "" && !s.viewer.Made(a.Decision) ||
		s.query.AssignedToMe && s.unordered && !s.viewer.Owns(a) ||
		len(s.query.WaitTokens) > 0 && !slices.Contains(s.query.WaitTokens, a.WaitTokenID) ||
		s.query.RunID != "" && s.unordered && !strings.EqualFold(s.query.RunID, a.Provenance.RunID)
}

// Collect gives the first limit entries that keep accepts, in the query's order. keep sees each with its body.
func (s *Search) Collect(
	ctx context.Context, limit int, keep func(*approval.Entry) bool,
) (client.Listing[*approval.Entry], error) {
	// An old runtime's first can be on any page.
	goOn := func(found int) bool { return s.read < 10*MaxLimit && (found < limit || s.unordered) }
	found, err := s.readWhile(ctx, goOn, keep)
	if err != nil {
		return client.Listing[*approval.Entry]{}, err
	}
	if s.Gap() && s.query.Order == client.OldestFirst && !s.unordered && len(found) < limit {
		rest, err := s.pastGap(ctx, found, keep)
		if err != nil {
			return client.Listing[*approval.Entry]{}, err
		}
		found = append(found, rest...)
	}
	if s.unordered {
		slices.SortStableFunc(found, query.LongestWaiting.Compare)
		if s.query.Order == client.NewestFirst {
			slices.Reverse(found)
		}
	}
	cut := len(found) > limit || !s.Done() || s.Gap()
	return client.Listing[*approval.Entry]{Items: found[:min(limit, len(found))], Cut: cut}, nil
}

// Find is Collect for the entries that pass the filter, with a sentence on what it could not check, or "".
// For a search by findings it first reads all that they need, and fails if it cannot.
func (s *Search) Find(
	ctx context.Context, limit int, names approval.Names,
) (found client.Listing[*approval.Entry], unchecked string, err error) {
	filter := s.filter
	if s.query.AssignedToMe {
		filter.Assignment = query.Anyone // the runtime knows the viewer's row even where the roster cannot be read
	}
	rest, byFindings := filter.WithoutFindings()
	passes := rest.Matcher(s.viewer, names, s.feed.api.Now())
	if !byFindings {
		found, err = s.Collect(ctx, limit, passes)
		return found, "", err
	}
	found, err = s.Collect(ctx, MaxLimit, passes)
	if err != nil {
		return found, "", err
	}
	s.feed.known.identify(s.viewer, names)
	examined, err := s.feed.examine(ctx, found.Items, len(found.Items))
	if err != nil {
		return found, "", fmt.Errorf("not all that findings need could be read: %w", err)
	}
	unchecked = query.UnreviewedNote(examined, filter)
	matches := filter.Matcher(s.viewer, names, s.feed.api.Now())
	examined = slices.DeleteFunc(examined, func(e *approval.Entry) bool { return !matches(e) })
	found.Items, found.Cut = examined[:min(len(examined), limit)], found.Cut || len(examined) > limit
	return found, unchecked, nil
}

// pastGap reaches from the other end what is newer than those found, and gives it oldest first.
func (s *Search) pastGap(
	ctx context.Context, found []*approval.Entry, keep func(*approval.Entry) bool,
) ([]*approval.Entry, error) {
	apiQuery := s.query
	apiQuery.Order = client.NewestFirst
	backwards := s.feed.Search(apiQuery, s.viewer)
	backwards.memory = s.memory
	rest, err := backwards.Collect(ctx, MaxLimit, func(e *approval.Entry) bool {
		return keep(e) && (len(found) == 0 || e.CreatedAt.After(found[len(found)-1].CreatedAt))
	})
	slices.Reverse(rest.Items)
	return rest.Items, err
}

// Pages is how many pages have been read.
func (s *Search) Pages() int { return s.pages }

// Ordered is false on a runtime that ignores the order, where what has been read tells nothing of what has not.
func (s *Search) Ordered() bool { return !s.unordered }
