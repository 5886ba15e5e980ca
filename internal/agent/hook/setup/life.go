package setup

import (
	"slices"
	"strings"
)

// EventFlag marks the hook of an event that decides nothing, and only tells how a session stands.
const EventFlag = "event"

// codexLastTimeout is the most seconds that Codex gives a hook as it stops. By default it gives one.
const codexLastTimeout = 3

// lifeEvents are the events of a session's life that the host has.
func (h *Host) lifeEvents() []string {
	return map[string][]string{
		"claude": {"SessionStart", "UserPromptSubmit", "Notification", "Stop", "StopFailure", "Interrupt", "SessionEnd"},
		"codex":  {"SessionStart", "UserPromptSubmit", "Stop", "Interrupt", "SessionEnd"},
		"gemini": {"SessionStart", "BeforeAgent", "Notification", "AfterAgent", "SessionEnd"},
	}[h.Name]
}

// lifeHooks stay silent and succeed even if the program has gone.
func (h *Host) lifeHooks(i Installation) (hooks []plannedHook) {
	// The same words make the command that asks, whose error has been reported.
	line, _ := commandLine(slices.Concat([]string{i.Program, "hook", h.Name, "--" + EventFlag}, i.Flags)...)
	for _, event := range h.lifeEvents() {
		hook := commandHook{Type: "command", Command: line + " 2>/dev/null || true"}
		// Gemini CLI runs no hook in the background, and a host that exits would not wait for one there.
		hook.Async = h.Name != "gemini" && event != "SessionEnd"
		if h.Name == "codex" && (event == "SessionEnd" || event == "Interrupt") {
			hook.Timeout = codexLastTimeout
		}
		hooks = append(hooks, plannedHook{event, hook})
	}
	return hooks
}

// lifeAdvice says what the Agents tab lacks, which is no problem for the hook that asks. It is nil if nothing.
func (s *survey) lifeAdvice(asking []*found, gate bool) *Problem {
	var missing []string
	for _, event := range s.host.lifeEvents() {
		switch hooks := s.at(event); {
		case len(hooks) == 0:
			missing = append(missing, event)
		case len(firing(hooks)) == 0:
			return &hooks[0].skipped[0]
		}
	}
	if len(missing) == 0 {
		return nil
	}
	cure := "Run: signoff hook install " + s.host.Name
	if at := slices.IndexFunc(asking, s.isInstalled); at >= 0 {
		cure = s.installAgain(asking[at], gate)
	}
	return &Problem{Cause: "Installing adds hooks for " + strings.Join(missing, ", ") + ".", Cure: cure}
}
