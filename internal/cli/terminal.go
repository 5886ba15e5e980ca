package cli

import (
	"io"
	"os"

	"github.com/charmbracelet/x/term"
)

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}
