//go:build conformance

package conformance

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/e2e/ptytest"
)

const up, down = "\x1b[A", "\x1b[B"

// inbox opens the Inbox once a request waits in it.
func (s *session) inbox() *ptytest.Terminal {
	s.request()
	return ptytest.Start(s.t, s.command(signoff, "--local"), ptytest.Options{Width: 120, Height: 40}).Sees("1 waiting")
}

// writePlan fills the file that Claude Code has named for the plan, as its model would.
func (s *session) writePlan() {
	s.awaitTranscript()
	named, _ := s.command("grep", "-r", "-h", "-o", "-E", `\.claude/plans/[a-z-]+\.md`, ".").Output()
	file, _, _ := strings.Cut(string(named), "\n")
	s.write(file, "1. Leave a mark")
}

func TestClaudeCodeGoesOnInTheModeThatWasPickedWithItsPlan(t *testing.T) {
	t.Parallel()
	for name, pick := range map[string]struct {
		flags, keys []string
		step, host  string
	}{
		"none":          {nil, []string{"a"}, "had before", "manual mode on"},
		"ask":           {nil, []string{"a", down}, "asks before each edit", "manual mode on"},
		"edits":         {nil, []string{"A"}, "edits files without asking", "accept edits on"},
		"auto":          {nil, []string{"A", down}, "in auto mode", "auto mode on"},
		"edits at gate": {[]string{"--gate"}, []string{"A"}, "edits files without asking", "accept edits on"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, claude, toolCall{"ExitPlanMode", object{}}, pick.flags...)
			s.model.think = s.writePlan
			host := s.runClaudeIn("plan")
			s.inbox().Press(pick.keys...).Sees(pick.step).Enter()
			host.Sees(lastWords, pick.host)
		})
	}
}

func TestOneKeyLetsClaudeCodeReadAFolderOutsideItsOwn(t *testing.T) {
	s := newSession(t, claude, toolCall{"Read", object{"file_path": "../notes/old/a.md"}})
	s.write("notes/old/a.md", "The kettle is on")
	s.runInTerminal()
	s.inbox().Press("A").Sees("reading in").Press(up).Sees(`reads = "~/notes/old"`).
		Alone("\r", func(screen string) bool { return ptytest.Shows(screen, "The rule was added") })
	s.assertModelReads("The kettle is on")

	s.runInTerminal().Sees(lastWords)
	assert.Empty(t, s.waiting())
}

func TestOneKeyKeepsEachHostsNextSessionFromAsking(t *testing.T) {
	forEach(t, relayHosts, func(t *testing.T, h host) {
		s := relayed(t, h)
		s.runInTerminal()
		s.inbox().Press("A").Sees(`exactly = ["touch mark"]`).
			Alone("\r", func(screen string) bool { return ptytest.Shows(screen, "The rule was added") })
		s.modelReads()
		assert.Equal(t, h.name == codex.name, strings.Contains(s.read(rulesFile), "outside_sandbox = true"))

		require.NoError(t, os.Remove(s.path(project+"/mark")))
		s.runInTerminal()
		s.eventually("the call ran unasked", func() bool { return s.made("mark") })
	})
}
