package tui

import (
	"bytes"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"

	"signoff/views"
)

// quiet is the silence that Enter needs on each side. A person leaves it; a paste or a terminal's reply does not.
const quiet = 30 * time.Millisecond

// keyboard is the terminal's input. It notes when bytes come, which the key events cannot tell
// once a busy machine has spaced them out.
type keyboard struct {
	*os.File

	mu     sync.Mutex
	readAt time.Time
	// alone is true if the latest read followed a silence and held one key.
	alone bool
	reads int
}

func (k *keyboard) Read(buffer []byte) (int, error) {
	n, err := k.File.Read(buffer)
	k.mu.Lock()
	defer k.mu.Unlock()
	_, _, firstKey, _ := ansi.DecodeSequence(buffer[:n], ansi.NormalState, nil)
	altKey := n == 2 && bytes.HasPrefix(buffer, []byte{ansi.ESC})
	k.alone = time.Since(k.readAt) >= quiet && (firstKey == n || altKey)
	k.readAt = time.Now()
	k.reads++
	return n, err
}

func (k *keyboard) state() (alone bool, reads int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.alone, k.reads
}

// pasting reports whether keys come faster than a person types.
func (k *keyboard) pasting() bool {
	alone, _ := k.state()
	return !alone
}

// unread reports whether input waits that nobody has read yet.
func (k *keyboard) unread() bool {
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(k.Fd()), Events: unix.POLLIN}}, 0)
	return err == nil && ready > 0
}

// enterGuard holds an Enter back until the silence after it has passed.
type enterGuard struct {
	// inputs numbers the keys and pastes. held is the number of the Enter that waits, or 0.
	inputs, held int
	// drawnAt is when the latest input had been handled and drawn. Input that queued up behind it comes right then.
	drawnAt time.Time
	undrawn bool
	ignored bool
}

func (g *enterGuard) drawn() {
	if g.undrawn {
		g.drawnAt, g.undrawn = time.Now(), false
	}
}

// noteInput reports whether the input before this one was an Enter that did not count.
func (m *model) noteInput() (afterIgnoredEnter bool) {
	if m.enter.held != 0 {
		m.ignoreEnter()
	}
	afterIgnoredEnter = m.enter.ignored && time.Since(m.enter.drawnAt) < quiet
	m.enter.inputs++
	m.enter.undrawn, m.enter.ignored = true, false
	return afterIgnoredEnter
}

func (m *model) guardEnter(target confirmer) {
	if !m.visible || m.size.TooSmall() {
		m.flash(views.Warn, "Enter does not count while its step is out of sight.")
		return
	}
	alone, reads := m.console.state()
	if !alone || time.Since(m.enter.drawnAt) < quiet {
		m.ignoreEnter()
		return
	}
	this := m.enter.inputs
	m.enter.held = this
	m.after(quiet, func() {
		if m.enter.held != this {
			return
		}
		if _, readsNow := m.console.state(); readsNow != reads || m.console.unread() {
			m.ignoreEnter()
			return
		}
		m.enter.held = 0
		// Nothing is confirmed that is not on the screen.
		if top, _ := m.top().(confirmer); top == target && !m.size.TooSmall() {
			target.confirm()
		}
	})
}

// ignoreEnter says so, because a slow link merges a person's keys too. In a field it was a pasted line end.
func (m *model) ignoreEnter() {
	m.enter.held, m.enter.ignored = 0, true
	if field := m.field(); field != nil {
		field.typeSoon("\n")
	}
	m.flash(views.Warn, "Enter came along with other input, so it did not count. Press it again on its own.")
}
