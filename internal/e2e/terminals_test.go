package e2e

import (
	"fmt"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/keymap"
)

var colours = regexp.MustCompile(`\x1b\[([0-9]+;)*([39][0-8]|4[0-8])(;[0-9]+)*m`)

func TestOrdinaryAndPoorTerminalsCanDecide(t *testing.T) {
	for env, coloured := range map[string]bool{"TERM=xterm": true, "TERM=screen": true, "TERM=vt100": false, "NO_COLOR=1": false} {
		t.Run(env, func(t *testing.T) {
			d := newDesk(t).narrow()
			d.setenv(env)
			d.silent = true
			refund := d.refunds(2)[1]
			term := d.start().sees("(senior)").cursorOn("B-001").press(down, "x").cursorOn("◉ shop.refund  order=B-002")
			term.press("a").sees("cents  1074").enter().sees("✓ approved")
			assert.Equal(t, client.Approved, d.status(refund))
			assert.Equal(t, coloured, colours.MatchString(term.output()))
		})
	}
}

func TestADumbTerminalIsPointedToTheCommands(t *testing.T) {
	d := newDesk(t)
	d.setenv("TERM=dumb")
	term := d.start().sees("TERM is dumb", "signoff list")
	assert.Equal(t, 2, term.exitCode())
	assert.NotContains(t, term.output(), "\x1b")
}

func TestOutsideUTF8OnlyASCIIIsWritten(t *testing.T) {
	d := newDesk(t)
	d.setenv("LANG=C")
	d.Add(ask{Arguments: `{"city":"Zürich · 東京"}`})
	term := d.open().sees("Z<U+00FC>rich <U+00B7> <U+6771><U+4EAC>").press("?").sees("Keys").press(esc, "xa").enter().sees("+ approved")
	assert.False(t, strings.ContainsFunc(term.output(), func(r rune) bool { return r > unicode.MaxASCII }))
}

func TestThePaletteFollowsTheBackground(t *testing.T) {
	for accent, background := range map[string]color.Color{"38;5;25": color.White, "38;5;75": color.Black} {
		t.Run(accent, func(t *testing.T) {
			d := newDesk(t)
			d.prepare = func(emulator *vt.Emulator) { emulator.SetBackgroundColor(background) }
			d.open().wrote(accent)
		})
	}
}

func TestWideRightToLeftAndJoinedTextKeepsTheBorders(t *testing.T) {
	d := newDesk(t)
	for _, text := range []string{"注文を返金してください", "استرداد المبلغ שלום", "👩‍👩‍👧 ❤️ 🇳🇴 é"} {
		d.Add(ask{Arguments: fmt.Sprintf(`{"note":%q}`, strings.Repeat(text, 12))})
	}
	term := d.open()
	for row := 1; row <= 3; row++ {
		term.sees(fmt.Sprintf("%d of 3", row), "The run is waiting")
		assert.NotContains(t, term.screen(), "hidden")
		term.mu.Lock()
		for y := 3; y < 37; y++ {
			assert.Equal(t, "│", term.emulator.CellAt(119, y).Content, "row %d, line %d", row, y)
		}
		term.mu.Unlock()
		term.press("j")
	}
}

func TestAResizeKeepsTheDraftAndNoSizeDecidesUnseen(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	term := d.open().press("a", "my draft").sees("my draft")
	for _, size := range [][2]int{{1, 1}, {3, 50}, {200, 2}, {39, 13}} {
		term.resize(size[0], size[1])
	}
	term.sees("Make the window larger").press("\r").sees("Enter does not count")
	term.resize(40, 14).sees("my draft", "Approve shop.refund")
	assert.Empty(t, d.sent())
	term.resize(80, 24).sees("order  B-001", "my draft").enter().sees("✓ approved")
	assert.Equal(t, "my draft", d.Get(refund.ID).Decision.Rationale)
}

func TestEveryScreenDrawsAtTheSmallestSize(t *testing.T) {
	d := newDesk(t)
	d.width, d.height = 40, 14
	term := d.start("demo").sees("waiting")
	for _, visit := range [][2]string{
		{"\t", "wants to"}, {"o", "Approval"}, {"u", "Run"}, {"?", "Keys"}, {"f", "Filter"}, {"l", "Outcomes"},
		{"2", "Your decisions"}, {"3", "Name"}, {"Xa", "Approve 1"},
	} {
		term.press(visit[0]).sees(visit[1]).press(esc).sees("waiting,")
	}
}

func TestTheWheelScrollsWithoutTheMouseBeingCaptured(t *testing.T) {
	d := newDesk(t)
	d.refunds(2)
	// In alternate scroll mode the terminal sends the wheel as arrow keys.
	term := d.open().wrote("\x1b[?1007h").press(down).cursorOn("B-002")
	assert.NotContains(t, term.output(), ansi.SetModeMouseButtonEvent)
	assert.NotContains(t, term.output(), ansi.SetModeMouseNormal)
}

func TestTheKeysScreenListsEveryAction(t *testing.T) {
	d := newDesk(t)
	d.height = 60
	term := d.open().press("?")
	for _, group := range keymap.Groups {
		for _, binding := range group.Bindings {
			term.sees(binding.Label)
		}
	}
}

func TestShiftEnterIsNamedOnlyWhereTheTerminalCanTellIt(t *testing.T) {
	d := newDesk(t)
	d.silent = true
	d.refunds(1)
	d.open().press("a").sees("ctrl+j new line").press("\x1b[?1u").sees("shift+enter new line")
}

// need skips a test whose program is missing, except in CI, which installs them all.
func need(t testing.TB, program string) string {
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not installed", program)
	}
	require.NoError(t, err)
	return path
}

func TestInsideDefaultTmux(t *testing.T) {
	d := newDesk(t)
	tmux, socket := need(t, "tmux"), filepath.Join(d.home, "s")
	refund := d.refunds(2)[0]
	d.setenv("SHELL=/bin/sh")
	t.Cleanup(func() { _ = d.command(tmux, "-S", socket, "kill-server").Run() })
	term := startTerminal(t, d.command(tmux, "-S", socket, "-f", "/dev/null", "new-session", binary), d.terminalOptions)

	term.sees("Ada Okafor", "B-002").press("r").sees("ctrl+j new line").press("one", ctrlJ, "two").sees("two")
	term.alone("\r", func(screen string) bool { return shows(screen, "✓ rejected") })
	assert.Equal(t, "one\ntwo", d.Get(refund.ID).Decision.Rationale)
}
