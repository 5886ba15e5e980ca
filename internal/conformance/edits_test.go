//go:build conformance

package conformance

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/client"
)

// editing is a gated session whose model is about to edit the file f.txt.
func editing(t *testing.T, h host, content, tool string, arguments object) *session {
	s := newSession(t, h, toolCall{tool, arguments}, "--gate")
	s.write(project+"/f.txt", content)
	if h.name != codex.name {
		arguments["file_path"] = s.path(project + "/f.txt")
	}
	return s
}

func TestAHostEditsAFileAsItWasShown(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		host                 host
		tool                 string
		arguments            object
		before, shown, after string
	}{
		"claude takes the line end": {
			claude, "Edit", object{"old_string": " b", "new_string": ""},
			"a b\nc\nd\n", "1 - a b\n2 - c\n  + ac\n3 ┊ d\n", "ac\nd\n",
		},
		"claude replaces all": {
			claude, "Edit", object{"old_string": "a\nb", "new_string": "c\nb", "replace_all": true},
			"a\r\nb\r\na\r\nb\r\n", "+2 -2  at all 2 matches", "c\r\nb\r\nc\r\nb\r\n",
		},
		"gemini replaces all": {
			gemini, "replace", object{"old_string": " b", "new_string": "", "allow_multiple": true, "instruction": "Drop b"},
			"a b\r\nc b\r\n", "1 - a b\n2 - c b\n  + a\n  + c\n", "a\r\nc\r\n",
		},
		"gemini writes": {
			gemini, "write_file", object{"content": "a\n"}, "a\nb\n", "1 │ a\n2 - b\n", "a\n",
		},
		"codex patches": {
			codex, "apply_patch", object{"patch": "*** Begin Patch\n*** Update File: f.txt\n@@ b\n-x\n+y\n*** End Patch"},
			"a\nx\nb\nx\n", "3 ┊ b\n4 - x\n  + y\n", "a\nx\nb\ny\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := editing(t, test.host, test.before, test.tool, test.arguments)
			s.runUnattended()
			request := s.request()
			assert.Contains(t, s.signoff("show", "--local", request.ID).output(), test.shown)
			s.decide(request, client.Approve, "")
			s.modelReads()
			assert.Equal(t, test.after, s.read(project+"/f.txt"))
		})
	}
}

func TestAWriteWaitsAgainWhenItsFileChanges(t *testing.T) {
	s := editing(t, gemini, "a\n", "write_file", object{"content": "b\n"})
	s.runUnattended()
	first := s.request()
	s.write(project+"/f.txt", "a\nmine\n")
	s.decide(first, client.Approve, "")

	second := s.request()
	assert.Contains(t, s.signoff("show", "--local", second.ID).output(), "2 - mine")
	s.decide(second, client.Reject, "Keep my line")
	s.assertModelReads("Keep my line")
	assert.Equal(t, "a\nmine\n", s.read(project+"/f.txt"))
}

func TestCodexsRelayShowsAPatchInItsOwnFileOrInNone(t *testing.T) {
	const patch = "*** Begin Patch\n*** Update File: f.txt\n-x\n+y\n*** End Patch"
	for shown, call := range map[string]toolCall{
		"1 ┊ at the top": {"apply_patch", object{"patch": patch}},
		"The file was not read: its path may start from another folder.": codex.shellCall(
			"cd sub && apply_patch <<'EOF'\n" + patch + "\nEOF"),
	} {
		t.Run(call.Name, func(t *testing.T) {
			s := newSession(t, codex, call)
			s.host.interactive = func(m *machine) *exec.Cmd {
				return m.inProject(npmProgram("codex"), "--no-daemon", "--sandbox", "read-only", "-a", "on-request", task)
			}
			s.write(project+"/sub/f.txt", "x\n")
			s.write(project+"/f.txt", "at the top\nx\n")
			s.runInTerminal()
			detail := s.signoff("show", "--local", s.request().ID).output()
			assert.Contains(t, detail, shown)
			assert.Equal(t, call.Name == "apply_patch", strings.Contains(detail, "at the top"))
		})
	}
}
