// Package hook is the gate's front for coding agents. It reads what a host gives its hook, asks, and answers in the
// host's form.
package hook

import (
	"time"

	"signoff/internal/agent/hook/setup"
)

// Host is a coding agent, with what its hooks can and cannot do.
type Host struct {
	// Name is the host on the command line, and Title is the host for a person.
	Name, Title string
	// DefaultWait ends before the limit that the host sets on a hook whose settings name none.
	DefaultWait time.Duration

	// gate fires before a tool runs. relay fires only where the host would prompt, and has no name if there is none.
	gate, relay event
	// skillGate is the gate for the commands that a skill runs as it loads. It has no name if there is none.
	skillGate event
	// afterEvents fire once a tool has run. They can tell the model what an answer could not.
	afterEvents []string
	form        answerForm
	readRow     func(*transcript, row)

	settings *setup.Format
}

// event is a moment at which a host lets a hook decide.
type event struct {
	name string
	// tellsModel is true if an approval can carry text to the model.
	tellsModel bool
	// changesCall is true if an approval can carry other arguments.
	changesCall bool
	// mergesChange is true if the host adds those to the call's own, so that none can be removed.
	mergesChange bool
}

// Hosts are the coding agents that signoff has been run with.
var Hosts = []*Host{&claude, &codex, &gemini}

var claude = Host{
	Name:        "claude",
	Title:       "Claude Code",
	DefaultWait: 9 * time.Minute,
	gate:        event{name: "PreToolUse", tellsModel: true, changesCall: true},
	relay:       event{name: "PermissionRequest", changesCall: true},
	skillGate:   event{name: "PreSkillShellCommand"},
	afterEvents: []string{"PostToolUse", "PostToolUseFailure"},
	form:        claudeAnswer,
	readRow:     readClaudeRow,
	settings:    setup.Claude,
}

var codex = Host{
	Name:        "codex",
	Title:       "Codex",
	DefaultWait: 9 * time.Minute,
	gate:        event{name: "PreToolUse", tellsModel: true, changesCall: true},
	relay:       event{name: "PermissionRequest"},
	afterEvents: []string{"PostToolUse"},
	form:        codexAnswer,
	readRow:     readCodexRow,
	settings:    setup.Codex,
}

var gemini = Host{
	Name:        "gemini",
	Title:       "Gemini CLI",
	DefaultWait: 50 * time.Second,
	gate:        event{name: "BeforeTool", changesCall: true, mergesChange: true},
	afterEvents: []string{"AfterTool"},
	form:        geminiAnswer,
	readRow:     readGeminiRow,
	settings:    setup.Gemini,
}

// event finds one at which the hook decides.
func (h *Host) event(name string) (found event, decides bool) {
	for _, e := range []event{h.gate, h.relay, h.skillGate} {
		if e.name == name && name != "" {
			return e, true
		}
	}
	return event{}, false
}

// HasRelay reports whether the host can call a hook only where it would prompt.
func (h *Host) HasRelay() bool { return h.relay.name != "" }
