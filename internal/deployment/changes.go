package deployment

import (
	"context"
	"time"

	"signoff/client"
)

// changeGap merges a burst of changes into a few polls. The first change after a pause is read at once.
const changeGap = 50 * time.Millisecond

// Following reports whether new approvals come at once, and not only with the next poll.
func (l *Live) Following() bool { return l.Source.Viewer.TellsChanges }

// Rules is how the runtime's rules are doing. It is zero on a runtime that has none.
func (l *Live) Rules() client.RulesState { return l.polls.rules }

// followChanges waits for signoff's own runtime to move on from the latest poll, and then polls.
// Each good poll starts it again, so after a failure it rests until the next one.
func (l *Live) followChanges() {
	if l.polls.awaiting || l.polls.running || l.polls.readAt.IsZero() || !l.Following() {
		return
	}
	l.polls.awaiting = true
	l.loop.Go(l.awaitChange)
}

func (l *Live) awaitChange(ctx context.Context) {
	began := time.Now()
	changes, moved, err := l.Feed.AwaitChange(ctx)
	time.Sleep(changeGap - time.Since(began))
	l.loop.Post(func() {
		l.polls.awaiting = false
		if err != nil {
			return
		}
		l.polls.rules = changes.Rules
		if moved {
			l.PollNow()
		} else {
			l.followChanges()
		}
	})
}
