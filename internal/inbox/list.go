package inbox

import (
	"slices"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/lists"
	"signoff/internal/query"
)

// List is rows in order, narrowed by a filter, with a cursor that follows its row.
type List struct {
	filter query.Filter
	sort   query.Sort

	byKey      map[Key]*Row
	all, shown []*Row
	cursor     int
	// revision counts the changes to the rows, so that what is derived from them can be kept.
	revision int
	// hidesOnlyMisses is true while each hidden row is known to fail the filter, which a row with no body is not.
	hidesOnlyMisses bool
	// contrast is nil until a frame asks for it.
	contrast *Contrast
}

// NewList makes an empty list.
func NewList(sort query.Sort) *List { return &List{sort: sort, byKey: map[Key]*Row{}} }

// Filter is the filter in force.
func (l *List) Filter() query.Filter { return l.filter }

// Sort is the order in force.
func (l *List) Sort() query.Sort { return l.sort }

// All is every row, in order.
func (l *List) All() []*Row { return l.all }

// Shown is the rows that pass the filter, in order.
func (l *List) Shown() []*Row { return l.shown }

// Entries is those of one source's rows.
func (l *List) Entries(source *Source) []*approval.Entry {
	return EntriesOf(lists.Filter(l.all, func(row *Row) bool { return row.Source == source }))
}

// EntriesOf gives each row's entry.
func EntriesOf(rows []*Row) []*approval.Entry {
	return lists.Map(rows, func(row *Row) *approval.Entry { return row.Entry })
}

// Contrast is what tells the shown rows apart.
func (l *List) Contrast() *Contrast {
	if l.contrast == nil {
		l.contrast = contrastOf(l.shown)
	}
	return l.contrast
}

// Renew gives each row of a Snapshot the latest reading that asks the same, and reports whether findings changed.
func (l *List) Renew(latest func(*Row) *approval.Entry) (newFindings bool) {
	for _, row := range l.all {
		entry := latest(row)
		if entry != row.Entry && entry.ShowsSame(row.Entry) && !entry.Status.Closed() {
			newFindings = newFindings || !slices.Equal(entry.Findings, row.Findings)
			row.Entry = entry
			l.contrast = nil
		}
	}
	return newFindings
}

// Row finds an approval's row, or nil.
func (l *List) Row(key Key) *Row { return l.byKey[key] }

// Cursor is the current row's place in Shown.
func (l *List) Cursor() int { return l.cursor }

// Current is the row under the cursor, or nil if none is shown.
func (l *List) Current() *Row {
	if l.cursor < len(l.shown) {
		return l.shown[l.cursor]
	}
	return nil
}

// Refilter applies the filter again, after a source's viewer or names have changed.
func (l *List) Refilter() {
	l.changed()
	l.show(l.Current())
}

// SetFilter narrows the list. The cursor stays on its row if that still shows.
func (l *List) SetFilter(filter query.Filter) {
	candidates := l.all
	if l.hidesOnlyMisses && filter.Narrows(l.filter) {
		candidates = l.shown
	}
	l.filter = filter
	l.showAmong(candidates, nil)
	// The cursor may have let go of a row that has left, and the tally says how many of the chosen are hidden.
	if slices.ContainsFunc(l.all, func(row *Row) bool { return row.Gone() || row.Chosen }) {
		l.tidy()
	}
}

// SetSort orders the list.
func (l *List) SetSort(sort query.Sort) {
	l.sort = sort
	l.reorder()
}

// Move shifts the cursor, which lets go of a row that has left.
func (l *List) Move(by int) {
	if len(l.shown) == 0 {
		return
	}
	from := l.Current()
	l.cursor = min(max(l.cursor+by, 0), len(l.shown)-1)
	from.New = false
	l.Current().New = false
	if from.Gone() || from.outOfTier && from != l.Current() {
		l.remove(from)
		l.tidy()
	}
}

// Select puts the cursor on an approval, and clears the filter if that hides it.
func (l *List) Select(key Key) {
	row := l.byKey[key]
	if row != nil && !slices.Contains(l.shown, row) {
		l.SetFilter(query.Filter{})
	}
	at := slices.Index(l.shown, row)
	if at >= 0 && at != l.cursor {
		l.Move(at - l.cursor)
	}
}

// Add puts a source's entries in the list, or brings their rows up to date.
func (l *List) Add(source *Source, entries ...*approval.Entry) {
	for _, entry := range entries {
		l.put(source, entry)
	}
	l.reorder()
}

// Drop removes all of a source's rows.
func (l *List) Drop(source *Source) {
	for _, row := range l.all {
		if row.Source == source {
			l.remove(row)
		}
	}
	l.tidy()
}

// Snapshot makes a list of copies of the rows, in the order given. Polls do not change the copies.
func Snapshot(rows []*Row) *List {
	l := NewList(query.LongestWaiting)
	for _, row := range rows {
		l.put(row.Source, row.Entry)
	}
	l.show(nil)
	return l
}

func (l *List) put(source *Source, entry *approval.Entry) (row *Row, added bool) {
	key := Key{source, entry.ID}
	if row, listed := l.byKey[key]; listed {
		row.setEntry(entry)
		return row, false
	}
	row = &Row{Entry: entry, Source: source}
	l.byKey[key] = row
	l.all = append(l.all, row)
	return row, true
}

func (l *List) holds(row *Row) bool { return l.byKey[row.Key()] == row }

// remove takes effect at the next tidy or reorder.
func (l *List) remove(row *Row) { delete(l.byKey, row.Key()) }

func (l *List) reorder() {
	slices.SortStableFunc(l.all, l.compare)
	l.tidy()
}

// tidy drops removed rows, and those that have left and are not under the cursor.
func (l *List) tidy() {
	current := l.Current()
	l.all = slices.DeleteFunc(l.all, func(row *Row) bool {
		// Whoever answered in the agent's window knows that it has left, and their next key is meant for another.
		stays := row == current && !client.AnsweredAtHost(row.WithdrawnBecause)
		if row.Gone() && !stays && l.holds(row) {
			l.remove(row)
		}
		return !l.holds(row)
	})
	l.changed()
	l.show(current)
}

// changed drops what was derived from the rows.
func (l *List) changed() {
	l.revision++
	l.hidesOnlyMisses = false
	l.contrast = nil
}

// show applies the filter. The kept row shows regardless, so that a poll cannot pull it from under the cursor.
func (l *List) show(keep *Row) { l.showAmong(l.all, keep) }

func (l *List) showAmong(candidates []*Row, keep *Row) {
	current := l.Current()
	passes := rowMatcher(l.filter)
	shown := make([]*Row, 0, len(candidates))
	l.hidesOnlyMisses = true
	for _, row := range candidates {
		if row == keep || passes(row) {
			shown = append(shown, row)
		} else if !row.HasBody() {
			l.hidesOnlyMisses = false
		}
	}
	at := slices.Index(shown, current)
	if at >= 0 {
		l.cursor = at
	} else if keep == nil {
		l.cursor = 0
	}
	// Most keys of a search leave the same rows.
	if !slices.Equal(shown, l.shown) {
		l.contrast = nil
	}
	l.shown = shown
	l.cursor = max(min(l.cursor, len(shown)-1), 0)
}

// rowMatcher is Filter.Matcher for the rows of any source.
func rowMatcher(f query.Filter) func(*Row) bool {
	if f == (query.Filter{}) {
		return func(*Row) bool { return true }
	}
	matchers := map[*Source]func(*approval.Entry) bool{}
	return func(row *Row) bool {
		matches, made := matchers[row.Source]
		if !made {
			if narrowed, passes := row.Source.Narrow(f); passes {
				matches = narrowed.Matcher(row.Source.Viewer, row.Source.Names, row.Source.AsOf)
			}
			matchers[row.Source] = matches
		}
		return matches != nil && matches(row.Entry)
	}
}

func (l *List) compare(a, b *Row) int {
	if l.sort == query.LongestWaiting {
		return a.WaitingSince().Compare(b.WaitingSince())
	}
	return l.sort.CompareAcross(a.Entry, b.Entry, a.Source.Skew-b.Source.Skew)
}
