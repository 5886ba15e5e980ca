package feed

import (
	"context"

	"signoff/internal/approval"
	"signoff/internal/query"
)

const (
	// HeldBytes is how much of large approvals one list keeps in memory. The others are read when they are opened.
	HeldBytes = 32 << 20
	// smallBytes is the size up to which an approval is always held, since its start alone would take as much.
	smallBytes = 4 << 10
)

// shelf decides which entries of one list keep their bodies: the first to come, until HeldBytes are used.
type shelf struct {
	used int
	// search is answered by each entry before its body is dropped.
	search string
}

func (s *shelf) hasRoom() bool { return s.used < HeldBytes }

// put gives the entry as it is to be kept.
func (s *shelf) put(entry *approval.Entry) *approval.Entry {
	switch {
	case !entry.HasBody() || entry.Size <= smallBytes:
		return entry
	case s.hasRoom():
		s.used += entry.Size
		return entry
	}
	return query.WithoutBody(entry, s.search)
}

// needsBody reports whether an entry that was kept earlier has to be made afresh from its body.
func (s *shelf) needsBody(entry *approval.Entry) bool {
	return !entry.HasBody() && (s.hasRoom() || !query.Answers(entry, s.search))
}

// Whole gives the entry with its body. It makes a request only for one that is not held.
func (f *Feed) Whole(ctx context.Context, entry *approval.Entry) (*approval.Entry, error) {
	if entry.HasBody() {
		return entry, nil
	}
	return f.Entry(ctx, entry.ID)
}
