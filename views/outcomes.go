package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/internal/inbox"
	"signoff/internal/safetext"
	"signoff/keymap"
)

// Outcome is how a batch or a single decision stands, for the status line.
func Outcome(batch *inbox.Batch, now time.Time) Text {
	if len(batch.Items) == 1 {
		item := &batch.Items[0]
		text := attemptText(inbox.Attempt{Item: item, Batch: batch}, now).And(Plain, ": "+item.Subject+". ")
		if item.Outcome == inbox.Limited {
			return text.And(Accent, keymap.Key(keymap.Stop)).And(Dim, " stops waiting")
		}
		return text.And(Dim, item.Note)
	}

	lead := "Batch"
	if batch.Elsewhere {
		lead = "Batch in another signoff"
	} else if batch.Interrupted {
		lead = "An interrupted batch"
	}
	if batch.Remaining() == 0 {
		if batch.Troubled() {
			return Warn.Of("▲ "+lead+" of "+fmt.Sprint(len(batch.Items))+": ").And(Plain, batch.Summary()+".")
		}
		return Good.Of("✓ "+lead+" of "+fmt.Sprint(len(batch.Items))+": ").And(Plain, batch.Summary()+".")
	}
	const barCells = 16
	done := len(batch.Items) - batch.Remaining()
	filled := barCells * done / len(batch.Items)
	progress := Strong.Of(lead+" ").And(Accent, strings.Repeat("━", filled)).And(border, strings.Repeat("─", barCells-filled)).
		And(Plain, fmt.Sprintf(" %d of %d", done, len(batch.Items)))
	var state Text
	if at := slices.IndexFunc(batch.Items, func(i inbox.Item) bool { return i.Outcome == inbox.Limited }); batch.Stopping {
		state = Warn.Of("stopping after this one")
	} else if at >= 0 {
		state = attemptText(inbox.Attempt{Item: &batch.Items[at], Batch: batch}, now)
	}
	return dotted(progress, state, Dim.Of(batch.Summary()))
}

// OutcomeRow is one decision in the list of outcomes.
type OutcomeRow struct {
	inbox.Attempt
	// Entry is nil for a decision from before this start: the journal keeps no arguments.
	Entry *inbox.Entry
}

func (r OutcomeRow) subject() Text {
	if r.Entry == nil {
		return Plain.Of(r.Subject).And(Dim, "  "+inbox.ShortID(r.ApprovalID))
	}
	return summary(r.Entry, Strong)
}

// Outcomes draws one line a decision.
func (t *Theme) Outcomes(rows []OutcomeRow, cursor int, now time.Time, width int) []Line {
	const outcomeCells = 22
	lines := make([]Line, len(rows))
	for i, row := range rows {
		outcome := cell{attemptText(row.Attempt, now), 13}
		if row.Outcome == inbox.Limited {
			outcome.cells = outcomeCells
		}
		// The age heads each batch, and so sets it apart from the one above.
		age := cell{cells: 6}
		if i == 0 || rows[i-1].Batch != row.Batch {
			age.text = Dim.Of(inbox.Span(now.Sub(row.Batch.StartedAt)))
		}
		lines[i] = t.columns(width, cell{cursorBar(i == cursor), 2}, age, outcome, cell{row.subject(), max(width*45/100, 30)}, cell{text: Dim.Of(" " + row.Note)})
	}
	return lines
}

// OutcomeDetail gives one decision's reason in full.
func OutcomeDetail(row OutcomeRow, now time.Time) Layout {
	return layout(func(w *writer) {
		w.para(attemptText(row.Attempt, now).And(Plain, ": "+row.Subject+". "+row.Note))
		place := "alone"
		if size := len(row.Batch.Items); size > 1 {
			place = fmt.Sprintf("in a batch of %d (batch %s)", size, row.Batch.ID)
		}
		w.para(Dim.Of(fmt.Sprintf("You asked to %s it %s ago, %s.", inbox.Verb(row.Batch.Verdict), inbox.Span(now.Sub(row.Batch.StartedAt)), place)))
		if row.Batch.Rationale != "" {
			w.quote(Data.Of(row.Batch.Rationale), 0)
		}
	})
}

// Departures is the notice for approvals that left without the viewer's decision.
func Departures(rows []*inbox.Row) Text {
	const named = 3
	var parts []string
	for _, row := range rows[:min(len(rows), named)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", safetext.Clip(row.Phrase(), 80), cmp.Or(row.Gone, inbox.LeftUnread)))
	}
	lead := "No longer waiting: "
	if len(rows) > named {
		lead = fmt.Sprintf("No longer waiting: %d approvals, among them ", len(rows))
	}
	return Warn.Of(lead).And(Plain, strings.Join(parts, "; ")+".")
}
