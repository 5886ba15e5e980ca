package deployment

import (
	"context"
	"time"

	"signoff/client"
)

const (
	// changeGap merges a burst of changes into a few polls. The first change after a pause is read at once.
	changeGap       = 50 * time.Millisecond
	afterFailedWait = 2 * time.Second
)

// Following reports whether new approvals come at once, and not only with the next poll.
func (l *Live) Following() bool { return l.Source.Viewer.TellsChanges }

// Rules is how the runtime's rules are doing. It is zero on a runtime that has none.
func (l *Live) Rules() client.RulesState { return l.polls.rules }

// followChanges waits for signoff's own runtime to move on from the latest poll, and then polls.
// Each good poll starts it again.
func (l *Live) followChanges() {
	if l.polls.awaiting || l.polls.running || l.polls.readAt.IsZero() || !l.Following() {
		return
	}
	l.polls.awaiting = true
	l.loop.Go(l.awaitChange)
}

func (l *Live) awaitChange(ctx context.Context) {
	began := time.Now()
	changes, moved, err := l.feed.AwaitChange(ctx)
	time.Sleep(changeGap - time.Since(began))
	l.loop.Post(func() {
		l.polls.awaiting = false
		if err != nil {
			// A poll says what is wrong. The pause keeps a wait that alone fails from being tried without end.
			l.loop.After(afterFailedWait, l.PollNow)
			l.followSessions()
			return
		}
		l.polls.rules = changes.Rules
		if moved || l.polls.problem != "" {
			l.PollNow()
			return
		}
		l.polls.readAt = time.Now().Round(0)
		l.followChanges()
		l.settle()
		l.tell(Event{Polled: true})
	})
}
