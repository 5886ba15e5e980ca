package agents_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// wrappedServerArgument turns the test binary into the MCP server that signoff stands in front of.
const wrappedServerArgument = "wrapped-server"

const wrappedTools = `{"tools":[
{"name":"stripe_charge","description":"Charges a card.","inputSchema":{"type":"object"},"annotations":{"destructiveHint":false}},
{"name":"stripe_refund","inputSchema":{"type":"object"}},
{"name":"echo","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true},"futureField":1.10}]}`

// serveWrapped speaks literal JSON, and writes the params of each call that it runs to a log.
func serveWrapped(logPath string) {
	log, err := os.OpenFile(logPath, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		panic(err)
	}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 8<<20)
	for lines.Scan() {
		request := gjson.Parse(lines.Text())
		reply := `"error":{"code":-32601,"message":"no such method"}`
		switch params := request.Get("params"); request.Get("method").Str {
		case "initialize":
			reply = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"pay","version":"1"},"instructions":"Be careful."}`
		case "tools/list":
			reply = `"result":` + strings.ReplaceAll(wrappedTools, "\n", "")
		case "tools/call":
			fmt.Fprintln(log, params.Raw)
			reply = fmt.Sprintf(`"result":{"content":[{"type":"text","text":"ran"}],"isError":%t}`, params.Get("arguments.fail").Bool())
		case "test/environment":
			reply = fmt.Sprintf(`"result":{"variables":%q}`, strings.Join(os.Environ(), " "))
		case "test/ask-the-client":
			fmt.Println(`{"jsonrpc":"2.0","id":"s1","method":"roots/list"}`)
			lines.Scan()
			reply = `"result":` + gjson.Get(lines.Text(), "result").Raw
		case "test/print":
			fmt.Println(params.Get("text").Str)
		case "test/stall":
			fmt.Fprintln(os.Stderr, "stalled")
			for parent := os.Getppid(); parent == os.Getppid(); {
				time.Sleep(10 * time.Millisecond)
			}
		case "test/crash":
			os.Exit(1)
		}
		if id := request.Get("id"); id.Exists() {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", id.Raw, reply)
		}
	}
}

func (m *machine) wrappedServer() []string {
	self, err := os.Executable()
	require.NoError(m.t, err)
	return []string{self, wrappedServerArgument, filepath.Join(m.home, "ran.log")}
}

// ran is the params of every call that the wrapped server has run.
func (m *machine) ran() []string {
	log, err := os.ReadFile(filepath.Join(m.home, "ran.log"))
	require.NoError(m.t, err)
	return strings.Fields(string(log))
}

// session is an MCP client that speaks literal JSON.
type session struct {
	*process
	stdin    io.WriteCloser
	messages chan gjson.Result
	hello    gjson.Result
}

func (m *machine) mcp(args ...string) *session {
	return m.connect(binary, append([]string{"mcp"}, args...)...)
}

// gate stands signoff in front of the wrapped server.
func (m *machine) gate(flags ...string) *session {
	return m.mcp(append(append(flags, "--"), m.wrappedServer()...)...)
}

func (m *machine) connect(program string, args ...string) *session {
	m.t.Helper()
	command := m.command(args...)
	command.Path = program
	stdin, err := command.StdinPipe()
	require.NoError(m.t, err)
	output, outputEnd, err := os.Pipe()
	require.NoError(m.t, err)
	defer outputEnd.Close()
	command.Stdout = outputEnd
	s := &session{process: m.launch(command), stdin: stdin, messages: make(chan gjson.Result, 1000)}
	go func() {
		defer output.Close()
		for lines := bufio.NewScanner(output); lines.Scan(); {
			s.messages <- gjson.Parse(lines.Text())
		}
	}()
	s.request(0, "initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	s.hello = s.response(0).Get("result")
	s.notify("notifications/initialized", `{}`)
	return s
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
