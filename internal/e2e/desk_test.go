package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/client"
	_ "signoff/internal/cli" // so that `go test` runs these again when the binary's code changes
	"signoff/internal/e2e/ptytest"
	"signoff/internal/e2e/scenarios"
	"signoff/internal/local/localtest"
)

var binary string

const configFile = ".config/signoff/config.json"

func TestMain(m *testing.M) { scenarios.Main(m, &binary) }

type ask = localtest.Ask

// desk is Ada, a senior reviewer, at a machine of her own, and a runtime on loopback that Ben reviews on too.
type desk struct {
	*localtest.World
	t        testing.TB
	ada, ben localtest.User
	home     string
	env      []string
	ptytest.Options
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	return deskFor(t)
}

func deskFor(t testing.TB) *desk {
	scenarios.DependOnSources("../..")
	world := localtest.New(t)
	d := &desk{World: world, t: t, home: t.TempDir(), Options: ptytest.Options{Width: 120, Height: 40}}
	d.ada, d.ben = world.Reviewer("Ada Okafor", client.Senior), world.Reviewer("Ben Ito", client.Senior)
	d.setenv("HOME="+d.home, "TERM=xterm-256color", "LANG=C.UTF-8", "KINDGI_API_URL="+world.URL())
	// Only the scenarios about the wait before sending spend time on it.
	d.write(configFile, `{"takeBack": 0}`)
	return d.as(d.ada)
}

func (d *desk) setenv(pairs ...string) { d.env = append(d.env, pairs...) }

func (d *desk) as(user localtest.User) *desk {
	d.setenv("KINDGI_API_TOKEN=" + user.Token)
	return d
}

func (d *desk) loggedOut() *desk {
	d.setenv("KINDGI_API_URL=", "KINDGI_API_TOKEN=")
	return d
}

func (d *desk) narrow() *desk {
	d.Width, d.Height = 80, 24
	return d
}

func (d *desk) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = slices.Concat(scenarios.Env(d.t), d.env), d.home
	return cmd
}

func (d *desk) start(args ...string) *ptytest.Terminal {
	d.t.Helper()
	return ptytest.Start(d.t, d.command(binary, args...), d.Options)
}

// open starts the Inbox, and waits until it has read what waits and who Ada is.
func (d *desk) open(args ...string) *ptytest.Terminal {
	d.t.Helper()
	term := d.start(args...)
	term.Until("the inbox, read", func(screen string) bool {
		header, _, _ := strings.Cut(screen, "\n")
		// A role is in brackets. The only reviewer of the embedded runtime is shown none.
		identified := strings.Contains(header, "(") || strings.Contains(header, "local · ")
		return identified && term.WindowTitle() != "" && !strings.Contains(term.WindowTitle(), "?")
	})
	return term
}

type result struct {
	stdout, stderr string
	code           int
}

// run runs a command with no terminal.
func (d *desk) run(args ...string) result {
	d.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := d.command(binary, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_ = cmd.Run()
	require.NotNil(d.t, cmd.ProcessState)
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (d *desk) write(path, content string) {
	path = filepath.Join(d.home, path)
	require.NoError(d.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(d.t, os.WriteFile(path, []byte(content), 0o600))
}

// state is all that signoff has stored for the journal and the drafts.
func (d *desk) state() string {
	var all strings.Builder
	_ = filepath.WalkDir(filepath.Join(d.home, ".local/state"), func(path string, _ fs.DirEntry, _ error) error {
		// A dot marks a file that is still being written.
		if data, _ := os.ReadFile(path); !strings.HasPrefix(filepath.Base(path), ".") {
			all.Write(data)
		}
		return nil
	})
	return all.String()
}

func refund(n int) ask {
	return ask{Arguments: fmt.Sprintf(`{"order":"B-%03d","cents":%d}`, n, 1000+n*37%4000)}
}

// refunds adds orders B-001 and on.
func (d *desk) refunds(count int) []client.Approval {
	approvals := make([]client.Approval, count)
	for i := range approvals {
		approvals[i] = d.Add(refund(i + 1))
	}
	return approvals
}

func (d *desk) decideAs(
	user localtest.User,
	a client.Approval,
	verdict client.Verdict,
	rationale string,
) *client.Completion {
	done, err := d.Client(user).Complete(d.t.Context(), a.ID, client.Deciding{Verdict: verdict, Rationale: rationale}, "")
	require.NoError(d.t, err)
	return done
}

func (d *desk) status(a client.Approval) client.Status { return d.Get(a.ID).Status }

func isDecision(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/complete") }
func isList(r *http.Request) bool     { return r.URL.Path == "/v1/approvals" }

// isOpenList tells a poll from a read of the history.
func isOpenList(r *http.Request) bool {
	return isList(r) && strings.Contains(r.URL.RawQuery, "pending")
}

// sent is the ids of the decisions that reached the runtime, in order.
func (d *desk) sent() []string {
	var ids []string
	for _, request := range d.Requests() {
		if id, isDecision := strings.CutSuffix(request.Path, "/complete"); isDecision {
			ids = append(ids, filepath.Base(id))
		}
	}
	return ids
}

func (d *desk) count(path string) int {
	return len(
		slices.DeleteFunc(d.Requests(), func(r localtest.Request) bool { return !strings.Contains(r.Path+"$", path) }),
	)
}

func (d *desk) eventually(what string, reached func() bool) {
	d.t.Helper()
	require.Eventually(d.t, reached, ptytest.Patience, 5*time.Millisecond, what)
}

// when applies a fault to some requests only.
func (d *desk) when(applies func(*http.Request) bool, fault localtest.Fault) {
	d.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		if applies(r) {
			fault(w, r, runtime)
		} else {
			runtime.ServeHTTP(w, r)
		}
	})
}

func refuse(status int, code string) localtest.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { localtest.Refuse(w, status, code) }
}

// recordThen lets the runtime record a decision, and then answers in its place.
func recordThen(fault localtest.Fault) localtest.Fault {
	return func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		runtime.ServeHTTP(httptest.NewRecorder(), r)
		fault(w, r, runtime)
	}
}

func decisionOn(a client.Approval) func(*http.Request) bool {
	return func(r *http.Request) bool { return isDecision(r) && strings.Contains(r.URL.Path, a.ID) }
}

// hold keeps requests from the runtime until they are released. One whose caller has gone by then is dropped.
func (d *desk) hold(applies func(*http.Request) bool) (arrived func(), release func()) {
	came, open := make(chan struct{}, 1000), make(chan struct{})
	release = sync.OnceFunc(func() { close(open) })
	d.t.Cleanup(release)
	d.when(applies, func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		came <- struct{}{}
		<-open
		if r.Context().Err() == nil {
			runtime.ServeHTTP(w, r)
		}
	})
	return func() { d.eventually("a request arrives", func() bool { return len(came) > 0 }) }, release
}

func ids(approvals ...client.Approval) []string {
	ids := make([]string, len(approvals))
	for i, a := range approvals {
		ids[i] = a.ID
	}
	return ids
}
