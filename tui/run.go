// Package tui is the Inbox: the Bubble Tea program that joins keys, reads and decisions to the views.
package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"signoff/client"
	"signoff/internal/inbox"
)

// Options is what the Inbox runs on.
type Options struct {
	API *client.Client
	// Deployment names the runtime in the header and in every step.
	Deployment string
	// Origin says where the login came from.
	Origin string
	// JournalDir gives the folder for a viewer's journal and drafts.
	JournalDir func(inbox.Viewer) string
	// Link gives the text that opens an approval.
	Link func(approvalID string) string

	Poll   time.Duration
	Limit  int
	Filter inbox.Filter
	Sort   inbox.Sort
	// OpenID is the approval to start on.
	OpenID string
	// Notice is shown until the first key.
	Notice string
	Quiet  bool
}

const (
	// Alternate scroll turns the wheel into arrow keys without capturing the mouse, so text can still be selected.
	enterModes = "\x1b[?1007h" + "\x1b[22;2t"
	leaveModes = "\x1b[?1007l" + "\x1b[23;2t"
	// stuckTerminal is how long a terminal that takes no output may hold up the exit.
	stuckTerminal = 2 * time.Second
)

// Run shows the Inbox until the person quits or ctx ends. It returns the batches that they
// should know about, because a decision is not known or was left unsent.
func Run(ctx context.Context, options Options, in, out *os.File) ([]*inbox.Batch, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, options, &keyboard{File: in})
	m.interrupt = cancel
	program := tea.NewProgram(m,
		tea.WithInput(m.keyboard), tea.WithOutput(out), tea.WithFPS(120), tea.WithoutSignalHandler(),
		// Detecting the profile would start tmux as a child process.
		tea.WithColorProfile(colorProfile()))
	m.send = program.Send

	ended := make(chan error, 1)
	go func() {
		_, _ = io.WriteString(out, enterModes) // a terminal that fails here fails Run too
		_, err := program.Run()
		_, _ = io.WriteString(out, leaveModes)
		ended <- err
	}()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
		go program.Quit()
		select {
		case <-ended:
		case <-time.After(stuckTerminal):
		}
	}
	cancel()
	if err != nil {
		err = fmt.Errorf("the terminal failed: %w", err)
	}
	return m.writes.close(), errors.Join(err, m.writes.drafts.flush())
}

func colorProfile() colorprofile.Profile {
	switch term := os.Getenv("TERM"); {
	case os.Getenv("NO_COLOR") != "", strings.HasPrefix(term, "vt"):
		return colorprofile.ASCII
	default:
		return max(colorprofile.Env(os.Environ()), colorprofile.ANSI)
	}
}

// asciiOnly trusts an unset locale to be UTF-8, as it nearly always is in containers and over SSH.
func asciiOnly() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "utf8"))
	return !strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
}

// noticeSequence is a desktop notification in the dialect of this terminal.
func noticeSequence(text string) string {
	sequence := ansi.Notify("signoff: " + text)
	if term := os.Getenv("TERM"); strings.HasPrefix(term, "rxvt") || os.Getenv("VTE_VERSION") != "" {
		sequence = ansi.URxvtExt("notify", "signoff", text)
	}
	if os.Getenv("TMUX") != "" {
		return ansi.TmuxPassthrough(sequence)
	}
	return sequence
}
