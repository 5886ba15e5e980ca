package views

import (
	"slices"
	"strings"
)

// Doc is text laid out for one width. A huge one is laid out only as far as was asked.
type Doc struct {
	Lines []Line
	// Partial is true if there is more to lay out.
	Partial bool
	// RequestEnd is the line after the last of what is being approved.
	RequestEnd int
	// FindingsEnd is the line after the last finding, or 0 if there is none.
	FindingsEnd int
	// Changes holds the line on which each change of a diff starts, as far as it is laid out.
	Changes []int
}

// InView gives the lines for a pane.
func (d Doc) InView(top, height int) []Line { return d.Lines[top:min(top+height, len(d.Lines))] }

// Layout lays out at least so many lines of a document, or all there are.
type Layout func(t *Theme, width, lines int) Doc

// writer lays out a document, and ignores what comes after its limit.
type writer struct {
	*Theme
	width, limit int
	lines        []Line
	requestEnd   int
	findingsEnd  int
	changes      []int
	// asideLines counts the lines that hold only the conversation's word on a call.
	asideLines int
}

func (t *Theme) writer(width, limit int) *writer {
	// The widest cluster must fit on a line, or wrapping would never get past it.
	return &writer{Theme: t, width: max(width, 2), limit: limit}
}

func layout(write func(*writer)) Layout {
	return func(t *Theme, width, lines int) Doc {
		w := t.writer(width, lines)
		write(w)
		partial := w.full()
		if last := len(w.lines) - 1; !partial && last >= 0 && w.lines[last].width == 0 {
			w.lines = w.lines[:last]
		}
		return Doc{
			Lines: w.lines, Partial: partial, RequestEnd: w.requestEnd, FindingsEnd: w.findingsEnd, Changes: w.changes,
		}
	}
}

func (w *writer) full() bool { return len(w.lines) >= w.limit }

func (w *writer) put(line Line) {
	if !w.full() {
		w.lines = append(w.lines, line)
	}
}

// gap leaves one blank line, however often it is called.
func (w *writer) gap() {
	if len(w.lines) > 0 && w.lines[len(w.lines)-1].width > 0 {
		w.put(Line{})
	}
}

// section draws no rule: across a pane, one costs as many bytes as the text below it.
func (w *writer) section(title string) {
	w.gap()
	w.put(w.Fit(heading.Of(title), w.width))
}

func (w *writer) para(text Text) { w.hang(gutters{}, text) }

// labelled writes text beside a label that takes a fixed number of cells.
func (w *writer) labelled(label Text, cells int, text Text) {
	w.hang(beside(w.padded(label, min(cells, w.width/2))), text)
}

// gutters start a paragraph's first line, each later line of its own, and each wrapped line.
type gutters struct{ first, later, wrapped Line }

func beside(first Line) gutters {
	margin := blank(first.width)
	return gutters{first, margin, margin}
}

// hang wraps text at spaces where it can. It drops no character, not even those spaces.
func (w *writer) hang(g gutters, text Text) {
	start := func(gutter Line) Line {
		return Line{spans: slices.Clip(gutter.spans), width: gutter.width, gutter: len(gutter.spans)}
	}
	line := start(g.first)
	for p := range w.pieces(text) {
		if p.isBreak {
			w.put(line)
			line, p.Text = start(g.later), ""
		}
		for rest := p.Text; rest != "" && !w.full(); {
			head, cells := w.cut(rest, w.width-line.width)
			if len(head) < len(rest) {
				head, cells = w.breakAt(line, p.Style, head, rest)
			}
			line.add(head, p.Style, cells)
			rest = rest[len(head):]
			if rest != "" {
				line.wrapped = true
				w.put(line)
				line = start(g.wrapped)
			}
		}
		if w.full() {
			return
		}
	}
	w.put(line)
}

// breakAt shortens the head of text that overflows a line to where it is best broken.
func (w *writer) breakAt(line Line, style Style, head, text string) (string, int) {
	begun := len(line.spans) > line.gutter
	if space := strings.LastIndexByte(head, ' '); space >= 0 {
		head = head[:space+1]
	} else if begun && (style == flagged || strings.HasSuffix(line.spans[len(line.spans)-1].Text, " ")) {
		return "", 0
	} else if !begun && head == "" {
		// A cluster wider than the whole line goes out a character at a time.
		head = string([]rune(text[:min(len(text), 4)])[:1])
	}
	return head, w.Widths.StringWidth(head)
}
