package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

func TestABatchCutShortIsReportedAtTheNextStartAndNeverResumesByItself(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*ptytest.Terminal){
		"a hang-up": (*ptytest.Terminal).HangUp,
		"SIGTERM":   func(term *ptytest.Terminal) { term.Signal(syscall.SIGTERM) },
		"Ctrl+C":    func(term *ptytest.Terminal) { term.Press(ctrlC) },
		"kill -9":   func(term *ptytest.Terminal) { term.Signal(syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			refunds := d.refunds(5)
			arrived, release := d.hold(decisionOn(refunds[2]))
			first := d.open().Press("Xa", "night shift").Enter()
			arrived()
			end(first)
			if code := first.ExitCode(); name == "SIGTERM" || name == "Ctrl+C" {
				assert.Equal(t, 3, code)
				assert.True(t, first.Restored())
				first.Sees("2 approved, 1 not known, 2 unsent", "Not known: whether")
			}

			// The decision that was in flight lands after its sender has gone.
			d.decideAs(d.ada, refunds[2], client.Approve, "")
			release()
			second := d.open().Sees("An interrupted batch of 5: 3 approved, 2 unsent.", "t try again")
			assert.Equal(t, ids(refunds[:3]...), d.sent())

			second.Press("t").Sees("Approve these 2?", "night shift").Enter().Sees("Batch of 2: 2 approved.")
			assert.Equal(t, ids(refunds...), d.sent())
			second.Press("q")
			assert.Zero(t, second.ExitCode())
			assert.NotContains(
				t,
				d.open().Sees("Nothing waits").Press("l").Sees("Batch of 2").Press(esc).Sees("Nothing waits").Screen(),
				"interrupted",
			)
		})
	}
}

func TestASecondInstanceShowsALiveBatchOffersNoneOfItAndCanStopIt(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(4)
	arrived, release := d.hold(decisionOn(refunds[1]))
	first := d.open().Press("Xa").Enter()
	arrived()

	second := d.open().Sees("Batch in another signoff", "1 of 4")
	second.Press("G").CursorOn("B-004").Press("a").Sees("Another signoff of yours is deciding it").Press(esc)
	refused := d.run("decide", "reject", refunds[3].ID, "--yes")
	assert.Equal(t, 1, refused.code)
	assert.Contains(t, refused.stdout, "Another signoff")

	second.Press("s").Sees("stopping after this one")
	release()
	first.Sees("2 approved, 2 unsent")
	second.Sees("2 approved, 2 unsent")
	assert.Equal(t, ids(refunds[:2]...), d.sent())
}

func TestARationaleSurvivesEscAndTheEndOfTheProcess(t *testing.T) {
	for name, end := range map[string]func(*desk, *ptytest.Terminal){
		"a hang-up": func(_ *desk, term *ptytest.Terminal) { term.HangUp() },
		"kill -9": func(d *desk, term *ptytest.Terminal) {
			d.eventually("the draft is saved", func() bool { return strings.Contains(d.state(), "and more") })
			term.Signal(syscall.SIGKILL)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.refunds(2)
			term := d.open().Press("r", "half a thought").Sees("half a thought").Press("\x1b").SeesNo("half a thought")
			term.Press("r").Sees("half a thought").Press(" and more").Sees("half a thought and more")
			end(d, term)
			term.ExitCode()

			next := d.open().Press("o").Sees("Your unsent rationale", "half a thought and more")
			next.Press("r").Sees("Reject shop.refund", "▌ half a thought and more")
		})
	}
}

func TestNothingIsSentIfTheJournalCannotBeWritten(t *testing.T) {
	d := newDesk(t)
	d.refunds(1)
	d.write(".local/state/signoff", "a file where the folder belongs")
	term := d.open().Press("a", "kept").Enter().Sees("Not sent: the journal cannot be written")
	term.Press("t").Sees("Approve shop.refund", "kept")
	assert.Empty(t, d.sent())
}

func TestTheJournalIsPrivate(t *testing.T) {
	d := newDesk(t)
	d.refunds(2)
	d.open().Press("a").Enter().Sees("✓ approved").Press("a", "a draft")
	d.eventually("the draft is saved", func() bool { return strings.Contains(d.state(), "a draft") })

	require.NoError(
		t,
		filepath.Walk(filepath.Join(d.home, ".local/state/signoff"), func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				assert.Zero(t, info.Mode().Perm()&0o077, path)
			}
			return err
		}),
	)
}

func TestTheProcessEndsOnASignalThoughItsTerminalTakesNoOutput(t *testing.T) {
	d := newDesk(t)
	d.refunds(300)
	term := d.open().Press("r", "typed before the stall").Sees("typed before the stall").Press(esc).SeesNo("typed before")

	// While the emulator is locked, nothing reads the pty, and its buffer fills.
	_, thaw := term.Freeze()
	tty, err := os.OpenFile("/proc/"+strconv.Itoa(term.PID())+"/fd/1", os.O_WRONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		thaw()
		t.Skip("this system has no /proc")
	}
	defer tty.Close()
	go func() { _, _ = tty.WriteString(strings.Repeat(" ", 1<<20)) }()
	term.Press("G")
	term.Signal(syscall.SIGTERM)
	d.eventually("the process ends", func() bool {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(term.PID()) + "/stat")
		return strings.Contains(string(stat), ") Z ")
	})
	thaw()
	assert.Contains(t, d.state(), "typed before the stall")
}

func TestADeadRuntimeStopsTheBatch(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(5)
	d.when(decisionOn(refunds[1]), func(http.ResponseWriter, *http.Request, http.Handler) {
		d.Intercept(func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) })
		panic(http.ErrAbortHandler)
	})
	d.open().Press("Xa").Enter().Sees("1 approved, 1 not known, 3 unsent")
	assert.Len(t, d.sent(), 2)
}
