//go:build conformance

package conformance

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

const (
	rulesFile    = ".config/signoff/rules.toml"
	allowTouch   = "[[rule]]\ncommand = 'touch'\nthen = 'allow'\n"
	denyTouch    = "[[rule]]\ntool = 'Bash'\ncommand = 'touch'\nthen = 'deny'\nreason = 'Leave no marks'\n"
	allowWriting = "[[rule]]\ntool = 'Write'\nthen = 'allow'\n"
)

func writeCall(name string) toolCall {
	return toolCall{"Write", object{"file_path": name, "content": "x"}}
}

func (s *session) runClaudeIn(mode string) *ptytest.Terminal {
	return ptytest.Start(s.t, s.claude(task, "--permission-mode", mode), ptytest.Options{Width: 120, Height: 40})
}

// assertReviewerReads checks that the call waits for a person, who is shown the text.
func (s *session) assertReviewerReads(text string) {
	s.t.Helper()
	assert.Contains(s.t, s.signoff("show", "--local", s.request().ID).output(), text)
	assert.False(s.t, s.made("mark"))
}

func TestRuleAnswersARoutinePromptOfClaudeCode(t *testing.T) {
	t.Parallel()
	for name, call := range map[string]toolCall{"shell": bashCall("touch mark"), "file": writeCall("mark")} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, claude, call)
			s.write(rulesFile, allowTouch+allowWriting)
			s.runInTerminal()
			s.modelReads()
			assert.True(t, s.made("mark"))
		})
	}
}

func TestRuleAnswersNoOtherPromptOfClaudeCode(t *testing.T) {
	const asks = `echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask"}}'`
	askingHook := object{"PreToolUse": []object{{"hooks": []object{{"type": "command", "command": asks}}}}}
	askRule := object{"permissions": object{"ask": []string{"Bash(touch mark)"}}}
	t.Parallel()
	for reason, prompt := range map[string]struct {
		mode     string
		call     toolCall
		settings object
	}{
		"ask about Bash(touch mark)": {"default", bashCall("touch a && touch mark"), askRule},
		"asks about it each time":    {"default", bashCall("touch mark"), object{"hooks": askingHook}},
		"is in plan mode":            {"plan", writeCall("mark"), object{}},
		"protects .husky":            {"acceptEdits", bashCall("touch mark hooks/pre-commit"), object{}},
		"protects .vscode":           {"acceptEdits", writeCall(".vscode/tasks.json"), object{}},
		"~ is outside":               {"acceptEdits", writeCall("../mark"), object{}},
	} {
		t.Run(reason, func(t *testing.T) {
			s := newSession(t, claude, prompt.call)
			s.write(rulesFile, allowTouch+allowWriting)
			s.write(project+"/.claude/settings.local.json", encode(t, prompt.settings))
			s.write(project+"/.husky/README", "")
			require.NoError(t, os.Symlink(".husky", s.path(project+"/hooks")))
			s.runClaudeIn(prompt.mode)
			s.assertReviewerReads(reason)
		})
	}
}

func TestRuleAtClaudeCodesGateLeavesItsOwnLimitsInForce(t *testing.T) {
	t.Parallel()
	for mode, file := range map[string]string{"default": "../mark", "plan": "mark"} {
		t.Run(mode, func(t *testing.T) {
			s := newSession(t, claude, bashCall("touch "+file), "--gate")
			s.write(rulesFile, allowTouch)
			s.runClaudeIn(mode).Sees("Do you want to proceed?")
			if mode == "default" {
				s.assertReviewerReads("is outside Claude Code's working folders")
			}
			assert.False(t, s.made(file))
		})
	}
}

func TestOnlyARuleThatSaysSoLetsCodexLeaveItsSandbox(t *testing.T) {
	t.Parallel()
	t.Run("plain", func(t *testing.T) {
		s := relayed(t, codex)
		s.write(rulesFile, allowTouch)
		s.runInTerminal()
		assert.True(t, decode[client.Setting](t, string(s.request().SubjectRef)).OutsideSandbox)
	})
	t.Run("outside_sandbox", func(t *testing.T) {
		s := relayed(t, codex)
		s.write(rulesFile, allowTouch+"outside_sandbox = true\n")
		s.runInTerminal()
		s.modelReads()
		assert.True(t, s.made("mark"))
	})
}

func TestGateHoldsASkillsCommand(t *testing.T) {
	const skill = "---\ndescription: Marks\nallowed-tools: Bash(touch:*)\n---\nThe result: !`touch mark`\n"
	t.Parallel()
	for _, verdict := range []client.Verdict{client.Approve, client.Reject} {
		t.Run(string(verdict), func(t *testing.T) {
			s := newSession(t, claude, toolCall{"Skill", object{"skill": "mark"}}, "--gate")
			s.write(rulesFile, "[[rule]]\ntool = 'Skill'\nthen = 'allow'\n")
			s.write(".claude/skills/mark/SKILL.md", skill)
			s.runInTerminal()
			s.assertReviewerReads("touch mark")
			s.decide(s.request(), verdict, "As you like")
			s.assertModelReads("The result:")
			assert.Equal(t, verdict == client.Approve, s.made("mark"))
		})
	}
}

func TestRuleThatDeniesBashStopsMonitor(t *testing.T) {
	monitor := toolCall{"Monitor", object{"command": "touch mark", "description": "Marks", "timeout_ms": 5000}}
	s := newSession(t, claude, monitor, "--gate")
	s.write(rulesFile, denyTouch)
	s.runInTerminal()
	s.assertModelReads("Leave no marks")
	assert.False(t, s.made("mark"))
}

func TestRuleThatDeniesForAProjectHoldsInItsWorktree(t *testing.T) {
	forEach(t, allHosts, func(t *testing.T, h host) {
		s := gated(t, h)
		s.write(rulesFile, "[[rule]]\nproject = 'shop'\nthen = 'deny'\nreason = 'The shop is frozen'\n")
		for _, args := range [][]string{
			{"init"},
			{"-c", "user.name=Ada", "-c", "user.email=ada@example.com", "commit", "--allow-empty", "-m", "Start"},
			{"worktree", "add", "../fix"},
		} {
			s.start(s.inProject("git", args...)).output()
		}
		cmd := h.unattended(s.machine)
		cmd.Dir = s.path("fix")
		s.start(cmd)
		s.assertModelReads("The shop is frozen")
		assert.NoFileExists(t, s.path("fix/mark"))
	})
}
