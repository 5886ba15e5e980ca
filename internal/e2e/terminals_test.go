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
	"signoff/internal/e2e/ptytest"
	"signoff/keymap"
)

var colours = regexp.MustCompile(`\x1b\[([0-9]+;)*([39][0-8]|4[0-8])(;[0-9]+)*m`)

func TestOrdinaryAndPoorTerminalsCanDecide(t *testing.T) {
	for env, coloured := range map[string]bool{
		"TERM=xterm":  true,
		"TERM=screen": true,
		"TERM=vt100":  false,
		"NO_COLOR=1":  false,
	} {
		t.Run(env, func(t *testing.T) {
			d := newDesk(t).narrow()
			d.setenv(env)
			d.Silent = true
			refund := d.refunds(2)[1]
			term := d.start().Sees("(senior)").CursorOn("B-001").Press(down, "x").CursorOn("◉ shop.refund  B-002")
			term.Press("a").Sees("cents  1074").Enter().Sees("✓ approved")
			assert.Equal(t, client.Approved, d.status(refund))
			assert.Equal(t, coloured, colours.MatchString(term.Output()))
		})
	}
}

func TestADumbTerminalIsPointedToTheCommands(t *testing.T) {
	d := newDesk(t)
	d.setenv("TERM=dumb")
	term := d.start().Sees("TERM is dumb", "signoff list")
	assert.Equal(t, 2, term.ExitCode())
	assert.NotContains(t, term.Output(), "\x1b")
}

func TestOutsideUTF8OnlyASCIIIsWritten(t *testing.T) {
	d := newDesk(t)
	d.setenv("LANG=C")
	d.Add(ask{Arguments: `{"city":"Zürich · 東京"}`})
	term := d.open().
		Sees("Z<U+00FC>rich <U+00B7> <U+6771><U+4EAC>").
		Press("?").
		Sees("Keys").
		Press(esc, "xa").
		Enter().
		Sees("+ approved")
	assert.False(t, strings.ContainsFunc(term.Output(), func(r rune) bool { return r > unicode.MaxASCII }))
}

func TestThePaletteFollowsTheBackground(t *testing.T) {
	for accent, background := range map[string]color.Color{"38;5;25": color.White, "38;5;75": color.Black} {
		t.Run(accent, func(t *testing.T) {
			d := newDesk(t)
			d.Prepare = func(emulator *vt.Emulator) { emulator.SetBackgroundColor(background) }
			d.open().Wrote(accent)
		})
	}
}

func TestWideRightToLeftAndJoinedTextKeepsTheBorders(t *testing.T) {
	d := newDesk(t)
	for _, text := range []string{"注文を返金してください", "استرداد المبلغ שלום", "👩‍👩‍👧 ❤️ 🇳🇴 é"} {
		d.Add(ask{Arguments: fmt.Sprintf(`{"note":%q}`, strings.Repeat(text, 12)), ToolDescription: describesRefund})
	}
	term := d.open()
	for row := 1; row <= 3; row++ {
		term.Sees(fmt.Sprintf("%d of 3", row), describesRefund)
		assert.NotContains(t, term.Screen(), "hidden")
		emulator, thaw := term.Freeze()
		for y := 3; y < 37; y++ {
			assert.Equal(t, "│", emulator.CellAt(119, y).Content, "row %d, line %d", row, y)
		}
		thaw()
		term.Press("j")
	}
}

func TestAResizeKeepsTheDraftAndNoSizeDecidesUnseen(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	term := d.open().Press("a", "my draft").Sees("my draft")
	for _, size := range [][2]int{{1, 1}, {3, 50}, {200, 2}, {39, 13}} {
		term.Resize(size[0], size[1])
	}
	term.Sees("Make the window larger").Press("\r").Sees("Enter does not count")
	term.Resize(40, 14).Sees("my draft", "Approve shop.refund")
	assert.Empty(t, d.sent())
	term.Resize(80, 24).Sees("order  B-001", "my draft", "tab review").Enter().Sees("✓ approved")
	assert.Equal(t, "my draft", d.Get(refund.ID).Decision.Rationale)
}

func TestEveryScreenDrawsAtTheSmallestSize(t *testing.T) {
	d := newDesk(t)
	d.Width, d.Height = 40, 14
	term := d.start("demo").Sees("waiting")
	for _, visit := range [][2]string{
		{"\t", "wants to"}, {"o", "Approval"}, {"u", "Run"}, {"?", "Keys"}, {"f", "Filter"}, {"l", "Outcomes"},
		{"2", "Your decisions"}, {"3", "Name"}, {"Xa", "Approve these"},
	} {
		term.Press(visit[0]).Sees(visit[1]).Press(esc).Sees("waiting,")
	}
}

func TestTheWheelScrollsWithoutTheMouseBeingCaptured(t *testing.T) {
	d := newDesk(t)
	d.refunds(2)
	// In alternate scroll mode the terminal sends the wheel as arrow keys.
	term := d.open().Wrote("\x1b[?1007h").Press(down).CursorOn("B-002")
	assert.NotContains(t, term.Output(), ansi.SetModeMouseButtonEvent)
	assert.NotContains(t, term.Output(), ansi.SetModeMouseNormal)
}

func TestTheKeysScreenListsEveryAction(t *testing.T) {
	d := newDesk(t)
	d.Height = 80
	term := d.open().Press("?").Sees("Keys of this screen").Press("\t")
	for _, group := range keymap.Groups {
		for _, binding := range group.Bindings {
			term.Sees(binding.Label)
		}
	}
}

func TestShiftEnterIsNamedOnlyWhereTheTerminalCanTellIt(t *testing.T) {
	d := newDesk(t)
	d.Silent = true
	d.refunds(1)
	d.open().Press("a").Sees("ctrl+j new line").Press("\x1b[?1u").Sees("shift+enter new line")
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
	term := ptytest.Start(t, d.command(tmux, "-S", socket, "-f", "/dev/null", "new-session", binary), d.Options)

	term.Sees("Ada Okafor", "B-002").Press("r").Sees("ctrl+j new line").Press("one", ctrlJ, "two").Sees("two")
	term.Alone("\r", func(screen string) bool { return ptytest.Shows(screen, "✓ rejected") })
	assert.Equal(t, "one\ntwo", d.Get(refund.ID).Decision.Rationale)
}

func TestWhereTheTerminalsTextIsGreyValuesAreStillStrongerThanLabels(t *testing.T) {
	d := newDesk(t)
	d.refunds(1)
	d.Prepare = func(emulator *vt.Emulator) {
		// These are the colours of Solarized Light.
		emulator.SetBackgroundColor(color.RGBA{0xfd, 0xf6, 0xe3, 0xff})
		emulator.SetForegroundColor(color.RGBA{0x65, 0x7b, 0x83, 0xff})
	}
	d.open().Wrote("38;5;234m")
}
