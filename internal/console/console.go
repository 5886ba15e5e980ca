// Package console is the terminal: raw mode, drawing, timed input, and giving all of it back to the shell.
package console

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"

	"signoff/internal/crash"
	"signoff/internal/loop"
)

const (
	// replyWait is how long the exit waits for the answers to the questions that Open asked.
	replyWait = 700 * time.Millisecond
	// restoreWait is how long a terminal that takes no output may hold up Restore.
	restoreWait = time.Second
)

// Console is the terminal, which signoff takes from the shell and gives back.
type Console struct {
	*Keyboard
	*display

	cooked   *term.State
	answered chan struct{}
	answer   func()
}

// Open takes the terminal, and asks it what it can do. The answers come as input.
func Open(in, out *os.File) (*Console, error) {
	cooked, err := term.GetState(in.Fd())
	if err != nil {
		return nil, err
	}
	keyboard := &Keyboard{File: in, repliesUntil: time.Now().Add(repliesDue)}
	c := &Console{Keyboard: keyboard, display: newDisplay(out), cooked: cooked, answered: make(chan struct{})}
	c.answer = sync.OnceFunc(func() { close(c.answered) })
	err = c.Take()
	if err == nil {
		_, err = out.WriteString(questions())
	}
	if err != nil {
		c.Restore()
		return nil, err
	}
	time.AfterFunc(replyWait, crash.Guarded(c.answer))
	return c, nil
}

// Take enters raw mode and the alternate screen.
func (c *Console) Take() error {
	_, err := term.MakeRaw(c.Fd())
	return errors.Join(err, c.enter())
}

// Restore is the one way back to the shell: on exit, on suspending and after a panic. It may be called twice.
func (c *Console) Restore() {
	// The input comes first, since that works even where output is stuck. A terminal that has gone needs neither.
	_ = term.Restore(c.Fd(), c.cooked)
	loop.Within(restoreWait, c.leave)
}

// NoteLastReply is called when the terminal has answered the last of Open's questions.
func (c *Console) NoteLastReply() {
	c.expectNoReply()
	c.answer()
}

// AwaitReplies returns once no answer is likely to spill into the shell.
func (c *Console) AwaitReplies() { <-c.answered }

// Size takes a terminal that does not know its own size for 80x24.
func (c *Console) Size() (width, height int) {
	width, height, err := term.GetSize(c.out.Fd())
	if err != nil || width == 0 || height == 0 {
		return 80, 24
	}
	return width, height
}

// WatchSize calls resized after each change of size, until ctx ends.
func WatchSize(ctx context.Context, resized func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGWINCH)
	defer signal.Stop(signals)
	for {
		// The first call covers a resize from before the signal was watched.
		resized()
		select {
		case <-signals:
		case <-ctx.Done():
			return
		}
	}
}

// UnderJobControl reports whether a shell could resume the process. Without one, as under
// `ssh -t host signoff`, the kernel drops the stop signal and Bubble Tea would wait for ever.
func UnderJobControl() bool {
	session, err := unix.Getsid(0)
	return err == nil && session != unix.Getpgrp()
}
