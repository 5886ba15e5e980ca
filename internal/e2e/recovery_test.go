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
)

func TestABatchCutShortIsReportedAtTheNextStartAndNeverResumesByItself(t *testing.T) {
	for name, end := range map[string]func(*terminal){
		"a hang-up": (*terminal).hangUp,
		"SIGTERM":   func(term *terminal) { term.signal(syscall.SIGTERM) },
		"Ctrl+C":    func(term *terminal) { term.press(ctrlC) },
		"kill -9":   func(term *terminal) { term.signal(syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			refunds := d.refunds(5)
			arrived, release := d.hold(decisionOn(refunds[2]))
			first := d.open().press("Xa", "night shift").enter()
			arrived()
			end(first)
			if code := first.exitCode(); name == "SIGTERM" || name == "Ctrl+C" {
				assert.Equal(t, 3, code)
				assert.True(t, first.restored())
				first.sees("2 approved, 1 not known, 2 unsent", "Not known: whether")
			}

			// The decision that was in flight lands after its sender has gone.
			d.decideAs(d.ada, refunds[2], client.Approve, "")
			release()
			second := d.open().sees("An interrupted batch of 5: 3 approved, 2 unsent.", "t try again")
			assert.Equal(t, ids(refunds[:3]...), d.sent())

			second.press("t").sees("Approve 2 approvals?", "night shift").enter().sees("Batch of 2: 2 approved.")
			assert.Equal(t, ids(refunds...), d.sent())
			second.press("q")
			assert.Zero(t, second.exitCode())
			assert.NotContains(t, d.open().sees("Nothing waits").press("l").sees("Batch of 2").press(esc).sees("Nothing waits").screen(), "interrupted")
		})
	}
}

func TestASecondInstanceShowsALiveBatchOffersNoneOfItAndCanStopIt(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(4)
	arrived, release := d.hold(decisionOn(refunds[1]))
	first := d.open().press("Xa").enter()
	arrived()

	second := d.open().sees("Batch in another signoff", "1 of 4")
	second.press("G").cursorOn("B-004").press("a").sees("Another signoff of yours is deciding it").press(esc)
	refused := d.run("decide", "reject", refunds[3].ID, "--yes")
	assert.Equal(t, 1, refused.code)
	assert.Contains(t, refused.stdout, "Another signoff")

	second.press("s").sees("stopping after this one")
	release()
	first.sees("2 approved, 2 unsent")
	second.sees("2 approved, 2 unsent")
	assert.Equal(t, ids(refunds[:2]...), d.sent())
}

func TestARationaleSurvivesEscAndTheEndOfTheProcess(t *testing.T) {
	for name, end := range map[string]func(*desk, *terminal){
		"a hang-up": func(_ *desk, term *terminal) { term.hangUp() },
		"kill -9": func(d *desk, term *terminal) {
			d.eventually("the draft is saved", func() bool { return strings.Contains(d.state(), "and more") })
			term.signal(syscall.SIGKILL)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.refunds(2)
			term := d.open().press("r", "half a thought").sees("half a thought").press("\x1b").seesNo("half a thought")
			term.press("r").sees("half a thought").press(" and more").sees("half a thought and more")
			end(d, term)
			term.exitCode()

			next := d.open().press("o").sees("Your unsent rationale", "half a thought and more")
			next.press("r").sees("Reject shop.refund", "23 of 10000")
		})
	}
}

func TestNothingIsSentIfTheJournalCannotBeWritten(t *testing.T) {
	d := newDesk(t)
	d.refunds(1)
	d.write(".local/state/signoff", "a file where the folder belongs")
	d.open().press("a", "kept").enter().sees("Nothing was sent: the journal cannot be written", "kept")
	assert.Empty(t, d.sent())
}

func TestTheJournalIsPrivate(t *testing.T) {
	d := newDesk(t)
	d.refunds(2)
	d.open().press("a").enter().sees("✓ approved").press("a", "a draft")
	d.eventually("the draft is saved", func() bool { return strings.Contains(d.state(), "a draft") })

	require.NoError(t, filepath.Walk(filepath.Join(d.home, ".local/state/signoff"), func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			assert.Zero(t, info.Mode().Perm()&0o077, path)
		}
		return err
	}))
}

func TestTheProcessEndsOnASignalThoughItsTerminalTakesNoOutput(t *testing.T) {
	d := newDesk(t)
	d.refunds(300)
	term := d.open().press("r", "typed before the stall").sees("typed before the stall").press(esc).seesNo("typed before")

	// While the emulator is locked, nothing reads the pty, and its buffer fills.
	term.mu.Lock()
	tty, err := os.OpenFile("/proc/"+strconv.Itoa(term.cmd.Process.Pid)+"/fd/1", os.O_WRONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		term.mu.Unlock()
		t.Skip("this system has no /proc")
	}
	defer tty.Close()
	go func() { _, _ = tty.WriteString(strings.Repeat(" ", 1<<20)) }()
	term.press("G")
	term.signal(syscall.SIGTERM)
	d.eventually("the process ends", func() bool {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(term.cmd.Process.Pid) + "/stat")
		return strings.Contains(string(stat), ") Z ")
	})
	term.mu.Unlock()
	assert.Contains(t, d.state(), "typed before the stall")
}

func TestADeadRuntimeStopsTheBatch(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(5)
	d.when(decisionOn(refunds[1]), func(http.ResponseWriter, *http.Request, http.Handler) {
		d.Intercept(func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) })
		panic(http.ErrAbortHandler)
	})
	d.open().press("Xa").enter().sees("1 approved, 1 not known, 3 unsent")
	assert.Len(t, d.sent(), 2)
}
