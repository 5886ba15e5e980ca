package views

import (
	"fmt"
	"slices"
	"strings"
)

// The smallest terminal that signoff draws in, and the width from which the detail sits beside the list.
const (
	MinWidth  = 40
	MinHeight = 14
	wideWidth = 100
)

// Size is in cells.
type Size struct{ Width, Height int }

// Inner is the room for text inside a pane of this size.
func (s Size) Inner() Size { return Size{max(s.Width-4, 0), max(s.Height-2, 0)} }

// TooSmall reports whether a terminal of this size cannot show a step.
func (s Size) TooSmall() bool { return s.Width < MinWidth || s.Height < MinHeight }

// Split gives the sizes of the list and the detail. Where they do not fit side by side, each has it all.
func (s Size) Split() (list, detail Size, wide bool) {
	if s.Width < wideWidth {
		return s, s, false
	}
	left := min(max(s.Width*42/100, 44), 90)
	return Size{left, s.Height}, Size{s.Width - left, s.Height}, true
}

// Pane is lines in a border, with a title on top and a note below.
type Pane struct {
	Size
	Title, Note Text
	Lines       []Line
	Focused     bool
	// Flush lets the lines start at the border, so that a cursor bar sits in the margin.
	Flush bool
}

// Column is panes above one another.
type Column []Pane

// Screen is a whole frame.
type Screen struct {
	Top, Bottom []Line
	Columns     []Column
}

// Draw paints a frame.
func (t *Theme) Draw(screen Screen) string {
	var out strings.Builder
	out.Grow(16 << 10)
	bars := func(lines []Line) {
		for _, line := range lines {
			out.WriteByte(' ')
			t.paint(&out, line.spans...)
			out.WriteByte('\n')
		}
	}
	bars(screen.Top)
	height := 0
	if len(screen.Columns) > 0 {
		for _, pane := range screen.Columns[0] {
			height += pane.Height
		}
	}
	for y := range height {
		for _, column := range screen.Columns {
			top := 0
			for i := range column {
				if y >= top && y < top+column[i].Height {
					t.paneLine(&out, &column[i], y-top)
				}
				top += column[i].Height
			}
		}
		out.WriteByte('\n')
	}
	bars(screen.Bottom)
	return strings.TrimSuffix(out.String(), "\n")
}

func (t *Theme) paneLine(out *strings.Builder, pane *Pane, y int) {
	edge, style := t.border(), border
	if pane.Focused {
		style = Accent
	}
	label := func(text Text) Line {
		if len(text) == 0 {
			return Line{}
		}
		return t.Fit(slices.Concat(Plain.Of(" "), text, Plain.Of(" ")), pane.Width-4)
	}
	rule := func(label Line) string { return strings.Repeat(edge.Top, max(pane.Width-3-label.width, 0)) }
	switch y {
	case 0:
		title := label(pane.Title)
		t.paint(out, Span{edge.TopLeft + edge.Top, style})
		t.paint(out, title.spans...)
		t.paint(out, Span{rule(title) + edge.TopRight, style})
	case pane.Height - 1:
		note := label(pane.Note)
		t.paint(out, Span{edge.BottomLeft + rule(note), style})
		t.paint(out, note.spans...)
		t.paint(out, Span{edge.Bottom + edge.BottomRight, style})
	default:
		var line Line
		if y <= len(pane.Lines) {
			line = pane.Lines[y-1]
		}
		margin := " "
		if pane.Flush {
			margin = ""
		}
		t.paint(out, Span{edge.Left, style}, Span{margin, Plain})
		t.paint(out, line.spans...)
		t.paint(out, Span{strings.Repeat(" ", max(pane.Width-2-len(margin)-line.width, 0)), Plain}, Span{edge.Right, style})
	}
}

// ScrollNote says how much of a document lies above and below the lines in view.
func ScrollNote(doc Doc, top, height int) Text {
	var above, below Text
	if top > 0 {
		above = Dim.Of(fmt.Sprintf("↑ %d", top))
	}
	if rest := len(doc.Lines) - top - height; doc.Partial {
		below = Dim.Of("↓ more")
	} else if rest > 0 {
		below = Dim.Of(fmt.Sprintf("↓ %d more", rest))
	}
	return dotted(above, below)
}

// DetailTitle says which row a detail is of, where the list is not in view.
func DetailTitle(deployment Text, cursor, count int) Text {
	return dotted(deployment, PlaceNote(cursor, count))
}

// PlaceNote is the cursor's place in a list.
func PlaceNote(cursor, count int) Text {
	if count == 0 {
		return nil
	}
	return Dim.Of(fmt.Sprintf("%d of %d", cursor+1, count))
}
