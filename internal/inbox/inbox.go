package inbox

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Coverage is how much of what waits a reading holds.
type Coverage uint8

// Only a Complete reading proves that an approval it lacks has left.
const (
	// Partial is a read that is still going, or that failed.
	Partial Coverage = iota
	Complete
	// OverLimit holds the oldest, all of the viewer's and the newest page.
	OverLimit
	// Gap is a read that the runtime cut off without a way to go on.
	Gap
)

// Reading is what one poll found.
type Reading struct {
	Entries  []*Entry
	Coverage Coverage
	// Covers is a filter whose remote part the runtime answered in full, though the whole was cut.
	Covers Filter
}

// Changes is what a reading did to the inbox.
type Changes struct {
	Arrived []*Row
	// Left is proven to wait no more, and not by the viewer's decision.
	Left []*Row
	// Unsure is missing from a cut reading. The most important come first.
	Unsure []*Row
}

// LeftUnread is how a row left when nothing more could be read about it.
const LeftUnread = "decided elsewhere, withdrawn or expired"

// closedMemory is how many polls a closed id is remembered for after the last that listed it.
const closedMemory = 100

// Inbox is the list of what waits, kept true across polls and decisions.
type Inbox struct {
	List
	coverage Coverage
	covers   Filter
	polls    int
	// newest is the latest arrival so far. An older one that comes into view was only out of reach.
	newest time.Time
	// closed keeps a poll that was already under way from bringing a decided approval back.
	closed   map[string]int
	attempts map[string]Attempt
}

// New makes an inbox that has read nothing yet.
func New() *Inbox { return &Inbox{List: *NewList(LongestWaiting), closed: map[string]int{}} }

// Coverage is that of the latest finished reading, or Partial before the first.
func (in *Inbox) Coverage() Coverage { return in.coverage }

// FilterCovered reports whether all that passes the filter's remote part is held.
func (in *Inbox) FilterCovered() bool {
	asked, covered := in.filter.Query(), in.covers.Query()
	return in.coverage == Complete || in.covers.Remote() &&
		asked.ProjectID == covered.ProjectID && asked.Role == covered.Role && asked.AssignedToMe == covered.AssignedToMe
}

// Apply takes in a reading.
func (in *Inbox) Apply(reading Reading) Changes {
	var changes Changes
	in.polls++
	newest := in.newest
	for _, entry := range reading.Entries {
		if _, closed := in.closed[entry.ID]; closed || entry.Status.Closed() || in.decided(entry.ID) {
			in.closed[entry.ID] = in.polls
			continue
		}
		row, added := in.put(entry)
		row.seenAt, row.Gone, row.Attempt = in.polls, "", in.attempts[entry.ID]
		inSight := in.coverage == Complete && !in.viewer.Below(entry.RequiredRole)
		if added && in.coverage != Partial && (inSight || entry.CreatedAt.After(in.newest)) {
			row.New = true
			changes.Arrived = append(changes.Arrived, row)
		}
		if entry.CreatedAt.After(newest) {
			newest = entry.CreatedAt
		}
	}
	in.newest = newest
	if reading.Coverage != Partial {
		in.coverage, in.covers = reading.Coverage, reading.Covers
		in.sweep(&changes)
	}
	in.reorder()
	return changes
}

// sweep deals with the rows that a finished reading lacks.
func (in *Inbox) sweep(changes *Changes) {
	maps.DeleteFunc(in.closed, func(_ string, at int) bool { return in.polls-at > closedMemory })
	var dropped []*Row
	for _, row := range in.all {
		switch {
		case row.seenAt == in.polls || row.Gone != "" || row.Attempt.Busy():
		// A tier above the viewer's is listed only while the filter asks for it.
		case in.coverage == Complete && !in.viewer.Below(row.RequiredRole):
			row.Gone, row.Chosen = LeftUnread, false
			if row.Attempt.Unsettled() {
				row.Gone = "closed, perhaps by your decision"
			} else {
				changes.Left = append(changes.Left, row)
			}
		case row.Chosen || in.watched(row):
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

// Listed reports whether the latest reading showed the row open.
func (in *Inbox) Listed(row *Row) bool { return row.seenAt == in.polls && row.Gone == "" }

func (in *Inbox) decided(id string) bool {
	attempt := in.attempts[id]
	return attempt.Item != nil && attempt.Closed
}

func (in *Inbox) watched(row *Row) bool { return row.Watchers > 0 || row == in.Current() }

// Learn takes in one approval that was read on its own, and returns its row if it has one.
func (in *Inbox) Learn(entry *Entry) *Row {
	row := in.byID[entry.ID]
	if entry.Status.Closed() {
		in.closed[entry.ID] = in.polls
		if row != nil {
			in.Update(row, entry)
		}
	} else if _, closed := in.closed[entry.ID]; !closed && !in.decided(entry.ID) {
		row, _ = in.put(entry)
		row.Gone, row.Attempt, row.checkedAt = "", in.attempts[entry.ID], in.polls
	}
	in.reorder()
	return row
}

// Update brings a row up to date, also one that the list has let go of and a notice or a step still holds.
func (in *Inbox) Update(row *Row, entry *Entry) {
	in.tally = nil
	if row.Entry = entry; entry.Status.Closed() {
		row.Gone, row.Chosen = HowClosed(entry.Approval, in.viewer, in.names), false
	} else if !in.decided(row.ID) {
		row.Gone = ""
	}
}

// Lose marks an approval that the runtime no longer lets the viewer read.
func (in *Inbox) Lose(row *Row) {
	row.Gone, row.Chosen = "out of your reach now", false
	in.tidy()
}

// Track takes in where the viewer's decisions stand.
func (in *Inbox) Track(batches []*Batch) {
	in.attempts = Attempts(batches)
	for _, row := range in.all {
		row.Attempt = in.attempts[row.ID]
		if !in.decided(row.ID) {
			continue
		}
		in.closed[row.ID] = in.polls
		row.Chosen = false
		if row.Attempt.Outcome == Recorded {
			row.Gone = Past(row.Attempt.Batch.Verdict) + " by you"
		} else if row.Gone == "" {
			row.Gone = LeftUnread
		}
	}
	// The viewer's own decision needs no marker when there is nothing else to land on by mistake.
	if current := in.Current(); current != nil && current.Gone != "" && current.Attempt.Item != nil &&
		current.Attempt.Outcome == Recorded && !slices.ContainsFunc(in.shown, (*Row).free) {
		in.remove(current)
	}
	in.tidy()
}

// Advance moves off a row that is being decided, to the next that is not, else to the one before.
func (in *Inbox) Advance() {
	if at := slices.IndexFunc(in.shown[in.cursor:], (*Row).free); at > 0 {
		in.Move(at)
	} else if at < 0 {
		for before := in.cursor - 1; before >= 0; before-- {
			if in.shown[before].free() {
				in.Move(before - in.cursor)
				return
			}
		}
	}
}

func (r *Row) free() bool { return r.Gone == "" && !r.Attempt.Busy() }
