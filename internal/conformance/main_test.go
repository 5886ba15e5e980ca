//go:build conformance

package conformance

import (
	"bufio"
	"bytes"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/scenarios"
)

// patience is only ever used up by a check that fails. A coding agent takes many seconds to start.
const patience = time.Minute

// The run script builds signoff, and installs the other programs under tools.
var (
	signoff = os.Getenv("SIGNOFF_BINARY")
	tools   = os.Getenv("CONFORMANCE_TOOLS")
)

func TestMain(m *testing.M) {
	if signoff == "" || tools == "" {
		log.Fatal("start these checks with internal/conformance/run")
	}
	m.Run()
}

// installed finds a path under tools whose name depends on the machine.
func installed(t *testing.T, pattern string) string {
	found, err := filepath.Glob(filepath.Join(tools, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, found)
	return found[0]
}

func npmProgram(name string) string { return filepath.Join(tools, "npm/node_modules/.bin", name) }

// machine is a throwaway home folder, and an environment that holds nothing of ours.
type machine struct {
	t    *testing.T
	home string
	env  []string
}

func newMachine(t *testing.T) *machine {
	t.Parallel()
	home := scenarios.Home(t)
	path := filepath.Dir(signoff) + ":" + filepath.Join(tools, "bin") + ":/usr/bin:/bin"
	env := []string{"HOME=" + home, "PATH=" + path, "TERM=xterm-256color", "LANG=C.UTF-8"}
	return &machine{t: t, home: home, env: env}
}

func (m *machine) setenv(pairs ...string) { m.env = append(m.env, pairs...) }

func (m *machine) path(name string) string { return filepath.Join(m.home, name) }

func (m *machine) write(name, content string) {
	require.NoError(m.t, os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
	require.NoError(m.t, os.WriteFile(m.path(name), []byte(content), 0o600))
}

func (m *machine) read(name string) string {
	content, err := os.ReadFile(m.path(name))
	require.NoError(m.t, err)
	return string(content)
}

func (m *machine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = m.env, m.home
	return cmd
}

// script is a command that runs a module of testdata. Node finds what it imports from the given folder.
func (m *machine) script(name, folder string, args ...string) *exec.Cmd {
	source, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(m.t, err)
	node := filepath.Join(tools, "bin/node")
	cmd := m.command(node, append([]string{"--input-type=module", "--eval", string(source)}, args...)...)
	cmd.Dir = folder
	return cmd
}

// process is a program that runs until it ends, or until the test does.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
	exited         chan struct{}
}

func (m *machine) start(cmd *exec.Cmd) *process {
	p := &process{t: m.t, cmd: cmd, exited: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	cmd.Stderr = &p.stderr
	// In a group of its own, what it starts can be ended with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	require.NoError(m.t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	m.t.Cleanup(func() {
		p.kill()
		if m.t.Failed() && p.stderr.Len() > 0 {
			m.t.Logf("%s printed:\n%s%s", filepath.Base(cmd.Path), &p.stdout, &p.stderr)
		}
	})
	return p
}

func (p *process) kill() {
	_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
	<-p.exited
}

// wait gives the exit code.
func (p *process) wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		require.FailNow(p.t, "the program did not exit")
	}
	return p.cmd.ProcessState.ExitCode()
}

// output waits for a success, and gives stdout.
func (p *process) output() string {
	p.t.Helper()
	require.Zero(p.t, p.wait(), "the exit code")
	return p.stdout.String()
}

// serve starts a server, and gives the first line that it prints.
func (m *machine) serve(cmd *exec.Cmd) string {
	reader, writer, err := os.Pipe()
	require.NoError(m.t, err)
	m.t.Cleanup(func() { _ = reader.Close() })
	cmd.Stdout = writer
	m.start(cmd)
	require.NoError(m.t, writer.Close())
	line, _, err := bufio.NewReader(reader).ReadLine()
	require.NoError(m.t, err)
	return string(line)
}

func (m *machine) signoff(args ...string) *process { return m.start(m.command(signoff, args...)) }

// waiting lists what is open on the embedded runtime.
func (m *machine) waiting() []client.Approval {
	return decode[[]client.Approval](m.t, m.signoff("list", "--local", "--json").output())
}

// eventually polls on the test's own goroutine, so that reached can fail the test.
func (m *machine) eventually(what string, reached func() bool) {
	m.t.Helper()
	deadline := time.Now().Add(patience)
	for !reached() {
		require.True(m.t, time.Now().Before(deadline), "it never happened that %s", what)
		time.Sleep(200 * time.Millisecond)
	}
}

// request waits until one request is open on the embedded runtime.
func (m *machine) request() client.Approval {
	m.t.Helper()
	var open []client.Approval
	m.eventually("a request came", func() bool {
		open = m.waiting()
		return len(open) > 0
	})
	require.Len(m.t, open, 1)
	return open[0]
}

func (m *machine) decide(approval client.Approval, verdict client.Verdict, rationale string) {
	m.t.Helper()
	m.signoff("decide", string(verdict), approval.ID, "--local", "--yes", "-m", rationale).output()
}

func encode(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func decode[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}
