package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

// growingText is output that can be read while it is written.
type growingText struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (g *growingText) Write(more []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.text.Write(more)
}

func (g *growingText) String() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.text.String()
}

// running is a command that goes on in the background, with no terminal.
type running struct {
	cmd            *exec.Cmd
	stdout, stderr growingText
}

func (d *desk) background(program string, args ...string) *running {
	r := &running{cmd: d.command(program, args...)}
	r.cmd.Stdout, r.cmd.Stderr = &r.stdout, &r.stderr
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(d.t, r.cmd.Start())
	d.t.Cleanup(func() {
		if r.cmd.ProcessState == nil {
			_ = syscall.Kill(-r.cmd.Process.Pid, syscall.SIGKILL)
			_ = r.cmd.Wait()
		}
	})
	return r
}

func (r *running) exitCode() int {
	_ = r.cmd.Wait()
	return r.cmd.ProcessState.ExitCode()
}

func (d *desk) watch(flags ...string) *running {
	return d.background(binary, append([]string{"list", "--watch", "--poll", "1s"}, flags...)...)
}

func (d *desk) reads(output *growingText, text string) {
	d.t.Helper()
	d.eventually(text, func() bool { return strings.Contains(output.String(), text) })
}

func TestAWatchPrintsEachApprovalOnceAndRidesOutARuntimeThatIsAway(t *testing.T) {
	d := newDesk(t)
	open := d.refunds(2)
	d.when(always, refuse(http.StatusBadGateway, ""))
	w := d.watch("--tool", "shop.refund")
	d.reads(&w.stderr, "cannot be read, and the watch keeps trying")
	assert.Empty(t, w.stdout.String())

	d.Intercept(nil)
	d.reads(&w.stdout, open[1].ID)
	d.reads(&w.stderr, "answers again")
	d.Add(ask{Tool: "db.query"})
	d.decideAs(d.ben, open[0], client.Approve, "")
	// A gateway's 403 has no code, and is not the runtime's refusal.
	d.when(always, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusForbidden) })
	d.eventually("it is away again", func() bool { return strings.Count(w.stderr.String(), "keeps trying") == 2 })
	meanwhile := d.Add(ask{Project: "returns", Arguments: `{"note":"a\tb\nc\u001b[2J"}`})
	d.Intercept(nil)
	d.reads(&w.stdout, meanwhile.ID)

	require.NoError(t, w.cmd.Process.Signal(os.Interrupt))
	assert.Equal(t, 0, w.exitCode())
	assert.Equal(t, ids(open[0], open[1], meanwhile), cut(w.stdout.String(), 1))
	assert.Equal(t, "returns", cut(w.stdout.String(), 5)[2], "a new project has its name")
	assert.NotContains(t, w.stdout.String(), "\x1b")
}

func TestAWatchOnSignoffsOwnRuntimePrintsJSONLinesAtOnce(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	d.refunds(1)
	w := d.watch("--poll", "1h", "--findings", "--search", "is:flagged")
	d.reads(&w.stderr, "watching")
	drop := d.Add(ask{Tool: "db.query", Arguments: `{"sql":"DROP TABLE carts","n":1.50}`})
	d.reads(&w.stdout, "\n")

	line := strings.TrimSuffix(w.stdout.String(), "\n")
	require.True(t, gjson.Valid(line), line)
	assert.NotContains(t, line, "\n")
	assert.Equal(t, drop.ID, gjson.Get(line, "id").Str)
	assert.True(t, gjson.Get(line, "flagged").Bool())
	assert.Contains(t, line, `"n":1.50`)
}

func TestAWatchHearsOfArrivalsPastItsLimitAndEndsWhenItsLoginIsRefused(t *testing.T) {
	d := newDesk(t)
	d.refunds(client.PageSize + 10)
	w := d.watch("--limit", "2")
	d.reads(&w.stderr, "Not all that is open was read")
	d.reads(&w.stdout, d.Add(refund(999)).ID)

	d.when(always, refuse(http.StatusUnauthorized, "auth-revoked"))
	assert.Equal(t, 1, w.exitCode())
	assert.Contains(t, w.stderr.String(), "KINDGI_API_TOKEN")
	assert.Equal(t, 1, strings.Count(w.stderr.String(), "Not all that is open was read"))
}

func TestAWatchOfSeveralRuntimesGoesOnWithoutOneThatRefusesIt(t *testing.T) {
	prod, staging := prodAndStaging(t, "")
	staging.when(always, refuse(http.StatusUnauthorized, "auth-revoked"))
	w := prod.watch("--all")
	prod.reads(&w.stderr, "It is no longer watched.")
	prod.reads(&w.stdout, "prod/"+prod.Add(refund(1)).ID)
}

func TestAWatchSaysWhenAnAgentWaitsInAStoreThatItDoesNotWatch(t *testing.T) {
	d := newDesk(t)
	w := d.watch()
	d.reads(&w.stderr, "watching")
	require.Equal(t, 6, d.run("ask", "Here?", "--id", "here", "--no-wait").code)
	d.reads(&w.stderr, "Not shown: 1 approval waiting in "+d.home)
}

func TestAWatchOnATerminalHasOneHeading(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	d.refunds(1)
	term := d.start("list", "--watch").Sees("STATUS", "B-001")
	d.Add(refund(2))
	assert.Equal(t, 1, strings.Count(term.Sees("B-002").Screen(), "STATUS"))
}

func TestAWatchRefusesWhatItCannotFollow(t *testing.T) {
	d := newDesk(t)
	d.refunds(1)
	for flags, want := range map[string]string{
		"--poll 5s":                "--poll needs --watch",
		"--watch --poll 0":         "at least a second",
		"--watch --status closed":  "--status does not work with --watch",
		"--watch --search by:ben":  "closed approvals",
		"--watch --project nobody": `no project called "nobody"`,
	} {
		refused := d.run(append([]string{"list"}, strings.Fields(flags)...)...)
		assert.Equal(t, 2, refused.code, flags)
		assert.Contains(t, refused.stderr, want)
	}
}

// recipe puts signoff on the desk's PATH, and gives the path of a recipe from the manual.
func (d *desk) recipe(name string) string {
	d.setenv("PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"))
	path, err := filepath.Abs("../../docs/recipes/" + name)
	require.NoError(d.t, err)
	return path
}

func TestThePushRecipeTellsOfArrivalsAndTroubleButNotWhatIsAsked(t *testing.T) {
	d := newDesk(t)
	need(t, "curl")
	var pushed growingText
	var tries atomic.Int32
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		message, _ := io.ReadAll(r.Body)
		if bytes.HasPrefix(message, []byte("An approval")) && tries.Add(1) <= 10 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_, _ = pushed.Write(append(message, '\n'))
	}))
	t.Cleanup(service.Close)
	script := d.recipe("push.sh")
	// The service is away for ten tries, which take no time with this in place of sleep.
	d.write("sleep", "#!/bin/sh\n")
	require.NoError(t, os.Chmod(filepath.Join(d.home, "sleep"), 0o700))
	d.setenv("PATH=" + d.home + ":" + filepath.Dir(binary) + ":" + os.Getenv("PATH"))
	recipe := d.background(script, service.URL, "--poll", "1s")
	arrival := d.Add(ask{Project: "$(shop) %s", Role: client.Senior, Arguments: `{"order":"B-777"}`})
	d.reads(&pushed, "An approval waits (senior, $(shop) %s): signoff "+arrival.ID+"\n")

	d.when(always, refuse(http.StatusUnauthorized, "auth-revoked"))
	assert.Equal(t, 1, recipe.exitCode())
	assert.Contains(t, pushed.String(), "the watch has ended")
	assert.NotContains(t, pushed.String(), "B-777")
	assert.NotContains(t, pushed.String(), d.ada.Token)

	d.Intercept(nil)
	assert.Equal(t, 2, d.background(script, service.URL, "--findings").exitCode())
	assert.Equal(t, 1, d.background(script, service.URL, "--teir", "senior").exitCode())
	assert.Equal(t, 1, strings.Count(pushed.String(), "An approval waits"))
}

func TestTheTmuxRecipeShowsTheCountAndNeverAFalseZero(t *testing.T) {
	d := newDesk(t)
	tmux, socket, recipe := need(t, "tmux"), filepath.Join(d.home, "s"), d.recipe("tmux-count.sh")
	count := func(flags ...string) string {
		printed, err := d.command(recipe, flags...).Output()
		require.NoError(t, err)
		return strings.TrimSpace(string(printed))
	}
	assert.Equal(t, "0 waiting", count())
	require.Equal(t, 6, d.run("ask", "Here?", "--id", "here", "--no-wait").code)
	assert.Equal(t, "0+ waiting", count(), "one waits in this machine's store")
	onServer := d.Add(refund(1))
	assert.Equal(t, "1+ waiting", count(), "and one on the server")
	d.decideAs(d.ben, onServer, client.Approve, "")
	printed, _ := d.command(recipe, "--json").Output()
	assert.Equal(t, "? leave out --json\n", string(printed))
	d.keyHas(`"projectId":"` + d.ProjectID("Platform") + `"`)
	d.setenv("HOME=" + t.TempDir())
	assert.Equal(t, "0+ waiting", count(), "the key sees one project")
	d.Intercept(nil)
	d.refunds(3)
	assert.Equal(t, "2+ waiting", count("--limit", "2"))

	d.setenv("SHELL=/bin/sh")
	d.write("tmux.conf", "set -g status-right '#("+recipe+")'\n")
	t.Cleanup(func() { _ = d.command(tmux, "-S", socket, "kill-server").Run() })
	ptytest.Start(t, d.command(tmux, "-S", socket, "-f", "tmux.conf", "new-session"), d.Options).Sees("3 waiting")

	d.when(always, refuse(http.StatusUnauthorized, "auth-revoked"))
	assert.Equal(t, "? waiting", count())
}

func TestTheDeployRecipeAsksNothingAboutABuildWithNoName(t *testing.T) {
	d := newDesk(t)
	gate := d.background(d.recipe("deploy-gate.sh"), "", "touch", "deployed")
	d.reads(&gate.stderr, "the build has no name")
	assert.NotZero(t, gate.exitCode())
	assert.Empty(t, d.listed("--local"))
}

// BenchmarkWatch is on signoff's own runtime. On Kindgi an arrival also waits for the next poll.
func BenchmarkWatch(b *testing.B) {
	for _, open := range []int{500, 9_000} {
		b.Run(strconv.Itoa(open), func(b *testing.B) {
			d := deskFor(b)
			d.OfferFeatures()
			last := busyQueue(d, open)[open-1]
			term := d.start("list", "--watch", "--limit", "10000")
			report(b, "all-open-ms", float64(timeOf(term, last.ID[:8]).Sub(term.StartedAt).Milliseconds()), 0)
			time.Sleep(5 * time.Second)
			var times []time.Duration
			for n := range 21 {
				asked := time.Now()
				times = append(times, timeOf(term, d.Add(refund(n)).ID[:8]).Sub(asked))
				time.Sleep(300 * time.Millisecond)
			}
			report(b, "arrival-p50-ms", milliseconds(times, 50), 0)
			report(b, "MiB", residentMiB(term), 0)
		})
	}
}
