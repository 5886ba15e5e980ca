package tui

import (
	"cmp"
	"slices"

	"signoff/client"
	"signoff/internal/decide"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// targets is what a step decides: one approval, or a batch. They are fixed when the step opens.
type targets interface {
	// describe fills in the question, the effect, the obstacle and the warnings.
	describe(*views.Step)
	plan() decide.Plan
	subject() *inbox.Entry
	// act takes the keys while the targets, and not the rationale, have the focus.
	act(keymap.Action) bool
	scroll(keymap.Action)
	// side is the pane to the left on a wide screen.
	side(size views.Size, focused bool) body
	// pane is above the rationale. overflow, if set, warns that it cannot show all that is being decided.
	pane(size views.Size, focused, wide bool) (drawn body, overflow string)
	reviewHints() []views.Hint
	// started follows the recording.
	started(batchID string)
	release()
}

// step is where every decision is confirmed.
type step struct {
	m       *model
	verdict client.Verdict
	targets targets
	// rationale is nil if the action was not available, and unavailable then says why.
	rationale   *field
	unavailable string
	draftKey    string
	reviewing   bool
	// earlier is the rationales that Recall goes through.
	earlier []string
}

func verdictOf(action keymap.Action) (client.Verdict, bool) {
	for _, decision := range views.Decisions {
		if decision.Action == action {
			return decision.Verdict, true
		}
	}
	return "", false
}

// openStep opens a batch's step, or a single one where the selection comes to one approval and nothing else.
func (m *model) openStep(selection inbox.Selection, verdict client.Verdict, rationale string) {
	if len(selection.Rows) == 1 && len(selection.LeftOut) == 0 {
		m.openSingleStep(selection.Rows[0], verdict)
		return
	}
	m.writes.refresh()
	m.pushStep(newBatchTargets(m, selection, verdict), verdict, "batch", rationale, false)
}

func (m *model) openSingleStep(row *inbox.Row, verdict client.Verdict) {
	m.writes.refresh()
	// A rationale that was sent and not recorded is in the journal, not among the drafts.
	sent := ""
	if attempt := row.Attempt; attempt.Item != nil && attempt.Troubled() && attempt.Outcome != inbox.Recorded {
		sent = attempt.Batch.Rationale
	}
	draft := cmp.Or(m.writes.drafts.load(row.ID), sent)
	m.pushStep(newSingleTarget(m, row, verdict), verdict, row.ID, draft, row.WhyNot(m.inbox.Viewer(), verdict) == "")
}

func (m *model) pushStep(t targets, verdict client.Verdict, draftKey, text string, available bool) {
	s := &step{m: m, verdict: verdict, targets: t, draftKey: draftKey}
	text = cmp.Or(text, m.writes.drafts.load(draftKey))
	// Before the viewer is known there is a field too, so that typing ahead is kept.
	if s.unavailable = s.describe().Obstacle; available || s.unavailable == "" || !m.inbox.Viewer().Known || text != "" {
		s.unavailable = ""
		s.rationale = newField(m, text, false, func(text string) { m.writes.drafts.keep(draftKey, text) })
	}
	m.push(s)
}

func (s *step) describe() views.Step {
	box := views.Step{Verdict: s.verdict, Verb: inbox.Verb(s.verdict), Deployment: s.m.Deployment, Focused: !s.reviewing, Limit: decide.MaxRationale}
	s.targets.describe(&box)
	box.Obstacle = cmp.Or(box.Obstacle, s.unavailable)
	return box
}

func (s *step) scope() keymap.Scope {
	if s.reviewing {
		return keymap.Review
	}
	return keymap.Step
}

func (s *step) field() *field {
	if s.reviewing {
		return nil
	}
	return s.rationale
}

func (s *step) subject() *inbox.Entry { return s.targets.subject() }

func (s *step) close() {
	if s.rationale != nil {
		s.rationale.settle()
	}
	s.targets.release()
}

func (s *step) act(action keymap.Action) bool {
	switch {
	case action == keymap.Focus:
		s.reviewing = !s.reviewing
	case s.reviewing:
		return s.targets.act(action)
	case action == keymap.ScrollDown || action == keymap.ScrollUp:
		s.targets.scroll(action)
	case action == keymap.NewLine && s.rationale != nil:
		s.rationale.paste("\n")
	case action == keymap.Recall && s.rationale != nil:
		s.recall()
	default:
		return false
	}
	return true
}

// recall goes through the drafts and the rationales that were sent, and comes round to what was typed.
func (s *step) recall() {
	if !slices.Contains(s.earlier, s.rationale.text) {
		texts := s.m.writes.drafts.recent()
		for _, batch := range slices.Backward(s.m.writes.batches) {
			texts = append(texts, batch.Rationale)
		}
		s.earlier = []string{s.rationale.text}
		for _, text := range texts {
			if text != "" && !slices.Contains(s.earlier, text) {
				s.earlier = append(s.earlier, text)
			}
		}
	}
	if len(s.earlier) == 1 {
		s.m.flash(views.Dim, "There is no earlier rationale.")
		return
	}
	s.rationale.show(s.earlier[(slices.Index(s.earlier, s.rationale.text)+1)%len(s.earlier)])
}

func (s *step) confirm() {
	m := s.m
	if s.describe().Obstacle != "" {
		m.flash(views.Warn, "Nothing was sent.")
		return
	}
	s.rationale.settle()
	plan := s.targets.plan()
	plan.Verdict, plan.Rationale = s.verdict, s.rationale.text
	batchID, err := m.writes.start(plan)
	if err != nil {
		m.flash(views.Bad, "Nothing was sent: "+err.Error()+".")
		return
	}
	m.writes.drafts.keep(s.draftKey, "")
	m.dismiss(s)
	m.inbox.Advance()
	s.targets.started(batchID)
}

func (s *step) banners() []views.Text { return s.m.tabs[keymap.ShowInbox].banners() }

func (s *step) panes(size views.Size) body {
	const minPane = 4
	listSize, column, wide := size.Split()
	box := s.describe()
	if s.rationale != nil {
		box.Length = s.rationale.length()
		box.Field = s.rationale.lines(views.Size{Width: column.Inner().Width - views.FieldIndent, Height: min(max(size.Height/9, 1), 4)})
	}
	var above body
	var pane views.Pane
	var fieldTop int
	// The warning about overflow takes room from the pane that it is about, so it comes in a second pass.
	for overflow, pass := "", 0; pass == 0 || pass == 1 && overflow != ""; pass++ {
		if overflow != "" {
			box.Warnings = append([]string{overflow}, box.Warnings...)
		}
		pane, fieldTop = s.m.theme.Step(box, views.Size{Width: column.Width, Height: column.Height - minPane})
		above, overflow = s.targets.pane(views.Size{Width: column.Width, Height: column.Height - pane.Height}, s.reviewing, wide)
	}

	drawn := body{columns: []views.Column{{*above.first(), pane}}}
	if field := s.field(); field != nil {
		drawn.cursor = field.cursor(size.Width-column.Width+2+views.FieldIndent, above.first().Height+1+fieldTop)
	}
	if wide {
		return s.targets.side(listSize, s.reviewing).beside(drawn)
	}
	return drawn
}

func (s *step) footer() (views.Text, []views.Hint) {
	leave := views.Hint{Action: keymap.Back, Label: "leave"}
	if s.reviewing {
		return nil, slices.Concat(views.Hints(keymap.Focus), s.targets.reviewHints(), []views.Hint{leave})
	}
	box := s.describe()
	if box.Obstacle != "" {
		return nil, []views.Hint{leave}
	}
	newLine := views.Hint{Action: keymap.NewLine}
	if s.m.shiftEnter {
		newLine.Key = "shift+enter"
	}
	return nil, []views.Hint{{Action: keymap.Confirm, Label: box.Verb}, leave, {Action: keymap.Focus}, newLine, {Action: keymap.Recall}}
}
