package tui

import (
	"slices"
	"time"

	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// outcomesScreen lists decisions with their outcomes, the latest batch first.
type outcomesScreen struct {
	plain
	m *model
	// batchID narrows it to one batch.
	batchID string
	rows    []views.OutcomeRow
	cursor  int
	// moved is true once the person has taken the cursor over. Until then it follows the batch.
	moved  bool
	window window
	detail reader
}

func newOutcomesScreen(m *model, batchID string) *outcomesScreen {
	s := &outcomesScreen{m: m, batchID: batchID}
	s.follow()
	return s
}

func (s *outcomesScreen) current() (views.OutcomeRow, bool) {
	if len(s.rows) == 0 {
		return views.OutcomeRow{}, false
	}
	return s.rows[s.cursor], true
}

func (s *outcomesScreen) follow() {
	before, had := s.current()
	s.rows = s.rows[:0]
	for _, batch := range slices.Backward(s.m.writes.batches) {
		if s.batchID != "" && batch.ID != s.batchID {
			continue
		}
		// Once a batch is through, what went wrong comes first.
		through := batch.Remaining() == 0
		for _, first := range []bool{true, false} {
			for i := range batch.Items {
				if item := &batch.Items[i]; (through && item.Troubled()) == first {
					s.rows = append(s.rows, views.OutcomeRow{Attempt: inbox.Attempt{Item: item, Batch: batch}, Entry: s.m.writes.entries[item.ApprovalID]})
				}
			}
		}
	}
	s.cursor = max(slices.IndexFunc(s.rows, func(row views.OutcomeRow) bool {
		if s.moved && had {
			return row.Batch.ID == before.Batch.ID && row.ApprovalID == before.ApprovalID
		}
		return row.Busy() || row.Troubled() && row.Batch.Remaining() == 0 && s.m.writes.told[row.Batch.ID]
	}), 0)
}

// close counts as having looked, so earlier outcomes stop asking for it. The latest stays in the status line.
func (s *outcomesScreen) close() {
	if w := s.m.writes; s.batchID == "" && len(w.batches) > 0 {
		latest := w.batches[len(w.batches)-1].ID
		shown := w.told[latest]
		w.dismiss()
		w.told[latest] = shown
	}
}

func (s *outcomesScreen) scope() keymap.Scope { return keymap.Outcomes }

func (s *outcomesScreen) act(action keymap.Action) bool {
	row, ok := s.current()
	if action == keymap.ScrollDown || action == keymap.ScrollUp {
		return s.detail.act(s.m, action)
	}
	if by, moves := distance(action, s.window.height); moves {
		s.cursor, s.moved = within(s.cursor+by, len(s.rows)), true
		return true
	}
	switch {
	case !ok:
		return false
	case action == keymap.Open:
		s.m.push(newPageScreen(s.m, row.ApprovalID, nil))
	case action == keymap.OpenRun:
		s.m.openRun(row.RunID, nil)
	case action == keymap.OpenLater:
		s.m.openLinked(row.NextID, notSentOn)
	case action == keymap.Stop:
		s.m.writes.stop(row.Batch.ID)
	case action == keymap.Retry:
		s.m.retry(row.Batch.ID)
	default:
		return false
	}
	return true
}

func (s *outcomesScreen) banners() []views.Text {
	if row, ok := s.current(); ok && len(row.Batch.Items) > 1 {
		return []views.Text{views.Outcome(row.Batch, time.Now())}
	}
	return []views.Text{views.Strong.Of("Outcomes").And(views.Dim, " · what you sent, the latest first")}
}

func (s *outcomesScreen) panes(size views.Size) body {
	row, ok := s.current()
	if !ok {
		return onePane(s.m.messagePane(size, views.Plain.Of("You have sent no decision from this machine yet.")))
	}
	now := time.Now()
	below := views.Size{Width: size.Width, Height: min(size.Height/2, 8)}
	above := views.Size{Width: size.Width, Height: size.Height - below.Height}
	from, to := s.window.around(s.cursor, len(s.rows), above.Inner().Height)
	list := views.Pane{
		Size: above, Flush: true, Focused: true, Note: views.PlaceNote(s.cursor, len(s.rows)),
		Lines: s.m.theme.Outcomes(s.rows[from:to], s.cursor-from, now, above.Inner().Width+1),
	}
	v := version{result: row.Result, minute: now.Unix()}
	s.detail.show(s.m, row.Batch.ID+row.ApprovalID, v, func() views.Layout { return views.OutcomeDetail(row, now) }, below.Inner())
	return body{columns: []views.Column{{list, *s.detail.pane(below, 0, false).first()}}}
}

func (s *outcomesScreen) footer() (views.Text, []views.Hint) {
	hints := views.Hints(keymap.Back)
	row, ok := s.current()
	if !ok {
		return nil, hints
	}
	if row.Batch.Remaining() > 0 {
		hints = []views.Hint{{Action: keymap.Stop, Label: "stop after this one"}, {Action: keymap.Back, Label: "back, while it goes on"}}
	} else if s.m.offers(row.Batch) {
		hints = append(hints, views.Hint{Action: keymap.Retry, Label: "try again what failed"})
	}
	if hints = append(hints, views.Hints(keymap.Open, keymap.OpenRun)...); row.NextID != "" {
		hints = append(hints, views.Hint{Action: keymap.OpenLater})
	}
	return nil, hints
}
