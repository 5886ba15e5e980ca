package cli

import (
	"io"
	"math"
	"os"

	"github.com/charmbracelet/x/term"

	"signoff/views"
)

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

// terminalWidth is so large for a pipe that no line is wrapped.
func terminalWidth(out io.Writer) int {
	if file, ok := out.(*os.File); ok {
		if width, _, err := term.GetSize(file.Fd()); err == nil && width > 0 {
			return width
		}
	}
	return math.MaxInt32
}

// printLayout writes a whole document as plain text.
func printLayout(out io.Writer, layout views.Layout) error {
	doc := layout(&views.Theme{Stream: true}, terminalWidth(out), math.MaxInt)
	_, err := io.WriteString(out, doc.Stream())
	return err
}
