package cmdutil

import (
	"io"
	"math"
	"os"

	"github.com/charmbracelet/x/term"

	"signoff/views"
)

// IsTerminal is false for a pipe or a file.
func IsTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

// TerminalWidth is so large for a pipe that no line is wrapped.
func TerminalWidth(out io.Writer) int {
	if file, ok := out.(*os.File); ok {
		if width, _, err := term.GetSize(file.Fd()); err == nil && width > 0 {
			return width
		}
	}
	return math.MaxInt32
}

// PrintLayout writes a whole document as plain text.
func PrintLayout(out io.Writer, layout views.Layout) error {
	doc := layout(&views.Theme{Stream: true}, TerminalWidth(out), math.MaxInt)
	_, err := io.WriteString(out, doc.Stream())
	return err
}
