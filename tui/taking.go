package tui

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// takeGap is longer than a keyboard waits before it repeats a key, so a repeat gives nothing back.
const takeGap = 700 * time.Millisecond

// takePress is when the key for taking was pressed, and on what.
type takePress struct {
	at time.Time
	on shownApproval
}

// toggleTaken takes the approval in view, or gives it back if the viewer has taken it.
func (a *app) toggleTaken(shown shownApproval) action {
	repeated := time.Since(a.lastTake.at) < takeGap && a.lastTake.on.same(shown)
	a.lastTake = takePress{time.Now(), shown}
	if repeated {
		return nil
	}
	why := a.whyNotTake(shown)
	if why != "" {
		return say(views.Warn, why)
	}
	d := a.deployments.of(shown.source)
	change, done := d.API.TakeApproval, "You have taken it. "+keymap.Key(keymap.Take)+" gives it back."
	if shown.source.Viewer.Took(shown.entry.Approval) {
		change, done = d.API.GiveBack, "You have given it back."
	}
	return command(func() tea.Msg {
		_, err := change(d.Context(), shown.entry.ID)
		return takeMsg{d, done, err}
	})
}

// takeMsg is how taking or giving back went. done is what to say if it went well.
type takeMsg struct {
	on   *deployment.Live
	done string
	err  error
}

func (m takeMsg) notice() action {
	switch {
	case client.AsError(m.err).Code == client.CodeTakenByAnother:
		return say(views.Warn, "Another reviewer took it just before you. You can still decide it.")
	case m.err != nil:
		return say(views.Bad, client.Explain(m.err))
	}
	return say(views.Good, m.done)
}

func (a *app) whyNotTake(shown shownApproval) string {
	viewer := shown.source.Viewer
	row := a.inbox.Row(inbox.Key{Source: shown.source, ID: shown.entry.ID})
	if row == nil {
		row = inbox.NewRow(shown.source, shown.entry)
	}
	switch {
	case viewer.Known && !viewer.CanTake:
		return "Only signoff's own runtime lets a reviewer take an approval. Kindgi's API cannot change who has one."
	case row.Gone():
		return "No longer waiting: " + row.HowGone() + "."
	}
	return cmp.Or(viewer.WhyNot(row.Approval, client.Reject), inbox.TakenWarning(row))
}

// takeHints offers the key only where there is someone else to see what is taken.
func takeHints(row *inbox.Row) []views.Hint {
	viewer := row.Source.Viewer
	switch {
	case !viewer.CanTake || len(row.Source.Names.Roster) < 2:
		return nil
	case viewer.Took(row.Approval):
		return []views.Hint{{Action: keymap.Take, Label: "give back"}}
	}
	return views.Hints(keymap.Take)
}
