package ptytest

import (
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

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
