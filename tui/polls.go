package tui

import (
	"context"
	"net/http"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/feed"
	"signoff/internal/gc"
	"signoff/internal/inbox"
	"signoff/views"
)

const (
	// checksPerPoll bounds the reads of single approvals, however many leave at once.
	checksPerPoll = 3
	// focusGap keeps a flurry of focus events from becoming a flurry of requests.
	focusGap = time.Second
	// slowRead is how long past its interval a poll may take before the list counts as stale.
	slowRead = 10 * time.Second
)

// polls is the state of reading what waits. Polls never overlap, so none can undo a later one.
type polls struct {
	running, again bool
	startedAt      time.Time
	// readAt is by the wall clock, since the monotonic one stands still while a laptop sleeps.
	readAt  time.Time
	problem string
}

func (m *model) tick() {
	m.after(m.Poll, m.tick)
	if !m.polls.running {
		m.poll()
	}
}

func (m *model) pollOnFocus() {
	if time.Since(m.polls.startedAt) >= focusGap {
		m.poll()
	}
}

func (m *model) readAgain() {
	m.feed.ForgetContext()
	m.around.forget()
	m.identify()
	m.poll()
	m.reloadTop()
}

func (m *model) poll() {
	if m.polls.again = m.polls.running; m.polls.running {
		return
	}
	m.polls.running, m.polls.startedAt = true, time.Now()
	if m.who.incomplete() {
		m.identify()
	}
	want := feed.Want{Limit: m.Limit, Filter: m.inbox.Filter(), Viewer: m.inbox.Viewer()}
	background(m, func(ctx context.Context) (inbox.Reading, error) {
		return m.feed.Poll(ctx, want, func(page inbox.Reading) { m.send(apply(func() { m.inbox.Apply(page) })) })
	}, m.polled)
}

func (m *model) polled(reading inbox.Reading, err error) {
	m.polls.running = false
	changes := m.inbox.Apply(reading)
	if err != nil {
		m.polls.problem = client.Explain(err)
		if client.AsError(err).Status == http.StatusUnauthorized {
			m.polls.problem += " " + m.Origin
		}
	} else {
		if m.polls.problem != "" && m.inbox.Viewer().Role == "" {
			m.identify()
		}
		if m.polls.readAt.IsZero() {
			// The start is over. From here on the Inbox mostly idles, so memory counts for more than the collector's time.
			gc.SetPercent(40)
		}
		m.polls.problem, m.polls.readAt = "", time.Now().Round(0)
		m.catchUp(changes.Arrived)
		m.check(changes)
		m.writes.settle()
	}
	m.notify(changes.Arrived)
	m.tellFollowers()
	if m.polls.again {
		m.poll()
	}
}

func (m *model) freshness() views.Freshness {
	overdue := !m.polls.readAt.IsZero() && time.Since(m.polls.readAt) > 2*m.Poll+slowRead
	fresh := views.Freshness{ReadAt: m.polls.readAt, Problem: m.polls.problem, Overdue: overdue}
	if until := m.API.BusyUntil(); fresh.Problem == "" && m.polls.running && time.Until(until) > time.Second {
		fresh.Problem = "The runtime is busy or rate-limited, and asked for a pause until " + until.Format(time.TimeOnly) + "."
	}
	return fresh
}

// pollIfOverdue catches up at the first key after a sleep, without waiting for the timer.
func (m *model) pollIfOverdue() {
	if fresh := m.freshness(); fresh.Overdue && fresh.Problem == "" && !m.polls.running {
		m.poll()
	}
}

// check reads a few of the approvals that a poll lacked, to learn how they left or whether they did.
func (m *model) check(changes inbox.Changes) {
	rows := slices.Concat(changes.Left, changes.Unsure)
	if rows = rows[:min(len(rows), checksPerPoll)]; len(rows) == 0 {
		return
	}
	type finding struct {
		entry *inbox.Entry
		err   error
	}
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	background(m, func(ctx context.Context) (findings []finding, _ error) {
		for _, id := range ids {
			entry, err := m.feed.Entry(ctx, id)
			findings = append(findings, finding{entry, err})
		}
		return findings, nil
	}, func(findings []finding, _ error) {
		left := changes.Left
		for i, row := range rows {
			proven, found := i < len(changes.Left), findings[i]
			switch {
			case client.AsError(found.err).Code == client.CodeApprovalNotFound:
				m.inbox.Lose(row)
			case found.err != nil:
			case found.entry.Status.Closed() || proven || m.inbox.Row(row.ID) != nil:
				m.learn(found.entry)
				m.inbox.Update(row, found.entry)
			}
			if !proven {
				left = append(left, row)
			}
		}
		left = slices.DeleteFunc(left, func(row *inbox.Row) bool {
			return row.Gone == "" || row.Attempt.Item != nil && row.Attempt.Outcome == inbox.Recorded
		})
		if len(left) > 0 {
			m.status.news, m.status.newsAt = views.Departures(left), time.Now()
		}
		m.tellFollowers()
	})
}

// learn takes in an approval that was read on its own.
func (m *model) learn(entry *inbox.Entry) *inbox.Row {
	m.writes.learn(entry)
	return m.inbox.Learn(entry)
}

// readOn raises the limit of a list that is cut.
func (m *model) readOn() {
	const step = 500
	switch {
	case m.inbox.Coverage() != inbox.OverLimit:
		m.flash(views.Dim, "There is no more to read.")
	case m.Limit >= feed.MaxLimit:
		m.flash(views.Warn, "signoff holds no more than this. Filter by project or tier to reach the rest.")
	default:
		m.Limit = min(max(2*m.Limit, m.Limit+step), feed.MaxLimit)
		m.poll()
	}
}
