// Package hook is the gate's front for coding agents. It reads what a host gives its hook, asks, and answers in the
// host's form.
package hook

import (
	"time"

	"signoff/internal/agent/hook/setup"
)

// Host is a coding agent, with how to answer it and to read its transcript.
type Host struct {
	*setup.Host
	// DefaultWait ends before the limit that the host sets on a hook whose settings name none.
	DefaultWait time.Duration
	form        answerForm
	readRow     func(*transcript, row)
}

// Hosts are the coding agents that signoff has been run with.
var Hosts = []*Host{&claude, &codex, &gemini}

var (
	claude = Host{Host: setup.Claude, DefaultWait: 9 * time.Minute, form: claudeAnswer, readRow: readClaudeRow}
	codex  = Host{Host: setup.Codex, DefaultWait: 9 * time.Minute, form: codexAnswer, readRow: readCodexRow}
	gemini = Host{Host: setup.Gemini, DefaultWait: 50 * time.Second, form: geminiAnswer, readRow: readGeminiRow}
)

// event finds one at which the hook decides.
func (h *Host) event(name string) (found setup.Event, decides bool) {
	for _, e := range []setup.Event{h.Gate, h.Relay, h.SkillGate} {
		if e.Name == name && name != "" {
			return e, true
		}
	}
	return setup.Event{}, false
}
