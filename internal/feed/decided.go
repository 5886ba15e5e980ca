package feed

import (
	"context"
	"slices"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/query"
)

// Pages is how many pages have been read.
func (s *Search) Pages() int { return s.pages }

// Ordered is false on a runtime that ignores the order, where what has been read tells nothing of what has not.
func (s *Search) Ordered() bool { return !s.unordered }

// Decided reads approvals that the viewer has decided, wherever they are in the list. Many are looked for in
// the list of the viewer's decisions first, which takes far fewer requests. One that cannot be read any more is
// left out. With an error comes what was read before it.
func (f *Feed) Decided(
	ctx context.Context, ids []string, viewer approval.Viewer, filter query.Filter,
) ([]*approval.Entry, error) {
	const idsPerPage = 5
	missing := make(map[string]bool, len(ids))
	for _, id := range ids {
		missing[id] = true
	}
	apiQuery := client.Query{Statuses: client.ClosedStatuses, Order: client.NewestFirst, DecidedByMe: true}
	search := f.Search(apiQuery, viewer).For(filter)
	var found []*approval.Entry
	for search.pages < len(ids)/idsPerPage && len(missing) >= idsPerPage && !search.Done() {
		page, err := search.page(ctx, func(e *approval.Entry) bool { return missing[e.ID] })
		if err != nil {
			return found, err
		}
		for _, entry := range page {
			delete(missing, entry.ID)
		}
		found = append(found, page...)
	}
	for _, id := range slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !missing[id] }) {
		entry, err := f.Entry(ctx, id)
		if client.Transient(err) {
			return found, err
		}
		if err == nil {
			found = append(found, search.shelf.put(entry))
		}
	}
	return found, nil
}
