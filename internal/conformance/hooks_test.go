//go:build conformance

package conformance

import (
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
	"signoff/internal/local"
)

const storeFile = ".local/share/signoff/signoff.db"

// session is a coding agent with signoff's hook installed, whose model is about to make one call.
type session struct {
	*machine
	host  host
	model *model
}

func newSession(t *testing.T, h host, call toolCall, installFlags ...string) *session {
	s := &session{machine: newMachine(t), host: h, model: newModel(t, call)}
	require.NoError(t, os.Mkdir(s.path(project), 0o700))
	h.configure(s.machine, s.model.url)
	s.install(installFlags...)
	return s
}

func (s *session) install(flags ...string) {
	s.signoff(append([]string{"hook", "install", s.host.name, "--yes"}, flags...)...).output()
	if s.host.name == codex.name {
		s.trustCodexHooks()
	}
}

// gated is a session whose model will make the file "mark".
func gated(t *testing.T, h host, installFlags ...string) *session {
	return newSession(t, h, h.shellCall("touch mark"), append(installFlags, "--gate")...)
}

func relayed(t *testing.T, h host, installFlags ...string) *session {
	return newSession(t, h, h.promptedCall("touch mark"), installFlags...)
}

func (s *session) runUnattended() *process { return s.start(s.host.unattended(s.machine)) }

func (s *session) runInTerminal() *ptytest.Terminal {
	return ptytest.Start(s.t, s.host.interactive(s.machine), ptytest.Options{Width: 120, Height: 40})
}

// modelReads waits until the model has been sent the result of its call, and gives all that came with it.
func (s *session) modelReads() string {
	s.t.Helper()
	s.eventually("the model got a result", func() bool { return s.model.read() != "" })
	return s.model.read()
}

func (s *session) assertModelReads(text string) {
	s.t.Helper()
	// Not assert.Contains, which would print the host's whole system prompt.
	found := strings.Contains(s.modelReads(), text)
	assert.True(s.t, found, "the model did not read %q", text)
}

func (s *session) made(name string) bool {
	_, err := os.Stat(s.path(project + "/" + name))
	return err == nil
}

func (s *session) inboxEmpties() {
	s.t.Helper()
	s.eventually("the request left the Inbox", func() bool { return len(s.waiting()) == 0 })
}

// breakRuntime puts something that is no database where the store belongs.
func (s *session) breakRuntime() {
	s.write(storeFile, strings.Repeat("not a database\n", 100))
}

func forEach(t *testing.T, hosts []host, check func(*testing.T, host)) {
	t.Parallel()
	for _, h := range hosts {
		t.Run(h.name+h.variant, func(t *testing.T) { check(t, h) })
	}
}

var (
	allHosts   = []host{claude, codex, gemini}
	relayHosts = []host{claude, codex}
)

// forEachHook starts a session behind the gate of every host, and one behind each of the relays.
func forEachHook(t *testing.T, relays []host, check func(*testing.T, *session)) {
	t.Parallel()
	t.Run("gate", func(t *testing.T) {
		forEach(t, allHosts, func(t *testing.T, h host) {
			s := gated(t, h)
			s.model.think = s.awaitTranscript
			s.runUnattended()
			check(t, s)
		})
	})
	t.Run("relay", func(t *testing.T) {
		forEach(t, relays, func(t *testing.T, h host) {
			s := relayed(t, h)
			s.model.think = s.awaitTranscript
			s.runInTerminal()
			check(t, s)
		})
	})
}

func TestApprovedCallRunsAndTheModelReadsTheNote(t *testing.T) {
	forEachHook(t, []host{claude, codex, claudeByDefault, codexByDefault}, func(t *testing.T, s *session) {
		request := s.request()
		shown := s.signoff("show", "--local", request.ID).output()
		for _, text := range []string{"touch mark", project, s.host.name, task} {
			assert.Contains(t, shown, text)
		}
		assert.False(t, s.made("mark"))

		s.decide(request, client.Approve, "Only this once")
		s.assertModelReads("Only this once")
		assert.True(t, s.made("mark"))
	})
}

func TestRejectedCallDoesNotRunAndTheModelReadsWhy(t *testing.T) {
	forEachHook(t, relayHosts, func(t *testing.T, s *session) {
		s.decide(s.request(), client.Reject, "Not on a Friday")
		s.assertModelReads("Not on a Friday")
		assert.False(t, s.made("mark"))
	})
}

func TestGateHoldsInAFolderThatIsNotTrusted(t *testing.T) {
	forEach(t, []host{claude, codex}, func(t *testing.T, h host) {
		s := gated(t, h)
		cmd := h.unattended(s.machine)
		cmd.Dir = s.path("download")
		require.NoError(t, os.Mkdir(cmd.Dir, 0o700))
		s.start(cmd)
		s.decide(s.request(), client.Reject, "Not in this folder")
		s.assertModelReads("Not in this folder")
		assert.NoFileExists(t, s.path("download/mark"))
	})
}

func TestGateStopsAnUnansweredCall(t *testing.T) {
	forEach(t, allHosts, func(t *testing.T, h host) {
		s := gated(t, h, "--wait", "3s")
		s.runUnattended()
		s.assertModelReads("before anyone answered")
		assert.False(t, s.made("mark"))
		assert.Empty(t, s.waiting())
	})
}

func TestGateStopsACallWhenTheRuntimeIsBroken(t *testing.T) {
	forEach(t, allHosts, func(t *testing.T, h host) {
		s := gated(t, h)
		s.breakRuntime()
		s.runUnattended()
		s.assertModelReads("signoff could not ask")
		assert.False(t, s.made("mark"))
	})
}

// killHook kills a hook once it asks. The project's name is what tells this test's hook from those of the others.
func (s *session) killHook(projectName string) {
	s.request()
	found, err := exec.Command("pgrep", "--full", "^"+signoff+" hook .*"+projectName).Output()
	require.NoError(s.t, err)
	for id := range strings.FieldsSeq(string(found)) {
		pid, err := strconv.Atoi(id)
		require.NoError(s.t, err)
		_ = syscall.Kill(pid, syscall.SIGKILL) // a hook for an event has the same flags, and may have ended
	}
}

func TestGateStopsACallWhenItsHookIsKilled(t *testing.T) {
	forEach(t, allHosts, func(t *testing.T, h host) {
		label := "killed-" + h.name
		s := gated(t, h, "--project", label)
		s.runUnattended()
		s.killHook(label)
		s.modelReads()
		assert.False(t, s.made("mark"))
	})
}

func TestRequestLeavesTheInboxWithItsAgent(t *testing.T) {
	forEach(t, allHosts, func(t *testing.T, h host) {
		s := gated(t, h)
		agent := s.runUnattended()
		s.request()
		agent.kill()
		s.inboxEmpties()
	})
}

func TestRequestLeavesTheInboxWhenItsTurnIsInterrupted(t *testing.T) {
	forEach(t, allHosts, func(t *testing.T, h host) {
		s := gated(t, h)
		term := s.runInTerminal()
		s.request()
		term.Press("\x1b")
		s.inboxEmpties()
		assert.False(t, s.made("mark"))
	})
}

// answerPrompt says yes to the host's own prompt, which must be what holds the call.
func (s *session) answerPrompt(term *ptytest.Terminal) {
	s.t.Helper()
	term.Sees("Yes, ", "to cancel")
	assert.False(s.t, s.made("mark"))
	term.Alone("\r", func(string) bool { return s.made("mark") })
}

func TestRelayLeavesAnUnansweredCallToTheHostsPrompt(t *testing.T) {
	forEach(t, relayHosts, func(t *testing.T, h host) {
		s := relayed(t, h, "--wait", "2s")
		term := s.runInTerminal()
		s.eventually("the wait ran out", func() bool {
			return s.signoff("list", "--local", "--status", "withdrawn").output() != ""
		})
		s.answerPrompt(term)
	})
}

func TestRelayLeavesTheHostsPromptWhenTheRuntimeIsBroken(t *testing.T) {
	forEach(t, relayHosts, func(t *testing.T, h host) {
		s := relayed(t, h)
		s.breakRuntime()
		s.answerPrompt(s.runInTerminal())
	})
}

func TestClaudeCodesQuestionIsAnsweredFromTheInbox(t *testing.T) {
	options := []object{{"label": "Postgres", "description": "A server"}, {"label": "SQLite", "description": "A file"}}
	question := object{"question": "Which database?", "header": "Database", "multiSelect": false, "options": options}
	s := newSession(t, claude, toolCall{"AskUserQuestion", object{"questions": []object{question}}})
	s.runInTerminal()
	s.decide(s.request(), client.Approve, "Neither, use a spreadsheet")
	s.assertModelReads("Neither, use a spreadsheet")
}

func TestClaudeCodesQuestionTakesSeveralChoicesFromTheInbox(t *testing.T) {
	var options []object
	for _, label := range []string{"Postgres, hosted", "MySQL", "SQLite"} {
		options = append(options, object{"label": label, "description": "A database"})
	}
	question := object{"question": "Which ones?", "header": "Databases", "multiSelect": true, "options": options}
	s := newSession(t, claude, toolCall{"AskUserQuestion", object{"questions": []object{question}}})
	s.runInTerminal()
	s.request()
	inbox := ptytest.Start(t, s.command(signoff, "--local"), ptytest.Options{Width: 120, Height: 40})
	inbox.Sees("Which ones?").Press("a").Sees("pick several").Press("1 3").Sees("these choices")
	inbox.Alone("\r", func(string) bool { return s.model.read() != "" })
	// This is what Claude Code sends for those two from its own prompt.
	s.assertModelReads(`have been answered: \"Which ones?\"=\"\"Postgres, hosted\", SQLite\"`)
}

func TestRulesAllowAndDenyWithNobodyThere(t *testing.T) {
	const rules = `
[[rule]]
command = ["touch mark"]
then = "allow"

[[rule]]
command = ["touch secret"]
then = "deny"
reason = "Secrets live in the vault"
`
	run := func(t *testing.T, h host, command string) *session {
		s := newSession(t, h, h.shellCall(command), "--gate")
		s.write(rulesFile, rules)
		s.runUnattended()
		return s
	}
	t.Parallel()
	t.Run("allow", func(t *testing.T) {
		forEach(t, allHosts, func(t *testing.T, h host) {
			s := run(t, h, "touch mark")
			s.modelReads()
			assert.True(t, s.made("mark"))
		})
	})
	t.Run("deny", func(t *testing.T) {
		forEach(t, allHosts, func(t *testing.T, h host) {
			s := run(t, h, "touch secret")
			s.assertModelReads("Secrets live in the vault")
			assert.False(t, s.made("secret"))
		})
	})
}

// approveChanged approves the waiting call with another command, and checks that only that one runs.
func (s *session) approveChanged() {
	request := s.request()
	runtime, err := local.Open(s.path(storeFile), local.Options{})
	require.NoError(s.t, err)
	defer runtime.Close()
	handler, err := runtime.OwnerHandler()
	require.NoError(s.t, err)
	owner := client.New("http://local", "", client.InProcess(handler))
	change := client.Approving{Arguments: json.RawMessage(`{"command":"touch other"}`)}
	_, err = owner.ApproveWith(s.t.Context(), request.ID, change, "")
	require.NoError(s.t, err)

	s.assertModelReads("touch other")
	assert.True(s.t, s.made("other"))
	assert.False(s.t, s.made("mark"))
}

func TestChangedCallRunsAndTheModelReadsWhatRan(t *testing.T) {
	forEachHook(t, []host{claude}, func(_ *testing.T, s *session) { s.approveChanged() })
}
