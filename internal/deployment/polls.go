package deployment

import (
	"context"
	"net/http"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/internal/lists"
	"signoff/internal/loop"
	"signoff/internal/query"
)

const (
	// checksPerPoll bounds the reads of single approvals, however many leave at once.
	checksPerPoll = 3
	// focusGap keeps a flurry of focus events from becoming a flurry of requests.
	focusGap = time.Second
	// slowRead is how long past its interval a poll may take before the list counts as stale.
	slowRead = 10 * time.Second
	// limitStep is the least that ReadOn adds to the limit.
	limitStep = 500
)

// polls is the state of reading what waits.
type polls struct {
	rounds
	limit     int
	startedAt time.Time
	// readAt is by the wall clock, since the monotonic one stands still while a laptop sleeps.
	readAt  time.Time
	problem string

	// awaiting is true while the runtime holds a request open until something changes.
	awaiting bool
	rules    client.RulesState
}

// listening reports whether the list is whole and the runtime will say when it changes.
func (l *Live) listening() bool { return l.polls.awaiting && l.polls.problem == "" }

// interval is the longest time between two words from the runtime. One that tells of changes needs no polling.
func (l *Live) interval() time.Duration {
	if l.listening() {
		return client.MaxChangesWait
	}
	return l.Poll
}

func (l *Live) tick() {
	l.loop.After(l.interval(), l.tick)
	if !l.polls.running && !l.listening() {
		l.PollNow()
	}
}

// PollUnlessJustDone is for events that can come in a flurry.
func (l *Live) PollUnlessJustDone() {
	if time.Since(l.polls.startedAt) >= focusGap {
		l.PollNow()
	}
}

// PollIfOverdue catches up after a sleep, without waiting for the timer.
func (l *Live) PollIfOverdue() {
	fresh := l.Freshness()
	if fresh.Overdue && fresh.Problem == "" && !l.polls.running {
		l.PollNow()
	}
}

// PollNow reads what waits, after the poll that is under way if there is one.
func (l *Live) PollNow() {
	if !l.polls.begin() {
		return
	}
	l.polls.startedAt = time.Now()
	if l.directoryIncomplete() {
		l.ReadDirectory()
	}
	filter, _ := l.Source.Narrow(l.inbox.Filter())
	want := feed.Want{Limit: l.polls.limit, Filter: filter, Viewer: l.Source.Viewer}
	showPage := func(page query.Reading) {
		l.loop.Post(func() { l.apply(page) })
	}
	poll := func(ctx context.Context) (query.Reading, error) { return l.feed.Poll(ctx, want, showPage) }
	loop.Run(l.loop, poll, l.polled)
}

func (l *Live) apply(reading query.Reading) inbox.Changes {
	l.ReadClock()
	return l.inbox.Apply(l.Source, reading)
}

func (l *Live) polled(reading query.Reading, err error) {
	l.polls.running = false
	changes := l.apply(reading)
	if err != nil {
		l.polls.problem = client.Explain(err)
		if client.AsError(err).Status == http.StatusUnauthorized {
			l.polls.problem += " " + l.Origin
		}
	} else {
		recovered := l.polls.problem != ""
		if recovered && l.Source.Viewer.Role == "" || l.outdatedBy(changes.Arrived) {
			l.ReadDirectory()
		}
		l.polls.problem = ""
		l.polls.readAt = time.Now().Round(0)
		l.check(changes)
		l.settle()
		l.followChanges()
		l.followSessions()
		l.readHandOvers()
		l.inspect()
	}
	l.tell(Event{Polled: true, Err: err, Arrived: changes.Arrived})
	if l.polls.again {
		l.PollNow()
	}
}

// Freshness is how far this deployment's rows can be trusted.
func (l *Live) Freshness() inbox.Freshness {
	fresh := inbox.Freshness{ReadAt: l.polls.readAt, Problem: l.polls.problem}
	if fresh.ReadAt.IsZero() {
		fresh.Overdue = time.Since(l.openedAt) > slowRead
	} else {
		fresh.Overdue = time.Since(fresh.ReadAt) > max(2*l.Poll, l.interval())+slowRead
	}
	until := l.API.BusyUntil()
	if fresh.Problem == "" && l.polls.running && time.Until(until) > time.Second {
		fresh.Problem = "The runtime is busy or rate-limited, and asked for a pause until " +
			until.Format(time.TimeOnly) + "."
	}
	return fresh
}

// Limit is the most approvals that a poll holds.
func (l *Live) Limit() int { return l.polls.limit }

// CanReadOn reports whether the list is cut at a limit that can be raised.
func (l *Live) CanReadOn() bool {
	return l.Source.Coverage() == query.OverLimit && l.polls.limit < feed.MaxLimit
}

// ReadOn raises the limit.
func (l *Live) ReadOn() {
	limit := l.polls.limit
	l.polls.limit = min(max(2*limit, limit+limitStep), feed.MaxLimit)
	l.PollNow()
}

// checked is what reading one approval on its own gave.
type checked struct {
	entry *approval.Entry
	err   error
}

// check reads a few of the approvals that a poll lacked, to learn how they left or whether they did.
func (l *Live) check(changes inbox.Changes) {
	rows := slices.Concat(changes.Left, changes.Unsure)
	rows = rows[:min(len(rows), checksPerPoll)]
	if len(rows) == 0 {
		return
	}
	ids := lists.Map(rows, func(row *inbox.Row) string { return row.ID })
	l.loop.Go(func(ctx context.Context) {
		results := lists.Map(ids, func(id string) checked {
			entry, err := l.feed.Entry(ctx, id)
			return checked{entry, err}
		})
		l.loop.Post(func() { l.applyChecks(changes.Left, rows, results) })
	})
}

// applyChecks takes the rows that were read. They start with those that are proven to have left.
func (l *Live) applyChecks(left, rows []*inbox.Row, results []checked) {
	departed := slices.Clone(left)
	for i, row := range rows {
		proven, result := i < len(left), results[i]
		switch {
		case client.AsError(result.err).Code == client.CodeApprovalNotFound:
			l.inbox.Lose(row)
		case result.err != nil:
		case result.entry.Status.Closed() || proven || l.inbox.Row(row.Key()) != nil:
			l.Learn(result.entry)
			l.inbox.Update(row, result.entry)
		}
		if !proven {
			departed = append(departed, row)
		}
	}
	departed = slices.DeleteFunc(departed, func(row *inbox.Row) bool {
		// One that was sent on to a tier of the viewer's still waits for them, in a row that says so.
		isBack := row.EscalatedTo != "" && l.inbox.Row(inbox.Key{Source: l.Source, ID: row.EscalatedTo}) != nil
		return !row.Gone() || isBack || row.Attempt.Item != nil && row.Attempt.Outcome == journal.Recorded
	})
	l.tell(Event{Departed: departed})
}

// Learn takes in an approval that was read on its own, and gives its row if the inbox has one.
func (l *Live) Learn(entry *approval.Entry) *inbox.Row {
	if engine := l.Engine(); engine != nil {
		engine.Learn(entry.Approval)
	}
	return l.inbox.Learn(l.Source, entry)
}
