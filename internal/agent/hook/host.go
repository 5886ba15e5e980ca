// Package hook is the gate's front for coding agents. It reads what a host gives its hook, asks, and answers in the
// host's form. It also puts the hook into a host's settings.
package hook

import "time"

// Host is a coding agent, with what its hooks can and cannot do.
type Host struct {
	// Name is the host on the command line, and Title is the host for a person.
	Name, Title string
	// DefaultWait ends before the limit that the host sets on a hook whose settings name none.
	DefaultWait time.Duration

	// gate fires on every call. relay fires only where the host would prompt, and has no name if there is none.
	gate, relay event
	// afterEvents fire once a tool has run. They can tell the model what an answer could not.
	afterEvents []string
	form        answerForm
	readRow     func(*transcript, row)

	settings settingsFormat
}

// event is a moment at which a host lets a hook decide.
type event struct {
	name string
	// tellsModel is true if an approval can carry text to the model.
	tellsModel bool
	// changesCall is true if an approval can carry other arguments.
	changesCall bool
}

// settingsFormat is where a host keeps its hooks, and how it wants them written.
type settingsFormat struct {
	// The file is at path under the home folder, or at movedPath under the folder that variable names.
	path, variable, movedPath string
	timeoutUnit               time.Duration
	// blocksOnFailure is true if the host has an option that stops a call whose hook failed.
	blocksOnFailure bool
	// All hooks are off while the setting at offPath is offValue.
	offPath, offValue string
	// These are what a person must know after installing: in any case, for the gate, and for the relay.
	nextStep, gateLimits, relayLimits string
}

// Hosts are the coding agents that signoff has been run with.
var Hosts = []*Host{&claude, &codex, &gemini}

var claude = Host{
	Name:        "claude",
	Title:       "Claude Code",
	DefaultWait: 9 * time.Minute,
	gate:        event{name: "PreToolUse", tellsModel: true, changesCall: true},
	relay:       event{name: "PermissionRequest", changesCall: true},
	afterEvents: []string{"PostToolUse", "PostToolUseFailure"},
	form:        claudeAnswer,
	readRow:     readClaudeRow,
	settings: settingsFormat{
		path:            ".claude/settings.json",
		variable:        "CLAUDE_CONFIG_DIR",
		movedPath:       "settings.json",
		timeoutUnit:     time.Second,
		blocksOnFailure: true,
		offPath:         "disableAllHooks",
		offValue:        "true",
		nextStep:        "Start Claude Code again.",
		gateLimits:      "Its own ask and deny rules still apply to an approved call.",
		relayLimits:     "Its own prompt stays up meanwhile, and the first answer counts.",
	},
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
	settings: settingsFormat{
		path:            ".codex/hooks.json",
		variable:        "CODEX_HOME",
		movedPath:       "hooks.json",
		timeoutUnit:     time.Second,
		blocksOnFailure: true,
		nextStep:        "Start Codex again, and trust the hooks in /hooks. Until then it skips them.",
		gateLimits: "It may still prompt in its own terminal for an approved call. " +
			"Some of its tools, such as web search, call no hook.",
		relayLimits: "It shows no prompt of its own until the hook has ended.",
	},
}

var gemini = Host{
	Name:        "gemini",
	Title:       "Gemini CLI",
	DefaultWait: 50 * time.Second,
	gate:        event{name: "BeforeTool", changesCall: true},
	afterEvents: []string{"AfterTool"},
	form:        geminiAnswer,
	readRow:     readGeminiRow,
	settings: settingsFormat{
		path:        ".gemini/settings.json",
		variable:    "GEMINI_CLI_HOME",
		movedPath:   ".gemini/settings.json",
		timeoutUnit: time.Millisecond,
		offPath:     "hooksConfig.enabled",
		offValue:    "false",
		nextStep:    "Start Gemini CLI again.",
		gateLimits: "It may still prompt in its own terminal for an approved call. " +
			"It runs a call whose hook hangs past the time-out, so signoff answers before that.",
	},
}

// HasRelay reports whether the host can call a hook only where it would prompt.
func (h *Host) HasRelay() bool { return h.relay.name != "" }
