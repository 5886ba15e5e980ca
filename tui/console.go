package tui

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/term"

	"signoff/views"
)

// replyWait is how long after its questions a terminal may still answer them.
const replyWait = 700 * time.Millisecond

// console is the terminal, which signoff takes from the shell and gives back.
type console struct {
	*keyboard
	*display

	cooked *term.State
	// answered is closed by the terminal's last reply, or when it is too late for one.
	answered chan struct{}
	answer   func()
}

func openConsole(in, out *os.File) (*console, error) {
	c := &console{keyboard: &keyboard{File: in}, display: newDisplay(out), answered: make(chan struct{})}
	c.answer = sync.OnceFunc(func() { close(c.answered) })
	var err error
	if c.cooked, err = term.GetState(in.Fd()); err != nil {
		return nil, err
	}
	if err = c.take(); err == nil {
		_, err = out.WriteString(questions())
	}
	if err != nil {
		c.giveBack()
		return nil, err
	}
	time.AfterFunc(replyWait, c.answer)
	return c, nil
}

func (c *console) take() error {
	_, err := term.MakeRaw(c.Fd())
	return errors.Join(err, c.enter())
}

// giveBack restores the input first, which works even where output is stuck.
func (c *console) giveBack() {
	_ = term.Restore(c.Fd(), c.cooked) // a terminal that has gone needs no restoring
	c.leave()
}

// size takes a terminal that does not know its own for 80x24.
func (c *console) size() views.Size {
	width, height, err := term.GetSize(c.out.Fd())
	if err != nil || width == 0 || height == 0 {
		return views.Size{Width: 80, Height: 24}
	}
	return views.Size{Width: width, Height: height}
}

func (c *console) watchSize(ctx context.Context, send func(tea.Msg)) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	for {
		// The first message covers a resize from before the signal was watched.
		send(tea.WindowSizeMsg{})
		select {
		case <-resized:
		case <-ctx.Done():
			return
		}
	}
}
