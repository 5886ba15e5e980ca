package tui

import (
	"context"
	"time"

	"signoff/client"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// takeGap is longer than a keyboard waits before it repeats a key, so a held key takes once and gives nothing back.
const takeGap = 700 * time.Millisecond

// takePress is when the key for taking was pressed, and on what.
type takePress struct {
	at time.Time
	on subject
}

// toggleTaken takes the approval in view, or gives it back if the viewer has taken it.
func (w *workspace) toggleTaken(shown subject) action {
	repeated := time.Since(w.lastTake.at) < takeGap && w.lastTake.on.same(shown)
	w.lastTake = takePress{time.Now(), shown}
	if repeated {
		return nil
	}
	why := w.whyNotTake(shown)
	if why != "" {
		return say(views.Warn, why)
	}
	d := w.deploymentOf(shown.source)
	change, done := d.API.TakeApproval, "You have taken it. "+keymap.Key(keymap.Take)+" gives it back."
	if shown.source.Viewer.Took(shown.entry.Approval) {
		change, done = d.API.GiveBack, "You have given it back."
	}
	send := func(ctx context.Context) (*client.Approval, error) { return change(ctx, shown.entry.ID) }
	return fetch(send, func(_ *client.Approval, err error) action {
		d.PollNow()
		switch {
		case client.AsError(err).Code == client.CodeTakenByAnother:
			return say(views.Warn, "Another reviewer took it just before you. You can still decide it.")
		case err != nil:
			return say(views.Bad, client.Explain(err))
		}
		return say(views.Good, done)
	})
}

func (w *workspace) whyNotTake(shown subject) string {
	viewer := shown.source.Viewer
	row := w.inbox.Row(inbox.Key{Source: shown.source, ID: shown.entry.ID})
	if row == nil {
		row = inbox.NewRow(shown.source, shown.entry)
	}
	switch {
	case viewer.Known && !viewer.CanTake:
		return "Only signoff's own runtime lets a reviewer take an approval. Kindgi's API cannot change who has one."
	case row.Gone():
		return "No longer waiting: " + row.HowGone() + "."
	case viewer.WhyNot(row.Approval, client.Reject) != "":
		return viewer.WhyNot(row.Approval, client.Reject)
	}
	return inbox.TakenWarning(row)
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
