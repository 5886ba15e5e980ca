//go:build conformance

package conformance

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

// recordSays waits until a request has closed, and checks what the list says of it.
func (s *session) recordSays(text string) {
	s.t.Helper()
	var closed string
	s.eventually("a request closed", func() bool {
		closed = s.signoff("list", "--local", "--status", "closed").output()
		return closed != ""
	})
	assert.Contains(s.t, closed, text)
}

// pressAtPrompt takes as long as a person would. Claude Code ignores a key that comes at once.
func pressAtPrompt(term *ptytest.Terminal, key string) {
	term.Sees("to cancel")
	time.Sleep(time.Second)
	term.Press(key)
}

func TestRecordSaysHowACallWasAnsweredInClaudeCode(t *testing.T) {
	t.Parallel()
	t.Run("allowed", func(t *testing.T) {
		// The request must leave as the call starts, and not only when it ends.
		s := newSession(t, claude, bashCall("touch mark; sleep 600"))
		term := s.runInTerminal()
		s.request()
		s.answerPrompt(term)
		s.recordSays("allowed in the agent's own window")
	})
	t.Run("refused", func(t *testing.T) {
		s := relayed(t, claude)
		term := s.runInTerminal()
		s.request()
		pressAtPrompt(term, "\x1b")
		s.recordSays("refused in the agent's own window")
	})
	t.Run("a slow tool that only reads", func(t *testing.T) {
		s := newSession(t, claude, toolCall{"mcp__all__trigger-long-running-operation", object{"duration": 600}})
		servers := object{"mcpServers": object{"all": object{"command": npmProgram("mcp-server-everything")}}}
		cmd := s.claude(task, "--permission-mode", "default", "--mcp-config", encode(t, servers))
		term := ptytest.Start(t, cmd, ptytest.Options{Width: 120, Height: 40})
		s.request()
		pressAtPrompt(term, "\r")
		s.recordSays("allowed in the agent's own window")
	})
}

func TestOneOfTwoIdenticalCallsIsAnsweredInClaudeCode(t *testing.T) {
	t.Parallel()
	// Claude Code asks about commands one after the other, and about reads at once.
	for prompts, call := range map[int]toolCall{1: bashCall("touch mark"), 2: {"Read", object{"file_path": "../notes"}}} {
		t.Run(call.Name, func(t *testing.T) {
			s := newSession(t, claude, call)
			s.model.twice = true
			s.write("notes", "Buy milk")
			term := s.runInTerminal()
			s.eventually("the requests came", func() bool { return len(s.waiting()) == prompts })
			pressAtPrompt(term, "\r")
			s.recordSays("allowed in the agent's own window")

			s.decide(s.request(), client.Reject, "Once is enough")
			s.assertModelReads("Once is enough")
		})
	}
}

func TestApprovingACallDoesNotRunItsTwinThatWasRefusedInClaudeCode(t *testing.T) {
	s := newSession(t, claude, bashCall("echo once >> mark"))
	s.model.twice = true
	term := s.runInTerminal()
	s.request()
	// A no with a reason lets the turn go on.
	pressAtPrompt(term, "\x1b[A")
	term.Sees("❯ 4. No").Press("\t").Sees("tell Claude").Press("Later").Sees("Later").Press("\r")
	s.recordSays("refused in the agent's own window")

	s.decide(s.request(), client.Approve, "")
	s.modelReads()
	assert.Equal(t, "once\n", s.read(project+"/mark"))
}

func TestInstalledHookKeepsCodexsModelWaiting(t *testing.T) {
	const codexsOwnPatience = 31 * time.Second
	s := relayed(t, codexByDefault)
	// Users write it as a table, to which install can add.
	const inline, table = "features = { plugins = false, apps = false }\n", "[features]\nplugins = false\napps = false\n"
	s.write(codexSettings, strings.Replace(s.read(codexSettings), inline, "", 1)+table)
	s.signoff("hook", "install", "codex", "--yes").output()
	s.runInTerminal()
	request := s.request()
	assert.Never(t, func() bool { return s.model.read() != "" }, codexsOwnPatience+3*time.Second, time.Second)

	s.decide(request, client.Reject, "Not on a Friday")
	s.assertModelReads("Not on a Friday")
}

// forEachImpatientCodex has the model ask to go on after a second, as it may whatever the settings say.
func forEachImpatientCodex(t *testing.T, polls bool, check func(*testing.T, *session)) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T, host, ...string) *session{"gate": gated, "relay": relayed} {
		t.Run(name, func(t *testing.T) {
			s := start(t, codex)
			s.model.pragma = `// @exec: {"yield_time_ms": 1000}` + "\n"
			s.model.polls = polls
			s.runInTerminal()
			s.assertModelReads("Script running with cell ID 1")
			check(t, s)
		})
	}
}

func TestCodexsModelGetsAnAnswerThatItPollsFor(t *testing.T) {
	forEachImpatientCodex(t, true, func(t *testing.T, s *session) {
		s.decide(s.request(), client.Approve, "Only this once")
		s.eventually("the model read the note", func() bool { return strings.Contains(s.model.read(), "Only this once") })
		assert.True(t, s.made("mark"))
	})
}

func TestNoCallOfCodexsWaitsPastItsTurn(t *testing.T) {
	forEachImpatientCodex(t, false, func(t *testing.T, s *session) {
		s.recordSays("the agent went on without it")
		assert.Empty(t, s.waiting())
		assert.False(t, s.made("mark"))
	})
}
