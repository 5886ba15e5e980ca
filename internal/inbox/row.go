package inbox

import (
	"time"

	"signoff/internal/approval"
	"signoff/internal/inspect"
	"signoff/internal/journal"
)

// Key identifies an approval. The id alone does not: a restored backup has the same ids.
type Key struct {
	Source *Source
	ID     string
}

// Row is an entry in a list, with what the viewer has done to it. A row keeps its identity
// across polls, so a step that holds one sees what happens to it.
type Row struct {
	*approval.Entry
	Source *Source
	Chosen bool
	// Swept is true if it was last chosen along with others, and not looked at on its own.
	Swept bool
	// LeftOutFor is how its values stood out in the batch that set it aside. Its entry keeps these findings.
	LeftOutFor []inspect.Finding
	// New marks one that arrived after the first read, until the cursor has been on it.
	New       bool
	Departure approval.Departure
	// Attempt is the viewer's decision on it, if any.
	Attempt journal.Attempt

	// seenAt and checkedAt number the latest poll that listed it, and that had it read on its own.
	seenAt, checkedAt int
	// outOfTier marks one above the viewer's tier that is no longer asked for, and stays only until the cursor moves.
	outOfTier bool
}

// NewRow makes a row that no list holds.
func NewRow(source *Source, entry *approval.Entry) *Row {
	row := &Row{Entry: entry, Source: source, Attempt: source.attempts.On(entry.Approval)}
	if entry.Status.Closed() {
		row.Departure = approval.ReadAsClosed
	}
	return row
}

// MarkOutlier keeps the row flagged after the batch in which it stood out, so that the next batch leaves it out too.
func (r *Row) MarkOutlier(findings []inspect.Finding) {
	if len(findings) > 0 {
		r.LeftOutFor = findings
		r.setEntry(r.Entry)
	}
}

// setEntry takes in a newer reading.
func (r *Row) setEntry(entry *approval.Entry) { r.Entry = entry.WithFindings(r.LeftOutFor) }

// Key identifies the row's approval.
func (r *Row) Key() Key { return Key{r.Source, r.ID} }

// Gone reports whether the approval is known to wait no more.
func (r *Row) Gone() bool { return r.Departure != approval.StillWaiting }

// HowGone completes "No longer waiting: …". It is "" while the approval waits.
func (r *Row) HowGone() string {
	switch r.Departure {
	case approval.StillWaiting:
		return ""
	case approval.ReadAsClosed:
		return approval.HowClosed(r.Approval, r.Source.Viewer, r.Source.Names)
	case approval.DecidedByViewer:
		return r.Attempt.Batch.Verdict.Past() + " by you"
	case approval.MaybeDecidedByViewer:
		return "closed, perhaps by your decision"
	case approval.OutOfReach:
		return "out of your reach now"
	case approval.LeftUnread:
	}
	return "decided elsewhere, withdrawn or expired"
}

// LatestAttempt is Attempt for a row of any list. Only the inbox keeps that field up to date.
func (r *Row) LatestAttempt() journal.Attempt { return r.Source.attempts.On(r.Approval) }

// Fate is what became of a closed approval's call.
func (r *Row) Fate() approval.Fate { return approval.FateAfter(r.LatestAttempt(), r.Approval) }

// WaitingSince is by this machine's clock, so that rows of different runtimes compare.
func (r *Row) WaitingSince() time.Time { return r.Source.FirstAsked(r.Entry).Add(-r.Source.Skew) }

func (r *Row) depart(how approval.Departure) {
	r.Departure = how
	r.Chosen = false
}

// free reports whether the row is open to a decision.
func (r *Row) free() bool { return !r.Gone() && !r.Attempt.Busy() }
