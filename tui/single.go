package tui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/inspect"
	"signoff/internal/safetext"
	"signoff/keymap"
	"signoff/views"
)

// rereadEvery is how soon a step tries again to read an approval that it needs afresh.
const rereadEvery = 2 * time.Second

// singleTarget is a step's one approval.
type singleTarget struct {
	inbox   *inbox.Inbox
	details *details
	on      *deployment.Live
	verdict client.Verdict
	row     *inbox.Row
	// shown is the approval as it was when the step opened.
	shown  shownApproval
	reader reader
	// draft has the change to the call, if there is one.
	draft *rationale
	// neighbours is the list to the left.
	neighbours rowList
	reread     reread
}

// reread is the fresh read that has to come before a decision whose earlier attempt may have landed.
type reread struct {
	// after is the batch of that attempt.
	after         string
	running, done bool
	failedAt      time.Time
	problem       string
}

// rereadDueMsg says that rereadEvery has passed since a read failed.
type rereadDueMsg struct{}

func newSingleTarget(s *step, row *inbox.Row) *singleTarget {
	return &singleTarget{
		inbox: s.inbox, details: s.details, on: s.deployments.of(row.Source),
		verdict: s.verdict, row: row, shown: shownOf(row), draft: s.rationale,
		reader: reader{display: s.display}, neighbours: rowList{display: s.display, deployments: s.deployments},
	}
}

// follow reads the approval afresh as soon as an attempt on it is not known, which can happen while the step is open.
func (t *singleTarget) follow(deployment.Event) action {
	// A later reading that asks the same may bring more findings.
	if t.shown.same(shownOf(t.row)) {
		t.shown = shownOf(t.row)
	}
	attempt := t.row.Attempt
	if !attempt.Unsettled() || t.reread.running {
		return nil
	}
	if t.reread.after != attempt.Batch.ID {
		t.reread = reread{after: attempt.Batch.ID}
	}
	if t.reread.done || time.Since(t.reread.failedAt) < rereadEvery {
		return nil
	}
	t.reread.running = true
	return readEntry(t, t.on, t.row.ID)
}

func (t *singleTarget) noteReread(read entryMsg) action {
	if read.err != nil {
		t.reread = reread{after: t.reread.after, failedAt: time.Now(), problem: client.Explain(read.err)}
		return after(rereadEvery, rereadDueMsg{})
	}
	t.reread = reread{after: t.reread.after, done: true}
	t.on.Learn(read.entry)
	return nil
}

// readAfresh reports whether the approval has been read since the attempt that may have landed.
func (t *singleTarget) readAfresh() bool {
	return t.reread.done && t.row.Attempt.Unsettled() && t.reread.after == t.row.Attempt.Batch.ID
}

// described is what the step shows.
func (t *singleTarget) described() views.ApprovalState {
	described := t.details.describe(t.shown, t.row)
	described.InStep = true
	change, _ := t.draft.change() // one that cannot be sent is an obstacle
	described.Change = string(change)
	return described
}

// whole is the approval that is shown, with its body once that has been read.
func (t *singleTarget) whole() *approval.Entry { return t.details.describe(t.shown, t.row).Whole() }

func (t *singleTarget) findings() []findingKey { return keysOf(t.row, t.described().Findings()) }

func (t *singleTarget) obstacle() string {
	planner := t.planner()
	obstacle := planner.Obstacle(planner.Targets[0])
	change, changeErr := t.draft.change()
	changeErr = cmp.Or(changeErr, t.whole().CheckChange(change))
	switch {
	case !obstacle.Blocks() && changeErr != nil:
		return "Your change cannot be sent: " + changeErr.Error() + ". " +
			keymap.Key(keymap.Edit) + " edits it."
	case obstacle.Reason == approval.NoLongerWaiting:
		return obstacle.String() + " Nothing will be sent, and your text is kept."
	case obstacle.Reason == approval.MayHaveBeenSent && t.reread.problem != "":
		return "An earlier attempt may have landed, and the approval cannot be read to check. Trying again. " +
			t.reread.problem
	case obstacle.Reason == approval.MayHaveBeenSent:
		return "An earlier attempt may have landed, so the approval has to be read afresh first."
	}
	return obstacle.String()
}

func (t *singleTarget) verb() string { return approval.VerbFor(t.shown.entry, t.verdict) }

func (t *singleTarget) describe(box *views.Box) {
	entry := t.shown.entry
	box.Title = views.StepTitle(t.verdict, t.verb(), t.shown.source)
	box.Question = approval.Ask(entry, t.verdict)
	box.Effect = approval.EffectInStep(entry, t.verdict)
	if t.draft.arguments != "" {
		box.Question = "Approve " + entry.Phrase() + ", with your change?"
		box.Effect = "The tool runs with your arguments, and the agent is told what ran."
		if entry.Rewordable() {
			box.Effect = "The fact is kept in your words, and agents can read it."
		}
	}
	box.Aside = uncheckedAside(t.described().Unchecked())
	box.Placeholder = approval.Placeholder(entry, t.verdict)
	box.Obstacle = t.obstacle()
	box.Warnings = append(box.Warnings, t.planner().Warnings()...)
	for _, finding := range t.row.LeftOutFor {
		if t.verdict == client.Approve && !slices.Contains(inspect.WordsOf(t.described().Findings()), finding.Word) {
			// The box itself masks no secret.
			evidence := safetext.MaskedStart("", finding.Evidence, len(finding.Evidence))
			box.Warnings = append(box.Warnings, fmt.Sprintf("A batch left it out as %s: %s.", finding.Word, evidence))
		}
	}
	others := t.inbox.Tally().Chosen
	if t.row.Marked() {
		others--
	}
	if others > 0 && !approval.Batchable(t.verdict) {
		const format = "You can only %s one at a time: this leaves the %d other chosen as they are."
		box.Warnings = append(box.Warnings, fmt.Sprintf(format, t.verdict.Verb(), others))
	}
}

func (t *singleTarget) planner() deployment.Planner {
	described := t.described()
	shown := deployment.Shown{Entry: described.Whole(), Findings: described.Findings(), Unchecked: described.Unchecked()}
	change, _ := t.draft.change() // one that cannot be sent is an obstacle
	target := deployment.Target{Row: t.row, Shown: shown, Arguments: change}
	return deployment.Planner{Verdict: t.verdict, Targets: []deployment.Target{target}, Again: t.readAfresh()}
}

func (t *singleTarget) sent() action                       { return nil }
func (t *singleTarget) takenBack()                         {}
func (t *singleTarget) uses(row *inbox.Row) bool           { return row == t.row }
func (t *singleTarget) inView(bool) shownApproval          { return t.shown }
func (t *singleTarget) main() *reader                      { return &t.reader }
func (t *singleTarget) press(pressed keymap.Action) action { return t.reader.press(pressed) }

func (t *singleTarget) reviewHints() []views.Hint {
	return append(views.Hints(keymap.Down, keymap.Up, keymap.Exact), t.details.callHints(&t.reader, false)...)
}

func (t *singleTarget) fit(side, above views.Size, _ bool) {
	t.reader.fit(detailOf(t.shown.source, t.described()), above)
	// The inbox is shown only if its cursor is on this approval. Any other highlight would mislead.
	t.neighbours.list = &t.inbox.List
	if t.inbox.Current() != t.row {
		t.neighbours.list = inbox.Snapshot([]*inbox.Row{t.row})
	}
	if side.Width > 0 {
		t.neighbours.fitRows(side, views.Rows{Choosable: true})
	}
}

func (t *singleTarget) draw(side, above views.Size, focused bool) (left, top body) {
	top = t.reader.draw(above, 0, focused)
	if !focused && t.reader.doc.RequestEnd > t.reader.top+t.reader.inner.Height {
		warnOfOverflow(top.first(), "It")
	}
	return t.neighbours.drawRows(side, false), top
}
