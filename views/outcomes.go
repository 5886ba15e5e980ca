package views

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/internal/lists"
	"signoff/internal/safetext"
	"signoff/internal/wording"
	"signoff/keymap"
)

// Outcome is how a batch or a single decision stands, for the status line.
func Outcome(batch *journal.Batch, now time.Time) Text {
	switch {
	case batch.Damaged:
		return Warn.Of("▲ not known: ").And(Plain, batch.Items[0].Note)
	case batch.Waits():
		return countdown(batch, now)
	case len(batch.Items) == 1:
		return singleOutcome(journal.Attempt{Item: &batch.Items[0], Batch: batch}, now)
	case batch.Remaining() > 0:
		return batchProgress(batch, now)
	case batch.TakenBack():
		return Dim.Of("· taken back").And(Plain, fmt.Sprintf(": a batch of %d. ", len(batch.Items))).
			And(Dim, "Nothing was sent.")
	}
	lead := fmt.Sprintf("%s of %d: ", batchName(batch), len(batch.Items))
	if batch.Troubled() {
		return Warn.Of("▲ "+lead).And(Plain, batch.Summary()+".").And(Dim, firstReason(batch))
	}
	return Good.Of("✓ "+lead).And(Plain, batch.Summary()+".")
}

// countdown is the line of an approval that can still be taken back.
func countdown(batch *journal.Batch, now time.Time) Text {
	const longestPhrase = 36
	what := fmt.Sprintf("a batch of %d", len(batch.Items))
	if len(batch.Items) == 1 {
		what = safetext.Clip(batch.Items[0].Phrase, longestPhrase)
	}
	seconds := max((batch.SendsAt.Sub(now)+time.Second-1)/time.Second, 1)
	return Warn.Of(fmt.Sprintf("… Approving in %d s", seconds)).And(Plain, ": "+what+".")
}

// firstReason says why the first of a batch's decisions that was not recorded was not. It leaves room for the keys.
func firstReason(batch *journal.Batch) string {
	const longestReason = 110
	for _, item := range batch.Items {
		if item.Outcome != journal.Recorded {
			return " " + safetext.Clip(item.Note, longestReason)
		}
	}
	return ""
}

func singleOutcome(attempt journal.Attempt, now time.Time) Text {
	text := attemptText(attempt, now).And(Plain, ": "+attempt.Phrase+". ")
	if attempt.Outcome == journal.Limited {
		return text.And(Accent, keymap.Key(keymap.Stop)).And(Dim, " stops waiting")
	}
	// It would follow every decision for such an agent. The list of outcomes has it.
	if attempt.Note == approval.NoteUnconfirmed {
		return text
	}
	return slices.Concat(text, noteText(attempt))
}

// noteText stands out where the call failed, since the word before it says only that the decision was recorded.
func noteText(attempt journal.Attempt) Text {
	if attempt.RunTrouble {
		return Warn.Of(attempt.Note)
	}
	return Dim.Of(attempt.Note)
}

func batchName(batch *journal.Batch) string {
	switch {
	case batch.Elsewhere:
		return "Batch in another signoff"
	case batch.Interrupted:
		return "An interrupted batch"
	}
	return "Batch"
}

func batchProgress(batch *journal.Batch, now time.Time) Text {
	const barCells = 16
	done := len(batch.Items) - batch.Remaining()
	filled := barCells * done / len(batch.Items)
	progress := Strong.Of(batchName(batch)+" ").
		And(Accent, strings.Repeat("━", filled)).
		And(border, strings.Repeat("─", barCells-filled)).
		And(Plain, fmt.Sprintf(" %d of %d", done, len(batch.Items)))

	limited := slices.IndexFunc(batch.Items, func(item journal.Item) bool { return item.Outcome == journal.Limited })
	var state Text
	switch {
	case batch.Stopping:
		state = Warn.Of("stopping after this one")
	case batch.Problem != "":
		state = Bad.Of(batch.Problem)
	case limited >= 0:
		state = attemptText(journal.Attempt{Item: &batch.Items[limited], Batch: batch}, now)
	}
	return dotted(progress, state, Dim.Of(batch.Summary()))
}

// OutcomeRow is one decision in the list of outcomes.
type OutcomeRow struct {
	journal.Attempt
	// Entry is nil for a decision from before this start: the journal keeps no arguments.
	Entry *approval.Entry
	// Where names its deployment, if there are several.
	Where Text
}

func (r OutcomeRow) summary(contrast *inbox.Contrast, width int) Text {
	if r.Entry == nil {
		return Plain.Of(r.Phrase).And(Dim, "  "+approval.ShortID(r.ApprovalID))
	}
	return summaryAmong(r.Entry, Strong, contrast, width)
}

// Outcomes draws one line a decision.
func (t *Theme) Outcomes(rows []OutcomeRow, cursor int, now time.Time, width int) []Line {
	const outcomeCells, wideEnoughForNotes = 22, 100
	entries := lists.Map(rows, func(row OutcomeRow) *approval.Entry { return row.Entry })
	contrast := inbox.NewContrast(lists.Filter(entries, func(entry *approval.Entry) bool { return entry != nil }))
	lines := make([]Line, len(rows))
	for i, row := range rows {
		outcome := cell{attemptText(row.Attempt, now), 13}
		if row.Outcome == journal.Limited {
			outcome.cells = outcomeCells
		}
		// The age heads each batch, and so sets it apart from the one above.
		age := cell{cells: 6}
		if i == 0 || rows[i-1].Batch != row.Batch {
			age.text = Dim.Of(wording.Span(now.Sub(row.Batch.StartedAt)))
		}
		bar, asked := cell{cursorBar(i == cursor), 2}, cell{cells: max(width*45/100, 30)}
		// On a narrow screen, which call it was matters more than a note that all went well. The pane below has that.
		if width < wideEnoughForNotes && !row.Troubled() {
			asked.cells = max(width-bar.cells-age.cells-outcome.cells, 1)
		}
		where := dotted(row.Where, Plain.Of(" "))
		asked.text = dotted(row.Where, row.summary(contrast, asked.cells-t.Fit(where, width).width))
		note := cell{text: slices.Concat(Plain.Of(" "), noteText(row.Attempt))}
		lines[i] = t.columns(width, bar, age, outcome, asked, note)
	}
	return lines
}

// OutcomeDetail gives one decision's reason in full.
func OutcomeDetail(row OutcomeRow, now time.Time) Layout {
	return layout(func(w *writer) {
		w.para(attemptText(row.Attempt, now).And(Plain, ": "+row.Phrase+". "+row.Note))
		if row.Batch.Damaged {
			return
		}
		place := "alone"
		if len(row.Batch.Items) > 1 {
			place = fmt.Sprintf("in a batch of %d (batch %s)", len(row.Batch.Items), row.Batch.ID)
		}
		did := "You tried to " + row.Batch.Verdict.Verb() + " it"
		if row.Outcome == journal.Recorded || row.Outcome.Pending() {
			did = "You decided it"
		} else if row.TakenBack {
			did = "You took it back"
		}
		w.para(Dim.Of(did + " " + wording.Span(now.Sub(row.Batch.StartedAt)) + " ago, " + place + "."))
		w.rationale(row.Batch.Rationale)
	})
}

// Departures is the notice for approvals that left without the viewer's decision.
func Departures(rows []*inbox.Row) Text {
	const named = 3
	names := wording.Join(rows[:min(len(rows), named)], "; ", func(row *inbox.Row) string {
		return fmt.Sprintf("%s (%s)", safetext.Clip(row.Name(), 80), row.HowGone())
	})
	lead := "No longer waiting: "
	if len(rows) > named {
		lead = fmt.Sprintf("No longer waiting: %d approvals, among them ", len(rows))
	}
	return Warn.Of(lead).And(Plain, names+".")
}
