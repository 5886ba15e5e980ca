// Package ptytest runs a program behind a terminal emulator, for tests that type keys and wait for a screen.
package ptytest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Patience is only ever used up by a test that fails.
const Patience = 30 * time.Second

// Terminal is a program in a pty, behind a terminal emulator.
type Terminal struct {
	StartedAt time.Time

	t      testing.TB
	cmd    *exec.Cmd
	pty    *os.File
	exited chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	wire     []byte
	readAt   time.Time
	changed  chan struct{}
	title    string
}

// Options describe the terminal.
type Options struct {
	Width, Height int
	// Silent terminals answer no query.
	Silent  bool
	Prepare func(*vt.Emulator)
}

// Start runs cmd in a pty until the test ends.
func Start(t testing.TB, cmd *exec.Cmd, options Options) *Terminal {
	t.Helper()
	term := &Terminal{
		t:        t,
		cmd:      cmd,
		exited:   make(chan struct{}),
		changed:  make(chan struct{}),
		emulator: vt.NewEmulator(options.Width, options.Height),
	}
	term.emulator.SetCallbacks(vt.Callbacks{Title: func(title string) { term.title = title }})
	term.emulator.RegisterCsiHandler('r', term.clampScrollRegion)
	if options.Prepare != nil {
		options.Prepare(term.emulator)
	}
	term.StartedAt = time.Now()
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(options.Width), Rows: uint16(options.Height)})
	require.NoError(t, err)
	// Only a non-blocking file can be closed while it is being read, which is how a test hangs up.
	syscall.ForkLock.RLock()
	fd, err := syscall.Dup(int(master.Fd()))
	syscall.CloseOnExec(fd)
	syscall.ForkLock.RUnlock()
	require.NoError(t, err)
	require.NoError(t, master.Close())
	require.NoError(t, syscall.SetNonblock(fd, true))
	term.pty = os.NewFile(uintptr(fd), "pty")

	go func() {
		for reply := make([]byte, 1024); ; {
			n, err := term.emulator.Read(reply)
			if err != nil {
				return
			}
			if !options.Silent {
				_, _ = term.pty.Write(reply[:n])
			}
		}
	}()
	go func() {
		term.readOutput()
		_ = cmd.Wait()
		close(term.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = term.pty.Close()
		<-term.exited
		_ = term.emulator.InputPipe().(io.Closer).Close()
	})
	return term
}

// clampScrollRegion does what real terminals do with a frame that was drawn before the window shrank.
// The emulator, whose own handler runs next, would panic.
func (term *Terminal) clampScrollRegion(params ansi.Params) (handled bool) {
	height := term.emulator.Height()
	if bottom, _, _ := params.Param(1, height); bottom > height {
		params[1] = ansi.Param(height)
	}
	return false
}

// wholeFrames holds back a frame that has begun and not ended, as a terminal with synchronized output does.
func wholeFrames(output []byte) []byte {
	begun := bytes.LastIndex(output, []byte(ansi.SetModeSynchronizedOutput))
	if begun > bytes.LastIndex(output, []byte(ansi.ResetModeSynchronizedOutput)) {
		return output[:begun]
	}
	return output
}

func (term *Terminal) readOutput() {
	chunk, shown := make([]byte, 64<<10), 0
	for {
		n, err := term.pty.Read(chunk)
		at := time.Now()
		term.mu.Lock()
		term.wire, term.readAt = append(term.wire, chunk[:n]...), at
		whole := wholeFrames(term.wire[shown:])
		_, _ = term.emulator.Write(whole)
		shown += len(whole)
		close(term.changed)
		term.changed = make(chan struct{})
		term.mu.Unlock()
		if err != nil {
			return
		}
	}
}

// Screen is the text on the screen now.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

// Output is every byte that the program has written.
func (term *Terminal) Output() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return string(term.wire)
}

// Resize changes the size of the window.
func (term *Terminal) Resize(width, height int) *Terminal {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.emulator.Resize(width, height)
	raw, err := term.pty.SyscallConn()
	require.NoError(term.t, err)
	require.NoError(term.t, raw.Control(func(fd uintptr) {
		err = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(width), Row: uint16(height)})
	}))
	require.NoError(term.t, err)
	return term
}

// HangUp is what sshd does when its connection drops.
func (term *Terminal) HangUp() { require.NoError(term.t, term.pty.Close()) }

// Signal sends the program a signal.
func (term *Terminal) Signal(signal os.Signal) {
	require.NoError(term.t, term.cmd.Process.Signal(signal))
}

// ExitCode waits for the program to end.
func (term *Terminal) ExitCode() int {
	term.t.Helper()
	select {
	case <-term.exited:
	case <-time.After(Patience):
		require.FailNow(term.t, "the program did not exit", "\n%s", term.Screen())
	}
	return term.cmd.ProcessState.ExitCode()
}

// Restored reports whether the program left the alternate screen and turned its modes off.
func (term *Terminal) Restored() bool {
	wire := []byte(term.Output())
	for _, mode := range []string{"1049", "2004", "1004"} {
		if bytes.LastIndex(wire, []byte("\x1b[?"+mode+"h")) > bytes.LastIndex(wire, []byte("\x1b[?"+mode+"l")) {
			return false
		}
	}
	return true
}

// WindowTitle is the title that the program set last.
func (term *Terminal) WindowTitle() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.title
}

// PID is the program's process id.
func (term *Terminal) PID() int { return term.cmd.Process.Pid }

// Freeze stops taking the program's output until thaw is called. The emulator can be examined meanwhile.
func (term *Terminal) Freeze() (emulator *vt.Emulator, thaw func()) {
	term.mu.Lock()
	return term.emulator, term.mu.Unlock
}

// ProcFile reads one of the files that Linux keeps about the program.
func (term *Terminal) ProcFile(name string) string {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", term.PID(), name))
	require.NoError(term.t, err)
	return string(data)
}
