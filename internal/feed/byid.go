package feed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/crash"
)

// This file finds approvals by their ids, and ids by their starts.

// ByID reads approvals, whether the search lists them or not. Many are looked for in its pages first, which takes
// far fewer requests. An error that isFatal accepts ends the reading. Each approval that was not read is nil.
func (s *Search) ByID(ctx context.Context, ids []string, isFatal func(error) bool) ([]*approval.Entry, error) {
	const idsPerPage, readsAtOnce = 10, 4
	entries := make([]*approval.Entry, len(ids))
	missing := make(map[string]int, len(ids))
	for at, id := range ids {
		missing[strings.ToLower(id)] = at
	}
	worthAPage := func(int) bool { return s.pages < len(ids)/idsPerPage && len(missing) > 0 }
	_, err := s.readWhile(ctx, worthAPage, func(e *approval.Entry) bool {
		id := strings.ToLower(e.ID)
		if at, wanted := missing[id]; wanted {
			entries[at] = s.memory.admit(e)
			delete(missing, id)
		}
		return false
	})
	if err != nil {
		return entries, err
	}

	var admitting sync.Mutex
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(readsAtOnce)
	for at, id := range ids {
		if entries[at] != nil {
			continue
		}
		reads.Go(func() error {
			defer crash.Guard()
			entry, err := s.feed.Entry(ctx, id)
			if err == nil {
				admitting.Lock()
				defer admitting.Unlock()
				entries[at] = s.memory.admit(entry)
			} else if isFatal(err) {
				return fmt.Errorf("%s: %w", id, err)
			}
			return nil
		})
	}
	return entries, reads.Wait()
}

// Index is the ids that a runtime lists, in lower case.
type Index struct {
	AskedAt map[string]time.Time
	// WholeAfter is zero if the runtime has no others. If it has, they were asked no later than this.
	WholeAfter time.Time
}

// Matching gives the ids that start with a prefix, in order.
func (x Index) Matching(prefix string) []string {
	var ids []string
	for id := range x.AskedAt {
		if strings.HasPrefix(id, prefix) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// ReadIndex adds to an index the latest approvals with these statuses, until it has read so many.
func (f *Feed) ReadIndex(ctx context.Context, index *Index, statuses []client.Status, limit int) error {
	search := f.Search(client.Query{Statuses: statuses, Order: client.NewestFirst}, approval.Viewer{})
	if index.AskedAt == nil {
		index.AskedAt = map[string]time.Time{}
	}
	oldest := f.api.Now()
	_, err := search.readWhile(ctx, func(int) bool { return search.read < limit }, func(e *approval.Entry) bool {
		index.AskedAt[strings.ToLower(e.ID)] = e.CreatedAt
		oldest = e.CreatedAt
		return false
	})
	isCut := !search.Done() || search.Gap()
	if isCut && oldest.After(index.WholeAfter) {
		index.WholeAfter = oldest
	}
	return err
}
