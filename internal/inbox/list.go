package inbox

import "slices"

// Row is an entry in a list, with what the viewer has done to it. A row keeps its identity
// across polls, so a step that holds one sees what happens to it.
type Row struct {
	*Entry
	Chosen bool
	// New marks one that arrived after the first read, until the cursor has been on it.
	New bool
	// Watchers counts the steps and pages that are open on it. They keep it held.
	Watchers int
	// Gone says how it left, once it waits no more.
	Gone string
	// Attempt is the viewer's decision on it, if any.
	Attempt Attempt

	// seenAt and checkedAt number the latest poll that listed it, and that had it read on its own.
	seenAt, checkedAt int
}

// List is rows in order, narrowed by a filter, with a cursor that follows its row.
type List struct {
	viewer Viewer
	names  Names
	filter Filter
	sort   Sort

	byID       map[string]*Row
	all, shown []*Row
	cursor     int
	// tally is kept until a row changes, since every frame asks for it.
	tally *Tally
}

// NewList makes an empty list.
func NewList(sort Sort) *List { return &List{sort: sort, byID: map[string]*Row{}} }

// Viewer is who looks at the list.
func (l *List) Viewer() Viewer { return l.viewer }

// Names is what the list calls things.
func (l *List) Names() Names { return l.names }

// Filter is the filter in force.
func (l *List) Filter() Filter { return l.filter }

// Sort is the order in force.
func (l *List) Sort() Sort { return l.sort }

// All is every row that is held, in order.
func (l *List) All() []*Row { return l.all }

// Shown is the rows that pass the filter, in order.
func (l *List) Shown() []*Row { return l.shown }

// Row finds a row by its approval's id, or nil.
func (l *List) Row(id string) *Row { return l.byID[id] }

// Cursor is the current row's place in Shown.
func (l *List) Cursor() int { return l.cursor }

// Current is the row under the cursor, or nil if none is shown.
func (l *List) Current() *Row {
	if l.cursor < len(l.shown) {
		return l.shown[l.cursor]
	}
	return nil
}

// Identify sets who is looking and what things are called.
func (l *List) Identify(viewer Viewer, names Names) {
	l.viewer, l.names = viewer, names
	l.show(l.Current())
}

// SetFilter narrows the list. The cursor stays on its row if that still shows.
func (l *List) SetFilter(filter Filter) {
	l.filter = filter
	l.show(nil)
	l.tidy()
}

// SetSort orders the list.
func (l *List) SetSort(sort Sort) {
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
	from.New, l.Current().New = false, false
	if from.Gone != "" {
		l.remove(from)
		l.tidy()
	}
}

// Select puts the cursor on an approval, and clears the filter if that hides it.
func (l *List) Select(id string) {
	row := l.byID[id]
	if row != nil && !slices.Contains(l.shown, row) {
		l.SetFilter(Filter{})
	}
	if at := slices.Index(l.shown, row); at >= 0 && at != l.cursor {
		l.Move(at - l.cursor)
	}
}

// Add puts entries in the list, or brings their rows up to date.
func (l *List) Add(entries ...*Entry) {
	for _, entry := range entries {
		l.put(entry)
	}
	l.reorder()
}

func (l *List) put(entry *Entry) (row *Row, added bool) {
	if row = l.byID[entry.ID]; row != nil {
		row.Entry = entry
		return row, false
	}
	row = &Row{Entry: entry}
	l.byID[entry.ID] = row
	l.all = append(l.all, row)
	return row, true
}

// remove takes effect at the next tidy or reorder.
func (l *List) remove(row *Row) { delete(l.byID, row.ID) }

func (l *List) reorder() {
	slices.SortStableFunc(l.all, func(a, b *Row) int { return l.sort.Compare(a.Entry, b.Entry) })
	l.tidy()
}

// tidy drops removed rows, and those that have left and are not under the cursor.
func (l *List) tidy() {
	current := l.Current()
	l.all = slices.DeleteFunc(l.all, func(row *Row) bool {
		if row.Gone != "" && row != current && l.byID[row.ID] == row {
			l.remove(row)
		}
		return l.byID[row.ID] != row
	})
	l.show(current)
}

// show applies the filter. The kept row shows regardless, so that a poll cannot pull it from under the cursor.
func (l *List) show(keep *Row) {
	current, matches := l.Current(), l.filter.Matcher(l.viewer, l.names)
	shown := make([]*Row, 0, len(l.all))
	for _, row := range l.all {
		if row == keep || matches(row.Entry) {
			shown = append(shown, row)
		}
	}
	if at := slices.Index(shown, current); at >= 0 {
		l.cursor = at
	} else if keep == nil {
		l.cursor = 0
	}
	l.tally = nil
	l.shown, l.cursor = shown, max(min(l.cursor, len(shown)-1), 0)
}
