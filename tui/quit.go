package tui

import (
	"slices"

	"signoff/internal/inbox"
	"signoff/views"
)

func (m *model) quit() {
	if !m.writes.inFlight() {
		m.interrupt()
		return
	}
	m.push(&quitPrompt{prompt{
		m: m, title: "Quit", confirmLabel: "quit", onConfirm: m.interrupt,
		text: []views.Text{
			views.Strong.Of("Quit while a decision is in flight?"),
			views.Plain.Of("Nothing more is sent, and open calls are cut off. The next start reads what became of any decision without an outcome."),
			views.Dim.Of("Or wait here: signoff quits by itself if all goes well."),
		},
	}})
}

// quitPrompt answers itself once nothing is in flight, unless there is an outcome to look at.
type quitPrompt struct{ prompt }

func (p *quitPrompt) follow() {
	if w := p.m.writes; !w.inFlight() {
		p.m.dismiss(p)
		if !slices.ContainsFunc(w.batches, func(b *inbox.Batch) bool { return w.told[b.ID] && b.Troubled() }) {
			p.m.interrupt()
		}
	}
}
