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
	console, err := openConsole(in, out)
	if err != nil {
		return nil, fmt.Errorf("the terminal failed: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, options, console)
	m.interrupt = cancel
	// Bubble Tea's tick is left with only the clipboard and notifications to write.
	program := tea.NewProgram(m, tea.WithInput(console.keyboard), tea.WithOutput(out), tea.WithoutRenderer(), tea.WithFPS(20),
		tea.WithoutSignalHandler(),
		// Detecting the profile would start tmux as a child process.
		tea.WithColorProfile(colorProfile()))
	m.send = program.Send
	m.start()

	ended := make(chan error, 1)
	go func() {
		defer cancel()
		_, err := program.Run()
		console.giveBack()
		ended <- err
	}()
	go console.watchSize(ctx, program.Send)
	go func() {
		// A failed write means that the terminal has gone.
		defer cancel()
		_ = console.run(ctx.Done())
	}()

	<-ctx.Done()
	go func() {
		// A reply that came after the exit would spill into the shell.
		<-console.answered
		program.Send(tea.QuitMsg{})
	}()
	select {
	case err = <-ended:
	case <-time.After(stuckTerminal):
		go console.giveBack()
	}
	if err != nil {
		err = fmt.Errorf("the terminal failed: %w", err)
	}
	return m.writes.close(), errors.Join(err, m.writes.drafts.flush())
}
