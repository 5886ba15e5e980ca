package deployment

import (
	"context"

	"signoff/internal/feed"
)

// findings is the state of reading what findings need.
type findings struct {
	rounds
	first []string
}

// Focus names the targets of a step that has opened, so that their conversations are read before any other.
func (l *Live) Focus(ids []string) {
	l.findings.first = ids
	l.inspect()
}

// inspect brings the rows' findings up to date, after the round that is under way if there is one.
func (l *Live) inspect() {
	if !l.findings.begin() {
		return
	}
	focus := feed.Focus{Viewer: l.Source.Viewer, Names: l.Source.Names, Batches: l.Batches(), First: l.findings.first}
	l.loop.Go(func(ctx context.Context) {
		entries, more := l.feed.Inspect(ctx, focus)
		l.loop.Post(func() {
			l.findings.running = false
			if l.inbox.Annotate(l.Source, entries) {
				l.tell(Event{})
			}
			if more || l.findings.again {
				l.inspect()
			}
		})
	})
}
