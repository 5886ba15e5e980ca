package e2e

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

// The rhythm of keys is tested in package tui, on a clock of its own. These go through a real terminal.

func TestShiftEnterThatArrivesAsEnterApprovesNothing(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	term := d.open().Press("r", "too much").Sees("too much").Enter().Press("ask first").Sees("Still typing?", "ask first")
	time.Sleep(ptytest.KeyPause)
	term.Press("\r")
	time.Sleep(ptytest.KeyPause)
	term.Press("MARK").Sees("MARK").Press(esc).Sees("Your text is kept").CursorOn("B-002")
	assert.Equal(t, ids(refunds[0]), d.sent())
	assert.Equal(t, client.Pending, d.status(refunds[1]))
}

func TestATerminalReplyThatIsSplitAnywhereTypesNothing(t *testing.T) {
	const reply = "\x1b]11;rgb:aaaa/eeee/ffff\x1b\\"
	d := newDesk(t)
	d.Silent = true
	d.refunds(1)
	term := d.open().Press("r").Sees("▌ Why not, or")
	for _, at := range []int{1, 2, 5, 10, len(reply) - 1} {
		term.Press(reply[:at])
		// The pause is the slow link's, and part of the input.
		time.Sleep(150 * time.Millisecond)
		term.Press(reply[at:])
	}
	term.Press("\x1b[?62;")
	time.Sleep(150 * time.Millisecond)
	term.Press("4c", "MARK").Sees("▌ MARK")
	assert.Regexp(t, `▌ MARK +│`, term.Screen())
}

func TestTheInboxPointsToAnAgentThatWaitsInTheDefaultStore(t *testing.T) {
	d := newDesk(t).loggedOut()
	asker := d.command(binary, "ask", "Deploy?")
	d.setenv("XDG_DATA_HOME=" + filepath.Join(d.home, "elsewhere"))
	term := d.open("--local").Sees("All clear")

	require.NoError(t, asker.Start())
	t.Cleanup(func() { stop(asker) })
	term.Sees("1 approval waiting in", "XDG_DATA_HOME= signoff --local").SeesNo("All clear")
}

func stop(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}
