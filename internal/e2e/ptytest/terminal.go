// Package ptytest runs a program behind a terminal emulator, for tests that type keys and wait for a screen.
package ptytest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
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

// Until waits for a state of the screen, and gives the time of the read that brought it.
func (term *Terminal) Until(what string, reached func(screen string) bool) time.Time {
	term.t.Helper()
	timeout := time.After(Patience)
	for {
		term.mu.Lock()
		screen, at, changed := term.emulator.String(), term.readAt, term.changed
		term.mu.Unlock()
		if reached(screen) {
			return at
		}
		select {
		case <-changed:
		case <-timeout:
			require.FailNow(term.t, "the screen never showed "+what, "\n%s", screen)
		}
	}
}

// Shows finds text even where it wraps inside a pane, or in the middle of a word at the terminal's edge.
func Shows(screen, text string) bool {
	if strings.Contains(screen, text) || strings.Contains(strings.ReplaceAll(screen, "\n", ""), text) {
		return true
	}
	var whole, right []string
	for line := range strings.Lines(screen) {
		whole = append(whole, strings.Fields(strings.ReplaceAll(line, "│", " "))...)
		if _, pane, split := strings.Cut(line, "││"); split {
			right = append(right, strings.Fields(strings.ReplaceAll(pane, "│", " "))...)
		}
	}
	return strings.Contains(strings.Join(whole, " "), text) || strings.Contains(strings.Join(right, " "), text)
}

// Sees waits until the screen shows all the texts.
func (term *Terminal) Sees(texts ...string) *Terminal {
	term.t.Helper()
	term.Until(`"`+strings.Join(texts, `" and "`)+`"`, func(screen string) bool {
		for _, text := range texts {
			if !Shows(screen, text) {
				return false
			}
		}
		return true
	})
	return term
}

// SeesNo waits until the text has left the screen.
func (term *Terminal) SeesNo(text string) *Terminal {
	term.t.Helper()
	term.Until(`a state without "`+text+`"`, func(screen string) bool { return !Shows(screen, text) })
	return term
}

// CursorOn waits until the row under the cursor holds the text.
func (term *Terminal) CursorOn(text string) *Terminal {
	term.t.Helper()
	term.Until("the cursor on "+text, func(screen string) bool {
		for line := range strings.Lines(screen) {
			if row, _, _ := strings.Cut(line, "││"); strings.HasPrefix(row, "│▌") && strings.Contains(row, text) {
				return true
			}
		}
		return false
	})
	return term
}

// Wrote waits for bytes on the wire.
func (term *Terminal) Wrote(sequence string) *Terminal {
	term.t.Helper()
	term.Until("the sequence "+sequence, func(string) bool { return strings.Contains(term.Output(), sequence) })
	return term
}

// Press sends the keys in one write.
func (term *Terminal) Press(keys ...string) *Terminal {
	term.t.Helper()
	_, err := term.pty.WriteString(strings.Join(keys, ""))
	require.NoError(term.t, err)
	return term
}

// Paste sends text as a bracketed paste.
func (term *Terminal) Paste(text string) *Terminal {
	return term.Press("\x1b[200~", text, "\x1b[201~")
}

// KeyPause is the gap that a person leaves around a key. It is part of the input, not a wait for the program.
const KeyPause = 60 * time.Millisecond

// Tab is pressed on its own. In a burst it would be pasted text.
func (term *Terminal) Tab(thenSees string) *Terminal {
	return term.Alone("\t", func(screen string) bool { return Shows(screen, thenSees) })
}

// Enter confirms what is open, as a person would: again, if a busy machine merged it with other input.
func (term *Terminal) Enter() *Terminal {
	term.t.Helper()
	term.Until("something to confirm", func(screen string) bool { return strings.Contains(Footer(screen), "enter ") })
	asked := Footer(term.Screen())
	return term.Alone("\r", func(screen string) bool {
		return Footer(screen) != asked || Shows(screen, "Nothing was sent")
	})
}

// Alone presses one key after a pause, and again until the screen shows that it counted.
func (term *Terminal) Alone(key string, took func(screen string) bool) *Terminal {
	term.t.Helper()
	for range 10 {
		time.Sleep(KeyPause)
		term.Press(key)
		for deadline := time.Now().Add(Patience / 10); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
			if took(term.Screen()) {
				return term
			}
		}
	}
	require.FailNow(term.t, "the key never counted", "%q\n%s", key, term.Screen())
	return term
}

// Footer is the last line of a screen.
func Footer(screen string) string {
	screen = strings.TrimRight(screen, " \n")
	return screen[strings.LastIndexByte(screen, '\n')+1:]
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
