package feed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/crash"
	"signoff/internal/query"
)

// Search walks the approvals that match a query, and stays right on a runtime that ignores part of it.
// It is not safe for concurrent use.
type Search struct {
	feed   *Feed
	pager  *client.ApprovalPager
	query  client.Query
	viewer approval.Viewer
	shelf  shelf
	pages  int
	// read counts the approvals that passed the query.
	read int
	// unordered is true once a page shows that the runtime ignores the order.
	unordered bool
	// caveat is what Find could not check.
	caveat string
}

// Search starts a walk. It makes no request yet.
func (f *Feed) Search(apiQuery client.Query, viewer approval.Viewer) *Search {
	return &Search{feed: f, pager: f.api.Approvals(apiQuery), query: apiQuery, viewer: viewer}
}

// For makes large approvals answer the filter's search before their bodies are dropped.
func (s *Search) For(filter query.Filter) *Search {
	s.shelf.search = filter.Search
	return s
}

// Done reports whether there is nothing more to read.
func (s *Search) Done() bool { return s.pager.Done() }

// Gap reports whether the runtime has more that it gave no way to reach.
func (s *Search) Gap() bool { return s.pager.Gap() }

// More reads on until it has found something, within a few pages.
func (s *Search) More(ctx context.Context) ([]*approval.Entry, error) {
	const pagesAtOnce = 5
	for range pagesAtOnce {
		if s.Done() {
			break
		}
		found, err := s.page(ctx, everything)
		if err != nil || len(found) > 0 {
			return found, err
		}
	}
	return nil, nil
}

func everything(*approval.Entry) bool { return true }

// page reads one page. keep sees each entry with its body.
func (s *Search) page(ctx context.Context, keep func(*approval.Entry) bool) ([]*approval.Entry, error) {
	page, err := s.feed.nextPage(ctx, s.pager, s.pages > 0)
	if err != nil {
		return nil, err
	}
	s.pages++
	s.unordered = page.Order == ""
	var found []*approval.Entry
	for _, wire := range page.Data {
		if s.passedWrongly(&wire, page) {
			continue
		}
		s.read++
		entry := approval.NewEntry(&wire)
		if keep(entry) {
			found = append(found, s.shelf.put(entry))
		}
	}
	return found, nil
}

// passedWrongly reports whether an approval is on the page only because the runtime ignored part of the query.
func (s *Search) passedWrongly(a *client.Approval, page *client.Page[client.Approval]) bool {
	return s.query.DecidedByMe && page.DecidedBy == "" && !s.viewer.Made(a.Decision) ||
		s.query.AssignedToMe && s.unordered && !s.viewer.Owns(a) ||
		s.query.RunID != "" && s.unordered && !strings.EqualFold(s.query.RunID, a.Provenance.RunID)
}

// Collect gives the first limit entries that keep accepts, in the query's order. keep sees each with its body.
func (s *Search) Collect(
	ctx context.Context, limit int, keep func(*approval.Entry) bool,
) (client.Listing[*approval.Entry], error) {
	var found []*approval.Entry
	// An old runtime's first can be on any page.
	for !s.Done() && s.read < 10*MaxLimit && (len(found) < limit || s.unordered) {
		entries, err := s.page(ctx, keep)
		if err != nil {
			return client.Listing[*approval.Entry]{}, err
		}
		found = append(found, entries...)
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

// Find is Collect for the entries that keep accepts and that pass a filter.
// For a search by is:flagged it first reads all that findings need, and fails if it cannot.
func (s *Search) Find(
	ctx context.Context, limit int, keep func(*approval.Entry) bool, filter query.Filter, names approval.Names,
) (client.Listing[*approval.Entry], error) {
	unflagged, byFlag := filter.WithoutFlags()
	passes := unflagged.Matcher(s.viewer, names, s.feed.api.Now())
	wanted := func(e *approval.Entry) bool { return keep(e) && passes(e) }
	if !byFlag {
		return s.Collect(ctx, limit, wanted)
	}
	found, err := s.For(filter).Collect(ctx, MaxLimit, wanted)
	if err != nil {
		return found, err
	}
	s.feed.known.identify(s.viewer, names)
	examined, err := s.feed.examine(ctx, found.Items, len(found.Items))
	if err != nil {
		return found, fmt.Errorf("not all that findings need could be read: %w", err)
	}
	s.caveat = query.UnreviewedNote(examined, filter)
	matches := filter.Matcher(s.viewer, names, s.feed.api.Now())
	examined = slices.DeleteFunc(examined, func(e *approval.Entry) bool { return !matches(e) })
	found.Items, found.Cut = examined[:min(len(examined), limit)], found.Cut || len(examined) > limit
	return found, nil
}

// Caveat is a sentence on what Find could not check, or "".
func (s *Search) Caveat() string { return s.caveat }

// pastGap reaches from the other end what is newer than those found, and gives it oldest first.
func (s *Search) pastGap(
	ctx context.Context, found []*approval.Entry, keep func(*approval.Entry) bool,
) ([]*approval.Entry, error) {
	apiQuery := s.query
	apiQuery.Order = client.NewestFirst
	backwards := s.feed.Search(apiQuery, s.viewer)
	backwards.shelf = s.shelf
	rest, err := backwards.Collect(ctx, MaxLimit, func(e *approval.Entry) bool {
		return keep(e) && (len(found) == 0 || e.CreatedAt.After(found[len(found)-1].CreatedAt))
	})
	slices.Reverse(rest.Items)
	return rest.Items, err
}

// Expand turns the starts of ids into whole ones, looking among the open approvals and then the latest closed.
func (f *Feed) Expand(ctx context.Context, prefixes []string) ([]string, error) {
	ids := make([]string, len(prefixes))
	for _, statuses := range [][]client.Status{client.OpenStatuses, client.ClosedStatuses} {
		if !slices.Contains(ids, "") {
			break
		}
		search := f.Search(client.Query{Statuses: statuses, Order: client.NewestFirst}, approval.Viewer{})
		found, err := search.Collect(ctx, MaxLimit, everything)
		if err != nil {
			return nil, err
		}
		for i, prefix := range prefixes {
			matches := slices.DeleteFunc(slices.Clone(found.Items), func(e *approval.Entry) bool {
				return ids[i] != "" || !strings.HasPrefix(strings.ToLower(e.ID), prefix)
			})
			if len(matches) > 1 {
				const format = "%d approvals start with %s, such as %s and %s: give more of the id"
				return nil, fmt.Errorf(format, len(matches), prefix, matches[0].ID, matches[1].ID)
			}
			if len(matches) == 1 {
				ids[i] = matches[0].ID
			}
		}
	}
	missing := slices.Index(ids, "")
	if missing >= 0 {
		const format = "no approval that you can read starts with %s: check it with `signoff list`, or give the whole id"
		return nil, fmt.Errorf(format, prefixes[missing])
	}
	return ids, nil
}

// Entries reads approvals by id. Many are looked for in the open list first, which takes far fewer requests.
// Bodies are held within HeldBytes, so a single one always is.
func (f *Feed) Entries(ctx context.Context, ids []string) ([]*approval.Entry, error) {
	const idsPerPage, readsAtOnce = 10, 4
	found := make(map[string]*approval.Entry, len(ids))
	for _, id := range ids {
		found[id] = nil
	}
	wanted := func(e *approval.Entry) bool {
		_, named := found[strings.ToLower(e.ID)]
		return named
	}
	missing := func(id string) bool { return found[id] == nil }
	search := f.Search(client.Query{Statuses: client.OpenStatuses, Order: client.OldestFirst}, approval.Viewer{})
	for search.pages < len(ids)/idsPerPage && !search.Done() && slices.ContainsFunc(ids, missing) {
		page, err := search.page(ctx, wanted)
		if err != nil {
			return nil, err
		}
		for _, entry := range page {
			found[strings.ToLower(entry.ID)] = entry
		}
	}

	entries := make([]*approval.Entry, len(ids))
	var shelving sync.Mutex
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(readsAtOnce)
	for i, id := range ids {
		entries[i] = found[id]
		if entries[i] != nil {
			continue
		}
		reads.Go(func() error {
			defer crash.Guard()
			entry, err := f.Entry(ctx, id)
			if err != nil {
				return fmt.Errorf("%s: %w", id, err)
			}
			shelving.Lock()
			defer shelving.Unlock()
			entries[i] = search.shelf.put(entry)
			return nil
		})
	}
	return entries, reads.Wait()
}
