package tui

import (
	"fmt"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/inspect"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

// batchTargets is a step's several approvals.
type batchTargets struct {
	// The list has rows of its own, as they were when the step opened. Chosen there means not dropped.
	rowList
	inbox   *inbox.Inbox
	details *details
	verdict client.Verdict
	// live is the inbox's rows, which polls keep up to date.
	live      map[inbox.Key]*inbox.Row
	leftOut   []inbox.Exclusion
	rationale *rationale

	// kept, digest, flagged and planned follow from what is dropped. revision counts the changes to them.
	kept     []*inbox.Row
	digest   inbox.Digest
	flagged  map[*inbox.Row][]inspect.Finding
	planned  deployment.Planner
	revision int
	// blocked counts the kept targets that can no longer be sent.
	blocked   int
	unchecked []string
	// visited is true once the target under the cursor has been in view.
	visited bool

	summary, current reader
}

func newBatchTargets(s *step, selection inbox.Selection) *batchTargets {
	t := &batchTargets{
		rowList: rowList{display: s.display, deployments: s.deployments, list: inbox.Snapshot(selection.Rows)},
		inbox:   s.inbox, details: s.details, summary: reader{display: s.display}, current: reader{display: s.display},
		verdict: s.verdict, live: map[inbox.Key]*inbox.Row{}, leftOut: selection.LeftOut, rationale: s.rationale,
	}
	for _, row := range selection.Rows {
		t.live[row.Key()] = row
	}
	t.compare()
	if len(t.digest.Flagged) > 0 {
		t.list.Select(t.digest.Flagged[0].Row.Key())
	}
	return t
}

// compare works out the summary of the targets that are not dropped.
func (t *batchTargets) compare() {
	t.kept = nil
	for _, row := range t.list.All() {
		row.Chosen = !t.rationale.dropped[row.Key()]
		if row.Chosen {
			t.kept = append(t.kept, row)
		}
	}
	t.digest = inbox.NewDigest(t.kept)
	t.flagged = t.digest.FindingsByRow()
	t.replan()
}

func (t *batchTargets) dropped() int { return len(t.list.All()) - len(t.kept) }

// follow takes in findings that have come since the step opened.
func (t *batchTargets) follow(deployment.Event) action {
	newFindings := t.list.Renew(func(target *inbox.Row) *approval.Entry { return t.live[target.Key()].Entry })
	if newFindings {
		t.compare()
	} else {
		t.replan()
	}
	return nil
}

// replan follows any change to the kept targets, or to their rows in the inbox.
func (t *batchTargets) replan() {
	t.planned = deployment.Planner{Verdict: t.verdict, InBatch: true, Targets: make([]deployment.Target, len(t.kept))}
	for i, row := range t.kept {
		shown := deployment.Shown{Entry: row.Entry, Findings: t.flagged[row], Unchecked: row.Unchecked}
		t.planned.Targets[i] = deployment.Target{Row: t.live[row.Key()], Shown: shown}
	}
	t.blocked = t.planned.CountBlocked()
	t.unchecked = t.digest.Unchecked()
	t.revision++
}

func (t *batchTargets) findings() []findingKey {
	var keys []findingKey
	for _, target := range t.digest.Flagged {
		keys = append(keys, keysOf(target.Row, target.Findings)...)
	}
	return keys
}

func (t *batchTargets) verb() string { return t.verdict.Verb() }

func (t *batchTargets) describe(box *views.Box) {
	var sources []*inbox.Source
	var counts []string
	for _, share := range deployment.Shares(t.planned, t.deployments.live) {
		sources = append(sources, share.On.Source)
		counts = append(counts, fmt.Sprintf("%d on %s", len(share.Targets), share.On.Source.Name))
	}
	box.Title = views.StepTitle(t.verdict, t.verb(), sources...)
	box.Question = approval.AskBatch(len(t.kept), t.verdict)
	box.Effect = approval.BatchEffect(t.verdict)
	box.Aside = uncheckedAside(t.unchecked)
	box.Placeholder = "One rationale for all (optional)"
	if len(t.kept) == 1 {
		box.Effect = approval.Effect(t.kept[0].Entry, t.verdict)
	}
	if len(counts) > 1 {
		box.Warnings = append(box.Warnings, "It spans deployments, as one batch on each: "+strings.Join(counts, ", ")+".")
	}
	if t.dropped() > 0 {
		box.Warnings = append(box.Warnings, fmt.Sprintf("Leaves out %d that you dropped.", t.dropped()))
	}
	for _, exclusion := range t.leftOut {
		box.Warnings = append(box.Warnings, fmt.Sprintf("Leaves out %d %s.", exclusion.Count, exclusion.Why))
	}
	if sentOn := inbox.SentOnWarning(t.planned.Rows()); sentOn != "" {
		box.Warnings = append(box.Warnings, sentOn)
	}
	box.Warnings = append(box.Warnings, t.planned.Warnings()...)
	if kinds := len(t.digest.Groups); kinds > 1 {
		box.Warnings = append(box.Warnings, fmt.Sprintf("It mixes %d kinds of request.", kinds))
	}
	switch {
	case len(t.kept) == 0:
		box.Obstacle = "There is nothing to " + t.verb() + ": every one is left out."
	case t.blocked == len(t.kept):
		box.Obstacle = "No longer waiting for you: all of them. Nothing will be sent, and your text is kept."
	case t.blocked > 0:
		const format = "No longer waiting for you: %d of them, for which nothing will be sent."
		box.Warnings = append(box.Warnings, fmt.Sprintf(format, t.blocked))
	}
}

func (t *batchTargets) planner() deployment.Planner { return t.planned }

func (t *batchTargets) sent(started []batchKey) action {
	for _, row := range t.list.All() {
		t.inbox.Choose(t.live[row.Key()], row.Chosen)
	}
	return sequence{showTab{keymap.ShowInbox}, openOutcomes{started}}
}

func (t *batchTargets) uses(row *inbox.Row) bool { return t.live[row.Key()] == row }
func (t *batchTargets) main() *reader            { return &t.summary }

// inView is nothing while the summary is in view, so that no context is read for it.
func (t *batchTargets) inView(focused bool) shownApproval {
	if !focused {
		return shownApproval{}
	}
	return shownOf(t.list.Current())
}

func (t *batchTargets) press(pressed keymap.Action) action {
	current := t.list.Current()
	switch {
	case current == nil:
		return passOn{}
	case pressed == keymap.NextMatch:
		return t.goToFlagged(1)
	case pressed == keymap.PreviousMatch:
		return t.goToFlagged(-1)
	case scrolls(pressed):
		return t.current.press(pressed)
	case pressed == keymap.ChooseAll:
		return t.dropFlagged()
	case pressed == keymap.Choose:
		t.rationale.setDropped(current.Key(), current.Chosen)
		t.rationale.save()
		t.compare()
		return nil
	}
	moved := t.move(pressed)
	if !moved {
		return passOn{}
	}
	return nil
}

// goToFlagged moves to the next flagged target, or with -1 the one before, and comes round at the ends.
func (t *batchTargets) goToFlagged(direction int) action {
	rows, from := t.list.All(), t.list.Cursor()
	// The cursor starts on a flagged target, which the first key must not skip.
	if !t.visited {
		from -= direction
	}
	for steps := 1; steps <= len(rows); steps++ {
		at := (from + direction*steps + 2*len(rows)) % len(rows)
		if _, flagged := t.flagged[rows[at]]; flagged {
			t.list.Move(at - t.list.Cursor())
			return nil
		}
	}
	return say(views.Dim, "No target is flagged.")
}

func (t *batchTargets) dropFlagged() action {
	flagged := t.digest.Flagged
	if len(flagged) == 0 {
		return say(views.Dim, "No target is flagged.")
	}
	for _, target := range flagged {
		t.rationale.setDropped(target.Row.Key(), true)
	}
	t.rationale.save()
	t.compare()
	return say(views.Dim, "Dropped "+wording.Count(len(flagged), "flagged target")+".")
}

func (t *batchTargets) reviewHints() []views.Hint {
	if len(t.digest.Flagged) > 0 {
		next := views.Hint{Action: keymap.NextMatch, Label: "next flagged"}
		return []views.Hint{{Action: keymap.Choose}, {Action: keymap.ChooseAll}, next, {Action: keymap.Open}}
	}
	return views.Hints(keymap.Choose, keymap.Down, keymap.Up, keymap.Open)
}

func (t *batchTargets) fit(side, above views.Size, focused bool) {
	current := t.list.Current()
	if side.Width == 0 {
		t.fitRows(above.Inner().Height)
	} else {
		t.fitRows(side.Inner().Height)
	}
	if focused && current != nil {
		t.visited = true
		t.current.fit(t.details.detail(shownOf(current), t.live[current.Key()]), above)
		return
	}
	layout := func() views.Layout { return views.Digest(t.digest, time.Now()) }
	t.summary.fit(document{"summary", version{revision: t.revision}, layout}, above)
}

func (t *batchTargets) draw(side, above views.Size, focused bool) (left, top body) {
	drawList := func(size views.Size) body {
		drawn := t.drawRows(size, views.Rows{Choosable: true, InBatch: t.flagged}, focused)
		drawn.first().Title = views.Dim.Of("Targets")
		return drawn
	}
	switch {
	case focused && side.Width == 0:
		return body{}, drawList(above)
	case focused && t.list.Current() != nil:
		top = t.current.draw(above, 0, false)
	default:
		top = t.summary.draw(above, 0, false)
		if len(t.summary.doc.Lines) > t.summary.top+t.summary.inner.Height {
			warnOfOverflow(top.first(), "The summary")
		}
	}
	return drawList(side), top
}
