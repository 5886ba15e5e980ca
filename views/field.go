package views

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// FieldLine is one line of a field as it is wrapped. Start is where it begins in the text, in bytes.
type FieldLine struct {
	Start int
	Text  string
}

// WrapField breaks the text of a field at its line ends and, where it can, after spaces. It drops no character
// but those line ends, and leaves a cell for the cursor after each line.
func (t *Theme) WrapField(text string, width int) []FieldLine {
	var lines []FieldLine
	start := 0
	for paragraph := range strings.SplitSeq(text, "\n") {
		for {
			head := t.fieldHead(paragraph, max(width-1, 1))
			lines = append(lines, FieldLine{start, head})
			start += len(head)
			paragraph = paragraph[len(head):]
			if paragraph == "" {
				break
			}
		}
		start++
	}
	return lines
}

// fieldHead gives the start of a paragraph that goes on one line. It is empty only if the paragraph is.
func (t *Theme) fieldHead(paragraph string, width int) string {
	head, _ := t.cut(paragraph, width)
	// Characters that are spelled out take more room than they measure.
	for head != "" && t.Cells(head) > width {
		_, size := utf8.DecodeLastRuneInString(head)
		head = head[:len(head)-size]
	}
	if head == "" {
		head, _ = ansi.FirstGraphemeCluster(paragraph, t.Widths)
	}
	space := strings.LastIndexByte(head, ' ')
	if len(head) < len(paragraph) && space >= 0 {
		return head[:space+1]
	}
	return head
}

// Cells is the room that text takes when it is drawn on one line.
func (t *Theme) Cells(text string) int {
	const unlimited = 1 << 30
	return t.WithSecrets().Fit(Data.Of(text), unlimited).width
}
