package agents_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

const guard = "func guard(u User) {\n\tif u.Admin {\n\t\tallow()\n\t}\n}\n"

// edits starts a hook on an edit of auth.go, with its host's own tool.
func (m *machine) edits(event hookEvent) *process {
	call := fields{"cwd": m.home, "tool_name": "Edit"}
	call["tool_input"] = fields{"file_path": m.home + "/auth.go", "old_string": "u.Admin", "new_string": "!u.Admin"}
	switch event.host {
	case "gemini":
		call["tool_name"] = "replace"
	case "codex":
		call["tool_name"] = "apply_patch"
		call["tool_input"] = fields{
			"command": "*** Begin Patch\n*** Update File: auth.go\n@@\n-\tif u.Admin {\n+\tif !u.Admin {\n*** End Patch",
		}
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
