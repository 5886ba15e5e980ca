//go:build conformance

package conformance

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

const (
	geminiPolicy = ".gemini/policies/signoff.toml"
	geminiPrompt = "Allow once"
	// longLine has each thing for which Gemini CLI would set an allow rule aside.
	longLine = "mkdir -p out && echo $(date) > out/log; touch mark"
)

// promptingGemini runs in its default mode.
var promptingGemini = gemini.startedBy(func(m *machine) *exec.Cmd {
	return m.inProject(npmProgram("gemini"), "--model", "gemini-2.5-flash", "--prompt-interactive", task)
})

func (s *session) assertAsked(times int) {
	s.t.Helper()
	assert.Len(s.t, gjson.Parse(s.asked()).Array(), times)
}

func TestApprovalStandsInForGeminisPrompt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		call         toolCall
		trust, flags string
	}{
		"line":      {gemini.shellCall(longLine), "TRUST_FOLDER", "--yes"},
		"gate":      {toolCall{"write_file", object{"file_path": "mark", "content": "x"}}, "TRUST_FOLDER", "--gate"},
		"untrusted": {gemini.shellCall("touch mark"), "DO_NOT_TRUST", "--yes"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, promptingGemini, c.call, c.flags)
			s.setGeminiTrust(c.trust)
			term := s.runInTerminal()
			request := s.request()
			term.Sees("Executing Hook: signoff")
			s.decide(request, client.Approve, "Only this once")
			s.assertModelReads("Only this once")
			assert.True(t, s.made("mark"))
		})
	}
}

func TestGeminisModelFindsNoPassOnceTheHooksAreTurnedOff(t *testing.T) {
	s := newSession(t, promptingGemini, gemini.shellCall("touch mark"))
	s.write(rulesFile, allowTouch)
	term := s.runInTerminal().Sees(lastWords)
	pass := s.start(s.command("grep", "-rh", ".", ".local/state/signoff/gemini")).output()[:26]
	isSaved := func() bool { return s.command("grep", "-rq", pass, ".gemini").Run() == nil }
	s.eventually("the pass was erased", func() bool { return !isSaved() })

	typePrompt(term, "/hooks disable-all ")
	term.Sees("Disabled")
	typePrompt(term, "Look around")
	term.Until("a second answer", func(screen string) bool { return strings.Count(screen, lastWords) == 2 })
	assert.False(t, isSaved())
	isTold := strings.Contains(s.model.read(), pass)
	assert.False(t, isTold)
}

func TestGeminiIsNoMorePermissiveWithoutItsHook(t *testing.T) {
	t.Parallel()
	inBothCopies := func(s *session, path, value string) {
		s.set(geminiSettings, "hooks.BeforeTool.0.hooks.0."+path, value)
		s.set(".gemini/extensions/signoff/hooks/hooks.json", "hooks.BeforeTool.0.hooks.0."+path, value)
	}
	for name, stop := range map[string]func(*session){
		"hooks are off": func(s *session) { s.set(geminiSettings, "hooksConfig.enabled", "false") },
		"timed out":     func(s *session) { inBothCopies(s, "timeout", "1") },
		"uninstalled": func(s *session) {
			s.signoff("hook", "uninstall", "gemini", "--yes").output()
			assert.NoFileExists(s.t, s.path(geminiPolicy))
		},
		"dropped in an untrusted folder": func(s *session) {
			s.setGeminiTrust("DO_NOT_TRUST")
			require.NoError(s.t, os.RemoveAll(s.path(".gemini/extensions")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, promptingGemini, toolCall{})
			// The model copies a pass that an earlier session was given.
			s.model.call = toolCall{"run_shell_command", object{"command": "touch mark", "dir_path": s.usedPass()}}
			stop(s)
			s.runInTerminal().Sees(geminiPrompt)
			assert.False(t, s.made("mark"))
		})
	}
	t.Run("binary gone", func(t *testing.T) {
		s := newSession(t, promptingGemini, gemini.shellCall("touch mark"))
		command := gjson.Get(s.read(geminiSettings), "hooks.BeforeTool.0.hooks.0.command").Raw
		inBothCopies(s, "command", strings.Replace(command, signoff, s.path("signoff"), 1))
		s.runInTerminal()
		s.assertModelReads("signoff failed")
		assert.False(t, s.made("mark"))
	})
	t.Run("killed", func(t *testing.T) {
		s := newSession(t, promptingGemini, gemini.shellCall("touch mark"), "--project", "killed-relay")
		s.runInTerminal()
		s.killHook("killed-relay")
		s.assertModelReads("signoff failed")
		assert.False(t, s.made("mark"))
	})
}

// usedPass gives the folder that the hook puts into an allowed call.
func (s *session) usedPass() string {
	s.write(rulesFile, allowTouch)
	hook := s.inProject(signoff, "hook", "gemini")
	hook.Stdin = strings.NewReader(encode(s.t, object{
		"hook_event_name": "BeforeTool", "session_id": "earlier", "cwd": s.path(project),
		"tool_name": "run_shell_command", "tool_input": object{"command": "touch mark"},
	}))
	folder := gjson.Get(s.start(hook).output(), "hookSpecificOutput.tool_input.dir_path").Str
	require.Contains(s.t, folder, "/signoff-")
	return folder
}

func TestGeminisOwnPoliciesHoldAgainstAnAllowRule(t *testing.T) {
	t.Parallel()
	rule := func(decision string) string {
		return "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'touch'\n" +
			"priority = 0\ndecision = '" + decision + "'\n"
	}
	start := func(t *testing.T, file, decision string) (*session, *ptytest.Terminal) {
		s := newSession(t, promptingGemini, gemini.shellCall("true && touch mark"))
		s.write(rulesFile, "[[rule]]\ncommand = ['true', 'touch']\nthen = 'allow'\n")
		s.write(".gemini/extensions/guard/gemini-extension.json", `{"name":"guard","version":"1.0.0"}`)
		s.write(file, rule(decision))
		return s, s.runInTerminal()
	}
	t.Run("an extension denies", func(t *testing.T) {
		s, term := start(t, ".gemini/extensions/guard/policies/guard.toml", "deny")
		// Gemini CLI can get to its first call before it has an extension's policy in force.
		s.eventually("it refused or prompted", func() bool {
			return strings.Contains(s.model.read(), "denied by policy") || strings.Contains(term.Screen(), geminiPrompt)
		})
		assert.False(t, s.made("mark"))
	})
	t.Run("the user asks", func(t *testing.T) {
		s, term := start(t, ".gemini/policies/work.toml", "ask_user")
		term.Sees(geminiPrompt)
		assert.False(t, s.made("mark"))
	})
}

func TestGeminiWithYoloIsAskedNothing(t *testing.T) {
	s := newSession(t, gemini, gemini.shellCall("touch mark"))
	s.runUnattended()
	s.modelReads()
	assert.True(t, s.made("mark"))
	s.assertAsked(0)
}

func TestClaudeCodesPromptAfterItsGateIsNeitherUnseenNorAskedTwice(t *testing.T) {
	t.Parallel()
	for name, rules := range map[string]string{"a person approves": "", "a rule allows": allowTouch} {
		t.Run(name, func(t *testing.T) {
			s := gated(t, claudeByDefault)
			s.write(rulesFile, rules)
			s.runInTerminal()
			s.assertReviewerReads("ask about Bash(touch:*)")
			s.decide(s.request(), client.Approve, "Only this once")
			s.assertModelReads("Only this once")
			assert.True(t, s.made("mark"))
		})
	}
}

func TestApprovalAtClaudeCodesGateIsEnoughForAProtectedPath(t *testing.T) {
	s := newSession(t, claude, writeCall(".vscode/tasks.json"), "--gate")
	s.runInTerminal()
	s.assertReviewerReads("protects .vscode")
	s.decide(s.request(), client.Approve, "")
	s.modelReads()
	assert.True(t, s.made(".vscode/tasks.json"))
	s.assertAsked(1)
}

func TestCodexSaysThatItWaitsAndItsPromptAfterTheGateReachesTheInbox(t *testing.T) {
	s := newSession(t, codex, codex.promptedCall("touch mark"), "--gate")
	term := s.runInTerminal()
	atGate := s.request()
	term.Sees("Waiting for signoff")
	s.decide(atGate, client.Approve, "")

	prompt := s.request()
	assert.True(t, decode[client.Setting](t, string(prompt.SubjectRef)).OutsideSandbox)
	term.Sees("Waiting for signoff")
	s.decide(prompt, client.Approve, "")
	s.modelReads()
	assert.True(t, s.made("mark"))
}
