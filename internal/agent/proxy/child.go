package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"signoff/internal/loop"

	"github.com/tidwall/gjson"
)

// Command is a server that runs as a child process. It survives a stray print,
// and stops whatever a launcher such as npx has started.
type Command struct {
	Words, Env []string
	// Stderr also takes whatever the server writes to stdout that is not JSON-RPC.
	Stderr io.Writer
}

// names takes the host from an argument such as postgres://db-staging/app. The rest of a command line may be secret.
func (c Command) names() (fallback, host string) {
	for _, word := range c.Words[1:] {
		host = cmp.Or(host, hostIn(word))
	}
	return filepath.Base(c.Words[0]), host
}

func hostIn(word string) string {
	if strings.HasPrefix(word, "-") {
		_, word, _ = strings.Cut(word, "=")
	}
	address, err := url.Parse(word)
	// An @ after the host means that a password was taken for one.
	if err != nil || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
		return ""
	}
	return address.Host
}

// child is a running server, and the leader of a process group of its own.
type child struct {
	input io.WriteCloser
	// outputs are the pipes from its stdout and its stderr.
	outputs         [2]*os.File
	group           int
	exited, drained chan struct{}
	dismissWatchdog func()
}

func (c Command) start(receive func(message), stopped func(error)) (connection, error) {
	// With pipes of its own making, exec would wait for any helper that has inherited them.
	stdout, stdoutEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdoutEnd.Close()
	stderr, stderrEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stderrEnd.Close()
	command := exec.Command(c.Words[0], c.Words[1:]...)
	command.Env = c.Env
	command.Stdout = stdoutEnd
	command.Stderr = stderrEnd
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	server := &child{
		input: input, outputs: [2]*os.File{stdout, stderr}, group: command.Process.Pid,
		exited: make(chan struct{}), drained: make(chan struct{}),
		dismissWatchdog: startWatchdog(command.Process.Pid),
	}
	go func() {
		stopped(cmp.Or(command.Wait(), errors.New("it exited")))
		close(server.exited)
	}()
	go func() {
		var reading sync.WaitGroup
		reading.Go(func() { _, _ = io.Copy(c.Stderr, stderr) })
		err := c.read(stdout, receive)
		if errors.Is(err, io.EOF) {
			// How it exits says more than that its output has ended.
			loop.WaitFor(server.exited, stopPatience/10)
			err = errors.New("it closed its stdout")
		}
		stopped(err)
		reading.Wait()
		close(server.drained)
	}()
	return server, nil
}

func (c Command) read(stdout io.Reader, receive func(message)) error {
	lines := newLineReader(stdout)
	for {
		line, err := readLine(lines)
		if err != nil {
			return err
		}
		messages, err := decodeAll(line)
		if err != nil {
			fmt.Fprintf(c.Stderr, "%s\n", line)
		}
		for _, m := range messages {
			receive(m)
		}
	}
}

func decodeAll(line []byte) ([]message, error) {
	value, err := compact(line)
	if err != nil {
		return nil, err
	}
	values := []gjson.Result{value}
	if value.IsArray() {
		values = value.Array()
	}
	messages := make([]message, len(values))
	for i, value := range values {
		messages[i], err = decode(value)
		if err != nil {
			return nil, err
		}
	}
	return messages, nil
}

func (c *child) write(m message) error {
	select {
	case <-c.exited:
		// A helper may still hold the pipe open, but it is not the server.
		return os.ErrProcessDone
	default:
	}
	_, err := c.input.Write(append(m.encode(), '\n'))
	return err
}

// close stops the server as MCP says: by closing its input, then with SIGTERM, then with SIGKILL.
// The signals go to all that it has started.
func (c *child) close() {
	_ = c.input.Close()
	loop.WaitFor(c.exited, answerPatience)
	err := syscall.Kill(-c.group, syscall.SIGTERM)
	for limit := time.Now().Add(stopPatience); err == nil && time.Now().Before(limit); {
		time.Sleep(stopPatience / 100)
		err = syscall.Kill(-c.group, 0)
	}
	if err == nil {
		_ = syscall.Kill(-c.group, syscall.SIGKILL)
	}
	c.dismissWatchdog()
	loop.WaitFor(c.drained, stopPatience)
	for _, output := range c.outputs {
		_ = output.Close()
	}
	<-c.drained
}

// startWatchdog has a shell stop the process group if signoff is killed before it can: the shell's input then ends
// without a line. Where there is no shell, the server has only the end of its own input to go by.
func startWatchdog(group int) (dismiss func()) {
	const script = `read -r _ || { kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"; }`
	watchdog := exec.Command("/bin/sh", "-c", script, "signoff-watchdog", strconv.Itoa(group))
	watchdog.Env = []string{"PATH=" + os.Getenv("PATH") + ":/bin"}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := watchdog.StdinPipe()
	if err != nil || watchdog.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = io.WriteString(input, "\n")
		_ = watchdog.Wait()
	}
}
