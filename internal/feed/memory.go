package feed

import (
	"context"

	"signoff/internal/approval"
	"signoff/internal/query"
)

const (
	// BodyBytes is how much of large approvals one list keeps in memory. The others are read when they are opened.
	BodyBytes = 32 << 20
	// smallBytes is the size up to which an approval always keeps its body, since its start alone would take as much.
	smallBytes = 4 << 10
)

// memoryBudget decides which entries of one list keep their bodies: the first to come, until BodyBytes are used.
type memoryBudget struct {
	used int
	// search is answered by each entry before its body is dropped.
	search string
}

func (m *memoryBudget) hasRoom() bool { return m.used < BodyBytes }

// admit gives the entry as it is to be kept.
func (m *memoryBudget) admit(entry *approval.Entry) *approval.Entry {
	switch {
	case !entry.HasBody() || entry.Size <= smallBytes:
		return entry
	case m.hasRoom():
		m.used += entry.Size
		return entry
	}
	return query.WithoutBody(entry, m.search)
}

// needsBody reports whether an entry that was kept earlier has to be made afresh from its body.
func (m *memoryBudget) needsBody(entry *approval.Entry) bool {
	return !entry.HasBody() && (m.hasRoom() || !query.Answers(entry, m.search))
}

// Whole gives the entry with its body. It makes a request only for one that lacks it.
func (f *Feed) Whole(ctx context.Context, entry *approval.Entry) (*approval.Entry, error) {
	if entry.HasBody() {
		return entry, nil
	}
	return f.Entry(ctx, entry.ID)
}

// WithoutBody counts the entries of the latest poll that lack their bodies.
func (f *Feed) WithoutBody() int {
	last := f.last.Load()
	if last == nil {
		return 0
	}
	return last.withoutBody
}
