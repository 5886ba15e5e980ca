// Package inbox is the list of what waits on every runtime, with its cursor and the chosen.
// It is pure: no I/O and no clock.
package inbox

import (
	"cmp"
	"maps"
	"slices"

	"signoff/internal/approval"
	"signoff/internal/journal"
	"signoff/internal/query"
)

// Changes is what a reading did to the inbox.
type Changes struct {
	Arrived []*Row
	// Left is proven to wait no more, and not by the viewer's decision.
	Left []*Row
	// Unsure is missing from a cut reading. The most important come first.
	Unsure []*Row
}

// closedMemory is how many polls a closed id is remembered for after the last that listed it.
const closedMemory = 100

// Inbox is the list of what waits on every source, kept true across polls and decisions.
type Inbox struct {
	List
	// InUse, if set, reports whether a step or a page is open on a row. A cut reading does not drop such a row.
	InUse func(*Row) bool

	tally         Tally
	tallyRevision int
}

// New makes an inbox that has read nothing yet.
func New() *Inbox { return &Inbox{List: *NewList(query.LongestWaiting)} }

// Apply takes in a source's reading. It changes no row of another source.
func (in *Inbox) Apply(source *Source, reading query.Reading) Changes {
	var changes Changes
	source.polls++
	newest := source.newest
	for _, entry := range reading.Entries {
		if entry.Status.Closed() || source.KnownClosed(entry.ID) {
			source.rememberClosed(entry.ID)
			continue
		}
		row, added := in.putOpen(source, entry)
		row.seenAt = source.polls
		row.outOfTier = false
		wasCovered := source.coverage == query.Complete && !source.Viewer.Below(entry.RequiredRole)
		if added && source.coverage != query.Partial && (wasCovered || entry.CreatedAt.After(source.newest)) {
			row.New = true
			changes.Arrived = append(changes.Arrived, row)
		}
		if entry.CreatedAt.After(newest) {
			newest = entry.CreatedAt
		}
	}
	source.newest = newest
	if reading.Coverage != query.Partial {
		source.coverage = reading.Coverage
		source.covers = reading.Covers
		in.sweep(source, &changes)
	}
	in.reorder()
	return changes
}

func (in *Inbox) putOpen(source *Source, entry *approval.Entry) (row *Row, added bool) {
	row, added = in.put(source, entry)
	row.Departure = approval.StillWaiting
	row.Attempt = source.attempts.On(entry.Approval)
	return row, added
}

// sweep deals with the rows that a finished reading lacks.
func (in *Inbox) sweep(source *Source, changes *Changes) {
	maps.DeleteFunc(source.closed, func(_ string, at int) bool { return source.polls-at > closedMemory })
	var dropped []*Row
	for _, row := range in.all {
		if row.Source != source || row.seenAt == source.polls || !row.free() {
			continue
		}
		// A tier above the viewer's is listed only while the filter asks for it.
		proven := source.coverage == query.Complete && !source.Viewer.Below(row.RequiredRole)
		switch {
		case proven && row.Attempt.Unsettled():
			row.depart(approval.MaybeDecidedByViewer)
		case proven:
			row.depart(approval.LeftUnread)
			changes.Left = append(changes.Left, row)
		case row.Chosen || in.watched(row):
			row.outOfTier = source.coverage == query.Complete && !row.Chosen
			changes.Unsure = append(changes.Unsure, row)
		default:
			in.remove(row)
			dropped = append(dropped, row)
		}
	}
	urgency := func(row *Row) int {
		if in.watched(row) {
			return -1
		}
		return row.checkedAt
	}
	for _, rows := range [][]*Row{changes.Left, changes.Unsure} {
		slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(urgency(a), urgency(b)) })
	}
	changes.Unsure = append(changes.Unsure, dropped...)
}

// Listed reports whether the latest reading of its source showed the row open.
func (r *Row) Listed() bool { return r.seenAt == r.Source.polls && !r.Gone() }

func (in *Inbox) watched(row *Row) bool {
	return row == in.Current() || in.InUse != nil && in.InUse(row)
}

// Learn takes in one approval that was read on its own, and returns its row if it has one.
func (in *Inbox) Learn(source *Source, entry *approval.Entry) *Row {
	row := in.byKey[Key{source, entry.ID}]
	if entry.Status.Closed() {
		source.rememberClosed(entry.ID)
		if row != nil {
			in.Update(row, entry)
		}
	} else if !source.KnownClosed(entry.ID) {
		row, _ = in.putOpen(source, entry)
		row.checkedAt = source.polls
	}
	in.reorder()
	return row
}

// Update brings a row up to date, also one that the list has let go of and a notice or a step still holds.
func (in *Inbox) Update(row *Row, entry *approval.Entry) {
	in.changed()
	row.setEntry(entry)
	if entry.Status.Closed() {
		row.depart(approval.ReadAsClosed)
	} else if !row.Source.decided(row.ID) {
		row.Departure = approval.StillWaiting
	}
}

// Annotate takes in newer findings, and reports whether any row has changed. It never adds a row or brings one back.
func (in *Inbox) Annotate(source *Source, entries []*approval.Entry) bool {
	changed := false
	for _, entry := range entries {
		row := in.byKey[Key{source, entry.ID}]
		if row == nil {
			continue
		}
		annotated := row.WithInsightOf(entry).WithFindings(row.LeftOutFor)
		changed = changed || annotated != row.Entry
		row.Entry = annotated
	}
	if changed {
		in.Refilter()
	}
	return changed
}

// LearnHandOvers moves each of their rows to its true place, and forgets the hand-overs of rows that are gone.
func (in *Inbox) LearnHandOvers(source *Source, found map[string]*approval.HandOver) {
	source.LearnHandOvers(found)
	maps.DeleteFunc(source.handOvers, func(id string, _ *approval.HandOver) bool { return in.Row(Key{source, id}) == nil })
	in.reorder()
}

// Lose marks an approval that the runtime no longer lets the viewer read.
func (in *Inbox) Lose(row *Row) {
	row.depart(approval.OutOfReach)
	in.tidy()
}

// Track takes in where the viewer's decisions on a source stand.
func (in *Inbox) Track(source *Source, batches []*journal.Batch) {
	source.attempts = journal.Attempts(batches)
	for _, row := range in.all {
		if row.Source == source {
			row.track()
		}
	}
	// The viewer's own decision needs no marker when there is nothing else to land on by mistake.
	current := in.Current()
	if current != nil && current.Departure == approval.DecidedByViewer && !slices.ContainsFunc(in.shown, (*Row).free) {
		in.remove(current)
	}
	in.tidy()
}

func (r *Row) track() {
	r.Attempt = r.Source.attempts.On(r.Approval)
	switch {
	case !r.Source.decided(r.ID):
		if r.Departure == approval.DecidedByViewer {
			// The journal has dropped the decision, which closed the approval all the same.
			r.Departure = approval.LeftUnread
		}
		return
	case r.Attempt.Outcome == journal.Recorded:
		r.depart(approval.DecidedByViewer)
	case !r.Gone():
		r.depart(approval.LeftUnread)
	}
	r.Source.rememberClosed(r.ID)
}

// Advance moves off a row that is being decided, to the next that is not, else to the one before.
func (in *Inbox) Advance() {
	ahead := slices.IndexFunc(in.shown[in.cursor:], (*Row).free)
	if ahead > 0 {
		in.Move(ahead)
	}
	if ahead >= 0 {
		return
	}
	for before := in.cursor - 1; before >= 0; before-- {
		if in.shown[before].free() {
			in.Move(before - in.cursor)
			return
		}
	}
}
