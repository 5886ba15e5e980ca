// Package tui is the Inbox: the Bubble Tea program that joins keys, reads and decisions to the views.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"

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

// stuckTerminal is how long a terminal that takes no output may hold up the exit.
const stuckTerminal = 2 * time.Second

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
		setModes(out, enterModes)
		_, err := program.Run()
		setModes(out, leaveModes)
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
