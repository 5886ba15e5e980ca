package rules

import (
	"slices"

	"signoff/internal/inspect"
)

// Standing is a standing approval: an allow rule for one tool, under all the limits of any other.
type Standing struct {
	// ID and Name come back in a Ruling.
	ID, Name string
	// Tool is a name, and not a pattern.
	Tool string
	// Commands is what each command of a line must start with. Without it, a call must have the Identity.
	Commands []string
	Identity inspect.Identity
}

// ruleFor gives the rule that a standing approval amounts to, or nil if it is not for this call.
func (s *Standing) ruleFor(call *subject) *rule {
	if s.Tool != call.Tool || len(s.Commands) == 0 && s.Identity != call.identity() {
		return nil
	}
	r := &rule{then: Allow, standing: s}
	for _, text := range s.Commands {
		command, err := parsePrefix(text)
		if err != nil {
			return nil
		}
		r.commands = append(r.commands, command)
	}
	return r
}

// Offers gives the standing approvals that would allow a call, narrowest first, or else a sentence on why none would.
func (s *Set) Offers(call Call) (offers []Standing, whyNone string) {
	exact := Standing{Tool: call.Tool, Identity: call.Identity()}
	if ruling := s.Judge(call, exact); ruling.Verdict != Allow {
		if ruling.Rule != "" {
			return nil, "No standing approval can cover this call, since " + ruling.Rule + " comes first."
		}
		return nil, "No standing approval can cover this call: " + ruling.Reason + "."
	}
	offers = append(offers, exact)

	byCommands := Standing{Tool: call.Tool}
	for _, command := range newSubject(call).shell().commands {
		start := command.narrowPrefix().String()
		if start != "" && !slices.Contains(byCommands.Commands, start) {
			byCommands.Commands = append(byCommands.Commands, start)
		}
	}
	if len(byCommands.Commands) > 0 && s.Judge(call, byCommands).Verdict == Allow {
		offers = append(offers, byCommands)
	}
	return offers, ""
}
