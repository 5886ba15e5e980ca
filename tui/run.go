// Package tui is the Inbox: the Bubble Tea program that joins keys, deployments and views.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sync/errgroup"

	"signoff/internal/config"
	"signoff/internal/console"
	"signoff/internal/crash"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/internal/loop"
	"signoff/internal/query"
)

// Options is what the Inbox runs on.
type Options struct {
	// Deployments has at least one.
	Deployments []*deployment.Deployment
	// Unopened has a sentence for each login that was asked for and could not be set up.
	Unopened []string
	// Elsewhere, if set, gives a sentence for each place where requests wait and the Inbox does not look.
	Elsewhere func(context.Context) []string

	Limit  int
	Filter query.Filter
	Sort   query.Sort
	// Searches are offered in the menu of filters.
	Searches []config.Search
	// Open is the approval to start on, if any.
	Open inbox.Key
	// Notice is shown until the first key.
	Notice string
	Quiet  bool
	// TakeBack is how long an approval of a batch or of a flagged call waits before it is sent.
	TakeBack time.Duration
}

// DefaultTakeBack is long enough to notice a slip, and too short to keep an agent waiting.
const DefaultTakeBack = 3 * time.Second

// Unfinished is a batch that the person should know about, because a decision is not known or was left unsent.
type Unfinished struct {
	*journal.Batch
	Source *inbox.Source
}

// stuckLoop is how long the exit waits for Bubble Tea.
const stuckLoop = 2 * time.Second

// Run shows the Inbox until the person quits or ctx ends.
func Run(ctx context.Context, options Options, in, out *os.File) ([]Unfinished, error) {
	term, err := console.Open(in, out)
	if err != nil {
		return nil, fmt.Errorf("the terminal failed: %w", err)
	}
	crash.OnPanic(func() {
		term.Restore()
		for _, d := range options.Deployments {
			_ = d.Drafts.Flush() // the panic is what has to be reported
		}
	})
	defer crash.OnPanic(nil)
	defer crash.Guard()

	err = show(ctx, options, term, out)
	term.Restore()
	if err != nil {
		err = fmt.Errorf("the terminal failed: %w", err)
	}
	unfinished, closeErr := closeAll(options.Deployments)
	return unfinished, errors.Join(err, closeErr)
}

func show(ctx context.Context, options Options, term *console.Console, out *os.File) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	var program *tea.Program
	ready := make(chan struct{})
	on := loop.Loop{Context: ctx, Post: func(run func()) {
		<-ready
		program.Send(watchMsg(run))
	}}
	// Bubble Tea only reads input and runs the loop, so its renderer's tick has nothing to do.
	program = tea.NewProgram(newApp(options, on, term, end),
		tea.WithInput(term.Keyboard), tea.WithOutput(out), tea.WithColorProfile(console.ColorProfile()),
		tea.WithoutRenderer(), tea.WithFPS(1), tea.WithoutSignalHandler(), tea.WithoutCatchPanics())
	close(ready)

	ended := make(chan error, 1)
	on.Go(func(context.Context) {
		_, err := program.Run()
		ended <- err
		end()
	})
	on.Go(func(ctx context.Context) {
		console.WatchSize(ctx, func() { program.Send(tea.WindowSizeMsg{}) })
	})
	on.Go(func(ctx context.Context) {
		_ = term.Run(ctx) // a failed write means that the terminal has gone
		end()
	})

	<-ctx.Done()
	on.Go(func(context.Context) {
		term.AwaitReplies()
		program.Send(tea.QuitMsg{})
	})
	select {
	case err := <-ended:
		return err
	case <-time.After(stuckLoop):
		return nil
	}
}

// closeAll closes the deployments side by side, since each gives its open calls a moment to answer.
func closeAll(deployments []*deployment.Deployment) ([]Unfinished, error) {
	batches := make([][]*journal.Batch, len(deployments))
	var closing errgroup.Group
	for i, d := range deployments {
		closing.Go(func() (err error) {
			defer crash.Guard()
			batches[i], err = d.Close()
			return err
		})
	}
	err := closing.Wait()
	var unfinished []Unfinished
	for i, d := range deployments {
		for _, batch := range batches[i] {
			unfinished = append(unfinished, Unfinished{batch, d.Source})
		}
	}
	return unfinished, err
}
