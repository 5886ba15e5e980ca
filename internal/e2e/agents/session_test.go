package agents_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// session is an MCP client that speaks literal JSON.
type session struct {
	*process
	stdin    io.WriteCloser
	messages chan gjson.Result
	hello    gjson.Result
}

func (m *machine) mcp(args ...string) *session {
	return m.connect(m.command(append([]string{"mcp"}, args...)...))
}

// gate stands signoff in front of the wrapped server.
func (m *machine) gate(flags ...string) *session { return m.connect(m.gateCommand(flags...)) }

func (m *machine) gateCommand(flags ...string) *exec.Cmd {
	return m.command(slices.Concat([]string{"mcp"}, flags, []string{"--"}, m.wrappedServer())...)
}

// gateScript stands signoff in front of a shell script, in which "$@" is the wrapped server.
func (m *machine) gateScript(script string) *session {
	return m.mcp(append([]string{"--", "/bin/sh", "-c", script, "sh"}, m.wrappedServer()...)...)
}

func (m *machine) connect(command *exec.Cmd) *session {
	m.t.Helper()
	stdin, err := command.StdinPipe()
	require.NoError(m.t, err)
	output, outputEnd := m.pipe()
	defer outputEnd.Close()
	command.Stdout = outputEnd
	s := &session{process: m.launch(command), stdin: stdin, messages: make(chan gjson.Result, 1000)}
	go func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			s.messages <- gjson.Parse(lines.Text())
		}
	}()
	s.request(0, "initialize",
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	s.hello = s.response(0).Get("result")
	s.notify("notifications/initialized", `{}`)
	return s
}

func (m *machine) pipe() (reading, writing *os.File) {
	reading, writing, err := os.Pipe()
	require.NoError(m.t, err)
	m.t.Cleanup(func() {
		reading.Close()
		writing.Close()
	})
	return reading, writing
}

func (s *session) write(line string) {
	_, err := io.WriteString(s.stdin, line+"\n")
	require.NoError(s.t, err)
}

func (s *session) send(fields string) { s.write(`{"jsonrpc":"2.0",` + fields + "}") }

func (s *session) notify(method, params string) {
	s.send(fmt.Sprintf(`"method":%q,"params":%s`, method, params))
}

func (s *session) request(id int, method, params string) {
	s.send(fmt.Sprintf(`"id":%d,"method":%q,"params":%s`, id, method, params))
}

func (s *session) call(id int, tool, arguments string) {
	s.request(id, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

// exchange makes a request whose response must be the next to come.
func (s *session) exchange(method, params string) gjson.Result {
	s.t.Helper()
	s.request(999, method, params)
	return s.response(999)
}

// sync returns once signoff and the server have read all that was sent before.
func (s *session) sync() { s.exchange("ping", `{}`) }

// receive gives the very next message, so that a test also notices one that should not have come.
func (s *session) receive() gjson.Result {
	s.t.Helper()
	select {
	case message := <-s.messages:
		return message
	case <-time.After(patience):
		require.FailNow(s.t, "no message", s.stderr.String())
		return gjson.Result{}
	}
}

// response skips notifications only.
func (s *session) response(id int) gjson.Result {
	s.t.Helper()
	for {
		if message := s.receive(); message.Get("id").Exists() {
			require.EqualValues(s.t, id, message.Get("id").Int(), message.Raw)
			return message
		}
	}
}

// leave ends the session as a client does, and waits for signoff to go.
func (s *session) leave() {
	s.t.Helper()
	require.NoError(s.t, s.stdin.Close())
	s.exits(0)
}
