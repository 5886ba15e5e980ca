// Package agents_test drives the agent side of the real binary: ask, mcp, serve, token and audit.
package agents_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/e2e/scenarios"
	"signoff/internal/local"
)

// patience bounds every wait. Only a failing test uses it up.
const patience = 30 * time.Second

var binary string

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == wrappedServerArgument {
		serveWrapped(os.Args[2])
		return
	}
	scenarios.Main(m, &binary)
}

// machine is one account: its own home folder, and so its own store.
type machine struct {
	t    testing.TB
	home string
	env  []string
}

func newMachine(t testing.TB, env ...string) *machine {
	scenarios.DependOnSources("../../..")
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	return &machine{t: t, home: scenarios.Home(t), env: env}
}

// elsewhere is another account in the same test.
func (m *machine) elsewhere(env ...string) *machine {
	return &machine{t: m.t, home: scenarios.Home(m.t), env: env}
}

func (m *machine) storePath() string { return filepath.Join(m.home, ".local/share/signoff/signoff.db") }

func (m *machine) writeFile(name, content string) string {
	path := filepath.Join(m.home, name)
	require.NoError(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(m.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (m *machine) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(m.t.Context(), binary, args...)
	command.Dir, command.Env = m.home, slices.Concat([]string{"HOME=" + m.home, "TZ=UTC"}, scenarios.Env(m.t), m.env)
	command.WaitDelay = time.Second
	return command
}

// text is output that is still being written.
type text struct {
	mu      sync.Mutex
	written bytes.Buffer
}

func (x *text) Write(p []byte) (int, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.written.Write(p)
}

func (x *text) String() string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.written.String()
}

type process struct {
	t              testing.TB
	command        *exec.Cmd
	stdout, stderr text
	ended          chan struct{}
}

func (m *machine) launch(command *exec.Cmd) *process {
	m.t.Helper()
	p := &process{t: m.t, command: command, ended: make(chan struct{})}
	if command.Stderr == nil {
		command.Stderr = &p.stderr
	}
	if command.Stdout == nil {
		command.Stdout = &p.stdout
	}
	require.NoError(m.t, command.Start())
	go func() {
		defer close(p.ended)
		_ = command.Wait() // exits reads the outcome
	}()
	m.t.Cleanup(func() { <-p.ended })
	return p
}

func (m *machine) start(args ...string) *process { return m.launch(m.command(args...)) }

// run gives the stdout of a command that must succeed.
func (m *machine) run(args ...string) string {
	m.t.Helper()
	return m.start(args...).exits(0).stdout.String()
}

func (m *machine) audit(args ...string) gjson.Result {
	m.t.Helper()
	trail := m.run(append([]string{"audit", "--json"}, args...)...)
	require.True(m.t, gjson.Valid(trail), trail)
	return gjson.Parse(trail)
}

func (p *process) exits(code int) *process {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		require.FailNow(p.t, "still running", "%v\n%s", p.command.Args, &p.stderr)
	}
	require.Equal(p.t, code, p.command.ProcessState.ExitCode(), "%v\n%s", p.command.Args, &p.stderr)
	return p
}

// says waits for stderr to match, and returns the pattern's last group.
func (p *process) says(pattern string) string {
	p.t.Helper()
	var groups []string
	expression := regexp.MustCompile(pattern)
	require.Eventually(p.t, func() bool {
		groups = expression.FindStringSubmatch(p.stderr.String())
		return groups != nil
	}, patience, 5*time.Millisecond, "want %q in:\n%s", pattern, &p.stderr)
	return groups[len(groups)-1]
}

func (p *process) signal(signal os.Signal) *process {
	p.t.Helper()
	require.NoError(p.t, p.command.Process.Signal(signal))
	return p
}

// waitsOn gives the id of the approval that the process first said it waits on.
func (p *process) waitsOn() string {
	p.t.Helper()
	return p.says(`Waiting for a reviewer .* ([0-9a-f-]{36})\n`)
}

type reviewer struct {
	*client.Client
	t testing.TB
}

// owner reviews as `signoff --local` does, sharing the file with the processes under test.
func (m *machine) owner() reviewer {
	m.t.Helper()
	runtime, err := local.Open(m.storePath(), local.Options{})
	require.NoError(m.t, err)
	m.t.Cleanup(func() { require.NoError(m.t, runtime.Close()) })
	handler, err := runtime.OwnerHandler()
	require.NoError(m.t, err)
	return reviewer{client.New("http://local", "", client.InProcess(handler)), m.t}
}

func (r reviewer) open() ([]client.Approval, error) {
	page, err := r.Approvals(client.Query{Statuses: client.OpenStatuses, Order: client.OldestFirst}).Next(r.t.Context())
	if err != nil {
		return nil, err
	}
	return page.Data, nil
}

// next waits for something to be open, and returns the oldest.
func (r reviewer) next() client.Approval {
	r.t.Helper()
	var open []client.Approval
	require.Eventually(r.t, func() bool {
		open, _ = r.open()
		return len(open) > 0
	}, patience, 5*time.Millisecond)
	return open[0]
}

func (r reviewer) decide(id string, verdict client.Verdict, rationale string) *client.Completion {
	r.t.Helper()
	done, err := r.Complete(r.t.Context(), id, client.Deciding{Verdict: verdict, Rationale: rationale}, "")
	require.NoError(r.t, err)
	return done
}

// sees waits for an approval to have a status.
func (r reviewer) sees(id string, status client.Status) (approval *client.Approval) {
	r.t.Helper()
	require.Eventually(r.t, func() bool {
		approval, _ = r.Approval(r.t.Context(), id)
		return approval != nil && approval.Status == status
	}, patience, 5*time.Millisecond, "want %s to be %s", id, status)
	return approval
}
