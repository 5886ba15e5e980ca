package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/internal/inbox"
	"signoff/views"
)

// notifyGap is the least time between two notifications. What comes in between is told in one.
const notifyGap = 30 * time.Second

// notifier counts what has not been told yet. A notification holds only counts: no agent's text leaves the screen.
type notifier struct {
	arrived, urgent int
	warned          map[string]bool
	resting         bool
}

func (m *model) notify(arrived []*inbox.Row) {
	n, viewer, now := &m.notifier, m.inbox.Viewer(), time.Now()
	for _, row := range arrived {
		if m.writes.entries[row.EscalatedFrom] == nil {
			n.arrived++
		}
	}
	warned := map[string]bool{}
	for _, row := range m.inbox.All() {
		if viewer.Owns(row.Approval) && row.Gone == "" && inbox.Urgent(row.Approval, now) {
			if warned[row.ID] = true; !n.warned[row.ID] {
				n.urgent++
			}
		}
	}
	n.warned = warned
	m.ring()
}

func (m *model) ring() {
	n := &m.notifier
	if n.resting || n.arrived+n.urgent == 0 {
		return
	}
	var parts []string
	if n.arrived > 0 {
		parts = append(parts, inbox.Count(n.arrived, "new approval"))
	}
	if n.urgent > 0 {
		parts = append(parts, inbox.Count(n.urgent, "approval")+" of yours near a deadline")
	}
	if n.arrived, n.urgent = 0, 0; m.Quiet {
		return
	}
	m.do(tea.Raw(noticeSequence(strings.Join(parts, ", ")) + "\a"))
	n.resting = true
	m.after(notifyGap, func() {
		n.resting = false
		m.ring()
	})
}

func (m *model) toggleBell() {
	if m.Quiet = !m.Quiet; m.Quiet {
		m.flash(views.Dim, "The bell and notifications are off.")
	} else {
		m.flash(views.Dim, "The bell and notifications are on.")
	}
}
