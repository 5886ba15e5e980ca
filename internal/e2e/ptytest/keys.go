package ptytest

import (
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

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
	// The later hints can come and go by themselves, as after a resize.
	firstHint := func(screen string) string {
		hint, _, _ := strings.Cut(Footer(screen), " · ")
		return hint
	}
	asked := firstHint(term.Screen())
	return term.Alone("\r", func(screen string) bool {
		return firstHint(screen) != asked || Shows(screen, "Nothing was sent")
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
