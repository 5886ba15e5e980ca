package hook

import "time"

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

var claudeSettings = settingsFormat{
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
}

var codexSettings = settingsFormat{
	path:            ".codex/hooks.json",
	variable:        "CODEX_HOME",
	movedPath:       "hooks.json",
	timeoutUnit:     time.Second,
	blocksOnFailure: true,
	nextStep:        "Start Codex again, and trust the hooks in /hooks. Until then it skips them.",
	gateLimits: "It may still prompt in its own terminal for an approved call. " +
		"Some of its tools, such as web search, call no hook.",
	relayLimits: "It shows no prompt of its own until the hook has ended.",
}

var geminiSettings = settingsFormat{
	path:        ".gemini/settings.json",
	variable:    "GEMINI_CLI_HOME",
	movedPath:   ".gemini/settings.json",
	timeoutUnit: time.Millisecond,
	offPath:     "hooksConfig.enabled",
	offValue:    "false",
	nextStep:    "Start Gemini CLI again.",
	gateLimits: "It may still prompt in its own terminal for an approved call. " +
		"It runs a call whose hook hangs past the time-out, so signoff answers before that.",
}
