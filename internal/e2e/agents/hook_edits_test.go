package agents_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

const guard = "func guard(u User) {\n\tif u.Admin {\n\t\tallow()\n\t}\n}\n"

func guardPatch(file string) string {
	return "*** Begin Patch\n*** Update File: " + file + "\n@@\n-\tif u.Admin {\n+\tif !u.Admin {\n*** End Patch"
}

// edits starts a hook on an edit of auth.go, with its host's own tool.
func (m *machine) edits(event hookEvent) *process {
	call := fields{"cwd": m.home, "tool_name": "Edit"}
	call["tool_input"] = fields{"file_path": m.home + "/auth.go", "old_string": "u.Admin", "new_string": "!u.Admin"}
	switch event.host {
	case "gemini":
		call["tool_name"] = "replace"
	case "codex":
		call["tool_name"] = "apply_patch"
		call["tool_input"] = fields{"command": guardPatch(m.home + "/auth.go")}
	}
	return m.hook(event, call)
}

func TestAnEditIsAskedAgainIfTheLinesRoundItHaveChanged(t *testing.T) {
	forEachEvent(t, allEvents, func(t *testing.T, m *machine, event hookEvent) {
		m.writeFile("auth.go", guard)
		owner, hook := m.owner(), m.edits(event)
		first := hook.waitsOn()
		const inItsFile = `1 ┊ func guard.*\n2 - .*if u.Admin {\n  \+ .*if !u.Admin {\n3 ┊ .*allow`
		assert.Regexp(t, inItsFile, m.run("show", "--local", first))

		m.writeFile("auth.go", strings.Replace(guard, "allow", "wipe", 1))
		owner.decide(first, client.Approve, "")
		second := owner.next().ID
		assert.Contains(t, m.run("show", "--local", first), "The call was not run: The file had changed")
		again := m.run("show", "--local", second)
		assert.Contains(t, again, "Asked again")
		assert.Contains(t, again, "wipe()")
		assert.NotContains(t, again, "same call")
		assert.NotContains(t, again, "always-ask")

		// Another edit, further down, is no reason to ask.
		m.writeFile("auth.go", strings.Replace(guard, "allow", "wipe", 1)+"func other() {}\n")
		owner.decide(second, client.Approve, "")
		assert.NotContains(t, hook.answer(), "deny")
		assert.Equal(t, client.DeliveryTaken, owner.sees(second, client.Approved).Extras.Delivery)
	})
}

func TestAnEditThatIsAskedAgainKeepsWhatItsReviewerTyped(t *testing.T) {
	forEachEvent(t, []hookEvent{claudeGate, claudeRelay, geminiGate}, func(t *testing.T, m *machine, event hookEvent) {
		m.run("hook", "install", event.host, "--yes")
		file := m.writeFile("auth.go", guard)
		changed := fmt.Sprintf(`{"file_path":%q,"old_string":"u.Admin","new_string":"u.Owner"}`, file)
		owner, hook := m.owner(), m.edits(event)
		first := hook.waitsOn()
		m.writeFile("auth.go", "// one\n"+guard)
		require.NoError(t, owner.approveChanged(first, changed, "Owners only"))

		second := owner.next().ID
		assert.Regexp(t, `(?s)reviewer's\s+changes.*note:\s+Owners\s+only.*// one.*\+ .*if u.Owner`,
			m.run("show", "--local", second))
		m.writeFile("auth.go", "// two\n"+guard)
		owner.decide(second, client.Approve, "Add a test")
		owner.decide(owner.next().ID, client.Approve, "")

		assert.Equal(t, "u.Owner", gjson.Get(hook.answer(), event.changePath+".new_string").Str)
		assert.Regexp(t, `(?s)u.Owner.*Owners only.*Add a test`, m.modelIsTold(event, hook))
	})
}

const rulesByFolder = `
[[rule]]
edits = true
outside_sandbox = true
then = "allow"
[[rule]]
when = 'folder endsWith "/infra"'
then = "deny"
[[rule]]
when = 'folder endsWith "/web"'
then = "ask"
`

func TestCodexsPatchIsJudgedAndShownInTheFolderWhereItRuns(t *testing.T) {
	t.Parallel()
	patch := guardPatch("auth.go")
	line := "apply_patch <<'EOF'\n" + patch + "\nEOF"
	shellCall := func(line, workdir string) string {
		arguments := fmt.Sprintf(`{"cmd":%q,"workdir":%q}`, line, workdir)
		return fmt.Sprintf(`"type":"function_call","name":"exec_command","arguments":%q`, arguments)
	}
	textCall := func(tool, text string) string {
		return fmt.Sprintf(`"type":"custom_tool_call","name":%q,"input":%q`, tool, text)
	}
	const allowed, denied, unplaced = "allowed", "denied", "The file was not read: its path may start from another folder"
	for name, test := range map[string]struct {
		calls []string
		want  string
	}{
		"the tool":             {[]string{textCall("apply_patch", patch)}, allowed},
		"the tool in a script": {[]string{textCall("exec", "await tools.apply_patch(text)")}, allowed},
		"a line":               {[]string{shellCall(line, "")}, allowed},
		"cd":                   {[]string{shellCall("cd infra && "+line, "")}, denied},
		"workdir":              {[]string{shellCall(line, "infra")}, denied},
		"both":                 {[]string{shellCall("cd ../infra && "+line, "web")}, denied},
		"a folder that asks":   {[]string{shellCall("cd web && "+line, "")}, "// in web"},
		"a protected folder":   {[]string{shellCall("cd .git && "+line, "")}, "no such file"},
		"a variable":           {[]string{shellCall("cd $A && "+line, "")}, unplaced},
		"a line in a script":   {[]string{textCall("exec", "tools.exec_command({cmd: cd + 'apply_patch' + p})")}, unplaced},
		"two at once":          {[]string{shellCall("cd infra && "+line, ""), textCall("apply_patch", patch)}, unplaced},
		"no transcript":        {nil, unplaced},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.writeFile(ownRulesFile, rulesByFolder)
			shop := m.shopWithWorktree() + "/shop"
			require.NoError(t, os.WriteFile(shop+"/auth.go", []byte(guard), 0o600))
			require.NoError(t, os.WriteFile(shop+"/web/auth.go", []byte("// in web\n"+guard), 0o600))
			var rows string
			for id, call := range test.calls {
				rows += fmt.Sprintf(`{"type":"response_item","payload":{"call_id":"%d",%s}}`+"\n", id, call)
			}
			call := runningIn(shop, patch)
			call["tool_name"], call["transcript_path"] = "apply_patch", m.writeFile("rollout.jsonl", rows)
			switch hook := m.hook(codexRelay, call); test.want {
			case allowed:
				assert.JSONEq(t, relayAllowed, hook.answer())
			case denied:
				hook.denies(codexRelay)
			default:
				assert.Contains(t, m.run("show", "--local", hook.waitsOn()), test.want)
			}
		})
	}
}

func TestAnEditOfAFileThatKeepsChangingIsDeniedInTheEnd(t *testing.T) {
	m := newMachine(t)
	m.writeFile("auth.go", guard)
	owner, hook := m.owner(), m.edits(claudeGate)
	for round := range 3 {
		id := owner.next().ID
		m.writeFile("auth.go", fmt.Sprintln("//", round)+guard)
		owner.decide(id, client.Approve, "")
	}
	assert.Contains(t, hook.denies(claudeGate), "The file changed each time")
}

func TestPruneRemovesTheLinesOfAFileAndKeepsTheCounts(t *testing.T) {
	m := newMachine(t)
	m.writeFile("auth.go", guard)
	hook := m.edits(claudeGate)
	id := hook.waitsOn()
	m.run("decide", "approve", "--local", "--yes", id)
	hook.exits(0)

	assert.Contains(t, m.run("prune", "--before", "now"), "the lines of files that came with 1 edit")
	shown := m.run("show", "--local", id)
	assert.Contains(t, shown, "+1 -1\n┊ The file's lines have been pruned.\n- u.Admin\n+ !u.Admin")
	assert.NotContains(t, m.run("show", "--local", "--json", id), "guard")
	stored, err := os.ReadFile(m.storePath())
	require.NoError(t, err)
	assert.NotContains(t, string(stored), "func guard")
}
