package tui

import (
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/wording"
	"signoff/views"
)

// notifyGap is the least time between two notifications. What comes in between is told in one.
const notifyGap = 30 * time.Second

// notifyGapOverMsg says that notifyGap has passed.
type notifyGapOverMsg struct{}

// notifier counts what has not been told yet. A notification holds only counts and the names of
// deployments: no agent's text leaves the screen.
type notifier struct {
	quiet, resting bool
	pending        map[*inbox.Source]*pendingNews
}

// news is a reason to ring.
type news uint8

// The reasons, in the order in which they are told.
const (
	noNews news = iota
	arrival
	yoursNearDeadline
	unassignedNearDeadline
	aboutToExpire
	agentFinished
	agentAtPrompt
	kindsOfNews
)

// newsWords has what each reason counts, and what is said of those.
var newsWords = [kindsOfNews]struct{ noun, rest string }{
	arrival:                {"new approval", ""},
	yoursNearDeadline:      {"approval", " of yours near a deadline"},
	unassignedNearDeadline: {"unassigned approval", " near a deadline"},
	aboutToExpire:          {"approval", " about to expire for good"},
	agentFinished:          {"agent", " finished"},
	agentAtPrompt:          {"agent", " at a prompt"},
}

// deadlineNews leaves another reviewer's approval to them, unless nobody would get it after them.
func deadlineNews(row *inbox.Row, now time.Time) news {
	viewer := row.Source.Viewer
	switch {
	case row.Gone() || !approval.Urgent(row.Approval, now) || !viewer.Known || viewer.Below(row.RequiredRole):
		return noNews
	case approval.ExpiresForGood(row.Approval):
		return aboutToExpire
	case viewer.Owns(row.Approval):
		return yoursNearDeadline
	case row.AssignedTo == "":
		return unassignedNearDeadline
	}
	return noNews
}

// pendingNews is one deployment's news.
type pendingNews struct {
	counts [kindsOfNews]int
	// warned holds the ids of those near a deadline that have been counted.
	warned map[string]bool
	// sessions is as they were when last counted.
	sessions client.Sessions
}

func (n *notifier) note(d *deployment.Live, in *inbox.Inbox, arrived []*inbox.Row) {
	if n.pending[d.Source] == nil {
		n.pending[d.Source] = &pendingNews{warned: map[string]bool{}}
	}
	pending := n.pending[d.Source]
	for _, row := range arrived {
		// What the viewer has just sent on is no news to them, even if it starts near its deadline.
		if d.Decided(row.EscalatedFrom) == nil {
			pending.counts[arrival]++
		} else {
			pending.warned[row.ID] = true
		}
	}
	now := d.Source.Now(time.Now())
	warned := map[string]bool{}
	for _, row := range in.All() {
		if row.Source != d.Source {
			continue
		}
		reason := deadlineNews(row, now)
		if reason == noNews {
			continue
		}
		warned[row.ID] = true
		if !pending.warned[row.ID] {
			pending.counts[reason]++
		}
	}
	pending.warned = warned
}

// noteAgents comes after note. A prompt that is also a request in the Inbox has rung as that.
func (n *notifier) noteAgents(source *inbox.Source, in *inbox.Inbox) {
	pending := n.pending[source]
	earlier := pending.sessions
	pending.sessions = source.Sessions
	if earlier.Revision == "" || earlier.Revision == source.Sessions.Revision {
		return
	}
	for _, agent := range in.Sessions([]*inbox.Source{source}) {
		switch before := earlier.Find(agent.Agent, agent.ID); {
		case agent.FinishedAt.After(before.FinishedAt):
			pending.counts[agentFinished]++
		case agent.WaitsInWindow() && before.State != client.SessionWaiting:
			pending.counts[agentAtPrompt]++
		}
	}
}

// take gives the text of the next notification, or "", and starts the counts afresh.
func (n *notifier) take(sources []*inbox.Source) string {
	var parts []string
	for _, source := range sources {
		pending := n.pending[source]
		if pending == nil {
			continue
		}
		for reason, count := range pending.counts {
			if count > 0 {
				words := newsWords[reason]
				parts = append(parts, wording.Count(count, words.noun)+words.rest+" on "+source.Name)
			}
		}
		clear(pending.counts[:])
	}
	return strings.Join(parts, ", ")
}

func (n *notifier) toggle() action {
	n.quiet = !n.quiet
	if n.quiet {
		return say(views.Dim, "The bell and notifications are off.")
	}
	return say(views.Dim, "The bell and notifications are on.")
}

func (a *app) ring() {
	n := &a.notifier
	if n.resting {
		return
	}
	text := n.take(a.deployments.sources())
	if text == "" || n.quiet {
		return
	}
	a.terminal.Notify(text)
	n.resting = true
	a.do(after(notifyGap, notifyGapOverMsg{}))
}
