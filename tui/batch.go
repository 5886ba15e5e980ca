package tui

import (
	"fmt"
	"slices"

	"signoff/client"
	"signoff/internal/decide"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// batchTargets is a step's several approvals.
type batchTargets struct {
	// The browser's list has rows of its own, as they were when the step opened. Chosen there means not dropped.
	browser
	verdict client.Verdict
	live    map[string]*inbox.Row
	leftOut []inbox.Exclusion

	digest   inbox.Digest
	odd      map[string]bool
	revision int
	summary  reader
}

func newBatchTargets(m *model, selection inbox.Selection, verdict client.Verdict) *batchTargets {
	t := &batchTargets{
		browser: browser{m: m, list: inbox.NewList(m.inbox.Sort())},
		verdict: verdict, live: map[string]*inbox.Row{}, leftOut: selection.LeftOut,
	}
	entries := make([]*inbox.Entry, len(selection.Rows))
	for i, row := range selection.Rows {
		entries[i], t.live[row.ID] = row.Entry, row
		row.Watchers++
	}
	t.list.Add(entries...)
	for _, row := range t.rows() {
		row.Chosen = true
	}
	if t.compare(); len(t.digest.Odd) > 0 {
		t.list.Select(t.digest.Odd[0].Entry.ID)
	}
	return t
}

func (t *batchTargets) rows() []*inbox.Row { return t.list.All() }

func (t *batchTargets) kept() []*inbox.Entry {
	var entries []*inbox.Entry
	for _, row := range t.rows() {
		if row.Chosen {
			entries = append(entries, row.Entry)
		}
	}
	return entries
}

func (t *batchTargets) compare() {
	t.digest, t.odd = inbox.NewDigest(t.kept(), t.m.inbox.Names()), map[string]bool{}
	for _, oddity := range t.digest.Odd {
		t.odd[oddity.Entry.ID] = true
	}
	t.revision++
}

// refusal is why a target will not be sent after all, or "".
func (t *batchTargets) refusal(entry *inbox.Entry) string {
	live := t.live[entry.ID]
	if why := live.WhyNot(t.m.inbox.Viewer(), t.verdict); why != "" {
		return why + " Nothing was sent for it."
	}
	if !entry.SameSubject(live.Entry) {
		return "It changed while the step was open. Nothing was sent for it."
	}
	return ""
}

func (t *batchTargets) describe(box *views.Step) {
	kept := t.kept()
	box.Question, box.Effect = inbox.AskBatch(len(kept), t.verdict), inbox.BatchEffect(t.verdict)
	box.Placeholder = "One rationale for all (optional)"
	if len(kept) == 1 {
		box.Effect = inbox.Effect(kept[0], t.verdict)
	}
	for _, exclusion := range t.leftOut {
		box.Warnings = append(box.Warnings, fmt.Sprintf("Leaves out %d %s.", exclusion.Count, exclusion.Why))
	}
	if kinds := len(t.digest.Groups); kinds > 1 {
		box.Warnings = append(box.Warnings, fmt.Sprintf("It mixes %d kinds of request.", kinds))
	}
	refused := len(slices.DeleteFunc(slices.Clone(kept), func(e *inbox.Entry) bool { return t.refusal(e) == "" }))
	switch why := t.m.inbox.Viewer().WhyReadOnly(); {
	case why != "":
		box.Obstacle = why
	case len(kept) == 0:
		box.Obstacle = "There is nothing to " + inbox.Verb(t.verdict) + ": every one is left out."
	case refused == len(kept):
		box.Obstacle = "No longer waiting for you: all of them. Nothing will be sent, and your text is kept."
	case refused > 0:
		box.Warnings = append(box.Warnings, fmt.Sprintf("No longer waiting for you: %d of them, for which nothing will be sent.", refused))
	}
}

func (t *batchTargets) plan() decide.Plan {
	var plan decide.Plan
	for _, entry := range t.kept() {
		plan.Targets = append(plan.Targets, decide.Target{Entry: entry, Refusal: t.refusal(entry), Closed: t.live[entry.ID].Gone != ""})
	}
	return plan
}

func (t *batchTargets) started(batchID string) {
	for _, row := range t.rows() {
		t.m.inbox.Choose(t.live[row.ID], row.Chosen)
	}
	t.m.showTab(keymap.ShowInbox)
	t.m.push(newOutcomesScreen(t.m, batchID))
}

func (t *batchTargets) release() {
	for _, row := range t.live {
		row.Watchers--
	}
}

// inView is nil while the summary is in view, so that no context is read for it.
func (t *batchTargets) inView(focused bool) *inbox.Entry {
	if !focused {
		return nil
	}
	return t.subject()
}

func (t *batchTargets) act(action keymap.Action) bool {
	if current := t.list.Current(); action == keymap.Choose && current != nil {
		current.Chosen = !current.Chosen
		t.compare()
		return true
	}
	return t.browser.act(action)
}

func (t *batchTargets) scroll(action keymap.Action) { t.summary.act(t.m, action) }

func (t *batchTargets) reviewHints() []views.Hint {
	return views.Hints(keymap.Choose, keymap.Down, keymap.Up, keymap.Open)
}

func (t *batchTargets) side(size views.Size, focused bool) body {
	drawn := t.listPane(size, views.Rows{Choosable: true, Odd: t.odd}, focused)
	drawn.first().Title = views.Dim.Of("Targets")
	return drawn
}

func (t *batchTargets) pane(size views.Size, focused, wide bool) (drawn body, overflow string) {
	current := t.list.Current()
	switch {
	case focused && !wide:
		return t.side(size, true), ""
	case focused && current != nil:
		t.m.showDetail(&t.detail, t.m.subjectOf(current.Entry, t.live[current.ID]), size)
		return t.detail.pane(size, 0, false), ""
	}
	t.summary.show(t.m, "summary", version{revision: t.revision}, func() views.Layout { return views.Digest(t.digest) }, size.Inner())
	if len(t.summary.doc.Lines) > size.Inner().Height {
		overflow = "The summary runs past the screen: " + keymap.Of(keymap.Step, keymap.ScrollDown).Keys[0] + " shows the rest."
	}
	return t.summary.pane(size, 0, false), overflow
}

// offered is a row whose latest attempt, in this batch, can safely be tried again.
func offered(batch *inbox.Batch) func(*inbox.Row) bool {
	return func(row *inbox.Row) bool {
		return row.Gone == "" && row.Attempt.Item != nil && row.Attempt.Batch.ID == batch.ID && row.Attempt.Offered()
	}
}

func (m *model) offers(batch *inbox.Batch) bool {
	return batch.Remaining() == 0 && slices.ContainsFunc(batch.Items, func(item inbox.Item) bool {
		row := m.inbox.Row(item.ApprovalID)
		return row != nil && offered(batch)(row)
	})
}

// retry opens a step on what failed in a batch, or in the latest that has any. It sends nothing by itself.
func (m *model) retry(batchID string) {
	for _, batch := range slices.Backward(m.writes.batches) {
		if (batchID == "" || batchID == batch.ID) && m.offers(batch) {
			m.openStep(m.inbox.Batch(batch.Verdict, offered(batch)), batch.Verdict, batch.Rationale)
			return
		}
	}
	m.flash(views.Dim, "Nothing is left that can safely be tried again.")
}
