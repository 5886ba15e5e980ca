package tui

import (
	"slices"

	"signoff/internal/inbox"
	"signoff/views"
)

func (m *model) quit() {
	inFlight := m.writes.inFlight()
	if len(inFlight) == 0 {
		m.interrupt()
		return
	}
	m.push(&quitPrompt{awaited: inFlight, prompt: prompt{
		m: m, title: "Quit", confirmLabel: "quit", onConfirm: m.interrupt,
		text: []views.Text{
			views.Strong.Of("Quit while a decision is in flight?"),
			views.Plain.Of("Nothing more is sent, and open calls are cut off. The next start reads what became of any decision without an outcome."),
			views.Dim.Of("Or wait here: signoff quits by itself if all goes well."),
		},
	}})
}

// quitPrompt answers itself once nothing is in flight, unless what was awaited went wrong.
type quitPrompt struct {
	prompt
	awaited []string
}

func (p *quitPrompt) follow() {
	if w := p.m.writes; len(w.inFlight()) == 0 {
		p.m.dismiss(p)
		if !slices.ContainsFunc(w.batches, func(b *inbox.Batch) bool { return slices.Contains(p.awaited, b.ID) && b.Troubled() }) {
			p.m.interrupt()
		}
	}
}
