package deployment

import (
	"context"
	"time"

	"signoff/internal/approval"
	"signoff/internal/loop"
)

// cursorRest is how long an approval has to stay in view before its context is read,
// so that a repeating key makes no requests.
const cursorRest = 200 * time.Millisecond

// Examine gives entries with their findings. The viewer must have been identified.
func (d *Deployment) Examine(ctx context.Context, entries []*approval.Entry) []*approval.Entry {
	return d.feed.Examine(ctx, entries, d.Source.Viewer, d.Source.Names)
}

// ReadContext reads what surrounds an approval, and its body if the entry lacks that.
// The viewer must have been identified.
func (d *Deployment) ReadContext(ctx context.Context, entry *approval.Entry) *approval.Context {
	return d.feed.Context(ctx, entry, d.Source.Viewer, d.Source.Names)
}

// FollowContext is ReadContext for the approval in view, until inView ends. It calls found at once if the context
// is cached. After a reading that a rate limit cut short, it calls found again with a later one.
func (l *Live) FollowContext(inView context.Context, entry *approval.Entry, found func(*approval.Context)) {
	if cached := l.feed.CachedContext(entry); cached != nil {
		found(cached)
		return
	}
	l.readContextAfter(inView, cursorRest, entry, found)
}

func (l *Live) readContextAfter(
	inView context.Context, wait time.Duration, entry *approval.Entry, found func(*approval.Context),
) {
	viewer, names := l.Source.Viewer, l.Source.Names
	l.loop.Go(func(context.Context) {
		if !loop.Sleep(inView, wait) {
			return
		}
		read := l.feed.Context(inView, entry, viewer, names)
		l.loop.Post(func() {
			if inView.Err() != nil {
				return
			}
			found(read)
			pause := time.Until(l.feed.ContextAllowedAt())
			if pause > 0 && len(read.Notes) > 0 {
				l.readContextAfter(inView, max(pause, l.Poll), entry, found)
			}
		})
	})
}

// ReadAhead caches the context of the approval that is likely to be looked at next, unless inView ends at once.
func (l *Live) ReadAhead(inView context.Context, next *approval.Entry) {
	viewer, names := l.Source.Viewer, l.Source.Names
	l.loop.Go(func(ctx context.Context) {
		if loop.Sleep(inView, cursorRest) {
			l.feed.CacheContext(ctx, next, viewer, names)
		}
	})
}
