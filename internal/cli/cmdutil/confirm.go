package cmdutil

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"signoff/internal/console"
	"signoff/internal/loop"
	"signoff/internal/safetext"
)

// quietBeforeAsking is long enough for keys that are on their way over SSH, and for a held key to repeat.
const quietBeforeAsking = 300 * time.Millisecond

var errDeclined = errors.New("nothing was sent")

// RequireAsking fails early where a question could not be put and --yes is not given.
func RequireAsking(yes bool) error {
	if !yes && (!IsTerminal(os.Stdin) || !IsTerminal(os.Stderr)) {
		return Misuse("there is no terminal to ask on, so nothing was sent: pass --yes to go ahead without being asked")
	}
	return nil
}

// Confirm puts a question whose default is no. Only what is typed after the question counts as its answer.
func Confirm(cmd *cobra.Command, question string) error {
	ctx, out := cmd.Context(), cmd.ErrOrStderr()
	typedAhead, err := discardInput(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", errDeclined, err)
	}
	if typedAhead {
		fmt.Fprintln(out, "What you typed before this question does not count.")
	}
	fmt.Fprintf(out, "%s [y/N] ", safetext.Line(question))
	var answer string
	err = loop.Await(ctx, 0, func() error {
		answer, _ = bufio.NewReader(os.Stdin).ReadString('\n') // the end of input is a no
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w: %w", errDeclined, err)
	}
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errDeclined
	}
	return nil
}

// discardInput reads the terminal until it has been quiet for a moment, and reports whether anything came.
func discardInput(ctx context.Context) (discarded bool, err error) {
	const ctrlC = 3
	// Only raw mode hands over a line that has no Enter yet.
	state, err := term.MakeRaw(os.Stdin.Fd())
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, term.Restore(os.Stdin.Fd(), state)) }()

	keys := make([]byte, 4096)
	for ctx.Err() == nil {
		waiting, err := console.InputWithin(os.Stdin, quietBeforeAsking)
		if err != nil || !waiting {
			return discarded, err
		}
		count, err := os.Stdin.Read(keys)
		if err != nil {
			return discarded, err
		}
		if bytes.IndexByte(keys[:count], ctrlC) >= 0 {
			return true, errors.New("interrupted")
		}
		discarded = true
	}
	return discarded, context.Cause(ctx)
}
