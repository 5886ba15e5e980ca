package e2e

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// patience is only ever used up by a test that fails.
const patience = 30 * time.Second

// Keys as a terminal sends them. esc is in the form that cannot be taken for the start of a sequence.
const (
	esc      = "\x1b[27u"
	pageDown = "\x1b[6~"
	down     = "\x1b[B"
	focusIn  = "\x1b[I"
	ctrlC    = "\x03"
	ctrlJ    = "\n"
	ctrlR    = "\x12"
	ctrlU    = "\x15"
	ctrlZ    = "\x1a"
)

// terminal is a program in a pty, behind a terminal emulator.
type terminal struct {
	t         testing.TB
	cmd       *exec.Cmd
	pty       *os.File
	exited    chan struct{}
	startedAt time.Time

	mu       sync.Mutex
	emulator *vt.Emulator
	wire     []byte
	readAt   time.Time
	changed  chan struct{}
	title    string
}

type terminalOptions struct {
	width, height int
	// silent terminals answer no query.
	silent  bool
	prepare func(*vt.Emulator)
}

func startTerminal(t testing.TB, cmd *exec.Cmd, options terminalOptions) *terminal {
	t.Helper()
	term := &terminal{t: t, cmd: cmd, exited: make(chan struct{}), changed: make(chan struct{}), emulator: vt.NewEmulator(options.width, options.height)}
	term.emulator.SetCallbacks(vt.Callbacks{Title: func(title string) { term.title = title }})
	if options.prepare != nil {
		options.prepare(term.emulator)
	}
	term.startedAt = time.Now()
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(options.width), Rows: uint16(options.height)})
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
			if !options.silent {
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

func (term *terminal) readOutput() {
	for chunk := make([]byte, 64<<10); ; {
		n, err := term.pty.Read(chunk)
		at := time.Now()
		term.mu.Lock()
		term.wire, term.readAt = append(term.wire, chunk[:n]...), at
		_, _ = term.emulator.Write(chunk[:n])
		close(term.changed)
		term.changed = make(chan struct{})
		term.mu.Unlock()
		if err != nil {
			return
		}
	}
}

func (term *terminal) screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

// output is every byte that the program has written.
func (term *terminal) output() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return string(term.wire)
}

// until waits for a state of the screen, and gives the time of the read that brought it.
func (term *terminal) until(what string, reached func(screen string) bool) time.Time {
	term.t.Helper()
	timeout := time.After(patience)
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

// shows finds text even where it wraps inside a pane.
func shows(screen, text string) bool {
	if strings.Contains(screen, text) {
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

func (term *terminal) sees(texts ...string) *terminal {
	term.t.Helper()
	term.until(`"`+strings.Join(texts, `" and "`)+`"`, func(screen string) bool {
		for _, text := range texts {
			if !shows(screen, text) {
				return false
			}
		}
		return true
	})
	return term
}

func (term *terminal) seesNo(text string) *terminal {
	term.t.Helper()
	term.until(`a state without "`+text+`"`, func(screen string) bool { return !shows(screen, text) })
	return term
}

// cursorOn waits until the row under the cursor holds the text.
func (term *terminal) cursorOn(text string) *terminal {
	term.t.Helper()
	term.until("the cursor on "+text, func(screen string) bool {
		for line := range strings.Lines(screen) {
			if row, _, _ := strings.Cut(line, "││"); strings.HasPrefix(row, "│▌") && strings.Contains(row, text) {
				return true
			}
		}
		return false
	})
	return term
}

// wrote waits for bytes on the wire.
func (term *terminal) wrote(sequence string) *terminal {
	term.t.Helper()
	term.until("the sequence "+sequence, func(string) bool { return strings.Contains(term.output(), sequence) })
	return term
}

func (term *terminal) press(keys ...string) *terminal {
	term.t.Helper()
	_, err := term.pty.WriteString(strings.Join(keys, ""))
	require.NoError(term.t, err)
	return term
}

func (term *terminal) paste(text string) *terminal { return term.press("\x1b[200~", text, "\x1b[201~") }

// personsPause is the gap that a person leaves around a key. It is part of the input, not a wait for the program.
const personsPause = 60 * time.Millisecond

// tab is pressed on its own. In a burst it would be pasted text.
func (term *terminal) tab(thenSees string) *terminal {
	return term.alone("\t", func(screen string) bool { return shows(screen, thenSees) })
}

// enter confirms what is open, as a person would: again, if a busy machine merged it with other input.
func (term *terminal) enter() *terminal {
	term.t.Helper()
	term.until("something to confirm", func(screen string) bool { return strings.Contains(footer(screen), "enter ") })
	asked := footer(term.screen())
	return term.alone("\r", func(screen string) bool { return footer(screen) != asked || shows(screen, "Nothing was sent") })
}

func (term *terminal) alone(key string, took func(screen string) bool) *terminal {
	term.t.Helper()
	for range 10 {
		time.Sleep(personsPause)
		term.press(key)
		for deadline := time.Now().Add(patience / 10); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
			if took(term.screen()) {
				return term
			}
		}
	}
	require.FailNow(term.t, "the key never counted", "%q\n%s", key, term.screen())
	return term
}

func footer(screen string) string {
	screen = strings.TrimRight(screen, " \n")
	return screen[strings.LastIndexByte(screen, '\n')+1:]
}

func (term *terminal) resize(width, height int) *terminal {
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

// hangUp is what sshd does when its connection drops.
func (term *terminal) hangUp() { require.NoError(term.t, term.pty.Close()) }

func (term *terminal) signal(signal os.Signal) {
	require.NoError(term.t, term.cmd.Process.Signal(signal))
}

func (term *terminal) exitCode() int {
	term.t.Helper()
	select {
	case <-term.exited:
	case <-time.After(patience):
		require.FailNow(term.t, "the program did not exit", "\n%s", term.screen())
	}
	return term.cmd.ProcessState.ExitCode()
}

// restored reports whether the program left the alternate screen and turned its modes off.
func (term *terminal) restored() bool {
	wire := []byte(term.output())
	for _, mode := range []string{"1049", "2004", "1004"} {
		if bytes.LastIndex(wire, []byte("\x1b[?"+mode+"h")) > bytes.LastIndex(wire, []byte("\x1b[?"+mode+"l")) {
			return false
		}
	}
	return true
}

func (term *terminal) windowTitle() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.title
}
