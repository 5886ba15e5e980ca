package deployment

import (
	"context"
	"errors"
	"slices"
	"time"

	"signoff/internal/approval"
	"signoff/internal/decide"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/internal/query"
)

const (
	// trackGap keeps a fast batch from taking all the time between two keys.
	trackGap = 15 * time.Millisecond
	// countdownStep is how often a wait, before sending or for a rate limit, is told again.
	countdownStep = time.Second / 2
	keptEntries   = 2000
)

// decisions is what the loop knows of the engine's work.
type decisions struct {
	batches []*journal.Batch
	// entries is what was decided since the start, since the journal keeps no arguments.
	entries map[string]*approval.Entry

	settling, countingDown bool
}

// Batches is every batch in the journal, oldest first.
func (l *Live) Batches() []*journal.Batch { return l.decisions.batches }

func (l *Live) sending() bool { return slices.ContainsFunc(l.Batches(), (*journal.Batch).OnItsWay) }

// Decided gives an approval that the viewer has decided since the start, or nil.
func (l *Live) Decided(id string) *approval.Entry { return l.decisions.entries[id] }

// Submit hands a confirmed plan to the engine. With an error, nothing was sent.
func (l *Live) Submit(plan decide.Plan) (batchID string, err error) {
	if l.Engine() == nil {
		return "", errors.New("the runtime has not said who you are yet")
	}
	batchID, err = l.Engine().Submit(plan)
	if err != nil {
		return "", err
	}
	if l.decisions.entries == nil || len(l.decisions.entries) > keptEntries {
		l.decisions.entries = map[string]*approval.Entry{}
	}
	for _, target := range plan.Targets {
		l.decisions.entries[target.ID] = target.WithoutBody()
	}
	l.track()
	return batchID, nil
}

// TakeBack ends a batch that still waits to be sent, and reports whether it did.
func (l *Live) TakeBack(batchID string) bool {
	taken := l.Engine().TakeBack(batchID)
	l.track()
	return taken
}

// followEngine reads the journal, and from then on tracks every change to it.
func (l *Live) followEngine() {
	engine := l.Engine()
	l.loop.Go(func(ctx context.Context) {
		for {
			select {
			case <-engine.Changed():
				l.loop.Post(l.track)
				time.Sleep(trackGap)
			case <-ctx.Done():
				return
			}
		}
	})
	l.settle()
}

// settle reads what other processes have journalled and drafted, then what became of decisions that are not known.
func (l *Live) settle() {
	engine := l.Engine()
	if engine == nil || l.decisions.settling {
		return
	}
	l.decisions.settling = true
	if l.Source.Coverage() == query.Complete && !l.polls.running && l.polls.problem == "" {
		l.Drafts.forgetChanges(func(id string, draftedAt time.Time) bool {
			return draftedAt.Before(l.polls.startedAt) && l.inbox.Row(inbox.Key{Source: l.Source, ID: id}) == nil
		})
	}
	stillOpen := map[string]bool{}
	for _, row := range l.inbox.All() {
		if row.Source == l.Source && row.Attempt.Unsettled() && row.Listed() {
			stillOpen[row.ID] = true
		}
	}
	l.loop.Go(func(ctx context.Context) {
		l.Drafts.refresh()
		err := engine.Refresh()
		engine.Settle(ctx, stillOpen)
		l.loop.Post(func() {
			l.decisions.settling = false
			if err != nil {
				l.tell(Event{Failure: "No decision can be sent, as signoff cannot " + err.Error()})
			}
		})
	})
}

func (l *Live) track() {
	l.decisions.batches = l.Engine().Batches()
	l.inbox.Track(l.Source, l.decisions.batches)
	l.Drafts.forgetChanges(func(id string, _ time.Time) bool { return l.Source.KnownClosed(id) })
	waits := slices.ContainsFunc(l.decisions.batches, func(batch *journal.Batch) bool {
		return batch.Waits() || batch.Live && batch.Count(journal.Limited) > 0
	})
	if waits && !l.decisions.countingDown {
		l.decisions.countingDown = true
		l.loop.After(countdownStep, func() {
			l.decisions.countingDown = false
			l.track()
		})
	}
	// A batch that is on its way gets all the time there is.
	if !l.sending() {
		l.inspect()
	}
	l.tell(Event{Tracked: true})
}
