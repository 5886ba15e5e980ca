package inbox

import (
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/lists"
)

// Propose is a verdict on the row as it stands now. Check it to learn whether it may be sent.
func (r *Row) Propose(verdict client.Verdict) approval.Proposal {
	return approval.Proposal{
		Viewer: r.Source.Viewer, Names: r.Source.Names, Verdict: verdict,
		Entry: r.Entry, Departure: r.Departure, HowGone: r.HowGone(), Attempt: r.Attempt,
	}
}

// ProposeInBatch is Propose for a batch whose step shows this reading of the approval.
func (r *Row) ProposeInBatch(verdict client.Verdict, shown *approval.Entry) approval.Proposal {
	proposal := r.Propose(verdict)
	proposal.InBatch = true
	proposal.Shown = shown
	return proposal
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

// LeaveOut takes the rows that unfit accepts out of the selection. why completes "Leaves out 2 …".
func (s *Selection) LeaveOut(unfit func(*Row) bool, why string) {
	var kept []*Row
	for _, row := range s.Rows {
		if unfit(row) {
			s.leaveOut(why)
		} else {
			kept = append(kept, row)
		}
	}
	s.Rows = kept
}

// Lone reports whether the selection comes to one approval and nothing else, which makes it no batch.
func (s *Selection) Lone() bool { return len(s.Rows) == 1 && len(s.LeftOut) == 0 }

// Batch is the selection among the rows that pick accepts. One that the filter hides is never decided unseen.
func (in *Inbox) Batch(verdict client.Verdict, pick func(*Row) bool) Selection {
	var selection Selection
	// Both lists are in the same order, so one pass tells which rows are shown.
	shown := in.shown
	for _, row := range in.all {
		isShown := len(shown) > 0 && shown[0] == row
		if isShown {
			shown = shown[1:]
		}
		if !pick(row) {
			continue
		}
		obstacle := row.ProposeInBatch(verdict, row.Entry).Check()
		switch {
		case !isShown:
			selection.leaveOut("hidden by the filter")
		case obstacle.Blocks():
			selection.leaveOut(obstacle.Reason.LeftOut())
		default:
			selection.Rows = append(selection.Rows, row)
		}
	}
	return selection
}

// Marked reports whether the row is chosen and not already being decided.
func (r *Row) Marked() bool { return r.Chosen && r.free() }

// Choosable reports whether the row is of a sort, and in a state, that a batch could take.
func (r *Row) Choosable() bool { return r.free() && !r.Kind.Answered }

// Choose marks a row, or lets it go.
func (in *Inbox) Choose(row *Row, chosen bool) {
	row.Chosen = chosen && !row.Gone()
	in.revision++
}

// Toggle chooses the current row or lets it go. It returns the obstacle if the row cannot be chosen.
func (in *Inbox) Toggle() approval.Obstacle {
	row := in.Current()
	if row == nil {
		return approval.Obstacle{}
	}
	if !row.Choosable() {
		return row.ProposeInBatch(client.Reject, nil).Check()
	}
	row.Swept = false
	in.Choose(row, !row.Chosen)
	return approval.Obstacle{}
}

// ToggleAll chooses every shown row that pick accepts, or lets them go if they all were chosen.
func (in *Inbox) ToggleAll(pick func(*Row) bool) {
	rows := lists.Filter(in.shown, func(row *Row) bool { return row.Choosable() && pick(row) })
	choose := slices.ContainsFunc(rows, func(row *Row) bool { return !row.Chosen })
	for _, row := range rows {
		row.Swept = row.Swept || !row.Chosen
		in.Choose(row, choose)
	}
}

// ClearChosen lets go of the chosen.
func (in *Inbox) ClearChosen() {
	for _, row := range in.all {
		if row.Marked() {
			in.Choose(row, false)
		}
	}
}

// Tally sums up the inbox.
type Tally struct {
	Waiting, Yours int
	// Oldest is by this machine's clock.
	Oldest time.Time
	// Chosen includes ChosenHidden, which the filter hides.
	Chosen, ChosenHidden int
	// Approvable and Rejectable are the sizes that a batch of the chosen would have.
	Approvable, Rejectable int
	// deadlines are by this machine's clock.
	deadlines []time.Time
}

// NearDeadline counts those whose deadline is close or past. now is by this machine's clock.
func (t Tally) NearDeadline(now time.Time) int {
	soon := now.Add(approval.DeadlineWarning)
	return lists.Count(t.deadlines, func(deadline time.Time) bool { return !deadline.After(soon) })
}

// Tally counts what waits and what is chosen. Every frame asks, so it is kept until a row changes.
func (in *Inbox) Tally() Tally {
	if in.tallyRevision != in.revision {
		in.tally = in.count()
		in.tallyRevision = in.revision
	}
	return in.tally
}

func (in *Inbox) count() Tally {
	var tally Tally
	for _, row := range in.all {
		if row.Gone() {
			continue
		}
		tally.Waiting++
		if row.Source.Viewer.Owns(row.Approval) {
			tally.Yours++
		}
		if row.Marked() {
			tally.Chosen++
		}
		if !row.ExpiresAt.IsZero() {
			tally.deadlines = append(tally.deadlines, row.ExpiresAt.Add(-row.Source.Skew))
		}
		if tally.Oldest.IsZero() || row.WaitingSince().Before(tally.Oldest) {
			tally.Oldest = row.WaitingSince()
		}
	}
	if tally.Chosen == 0 {
		return tally
	}
	tally.ChosenHidden = tally.Chosen - lists.Count(in.shown, (*Row).Marked)
	tally.Approvable = len(in.Batch(client.Approve, (*Row).Marked).Rows)
	tally.Rejectable = len(in.Batch(client.Reject, (*Row).Marked).Rows)
	return tally
}
