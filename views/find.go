package views

import (
	"slices"
	"strings"
)

// Index is a document's text in lower case, with wrapped lines joined again.
type Index struct {
	text string
	// starts holds where each line begins.
	starts []int
}

// NewIndex makes a document searchable.
func NewIndex(doc Doc) *Index {
	var text strings.Builder
	starts := make([]int, len(doc.Lines))
	for i, line := range doc.Lines {
		starts[i] = text.Len()
		spans := line.spans
		if i > 0 && doc.Lines[i-1].wrapped {
			spans = spans[line.gutter:]
		}
		for _, span := range spans {
			text.WriteString(strings.ToLower(span.Text))
		}
		if !line.wrapped {
			text.WriteByte('\n')
		}
	}
	return &Index{text.String(), starts}
}

// Find gives the lines on which a match starts, in any letter case.
func (x *Index) Find(query string) []int {
	query = strings.ToLower(query)
	var found []int
	for line := 0; line < len(x.starts) && query != ""; line++ {
		at := strings.Index(x.text[x.starts[line]:], query)
		if at < 0 {
			break
		}
		after, _ := slices.BinarySearch(x.starts, x.starts[line]+at+1)
		line = after - 1
		found = append(found, line)
	}
	return found
}

// Highlight marks the matches that lie within one span of each line.
func Highlight(lines []Line, query string) []Line {
	query = strings.ToLower(query)
	if query == "" {
		return lines
	}
	marked := slices.Clone(lines)
	for i, line := range marked {
		var spans []Span
		for _, span := range line.spans {
			// Lower case can change a text's length, and with it the offsets.
			lower := strings.ToLower(span.Text)
			for len(lower) == len(span.Text) {
				before, _, found := strings.Cut(lower, query)
				if !found {
					break
				}
				end := len(before) + len(query)
				spans = append(spans, Span{span.Text[:len(before)], span.Style}, Span{span.Text[len(before):end], matched})
				span.Text, lower = span.Text[end:], lower[end:]
			}
			spans = append(spans, span)
		}
		marked[i].spans = spans
	}
	return marked
}
