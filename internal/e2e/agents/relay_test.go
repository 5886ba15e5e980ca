package agents_test

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

func TestTheServerStartsOnce(t *testing.T) {
	s := newMachine(t).gateScript(`echo started >&2; exec "$@"`)
	s.sync()
	s.leave()
	assert.Equal(t, 1, strings.Count(s.stderr.String(), "started"))
}

func TestWhileAPatternMatchesNoToolEveryCallIsHeld(t *testing.T) {
	m := newMachine(t)
	s, owner := m.gate("--always-ask", "stripe_*,late_*"), m.owner()
	s.says(`"late_\*" matches none .* every call is held.* echo, report, stripe_charge, stripe_refund`)
	s.call(1, "echo", `{}`)
	held := owner.next()
	assert.Contains(t, string(held.SubjectRef), "matches none")
	owner.decide(held.ID, client.Reject, "")
	s.response(1)

	s.exchange("test/add-tool", `{"name":"late_wipe"}`)
	s.call(2, "echo", `{}`)
	s.response(2)
	s.call(3, "late_wipe", `{}`)
	assert.NotContains(t, string(owner.next().SubjectRef), "matches none")
	assert.Equal(t, []string{`{"name":"echo","arguments":{}}`}, m.ran())
}

func TestWhatALauncherStartedIsStoppedToo(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*session){
		"the client leaves": (*session).leave,
		"SIGTERM":           func(s *session) { s.signal(syscall.SIGTERM).exits(0) },
		"SIGKILL":           func(s *session) { s.signal(syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			// The pipe stays open for as long as any process that the launcher started is alive.
			alive := filepath.Join(m.home, "alive")
			require.NoError(t, syscall.Mkfifo(alive, 0o600))
			pipe, err := os.OpenFile(alive, os.O_RDONLY|syscall.O_NONBLOCK, 0)
			require.NoError(t, err)
			defer pipe.Close()
			end(m.gateScript(`exec 3>alive; trap "" TERM; /bin/sleep 60 & "$@"; wait`))
			require.NoError(t, pipe.SetReadDeadline(time.Now().Add(patience)))
			_, err = io.ReadAll(pipe)
			require.NoError(t, err)
		})
	}
}

func TestSIGTERMEndsASessionWhoseClientHasStoppedReading(t *testing.T) {
	m := newMachine(t)
	command := m.gateCommand()
	_, command.Stdout = m.pipe()
	stdin, err := command.StdinPipe()
	require.NoError(t, err)
	s := &session{process: m.launch(command), stdin: stdin}
	for id := range 200 {
		s.request(id, "tools/list", `{}`)
	}
	s.call(200, "stripe_charge", `{}`)
	id := s.waitsOn()
	s.signal(syscall.SIGTERM).exits(0)
	m.owner().sees(id, client.Withdrawn)
}

func TestAnApprovedCallRunsThoughNobodyReadsStderr(t *testing.T) {
	m := newMachine(t)
	command := m.gateCommand()
	_, command.Stderr = m.pipe()
	s, owner := m.connect(command), m.owner()
	s.exchange("test/print", `{"text":"noise ","times":100000}`)
	s.call(1, "stripe_charge", `{}`)
	owner.decide(owner.next().ID, client.Approve, "")
	assert.Equal(t, "ran", s.response(1).Get("result.content.0.text").Str)
	s.request(2, "test/crash", `{}`)
	s.exits(1)
}

func TestAMalformedLineIsRefusedAndTheSessionGoesOn(t *testing.T) {
	eachWay(t, func(t *testing.T, _ *machine, s *session) {
		for line, want := range map[string]string{
			"Deploy?":                  `[null,-32700]`,
			`{"jsonrpc":"2.0","id":1,`: `[null,-32700]`,
			`[]`:                       `[null,-32600]`,
			`{"id":4,"method":"ping"}`: `[4,-32600]`,
			`{"jsonrpc":"2.0","id":{},"method":"ping"}`: `[null,-32600]`,
			`"` + strings.Repeat("x", 17<<20) + `"`:     `[null,-32700]`,
		} {
			s.write(line)
			assert.Equal(t, want, s.receive().Get("[id,error.code]").Raw)
		}
		s.says("use signoff ask")
		assert.True(t, s.exchange("tools/list", `{}`).Get("result.tools").IsArray())
	})
}

func TestALargeIDKeepsItsDigits(t *testing.T) {
	const large = 9007199254740993
	eachWay(t, func(t *testing.T, m *machine, s *session) {
		s.request(large, "tools/list", `{}`)
		assert.Equal(t, strconv.Itoa(large), s.receive().Get("id").Raw)
		s.call(large, "escalate_to_human", `{"question":"Q"}`)
		s.notify("notifications/cancelled", `{"requestId":`+strconv.Itoa(large-1)+`}`)
		s.sync()
		m.owner().decide(s.waitsOn(), client.Approve, "")
		assert.Equal(t, strconv.Itoa(large), s.receive().Get("id").Raw)
	})
}

func TestProgressNeverGoesBack(t *testing.T) {
	m := newMachine(t)
	s := m.gate()
	s.request(1, "tools/call", `{"name":"stripe_charge","_meta":{"progressToken":"p"}}`)
	m.owner().decide(s.waitsOn(), client.Approve, "")
	var seen []float64
	for message := s.receive(); !message.Get("id").Exists(); message = s.receive() {
		seen = append(seen, message.Get("params.progress").Num)
	}
	require.GreaterOrEqual(t, len(seen), 3)
	assert.IsIncreasing(t, seen)
	assert.InDelta(t, 1, seen[len(seen)-1], 0)
}

func TestNoMessageHidesInsideAnother(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"stripe_charge"}}`
	m := newMachine(t)
	// Python's text streams also take a CR for the end of a line.
	s := m.gateScript(`while IFS= read -r line; do printf '%s\n' "$line" | tr '\r' '\n'; done | "$@"`)
	s.notify("notifications/note", "\r"+call+"\r")
	s.send(`"id":1,"method":"tools/call","method":"ping","params":{"name":"stripe_charge"}`)
	s.response(1)
	assert.Empty(t, m.ran())
}

func TestAServerOnHTTPIsRefusedWhereASecretCouldLeak(t *testing.T) {
	m := newMachine(t, "AUTH=Bearer hunter2")
	const secure = "https://127.0.0.1/mcp"
	for reason, args := range map[string][]string{
		"not an http or https URL": {"--server-url", "hunter2"},
		"user name or password":    {"--server-url", "https://app:hunter2@127.0.0.1/mcp"},
		"in clear text":            {"--server-url", "http://tools.example.test/hunter2"},
		"as NAME=VARIABLE":         {"--server-url", secure, "--server-header", "Authorization: Bearer hunter2"},
		"is not set":               {"--server-url", secure, "--server-header", "Authorization=hunter2"},
		"needs --server-url":       {"--server-header", "Authorization=AUTH"},
		"both --server-url and":    {"--server-url", secure, "--", "server"},
	} {
		stderr := m.start(append([]string{"mcp"}, args...)...).exits(2).stderr.String()
		assert.Contains(t, stderr, reason)
		assert.NotContains(t, stderr, "hunter2")
	}
}

func TestACallCancelledAtTheServerGetsNoResponseAndIsAudited(t *testing.T) {
	m := newMachine(t)
	s := m.gate("--always-ask", "stripe_*")
	s.call(1, "echo", `{"stick":true}`)
	s.notify("notifications/cancelled", `{"requestId":1}`)
	s.sync()

	s.call(2, "stripe_charge", `{"stick":true}`)
	m.owner().decide(s.waitsOn(), client.Approve, "")
	require.Eventually(t, func() bool { return len(m.ran()) == 2 }, patience, 5*time.Millisecond)
	s.notify("notifications/cancelled", `{"requestId":2}`)
	s.exchange("test/finish", `{}`)
	s.leave()
	assert.JSONEq(t, `["cancelled","cancelled"]`, m.audit().Get(`#(kind=="tool-call")#.outcome`).Raw)
}

func TestACallThatItsServerNeverAnswersIsToldSo(t *testing.T) {
	s := newMachine(t).gate("--always-ask", "stripe_*")
	s.call(1, "echo", `{"stick":true}`)
	s.notify("test/crash", `{}`)
	assert.Contains(t, s.response(1).Get("error.message").Str, "may have had its effect")
	s.exits(1)
}
