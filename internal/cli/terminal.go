package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"signoff/internal/safetext"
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
	var text strings.Builder
	for _, line := range layout(&views.Theme{Stream: true}, terminalWidth(out), math.MaxInt).Lines {
		text.WriteString(line.String() + "\n")
	}
	_, err := io.WriteString(out, strings.TrimRight(text.String(), "\n")+"\n")
	return err
}

// requireAsking fails early where a question could not be put and --yes is not given.
func requireAsking(yes bool) error {
	if !yes && (!term.IsTerminal(os.Stdin.Fd()) || !isTerminal(os.Stderr)) {
		return misuse("there is no terminal to ask on, so nothing was sent: pass --yes to go ahead without being asked")
	}
	return nil
}

// confirm puts a question whose default is no.
func confirm(cmd *cobra.Command, question string) error {
	fmt.Fprintf(cmd.ErrOrStderr(), "%s [y/N] ", safetext.Line(question))
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // the end of input is a no
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
		return errDeclined
	case <-cmd.Context().Done():
		return fmt.Errorf("%w: %w", errDeclined, context.Cause(cmd.Context()))
	}
}

var errDeclined = errors.New("nothing was sent")
