package feed

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"signoff/client"
	"signoff/internal/inbox"
)

// Search walks the approvals that match a query, and stays right on a runtime that ignores part of it.
// It is not safe for concurrent use.
type Search struct {
	feed   *Feed
	pager  *client.ApprovalPager
	query  client.Query
	viewer inbox.Viewer
	pages  int
	// unordered is true once a page shows that the runtime ignores the order.
	unordered bool
}

// Search starts a walk. It makes no request yet.
func (f *Feed) Search(query client.Query, viewer inbox.Viewer) *Search {
	return &Search{feed: f, pager: f.api.Approvals(query), query: query, viewer: viewer}
}

// Done reports whether there is nothing more to read.
func (s *Search) Done() bool { return s.pager.Done() }

// Gap reports whether the runtime has more that it gave no way to reach.
func (s *Search) Gap() bool { return s.pager.Gap() }

// More reads on until it has found something, within a few pages.
func (s *Search) More(ctx context.Context) ([]*inbox.Entry, error) {
	const pagesAtOnce = 5
	var found []*inbox.Entry
	for pages := 0; len(found) == 0 && pages < pagesAtOnce && !s.Done(); pages++ {
		page, err := s.feed.nextPage(ctx, s.pager, s.pages > 0)
		if err != nil {
			return nil, err
		}
		s.pages++
		s.unordered = page.Order == ""
		for _, approval := range page.Data {
			ignored := s.query.DecidedByMe && page.DecidedBy == "" && !s.viewer.Made(approval.Decision) ||
				s.query.AssignedToMe && s.unordered && !s.viewer.Owns(&approval) ||
				s.query.RunID != "" && s.unordered && !strings.EqualFold(s.query.RunID, approval.Provenance.RunID)
			if !ignored {
				found = append(found, inbox.NewEntry(&approval))
			}
		}
	}
	return found, nil
}

// Collect gives the first limit entries that keep accepts, in the query's order.
func (s *Search) Collect(ctx context.Context, limit int, keep func(*inbox.Entry) bool) (client.Listing[*inbox.Entry], error) {
	var found []*inbox.Entry
	// An old runtime's first can be on any page.
	for read := 0; !s.Done() && read < 10*MaxLimit && (len(found) < limit || s.unordered); {
		entries, err := s.More(ctx)
		if err != nil {
			return client.Listing[*inbox.Entry]{}, err
		}
		read += len(entries)
		found = append(found, slices.DeleteFunc(entries, func(e *inbox.Entry) bool { return !keep(e) })...)
	}
	if s.Gap() && s.query.Order == client.OldestFirst && !s.unordered && len(found) < limit {
		// What lies past a gap can be reached from the other end.
		query := s.query
		query.Order = client.NewestFirst
		rest, err := s.feed.Search(query, s.viewer).Collect(ctx, MaxLimit, func(e *inbox.Entry) bool {
			return keep(e) && (len(found) == 0 || e.CreatedAt.After(found[len(found)-1].CreatedAt))
		})
		if err != nil {
			return rest, err
		}
		slices.Reverse(rest.Items)
		found = append(found, rest.Items...)
	}
	if s.unordered {
		slices.SortStableFunc(found, inbox.LongestWaiting.Compare)
		if s.query.Order == client.NewestFirst {
			slices.Reverse(found)
		}
	}
	return client.Listing[*inbox.Entry]{Items: found[:min(limit, len(found))], Cut: len(found) > limit || !s.Done() || s.Gap()}, nil
}

// Expand turns the starts of ids into whole ones, looking among the open approvals and then the latest closed.
func (f *Feed) Expand(ctx context.Context, prefixes []string) ([]string, error) {
	ids := make([]string, len(prefixes))
	for _, statuses := range [][]client.Status{client.OpenStatuses, client.ClosedStatuses} {
		if !slices.Contains(ids, "") {
			break
		}
		search := f.Search(client.Query{Statuses: statuses, Order: client.NewestFirst}, inbox.Viewer{})
		found, err := search.Collect(ctx, MaxLimit, func(*inbox.Entry) bool { return true })
		if err != nil {
			return nil, err
		}
		for i, prefix := range prefixes {
			matches := slices.DeleteFunc(slices.Clone(found.Items), func(e *inbox.Entry) bool {
				return ids[i] != "" || !strings.HasPrefix(strings.ToLower(e.ID), prefix)
			})
			if len(matches) > 1 {
				return nil, fmt.Errorf("%d approvals start with %s, such as %s and %s: give more of the id", len(matches), prefix, matches[0].ID, matches[1].ID)
			}
			if len(matches) == 1 {
				ids[i] = matches[0].ID
			}
		}
	}
	if missing := slices.Index(ids, ""); missing >= 0 {
		return nil, fmt.Errorf("no approval that you can read starts with %s: check it with `signoff list`, or give the whole id", prefixes[missing])
	}
	return ids, nil
}

// Entries reads approvals by id. Many are looked for in the open list first, which takes far fewer requests.
func (f *Feed) Entries(ctx context.Context, ids []string) ([]*inbox.Entry, error) {
	const idsPerPage = 10
	found := map[string]*inbox.Entry{}
	missing := func(id string) bool { return found[id] == nil }
	search := f.Search(client.Query{Statuses: client.OpenStatuses, Order: client.OldestFirst}, inbox.Viewer{})
	for search.pages < len(ids)/idsPerPage && !search.Done() && slices.ContainsFunc(ids, missing) {
		page, err := search.More(ctx)
		if err != nil {
			return nil, err
		}
		for _, entry := range page {
			found[strings.ToLower(entry.ID)] = entry
		}
	}
	entries := make([]*inbox.Entry, len(ids))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(4)
	for i, id := range ids {
		if entries[i] = found[id]; entries[i] == nil {
			reads.Go(func() (err error) {
				if entries[i], err = f.Entry(ctx, id); err != nil {
					return fmt.Errorf("%s: %w", id, err)
				}
				return nil
			})
		}
	}
	return entries, reads.Wait()
}
