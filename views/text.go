package views

import (
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"signoff/internal/safetext"
)

// Span is some text in one style.
type Span struct {
	Text  string
	Style Style
}

// Text is spans that may hold anything, remote text included.
type Text []Span

// Of makes text in this style.
func (s Style) Of(text string) Text { return Text{{text, s}} }

// And adds to the text.
func (t Text) And(style Style, text string) Text { return append(slices.Clip(t), Span{text, style}) }

// dotted joins the parts that are not empty.
func dotted(parts ...Text) Text { return separated(Span{" · ", Dim}, parts...) }

// spaced joins them two cells apart.
func spaced(parts ...Text) Text { return separated(Span{"  ", Plain}, parts...) }

func separated(separator Span, parts ...Text) Text {
	var joined Text
	for _, part := range parts {
		if len(part) == 0 || len(part) == 1 && part[0].Text == "" {
			continue
		}
		if len(joined) > 0 {
			joined = append(joined, separator)
		}
		joined = append(joined, part...)
	}
	return joined
}

// Line is text that is safe to draw, measured in cells.
type Line struct {
	spans []Span
	width int
	// gutter counts the leading spans that are layout, and wrapped is true if the text goes on below.
	gutter  int
	wrapped bool
}

// String is the line without styles.
func (l Line) String() string {
	var text strings.Builder
	(&Theme{}).paint(&text, l.spans...)
	return text.String()
}

// Content is String without the label or the sign that leads the line.
func (l Line) Content() string { return Line{spans: l.spans[l.gutter:]}.String() }

func (l *Line) add(text string, style Style, width int) {
	if text != "" {
		l.spans, l.width = append(l.spans, Span{text, style}), l.width+width
	}
}

func (l Line) join(right Line) Line {
	return Line{spans: slices.Concat(l.spans, right.spans), width: l.width + right.width}
}

// after puts a label before a line, as its gutter.
func (l Line) after(label Line) Line {
	whole := label.join(l)
	whole.gutter, whole.wrapped = len(label.spans), l.wrapped
	return whole
}

func (l *Line) pad(width int) {
	if gap := width - l.width; gap > 0 {
		l.add(strings.Repeat(" ", gap), Plain, gap)
	}
}

// blank is a margin of so many cells.
func blank(width int) (line Line) {
	line.pad(width)
	return line
}

// piece is a safe span. A break is a line end, with the mark that stands for it on a single line.
type piece struct {
	Span
	isBreak bool
}

func (t *Theme) pieces(text Text) iter.Seq[piece] {
	if !t.showsSecrets {
		text = text.masked()
	}
	return func(yield func(piece) bool) {
		for _, span := range text {
			for part := range safetext.Pieces(span.Text) {
				p := piece{Span{part.Text, span.Style}, part.Kind == safetext.Break}
				if part.Kind == safetext.Hidden {
					p.Style = flagged
				} else if part.Kind != safetext.Plain {
					p.Style = Dim
				}
				if t.ASCII {
					p.Text = toASCII(p.Span)
				}
				parts := []piece{p}
				if t.Widths == ansi.WcWidth && !t.Stream {
					parts = unjoin(parts[:0], p)
				}
				for _, part := range parts {
					if !yield(part) {
						return
					}
				}
			}
		}
	}
}

// unjoin appends a piece with its compound emoji taken apart, and a mark between their parts. Terminals
// that do not say how they measure such emoji disagree on it, which would shift everything after one.
func unjoin(parts []piece, p piece) []piece {
	const joiner, emojiStyle, firstTone, lastTone = '\u200d', '\ufe0f', 0x1f3fb, 0x1f3ff
	start := 0
	var previous rune
	for i, r := range p.Text {
		tone := r >= firstTone && r <= lastTone && previous != 0
		joins := r == joiner && (previous == emojiStyle || unicode.IsSymbol(previous))
		previous = r
		if !tone && !joins && r != emojiStyle {
			continue
		}
		parts = append(parts, piece{Span: Span{p.Text[start:i], p.Style}})
		if r != emojiStyle {
			parts = append(parts, piece{Span: Span{"+", Dim}})
		}
		start = i
		if !tone {
			start += utf8.RuneLen(r)
		}
	}
	p.Text = p.Text[start:]
	return append(parts, p)
}

// toASCII spells out what an 8-bit terminal would garble, or take for C1 controls.
func toASCII(span Span) string {
	if !span.Style.isData() {
		span.Text = asciiGlyphs.Replace(span.Text)
	}
	var ascii strings.Builder
	for _, r := range span.Text {
		if r > unicode.MaxASCII {
			ascii.WriteString(safetext.Spell(r))
		} else {
			ascii.WriteRune(r)
		}
	}
	return ascii.String()
}

// cut gives the longest start of safe text that fits, and its width.
func (t *Theme) cut(text string, room int) (head string, width int) {
	end := 0
	for end < len(text) {
		size, cells := 1, 1
		if text[end] >= utf8.RuneSelf || end+1 < len(text) && text[end+1] >= utf8.RuneSelf {
			var cluster string
			cluster, cells = ansi.FirstGraphemeCluster(text[end:], t.Widths)
			size = len(cluster)
		}
		if width+cells > room {
			break
		}
		end, width = end+size, width+cells
	}
	return text[:end], width
}

// Fit puts text on one line, with a mark where it is cut.
func (t *Theme) Fit(text Text, width int) Line {
	line, whole := t.fill(text, width)
	if !whole && width > 0 {
		line, _ = t.fill(text, width-1)
		line.add(t.glyph("…"), Dim, 1)
	}
	return line
}

// padded is Fit for a column, which the line then fills.
func (t *Theme) padded(text Text, width int) Line {
	line := t.Fit(text, width)
	line.pad(width)
	return line
}

func (t *Theme) fill(text Text, width int) (line Line, whole bool) {
	if !t.showsSecrets {
		// Only what could reach the line is searched for secrets.
		const bytesPerCell, longestSecret = 32, 4 << 10
		text = text.clipped(longestSecret + bytesPerCell*min(max(width, 0), math.MaxUint16))
	}
	line.spans = make([]Span, 0, len(text)+3)
	for p := range t.pieces(text) {
		head, cells := t.cut(p.Text, width-line.width)
		line.add(head, p.Style, cells)
		if len(head) < len(p.Text) {
			return line, false
		}
	}
	return line, true
}

func (t *Theme) glyph(glyph string) string {
	if t.ASCII {
		return asciiGlyphs.Replace(glyph)
	}
	return glyph
}

// Spread puts left and right at the ends of a line. The left gives way first.
func (t *Theme) Spread(left, right Text, width int) Line {
	tail := t.Fit(right, width)
	line := t.Fit(left, width-tail.width-min(tail.width, 1))
	if width > math.MaxUint16 {
		// No terminal is this wide. It is a pipe, whose lines have no end to reach for.
		width = line.width + 2 + tail.width
	}
	line.pad(width - tail.width)
	return line.join(tail)
}

// Wrap puts text on up to most lines, with a mark where it is cut.
func (t *Theme) Wrap(text Text, width, most int) []Line {
	w := t.writer(width, most+1)
	w.para(text)
	if len(w.lines) > most && most > 0 {
		w.lines[most-1] = t.Fit(Text(w.lines[most-1].spans).And(Dim, " …"), width)
	}
	return w.lines[:min(len(w.lines), max(most, 0))]
}

// cell is text in a column so many cells wide, or in all that is left.
type cell struct {
	text  Text
	cells int
}

func (t *Theme) columns(width int, cells ...cell) Line {
	var line Line
	for _, c := range cells {
		room := width - line.width
		part := t.Fit(c.text, room)
		if c.cells > 0 {
			room = min(room, c.cells)
			part = t.Fit(c.text, room-1)
			part.pad(room)
		}
		line = line.join(part)
	}
	return line
}
