package console

import (
	"bytes"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
)

const (
	// Quiet is the silence that a person leaves around a key. A paste or a terminal's reply does not.
	Quiet = 30 * time.Millisecond
	// splitWait is how long the rest of a sequence that a slow link has split is waited for.
	splitWait = 2 * time.Second
	// escapeWait is the same for a lone ESC, which may be a key too. It applies only while replies are due.
	escapeWait = 400 * time.Millisecond
	// repliesDue is how long after the start a terminal that has not answered still might.
	repliesDue = 5 * time.Second
)

// Arrival tells how the latest bytes came, which key events cannot once a busy machine has spaced them out.
type Arrival struct {
	// Reads counts the reads so far.
	Reads int
	// OneKey is true if the latest read held a single key, and Alone if that also followed a silence.
	OneKey, Alone bool
}

// Keyboard is the terminal's input.
type Keyboard struct {
	*os.File

	mu           sync.Mutex
	readAt       time.Time
	arrival      Arrival
	repliesUntil time.Time
}

// Read gives whole sequences where it can. The parser would take the pieces of a split one for typed keys.
func (k *Keyboard) Read(buffer []byte) (int, error) {
	n, err := k.File.Read(buffer)
	k.note(buffer[:n])
	for err == nil && n < len(buffer) {
		wait := k.waitForRest(buffer[:n])
		if wait == 0 || !k.readable(wait) {
			break
		}
		var more int
		more, err = k.File.Read(buffer[n:])
		n += more
		k.note(buffer[:n])
	}
	return n, err
}

func (k *Keyboard) note(input []byte) {
	_, _, firstKey, _ := ansi.DecodeSequence(input, ansi.NormalState, nil)
	altKey := len(input) == 2 && input[0] == ansi.ESC
	oneKey := firstKey == len(input) || altKey

	k.mu.Lock()
	defer k.mu.Unlock()
	k.arrival = Arrival{Reads: k.arrival.Reads + 1, OneKey: oneKey, Alone: oneKey && time.Since(k.readAt) >= Quiet}
	k.readAt = time.Now()
}

// waitForRest is zero unless the input stops in the middle of a sequence.
func (k *Keyboard) waitForRest(input []byte) time.Duration {
	// A final ESC may be the first half of a colour reply's end.
	rest, endsInEscape := bytes.CutSuffix(input, []byte{ansi.ESC})
	start := bytes.LastIndexByte(rest, ansi.ESC)
	if start >= 0 && unfinished(rest[start+1:]) {
		return splitWait
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if endsInEscape && time.Now().Before(k.repliesUntil) {
		return escapeWait
	}
	return 0
}

// unfinished reports whether what follows an ESC is only the start of a control sequence or of a colour reply.
func unfinished(sequence []byte) bool {
	if parameters, found := bytes.CutPrefix(sequence, []byte("[")); found {
		return len(bytes.Trim(parameters, "0123456789;:?$")) == 0
	}
	if colour, found := bytes.CutPrefix(sequence, []byte("]")); found {
		return len(bytes.Trim(colour, "0123456789abcdefABCDEF;:/#rg")) == 0
	}
	return false
}

func (k *Keyboard) expectNoReply() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.repliesUntil = time.Time{}
}

// Arrival tells how the latest bytes came.
func (k *Keyboard) Arrival() Arrival {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.arrival
}

// Unread reports whether input waits that nobody has read yet.
func (k *Keyboard) Unread() bool { return k.readable(0) }

func (k *Keyboard) readable(wait time.Duration) bool {
	waiting, err := InputWithin(k.File, wait)
	return err == nil && waiting
}

// InputWithin waits for something to read from a terminal. It uses select, since poll does not work on macOS's.
func InputWithin(terminal *os.File, wait time.Duration) (bool, error) {
	deadline := time.Now().Add(wait)
	fd := int(terminal.Fd())
	if fd < 0 || fd >= unix.FD_SETSIZE {
		return false, unix.EBADF
	}
	for {
		var readable unix.FdSet
		readable.Set(fd)
		left := unix.NsecToTimeval(max(time.Until(deadline), 0).Nanoseconds())
		count, err := unix.Select(fd+1, &readable, nil, nil, &left)
		if !errors.Is(err, unix.EINTR) {
			return count > 0, err
		}
	}
}
