package views

import "strings"

// Stream is the document as plain text for a command to print. A link that is wider than a line stays in one piece:
// the terminal wraps it by itself, and it can still be clicked and copied.
func (d Doc) Stream() string {
	var text strings.Builder
	insideLink := false
	for _, line := range d.Lines {
		if insideLink {
			line.spans = line.spans[line.gutter:]
		}
		printed := line.String()
		text.WriteString(printed)

		lastSpace := strings.LastIndexByte(printed, ' ')
		endsInLink := strings.Contains(printed[lastSpace+1:], "://") || insideLink && lastSpace < 0
		insideLink = line.wrapped && endsInLink
		if !insideLink {
			text.WriteByte('\n')
		}
	}
	return strings.TrimRight(text.String(), "\n") + "\n"
}
