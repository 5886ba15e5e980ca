package deployment

import (
	"context"
	"time"

	"signoff/internal/approval"
	"signoff/internal/loop"
	"signoff/internal/query"
)

// handOverWait is the longest that a command waits to learn who sent its approvals on.
const handOverWait = 5 * time.Second

// ReadHandOvers tells the source how the entries that were sent on got here.
// The viewer must have been identified.
func (d *Deployment) ReadHandOvers(ctx context.Context, entries []*approval.Entry) {
	ctx, cancel := context.WithTimeout(ctx, handOverWait)
	defer cancel()
	wanted := d.Source.UnreadHandOvers(entries)
	d.Source.LearnHandOvers(d.feed.HandOvers(ctx, wanted, d.Source.Viewer))
}

// readHandOvers learns who sent on the rows that were. What one round leaves waits for the poll's interval,
// so that a long list cannot use up a rate limit.
func (l *Live) readHandOvers() {
	viewer := l.Source.Viewer
	if l.readingHandOvers || !viewer.Known || l.sending() {
		return
	}
	// Between two pages of the first poll, the same pages of hand-overs would be read for each of them.
	if l.polls.running && l.Source.Coverage() == query.Partial {
		return
	}
	wanted := l.Source.UnreadHandOvers(l.inbox.Entries(l.Source))
	if len(wanted) == 0 {
		return
	}
	l.readingHandOvers = true
	read := func(ctx context.Context) (map[string]*approval.HandOver, error) {
		return l.feed.HandOvers(ctx, wanted, viewer), nil
	}
	loop.Run(l.loop, read, func(found map[string]*approval.HandOver, _ error) {
		l.inbox.LearnHandOvers(l.Source, found)
		l.tell(Event{})
		var rest time.Duration
		if len(found) < len(wanted) {
			rest = l.Poll
		}
		l.loop.After(rest, func() {
			l.readingHandOvers = false
			l.readHandOvers()
		})
	})
}
