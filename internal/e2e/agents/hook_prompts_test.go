package agents_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"signoff/client"
)

const allowingMuch = `
[[rule]]
command = ["make deploy", "cat"]
then = "allow"

[[rule]]
tool = ["Write", "ExitPlanMode", "mcp__forge__merge"]
then = "allow"

[[rule]]
command = ["make fetch"]
outside_sandbox = true
then = "allow"
`

// heldFor gives the subject of the request that a hook waits on.
func (m *machine) heldFor(event hookEvent, changes fields) gjson.Result {
	return gjson.ParseBytes(m.owner().sees(m.hook(event, changes).waitsOn(), client.Pending).SubjectRef)
}

func TestARuleMustSayThatACallMayLeaveTheSandbox(t *testing.T) {
	m := newMachine(t)
	m.writeFile(".config/signoff/rules.toml", allowingMuch)
	unsandboxed := fields{"tool_input": fields{"command": "make deploy", "dangerouslyDisableSandbox": true}}
	assert.True(t, m.heldFor(codexRelay, nil).Get("outsideSandbox").Bool())
	assert.True(t, m.heldFor(claudeRelay, unsandboxed).Get("outsideSandbox").Bool())

	assert.JSONEq(t, relayAllowed, m.hook(codexRelay, running("make fetch")).answer())
	assert.JSONEq(t, relayAllowed, m.hook(codexRelay, fields{"tool_name": "mcp__forge__merge"}).answer())
	assert.Empty(t, m.hook(codexGate, nil).answer(), "Codex still prompts after its gate")
}

func TestNoRuleAnswersWhatClaudeCodeHasAReasonToAsk(t *testing.T) {
	m := newMachine(t)
	m.writeFile(".config/signoff/rules.toml", allowingMuch)
	m.writeFile(".claude/settings.json", `{"permissions":{"ask":["Bash(cat:*)"]}}`)
	task := fields{"file_path": ".vscode/tasks.json"}
	outside := []fields{{"type": "addDirectories", "directories": []string{"/srv"}}}
	for reason, call := range map[string]fields{
		"your Claude Code settings ask about Bash(cat:*)": running("make deploy; cat log"),
		"Claude Code is in plan mode":                     {"permission_mode": "plan"},
		"Claude Code protects .vscode":                    {"tool_name": "Write", "tool_input": task},
		"/srv is outside":                                 {"permission_suggestions": outside},
		"asks about it each time":                         {"prompt_id": "p1"},
		"ends Claude Code's plan mode":                    {"tool_name": "ExitPlanMode"},
	} {
		assert.Contains(t, m.heldFor(claudeRelay, call).Get("hostReason").Str, reason)
	}
	routine := fields{"prompt_id": "p1", "permission_mode": "default", "permission_suggestions": []fields{}}
	assert.JSONEq(t, relayAllowed, m.hook(claudeRelay, routine).answer())
}

func TestARuleAtClaudeCodesGateLiftsNoneOfItsLimits(t *testing.T) {
	m := newMachine(t)
	m.writeFile(".config/signoff/rules.toml", allowingMuch)
	assert.Equal(t, claudeGate.allowed, m.hook(claudeGate, running("cat README.md")).answer())
	assert.Empty(t, m.hook(claudeGate, running("cat ../bank/README.md")).answer())
	assert.Empty(t, m.hook(claudeGate, fields{"permission_mode": "plan"}).answer())

	byPerson := m.hook(claudeGate, running("ls ../bank"))
	m.owner().decide(byPerson.waitsOn(), client.Approve, "")
	assert.Equal(t, claudeGate.allowed, byPerson.answer())
}

func TestASkillsCommandIsGatedAndCannotBeChanged(t *testing.T) {
	m := newMachine(t)
	skill := fields{"hook_event_name": "PreSkillShellCommand"}
	answered := func(hook *process) string {
		return gjson.Get(hook.answer(), "hookSpecificOutput.[hookEventName,permissionDecision,updatedInput]").Raw
	}
	owner, hook := m.owner(), m.hook(claudeGate, skill)
	assert.False(t, owner.sees(hook.waitsOn(), client.Pending).Extras.Asker.CarriesChange)
	owner.decide(hook.waitsOn(), client.Approve, "")
	assert.JSONEq(t, `["PreSkillShellCommand","allow"]`, answered(hook))
	assert.JSONEq(t, `["PreSkillShellCommand","deny"]`, answered(m.hook(claudeGate, skill, "--wiat", "1h")))
}
