package inbox

import (
	"slices"
	"time"

	"signoff/client"
)

// WhyNot says why the viewer may not give this verdict on the row now, or "".
func (r *Row) WhyNot(viewer Viewer, verdict client.Verdict) string {
	switch {
	case r.Gone != "":
		return "No longer waiting: " + r.Gone + "."
	case r.Attempt.Busy() && r.Attempt.Batch.Elsewhere:
		return "Another signoff of yours is deciding it right now."
	case r.Attempt.Busy():
		return "Your decision on it is already on its way."
	}
	return viewer.WhyNot(r.Approval, verdict)
}

// whyNotInBatch completes "Leaves out 2 …", or is "" for a row that a batch can take.
func (r *Row) whyNotInBatch(viewer Viewer, verdict client.Verdict) string {
	switch {
	case r.Gone != "":
		return "no longer waiting"
	case r.Attempt.Busy():
		return "already being decided"
	case r.Attempt.Unsettled():
		return "with an outcome that is not known: decide each alone"
	case r.Kind == Question:
		return "asking a question: answer each alone"
	case viewer.WhyNot(r.Approval, verdict) == "":
		return ""
	case viewer.WhyNot(r.Approval, client.Reject) == "":
		return "you asked for, which another reviewer has to approve"
	}
	return "that you may not decide"
}

// Selection is the targets of a batch, and what was left out of it.
type Selection struct {
	Rows    []*Row
	LeftOut []Exclusion
}

// Exclusion is some approvals that a batch leaves out for one reason.
type Exclusion struct {
	Count int
	Why   string
}

func (s *Selection) leaveOut(why string) {
	at := slices.IndexFunc(s.LeftOut, func(e Exclusion) bool { return e.Why == why })
	if at < 0 {
		at = len(s.LeftOut)
		s.LeftOut = append(s.LeftOut, Exclusion{Why: why})
	}
	s.LeftOut[at].Count++
}

// Batch is the selection among the rows that pick accepts. One that the filter hides is never decided unseen.
func (in *Inbox) Batch(verdict client.Verdict, pick func(*Row) bool) Selection {
	var selection Selection
	// Both lists are in the same order.
	shown := in.shown
	for _, row := range in.all {
		why := "hidden by the filter"
		if len(shown) > 0 && shown[0] == row {
			shown, why = shown[1:], row.whyNotInBatch(in.viewer, verdict)
		}
		if picked := pick(row); picked && why == "" {
			selection.Rows = append(selection.Rows, row)
		} else if picked {
			selection.leaveOut(why)
		}
	}
	return selection
}

// Marked reports whether the row is chosen and not already being decided.
func (r *Row) Marked() bool { return r.Chosen && r.free() }

// Choose marks a row, or lets it go.
func (in *Inbox) Choose(row *Row, chosen bool) { row.Chosen, in.tally = chosen && row.Gone == "", nil }

// Toggle chooses the current row or lets it go. It returns the reason if the row cannot be chosen.
func (in *Inbox) Toggle() string {
	switch row := in.Current(); {
	case row == nil:
	case row.Marked():
		in.Choose(row, false)
	case row.Kind == Question:
		return "A question is answered on its own, not in a batch."
	case !row.free():
		return row.WhyNot(in.viewer, client.Reject)
	default:
		in.Choose(row, true)
	}
	return ""
}

// ToggleAll chooses every shown row that pick accepts, or lets them go if they all were chosen.
func (in *Inbox) ToggleAll(pick func(*Row) bool) {
	rows := slices.DeleteFunc(slices.Clone(in.shown), func(row *Row) bool { return !row.free() || row.Kind == Question || !pick(row) })
	choose := slices.ContainsFunc(rows, func(row *Row) bool { return !row.Chosen })
	for _, row := range rows {
		in.Choose(row, choose)
	}
}

// ClearChosen lets go of the chosen, and reports whether there were any.
func (in *Inbox) ClearChosen() bool {
	cleared := false
	for _, row := range in.all {
		if row.Marked() {
			in.Choose(row, false)
			cleared = true
		}
	}
	return cleared
}

// Tally sums up the inbox.
type Tally struct {
	Waiting, Yours int
	Oldest         time.Time
	// Chosen includes ChosenHidden, which the filter hides.
	Chosen, ChosenHidden int
	// Approvable and Rejectable are the sizes that a batch of the chosen would have.
	Approvable, Rejectable int
}

// Tally counts what waits and what is chosen.
func (in *Inbox) Tally() Tally {
	if in.tally == nil {
		in.tally = new(in.count())
	}
	return *in.tally
}

func (in *Inbox) count() Tally {
	var tally Tally
	for _, row := range in.all {
		if row.Gone != "" {
			continue
		}
		tally.Waiting++
		if in.viewer.Owns(row.Approval) {
			tally.Yours++
		}
		if row.Marked() {
			tally.Chosen++
		}
		if tally.Oldest.IsZero() || row.CreatedAt.Before(tally.Oldest) {
			tally.Oldest = row.CreatedAt
		}
	}
	if tally.Chosen == 0 {
		return tally
	}
	tally.ChosenHidden = tally.Chosen
	for _, row := range in.shown {
		if row.Marked() {
			tally.ChosenHidden--
		}
	}
	tally.Approvable, tally.Rejectable = len(in.Batch(client.Approve, (*Row).Marked).Rows), len(in.Batch(client.Reject, (*Row).Marked).Rows)
	return tally
}
