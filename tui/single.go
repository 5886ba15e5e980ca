package tui

import (
	"context"

	"signoff/client"
	"signoff/internal/decide"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// singleTarget is a step's one approval.
type singleTarget struct {
	m       *model
	verdict client.Verdict
	row     *inbox.Row
	// entry is the approval as it was shown when the step opened.
	entry  *inbox.Entry
	reader reader
	// again is true once a fresh read has shown it open after an attempt whose outcome is not known.
	again                bool
	readFor, readProblem string
}

func newSingleTarget(m *model, row *inbox.Row, verdict client.Verdict) *singleTarget {
	t := &singleTarget{m: m, verdict: verdict, row: row, entry: row.Entry}
	row.Watchers++
	t.follow()
	return t
}

// follow reads the approval afresh as soon as an attempt on it is not known, which can happen while the step is open.
func (t *singleTarget) follow() {
	if m := t.m; t.row.Attempt.Unsettled() && t.readFor != t.row.Attempt.Batch.ID {
		t.readFor, t.again = t.row.Attempt.Batch.ID, false
		background(m, func(ctx context.Context) (*inbox.Entry, error) { return m.feed.Entry(ctx, t.entry.ID) }, func(entry *inbox.Entry, err error) {
			if t.again = err == nil; err != nil {
				t.readProblem = client.Explain(err)
				return
			}
			m.learn(entry)
		})
	}
}

func (t *singleTarget) describe(box *views.Step) {
	box.Verb, box.Question, box.Effect = inbox.VerbFor(t.entry, t.verdict), inbox.Ask(t.entry, t.verdict), inbox.Effect(t.entry, t.verdict)
	if box.Placeholder = "Rationale (optional), for the audit trail"; t.entry.Kind == inbox.Question {
		box.Placeholder = "Your answer (optional)"
	}
	switch why := t.row.WhyNot(t.m.inbox.Viewer(), t.verdict); {
	case why != "" && t.row.Gone != "":
		box.Obstacle = why + " Nothing will be sent, and your text is kept."
	case why != "":
		box.Obstacle = why
	case !t.entry.SameSubject(t.row.Entry):
		box.Obstacle = "It has changed since this step opened. Leave, and look at it again."
	case t.row.Attempt.Unsettled() && t.readProblem != "":
		box.Obstacle = "An earlier attempt may have landed, and the approval cannot be read to check. " + t.readProblem
	case t.row.Attempt.Unsettled() && !t.again:
		box.Obstacle = "An earlier attempt may have landed, so the approval has to be read afresh first."
	case t.row.Attempt.Unsettled():
		box.Warnings = append(box.Warnings, inbox.MayHaveLanded(t.row.Attempt))
	}
	if t.entry.Hidden {
		box.Warnings = append(box.Warnings, "It holds hidden characters.")
	}
}

func (t *singleTarget) plan() decide.Plan {
	return decide.Plan{Targets: []decide.Target{{Entry: t.entry}}, Again: t.again}
}

func (t *singleTarget) inView(bool) *inbox.Entry      { return t.entry }
func (t *singleTarget) act(action keymap.Action) bool { return t.reader.act(t.m, action) }
func (t *singleTarget) scroll(action keymap.Action)   { t.reader.act(t.m, action) }
func (t *singleTarget) started(string)                {}
func (t *singleTarget) release()                      { t.row.Watchers-- }

func (t *singleTarget) reviewHints() []views.Hint {
	return views.Hints(keymap.Down, keymap.Up, keymap.Exact)
}

// side shows the inbox if its cursor is on this approval. Any other highlight would mislead.
func (t *singleTarget) side(size views.Size, _ bool) body {
	if t.m.inbox.Current() == t.row {
		screen := t.m.tabs[keymap.ShowInbox].(*inboxScreen)
		return screen.listPane(size, screen.rows(), false)
	}
	rows := views.Rows{Setting: t.m.setting(), Rows: []*inbox.Row{t.row}, Current: t.row, Choosable: true}
	return onePane(views.Pane{Size: size, Flush: true, Lines: t.m.theme.Rows(rows, size.Inner().Width+1)})
}

func (t *singleTarget) pane(size views.Size, focused, _ bool) (drawn body, overflow string) {
	t.m.showDetail(&t.reader, t.m.subjectOf(t.entry, t.row), size)
	if t.reader.doc.SubjectEnd > size.Inner().Height {
		overflow = "It runs past the screen: " + keymap.Of(keymap.Step, keymap.ScrollDown).Keys[0] + " or " + keymap.Key(keymap.Focus) + " shows the rest."
	}
	return t.reader.pane(size, 0, focused), overflow
}
