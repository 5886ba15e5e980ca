package tui

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/inspect"
	"signoff/internal/lists"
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
	// origin is the call that a standing approval is made from, or nil. It was looked at on its own.
	origin *inbox.Row
	// setAside is the flagged targets that were swept into an approval. They are dropped until the person puts them back.
	setAside []inbox.Target
	// wasChosen is the inbox's chosen among the targets, before sending changed that.
	wasChosen map[inbox.Key]bool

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
	if s.single != nil {
		t.origin = s.single.row
	}
	t.compare()
	if flagged := slices.Concat(t.digest.Flagged, t.setAside); len(flagged) > 0 {
		t.list.Select(flagged[0].Row.Key())
	}
	return t
}

// compare works out the summary of the targets that are not dropped.
func (t *batchTargets) compare() {
	aside := inbox.Digest{Flagged: t.setAside}.FindingsByRow()
	t.digest = inbox.NewDigest(lists.Filter(t.list.All(), func(row *inbox.Row) bool {
		_, isAside := aside[row]
		return isAside || !t.rationale.dropped[row.Key()]
	}))
	t.setFlaggedAside(aside)
	t.kept = nil
	for _, row := range t.list.All() {
		_, isAside := aside[row]
		row.Chosen = !isAside && !t.rationale.dropped[row.Key()]
		if row.Chosen {
			t.kept = append(t.kept, row)
		}
	}
	if len(aside) > 0 {
		t.digest = t.digest.Only(t.kept)
	}
	t.flagged = t.digest.FindingsByRow()
	maps.Copy(t.flagged, aside)
	t.replan()
}

// setFlaggedAside takes the flagged targets that nobody chose on their own out of an approval, and adds them to aside.
func (t *batchTargets) setFlaggedAside(aside map[*inbox.Row][]inspect.Finding) {
	for _, target := range t.digest.Flagged {
		row := t.live[target.Row.Key()]
		_, isAside := aside[target.Row]
		if t.verdict == client.Approve && row.Swept && row != t.origin && !isAside {
			aside[target.Row] = target.Findings
			t.setAside = append(t.setAside, target)
			row.MarkOutlier(target.Odd)
		}
	}
}

func (t *batchTargets) droppedByHand() int { return len(t.list.All()) - len(t.kept) - len(t.setAside) }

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
	// A target that is set aside while the step is open changes what Enter does, as a new finding would.
	for _, target := range t.setAside {
		keys = append(keys, findingKey{approval: target.Row.Key()})
	}
	return keys
}

func (t *batchTargets) verb() string { return t.verdict.Verb() }

// question counts the flagged targets of an approval: those that it includes, and those that it leaves out.
func (t *batchTargets) question() string {
	question := approval.AskBatch(len(t.kept), t.verdict)
	switch included, leftOut := len(t.digest.Flagged), len(t.setAside); {
	case t.verdict != client.Approve:
	case included > 0 && leftOut > 0:
		question += fmt.Sprintf(" That includes %d flagged, and leaves out %d more.", included, leftOut)
	case included > 0:
		question += fmt.Sprintf(" That includes %d flagged.", included)
	case leftOut > 0:
		question += fmt.Sprintf(" That leaves out %d flagged.", leftOut)
	}
	return question
}

func howToPutBack() string {
	return fmt.Sprintf("To approve a flagged one too, %s goes to it and %s puts it back.",
		keymap.Of(keymap.Step, keymap.NextMatch).Keys[0], keymap.Of(keymap.Review, keymap.Choose).Keys[0])
}

func (t *batchTargets) describe(box *views.Box) {
	var sources []*inbox.Source
	var counts []string
	for _, share := range deployment.Shares(t.planned, t.deployments.live) {
		sources = append(sources, share.On.Source)
		counts = append(counts, fmt.Sprintf("%d on %s", len(share.Targets), share.On.Source.Name))
	}
	box.Title = views.StepTitle(t.verdict, t.verb(), sources...)
	box.Question = t.question()
	box.Effect = approval.BatchEffect(t.verdict)
	box.Aside = uncheckedAside(t.unchecked)
	box.Placeholder = "One rationale for all (optional)"
	if len(t.kept) == 1 {
		box.Effect = approval.EffectInStep(t.kept[0].Entry, t.verdict)
	}
	if len(t.setAside) > 0 {
		box.Effect = howToPutBack()
	}
	if len(counts) > 1 {
		box.Warnings = append(box.Warnings, "It spans deployments, as one batch on each: "+strings.Join(counts, ", ")+".")
	}
	if dropped := t.droppedByHand(); dropped > 0 {
		box.Warnings = append(box.Warnings, fmt.Sprintf("Leaves out %d that you dropped.", dropped))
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
	case len(t.kept) == 0 && len(t.setAside) > 0:
		box.Obstacle = "There is nothing to approve yet. " + howToPutBack()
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

// sent leaves the kept targets chosen, so that any which fail still are, and lets the dropped ones go.
func (t *batchTargets) sent() action {
	t.wasChosen = map[inbox.Key]bool{}
	for _, row := range t.list.All() {
		t.wasChosen[row.Key()] = t.live[row.Key()].Chosen
		t.inbox.Choose(t.live[row.Key()], row.Chosen)
	}
	return showTab{keymap.ShowInbox}
}

func (t *batchTargets) takenBack() {
	for key, chosen := range t.wasChosen {
		t.inbox.Choose(t.live[key], chosen)
	}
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
		t.toggle(current)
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

// toggle drops a target or puts it back. One that is put back has been chosen on its own, and so stays.
func (t *batchTargets) toggle(row *inbox.Row) {
	if row.Chosen {
		t.rationale.dropped[row.Key()] = true
	} else {
		delete(t.rationale.dropped, row.Key())
		t.live[row.Key()].Swept = false
		t.setAside = slices.DeleteFunc(t.setAside, func(target inbox.Target) bool { return target.Row == row })
	}
	t.rationale.save()
	t.compare()
}

func (t *batchTargets) dropFlagged() action {
	flagged := t.digest.Flagged
	if len(flagged) == 0 && len(t.setAside) > 0 {
		return say(views.Dim, "The flagged targets are left out already.")
	}
	if len(flagged) == 0 {
		return say(views.Dim, "No target is flagged.")
	}
	for _, target := range flagged {
		t.rationale.dropped[target.Row.Key()] = true
	}
	t.rationale.save()
	t.compare()
	return say(views.Dim, "Dropped "+wording.Count(len(flagged), "flagged target")+".")
}

func (t *batchTargets) reviewHints() []views.Hint {
	toggle := views.Hint{Action: keymap.Choose}
	if current := t.list.Current(); current != nil && !current.Chosen {
		toggle.Label = "put back"
	}
	next := views.Hint{Action: keymap.NextMatch, Label: "next flagged"}
	switch {
	case len(t.digest.Flagged) > 0:
		return []views.Hint{toggle, {Action: keymap.ChooseAll}, next, {Action: keymap.Open}}
	case len(t.setAside) > 0:
		return []views.Hint{toggle, next, {Action: keymap.Open}}
	}
	return append([]views.Hint{toggle}, views.Hints(keymap.Down, keymap.Up, keymap.Open)...)
}

func (t *batchTargets) fit(side, above views.Size, focused bool) {
	current := t.list.Current()
	if side.Width == 0 {
		side = above
	}
	t.fitRows(side, views.Rows{Choosable: true, InBatch: t.flagged})
	if focused && current != nil {
		t.visited = true
		t.current.fit(t.details.detail(shownOf(current), t.live[current.Key()]), above)
		return
	}
	layout := func() views.Layout { return views.Digest(t.digest, time.Now(), t.setAside...) }
	t.summary.fit(document{"summary", version{revision: t.revision}, layout}, above)
}

func (t *batchTargets) draw(side, above views.Size, focused bool) (left, top body) {
	drawList := func(size views.Size) body {
		drawn := t.drawRows(size, focused)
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
