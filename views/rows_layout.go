package views

import (
	"slices"
	"unicode/utf8"

	"signoff/internal/inbox"
	"signoff/internal/inspect"
)

const (
	// oneLineWidth is the width from which a row has room for all its columns.
	oneLineWidth = 64
	// rowIndent is the cells of the cursor's bar and the row's sign.
	rowIndent = 3
	// leastAsker is the cells that who asks may take in the narrowest list.
	leastAsker = 20
)

// rowCells is the parts of a row that stand in columns.
type rowCells struct{ tool, who, age Line }

// rowTable is the columns that the rows in view share, in cells.
type rowTable struct {
	*Theme
	Rows
	width, tool, who, age int
}

// Rows gives the lines of a row by its index: the tool, what it does, marks, who asks, and its age.
// A row is laid out when it is first asked for, since tall rows leave no room for most of the others.
func (t *Theme) Rows(r Rows, width int) func(int) []Line {
	table := rowTable{Theme: t, Rows: r, width: width}
	cells := make([]rowCells, len(r.Rows))
	var tools []int
	for i, row := range r.Rows {
		cells[i].tool = t.Fit(headingText(row.Entry, r.toolStyle(row)), width)
		cells[i].age = t.Fit(r.clock(row), width/4)
		table.age = max(table.age, cells[i].age.width)
		if row.IsCall() {
			tools = append(tools, cells[i].tool.width)
		}
	}
	table.tool = usualWidth(tools, width*2/5)
	// A narrow list does not spend its room on a column that never varies.
	if width >= oneLineWidth || r.Contrast.Askers() {
		table.fitAskers(cells)
	}
	lines := make([][]Line, len(r.Rows))
	return func(i int) []Line {
		if lines[i] == nil {
			lines[i] = table.row(r.Rows[i], cells[i])
		}
		return lines[i]
	}
}

func (r Rows) toolStyle(row *inbox.Row) Style {
	switch {
	case row.Gone():
		return Dim
	case row == r.Current:
		return Title
	}
	return Strong
}

// usualWidth is the width of a column. A few cells that are far wider than the rest run over it.
func usualWidth(widths []int, most int) int {
	const slack = 6
	slices.Sort(widths)
	usual := 0
	for _, width := range widths {
		if width <= min(most, widths[len(widths)/2]+slack) {
			usual = width
		}
	}
	return usual
}

// fitAskers adds branches and projects where all have room, or where nothing else tells two askers apart.
func (t *rowTable) fitAskers(cells []rowCells) {
	most := max(t.width/4, leastAsker)
	whole := make([]Line, len(cells))
	firstWhole, ambiguous, allFit := map[string]string{}, map[string]bool{}, true
	for i, row := range t.Rows.Rows {
		who, further := t.asker(row)
		cells[i].who = t.Fit(who, t.width-rowIndent)
		whole[i] = cells[i].who
		if further != nil {
			whole[i] = t.Fit(slices.Concat(who, further), t.width-rowIndent)
			allFit = allFit && whole[i].width <= most
		}
		short, long := cells[i].who.String(), whole[i].String()
		if other, seen := firstWhole[short]; seen && other != long {
			ambiguous[short] = true
		}
		firstWhole[short] = long
	}
	var widths []int
	for i := range cells {
		if allFit || ambiguous[cells[i].who.String()] {
			cells[i].who = whole[i]
		}
		widths = append(widths, cells[i].who.width)
	}
	t.who = usualWidth(widths, max(most, t.width/3))
}

// row lays out one row. Whatever has no room in its column goes on a further line.
func (t *rowTable) row(row *inbox.Row, cells rowCells) []Line {
	bar := cursorBar(row == t.Current)
	margin := t.Fit(bar.And(Plain, "  "), t.width)
	first := t.Fit(slices.Concat(bar, t.mark(row)), t.width).join(cells.tool)
	var tags []Line
	for _, tag := range t.tags(row) {
		tags = append(tags, t.Wrap(tag, t.width-rowIndent, 4)...)
	}

	var right Line
	if who := max(cells.who.width, t.who); who > 0 && first.width+who+2*columnGap+t.age <= t.width {
		right = cells.who
		right.pad(who + columnGap)
	} else if cells.who.width > 0 {
		tags = append(tags, cells.who)
	}
	right.pad(right.width + t.age - cells.age.width)
	right = right.join(cells.age)
	end := t.width - right.width - columnGap
	if first.width > end {
		first = t.Fit(Text(first.spans), end)
	}

	var middle, second Line
	lead := leadWidth(row.Headline())
	if lead > 0 && first.width+columnGap+lead > end {
		second, tags = t.middle(row, tags, t.width-rowIndent)
	} else {
		first.pad(min(max(first.width, rowIndent+t.tool)+columnGap, end-lead))
		middle, tags = t.middle(row, tags, end-first.width)
	}
	first = first.join(middle)
	first.pad(t.width - right.width)
	lines := []Line{first.join(right)}
	if second.width > 0 {
		lines = append(lines, margin.join(second))
	}
	for _, line := range flow(tags, t.width-rowIndent) {
		lines = append(lines, margin.join(line))
	}
	return lines
}

// middle is what a row does, and after it its marks and how it closed. It gives back those that have no room.
func (t *rowTable) middle(row *inbox.Row, tags []Line, room int) (line Line, rest []Line) {
	const leastRationale = 16
	headline := row.Headline()
	lead := leadWidth(headline)
	if why, how := t.closedAs(row); why != nil || how != nil {
		// A long rationale gives way to the decider's name.
		whole := t.width - rowIndent
		by := t.Fit(how, whole)
		if why != nil {
			beside := room - lead - joined(append(slices.Clip(tags), by)).width - columnGap
			rationale := t.Fit(why, max(whole-by.width-columnGap, leastRationale))
			if rationale.width > beside && beside >= 2*leastRationale {
				rationale = t.Fit(why, beside)
			}
			tags = append(tags, rationale)
		}
		if by.width > 0 {
			tags = append(tags, by)
		}
	}
	marks := joined(tags)
	if lead+marks.width > room {
		marks, rest = Line{}, tags
	} else if marks.width > 0 {
		room -= marks.width + columnGap
	}
	line = t.Fit(headlineText(shortened(headline, t.Contrast.Neighbours(row.Entry), room)), room)
	return joined([]Line{line, marks}), rest
}

// leadWidth is the cells that a headline needs to be of use.
func leadWidth(headline inspect.Headline) int {
	const longestText, leastUseful = 18, 20
	lead := leadOf(headline)
	width := lengthOf(lead...)
	if len(lead) > 0 {
		width -= max(utf8.RuneCountInString(lead[0].Text)-longestText, 0)
	}
	if len(lead) < len(headline) {
		width += len(" .")
	}
	return max(width, min(lengthOf(headline...), leastUseful))
}

// joined puts the parts that are not empty on one line, a gap apart.
func joined(parts []Line) Line {
	var line Line
	for _, part := range parts {
		if line.width > 0 && part.width > 0 {
			line.pad(line.width + columnGap)
		}
		line = line.join(part)
	}
	return line
}

// flow puts as many whole parts on each line as fit.
func flow(parts []Line, width int) []Line {
	var lines []Line
	for _, part := range parts {
		if last := len(lines) - 1; last >= 0 && lines[last].width+columnGap+part.width <= width {
			lines[last] = joined([]Line{lines[last], part})
		} else {
			lines = append(lines, part)
		}
	}
	return lines
}
