package tui

import (
	"cmp"
	"slices"
	"strings"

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
	// inView is the approval whose detail is shown, or nil.
	inView(focused bool) *inbox.Entry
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
	// rationale is there even if the action is not available: what stands in its way may pass, and typing ahead is kept.
	rationale *field
	draftKey  string
	reviewing bool
	// typed is the text as it was last edited, and earlier what Recall has been going through since.
	typed   string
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
func (m *model) openStep(selection inbox.Selection, verdict client.Verdict, sent string) {
	if len(selection.Rows) == 1 && len(selection.LeftOut) == 0 {
		m.openSingleStep(selection.Rows[0], verdict)
		return
	}
	m.writes.refresh()
	ids := make([]string, len(selection.Rows))
	for i, row := range selection.Rows {
		ids[i] = row.ID
	}
	slices.Sort(ids)
	m.pushStep(newBatchTargets(m, selection, verdict), verdict, draftKeyOf(string(verdict)+strings.Join(ids, " ")), sent)
}

func (m *model) openSingleStep(row *inbox.Row, verdict client.Verdict) {
	m.writes.refresh()
	// A rationale that was sent and not recorded is in the journal, not among the drafts.
	sent := ""
	if attempt := row.Attempt; attempt.Item != nil && attempt.Troubled() && attempt.Outcome != inbox.Recorded {
		sent = attempt.Batch.Rationale
	}
	m.pushStep(newSingleTarget(m, row, verdict), verdict, row.ID, sent)
}

func (m *model) pushStep(t targets, verdict client.Verdict, draftKey, sent string) {
	s := &step{m: m, verdict: verdict, targets: t, draftKey: draftKey, typed: cmp.Or(m.writes.drafts.load(draftKey), sent)}
	s.rationale = newField(m, s.typed, false, s.edited)
	if s.typed != "" {
		m.flash(views.Dim, "The rationale is one that you wrote earlier.")
	}
	m.push(s)
}

// leavesStep reports whether an action, on a page that lies over a step, would start something else.
// Otherwise a rationale that is typed without the focus, such as "not allowed", could approve.
func (m *model) leavesStep(action keymap.Action) bool {
	_, decides := verdictOf(action)
	leaves := decides || slices.Contains([]keymap.Action{
		keymap.ShowInbox, keymap.ShowHistory, keymap.ShowReviewers, keymap.ShowOutcomes, keymap.Quit, keymap.SaveBundle,
	}, action)
	return leaves && slices.ContainsFunc(m.stack, func(s screen) bool { _, isStep := s.(*step); return isStep })
}

func (s *step) describe() views.Step {
	box := views.Step{Verdict: s.verdict, Verb: inbox.Verb(s.verdict), Deployment: s.m.Deployment, Focused: !s.reviewing, Limit: decide.MaxRationale}
	s.targets.describe(&box)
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

func (s *step) subject() *inbox.Entry { return s.targets.inView(s.reviewing) }

func (s *step) close() {
	s.rationale.settle()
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
	case action == keymap.NewLine:
		s.rationale.paste("\n")
	case action == keymap.Recall:
		s.recall()
	default:
		return false
	}
	return true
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
	if s.typed != plan.Rationale {
		m.writes.drafts.keep(draftKeyOf(s.typed), s.typed)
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
	if box.Length = s.rationale.length(); box.Obstacle == "" || box.Length > 0 {
		box.Field = s.rationale.lines(views.Size{Width: column.Inner().Width - views.FieldIndent, Height: min(max(size.Height/9, 1), 4)})
	}
	var above body
	var pane views.Pane
	var fieldTop int
	arrange := func() (overflow string) {
		pane, fieldTop = s.m.theme.Step(box, views.Size{Width: column.Width, Height: column.Height - minPane})
		above, overflow = s.targets.pane(views.Size{Width: column.Width, Height: column.Height - pane.Height}, s.reviewing, wide)
		return overflow
	}
	// The warning takes room from the pane that it is about.
	if overflow := arrange(); overflow != "" {
		box.Warnings = append(box.Warnings, overflow)
		arrange()
	}

	drawn := body{columns: []views.Column{{*above.first(), pane}}}
	if field := s.field(); field != nil && box.Field != nil {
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

func (s *step) follow() {
	if follower, ok := s.targets.(follower); ok {
		follower.follow()
	}
}
