package agents_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

const geminiPolicy = ".gemini/policies/signoff.toml"

func newGeminiMachine(t *testing.T) *machine {
	m := newMachine(t, "GEMINI_CLI_TRUST_WORKSPACE=true")
	m.run("hook", "install", "gemini", "--yes")
	return m
}

func (m *machine) readFile(name string) string {
	text, err := os.ReadFile(filepath.Join(m.home, name))
	require.NoError(m.t, err)
	return string(text)
}

func (m *machine) geminiCalls(tool, arguments string) *process {
	call := fields{"cwd": m.home + "/shop", "tool_name": tool, "tool_input": json.RawMessage(arguments)}
	return m.hook(geminiGate, call, "--relay")
}

func TestGeminisRelayAsksOnlyInPlaceOfAPrompt(t *testing.T) {
	t.Parallel()
	const (
		shell, edit = "run_shell_command", "write_file"
		settings    = "shop/.gemini/settings.json"
		policy      = ".gemini/policies/mine.toml"
		rules       = ".config/signoff/rules.toml"
		rule        = "[[rule]]\ntoolName = 'run_shell_command'\npriority = 5\n"
		allowGit    = rule + "decision = 'allow'\ncommandPrefix = ['git add', 'git commit']"
		code        = `{"file_path":"a.go"}`
	)
	for name, c := range map[string]struct {
		tool, arguments, file, text string
		asks                        bool
	}{
		"a read":                {"read_file", code, "", "", false},
		"an MCP tool":           {"mcp_db_drop", `{}`, "", "", false},
		"an edit":               {edit, code, "", "", true},
		"a build file":          {edit, `{"file_path":"web/package.json"}`, "", "", false},
		"a reading line":        {shell, `{"command":"git log -3"}`, "", "", false},
		"two reading commands":  {shell, `{"command":"git log | head"}`, "", "", true},
		"reading outside":       {shell, `{"command":"cat ../notes"}`, "", "", true},
		"a new branch":          {shell, `{"command":"git branch fix"}`, "", "", true},
		"auto_edit":             {edit, code, settings, `{"general":{"defaultApprovalMode":"auto_edit"}}`, false},
		"an allowed tool":       {edit, code, settings, `{"tools":{"allowed":["write_file"]}}`, false},
		"another allowed tool":  {edit, code, settings, `{"tools":{"allowed":["web_fetch"]}}`, true},
		"other policies":        {edit, code, settings, `{"policyPaths":["/srv"]}`, false},
		"an allowed line":       {shell, `{"command":"git add . && git commit"}`, policy, allowGit, false},
		"a partly allowed line": {shell, `{"command":"git add . && git push"}`, policy, allowGit, true},
		"a denied folder": {
			shell, `{"command":"make","dir_path":"live"}`, policy,
			rule + "decision = 'deny'\nargsPattern = '\"live\"'", false,
		},
		"an extension's ask rule": {
			shell, `{"command":"cd a; sudo rm b"}`, ".gemini/extensions/x/policies/x.toml",
			rule + "decision = 'ask_user'\ncommandRegex = 'rm '", false,
		},
		"a broken policy":     {edit, code, policy, "[[", false},
		"no policy of ours":   {edit, code, geminiPolicy, "# Mine", false},
		"an ask rule of ours": {"read_file", code, rules, "[[rule]]\ntool = 'read_file'\nthen = 'ask'", true},
		"broken rules":        {"read_file", code, rules, "[[", true},
	} {
		t.Run(name, func(t *testing.T) {
			m := newGeminiMachine(t)
			m.writeFile(cmp.Or(c.file, "shop/a.go"), c.text)
			if hook := m.geminiCalls(c.tool, c.arguments); c.asks {
				hook.waitsOn()
			} else {
				assert.Empty(t, hook.answer())
			}
		})
	}
}

func TestDenyRuleHoldsForWhatGeminiWouldRunUnasked(t *testing.T) {
	m := newGeminiMachine(t)
	m.writeFile(".config/signoff/rules.toml", "[[rule]]\ntool = 'read_file'\nthen = 'deny'\nreason = 'No peeking'")
	assert.Contains(t, m.geminiCalls("read_file", `{"file_path":"a.go"}`).denies(geminiGate), "No peeking")
}

func TestGeminisPassIsUsedByOneProcessAndNeverByTheModel(t *testing.T) {
	m := newGeminiMachine(t)
	m.writeFile(".config/signoff/rules.toml", "[[rule]]\ncommand = 'make'\nthen = 'allow'")
	policy := func() string { return m.readFile(geminiPolicy) }
	passing := func() gjson.Result {
		hook := m.geminiCalls("run_shell_command", `{"command":"make","dir_path":"web"}`)
		return gjson.Get(hook.answer(), geminiGate.changePath)
	}
	loaded, call := policy(), passing()
	folder := call.Get("dir_path").Str
	assert.Equal(t, "web", filepath.Clean(folder))
	pass := strings.TrimSuffix(strings.TrimPrefix(folder, "web/signoff-"), "/..")
	assert.Contains(t, loaded, pass)
	assert.NotContains(t, policy(), pass)
	assert.Equal(t, call.Raw, passing().Raw)
	assert.Contains(t, m.run("hook", "install", "gemini"), "needs no change")

	assert.Contains(t, m.geminiCalls("run_shell_command", call.Raw).denies(geminiGate), "only signoff may add")

	// Gemini CLI prompts for the first build after a change to a build file.
	m.geminiCalls("replace", `{"file_path":"Makefile"}`).answer()
	assert.False(t, passing().Exists())
	assert.True(t, passing().Exists())

	m.run("hook", "uninstall", "gemini", "--yes")
	assert.NoDirExists(t, filepath.Join(m.home, ".local/state/signoff/gemini"))
	assert.NoDirExists(t, filepath.Join(m.home, ".gemini/policies"))
	assert.NoDirExists(t, filepath.Join(m.home, ".gemini/extensions/signoff"))
}

func TestGeminisQuestionsComeWithTheirChoices(t *testing.T) {
	m := newGeminiMachine(t)
	hook := m.geminiCalls("ask_user", `{"questions":[
		{"question":"Which db?","type":"choice","options":[{"label":"PG"},{"label":"SQLite"}]},
		{"question":"Now?","type":"yesno"}]}`)
	owner := m.owner()
	for _, choices := range []string{`["PG","SQLite"]`, `["Yes","No"]`} {
		question := owner.next()
		assert.JSONEq(t, choices, gjson.GetBytes(question.SubjectRef, "choices").Raw)
		owner.decide(question.ID, client.Approve, gjson.Get(choices, "1").Str)
	}
	assert.Contains(t, hook.denies(geminiGate), `{"Now?":"No","Which db?":"SQLite"}`)
}

func TestRelayRepeatsAGatesApprovalOnceUnlessItHasANewReason(t *testing.T) {
	m := newMachine(t)
	owner := m.owner()
	approveAtGate := func() {
		gate := m.hook(claudeGate, nil)
		owner.decide(gate.waitsOn(), client.Approve, "")
		gate.answer()
	}
	approveAtGate()
	m.hook(claudeRelay, running("make other")).waitsOn()
	assert.Equal(t, claudeRelay.allowed, m.hook(claudeRelay, nil).answer())
	m.hook(claudeRelay, nil).waitsOn()

	approveAtGate()
	m.hook(claudeRelay, nil, "--tier", "senior").waitsOn()
	m.hook(claudeRelay, fields{"cwd": m.home}).waitsOn()
	words, err := filepath.Glob(m.home + "/.local/state/signoff/approved/*")
	require.NoError(t, err)
	require.Len(t, words, 1)
	require.NoError(t, os.Chtimes(words[0], time.Time{}, time.Now().Add(-2*time.Minute)))
	m.hook(claudeRelay, nil).waitsOn()

	approveAtGate()
	m.writeFile(".claude/settings.json", `{"permissions":{"ask":["Bash(make:*)"]}}`)
	m.hook(claudeRelay, nil).waitsOn()
}

func TestQuestionSaysWhereItsAgentWorksAndAllThatItsOptionsDo(t *testing.T) {
	m := newGeminiMachine(t)
	m.geminiCalls("ask_user", `{"questions":[{"question":"Which db?","options":[
		{"label":"PG","description":"A server","preview":"port 5432"},{"label":"SQLite"}]}]}`)
	subject := gjson.ParseBytes(m.owner().next().SubjectRef)
	assert.Equal(t, m.home+"/shop", subject.Get("place.folder").Str)
	assert.JSONEq(t, `{"options":["PG: A server\nport 5432"]}`, subject.Get("context").Raw)
}

func TestEachHookOfGeminisErasesItsPassFromTheSavedConversations(t *testing.T) {
	m := newGeminiMachine(t)
	m.writeFile(".config/signoff/rules.toml", "[[rule]]\ncommand = 'make'\nthen = 'allow'")
	const chat, subagents = ".gemini/tmp/shop/chats/a.jsonl", ".gemini/tmp/shop/chats/a/b.jsonl"
	call := fields{"tool_name": "run_shell_command", "tool_input": fields{"command": "make"}}
	folder := gjson.Get(m.hook(geminiGate, call).answer(), geminiGate.changePath+".dir_path").Str

	// After /clear the process has a new session, and knows no newer passes.
	call["session_id"], call["transcript_path"] = "cleared", filepath.Join(m.home, chat)
	assert.Contains(t, m.hook(geminiGate, call).answer(), folder)

	for event, flags := range map[string][]string{"BeforeTool": nil, "AfterTool": nil, "Notification": {"--event"}} {
		m.writeFile(chat, "one "+folder+" two "+folder)
		m.writeFile(subagents, folder)
		call["hook_event_name"] = event
		m.hook(geminiGate, call, flags...).answer()
		erased := "./signoff-" + strings.Repeat("X", 26) + "/.."
		assert.Equal(t, "one "+erased+" two "+erased, m.readFile(chat), event)
		assert.Equal(t, erased, m.readFile(subagents), event)
	}
}

func TestNoSetOrScopeOfReadsCoversGeminisPasses(t *testing.T) {
	m := newGeminiMachine(t)
	m.writeFile(".config/signoff/rules.toml", "use = ['read']\n[[rule]]\nreads = '~/.gemini'\nthen = 'allow'")
	reading := func(name string) *process {
		return m.hook(claudeGate, fields{"tool_name": "Read", "tool_input": fields{"file_path": m.home + "/" + name}})
	}
	reading(".gemini/GEMINI.md").answer()
	reading(geminiPolicy).waitsOn()
}

func TestStatusSaysIfCodexsModelWillNotWait(t *testing.T) {
	m := newMachine(t)
	const note = "goes on after 30 seconds"
	assert.NotContains(t, m.run("hook", "install", "codex", "--yes"), note)
	m.writeFile(".codex/config.toml", "features = { apps = false }\n")
	assert.Contains(t, m.run("hook", "install", "codex", "--yes"), note)
}
