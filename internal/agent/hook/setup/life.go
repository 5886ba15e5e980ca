package setup

import (
	"slices"
	"strings"
)

// EventFlag marks the hook of an event that decides nothing, and only tells how a session stands.
const EventFlag = "event"

// lifeHooks stay silent and succeed even if the program has gone.
func (h *Host) lifeHooks(i Installation) (hooks []plannedHook) {
	// The same words make the command that asks, whose error has been reported.
	line, _ := commandLine(slices.Concat([]string{i.Program, "hook", h.Name, "--" + EventFlag}, i.Flags)...)
	for _, event := range h.lifeEvents {
		hook := commandHook{Type: "command", Command: line + " 2>/dev/null || true", Timeout: h.lifeTimeouts[event]}
		// A host that exits would not wait for a hook in the background.
		hook.Async = h.hasAsyncHooks && event != "SessionEnd"
		hooks = append(hooks, plannedHook{event, hook})
	}
	return hooks
}

// lifeAdvice says what the Agents tab lacks, which is no problem for the hook that asks. It is nil if nothing.
func (s *survey) lifeAdvice(asking []*found, gate bool) *Problem {
	var missing []string
	for _, event := range s.host.lifeEvents {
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
