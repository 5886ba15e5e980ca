package tui

import (
	"strings"
	"time"

	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/views"
)

// notifyGap is the least time between two notifications. What comes in between is told in one.
const notifyGap = 30 * time.Second

// notifier counts what has not been told yet. A notification holds only counts and the names of
// deployments: no agent's text leaves the screen.
type notifier struct {
	quiet, resting bool
	untold         map[*inbox.Source]*untold
}

// untold is one deployment's news.
type untold struct {
	arrived, urgent int
	// warned holds the ids of those near a deadline that have been counted.
	warned map[string]bool
}

func (n *notifier) note(d *deployment.Live, in *inbox.Inbox, arrived []*inbox.Row) {
	if n.untold == nil {
		n.untold = map[*inbox.Source]*untold{}
	}
	if n.untold[d.Source] == nil {
		n.untold[d.Source] = &untold{}
	}
	news := n.untold[d.Source]
	for _, row := range arrived {
		// What the viewer has just sent on is no news to them.
		if d.Decided(row.EscalatedFrom) == nil {
			news.arrived++
		}
	}
	now := d.Source.Now(time.Now())
	warned := map[string]bool{}
	for _, row := range in.All() {
		if row.Source != d.Source || row.Gone() || !d.Source.Viewer.Owns(row.Approval) || !inbox.Urgent(row.Approval, now) {
			continue
		}
		warned[row.ID] = true
		if !news.warned[row.ID] {
			news.urgent++
		}
	}
	news.warned = warned
}

// take gives the text of the next notification, or "", and starts the counts afresh.
func (n *notifier) take(sources []*inbox.Source) string {
	var parts []string
	for _, source := range sources {
		news := n.untold[source]
		if news == nil {
			continue
		}
		if news.arrived > 0 {
			parts = append(parts, inbox.Count(news.arrived, "new approval")+" on "+source.Name)
		}
		if news.urgent > 0 {
			parts = append(parts, inbox.Count(news.urgent, "approval")+" of yours near a deadline on "+source.Name)
		}
		news.arrived = 0
		news.urgent = 0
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
	text := n.take(a.sources())
	if text == "" || n.quiet {
		return
	}
	a.terminal.Notify(text)
	n.resting = true
	a.loop.After(notifyGap, func() {
		n.resting = false
		a.ring()
	})
}
