package rules

import (
	"slices"

	"signoff/internal/inspect"
	"signoff/internal/rules/condition"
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
	// One with Commands holds throughout Repo. Any other, and one made outside a repository, holds in Folder alone.
	Folder, Repo   string
	OutsideSandbox bool
}

// holdsFor reports whether a call runs where the standing approval was made.
func (s *Standing) holdsFor(call *judgedCall) bool {
	if len(s.Commands) == 0 {
		// The same text from the same folder goes on to the same places.
		return s.Folder == call.Place.Folder
	}
	isElsewhere := func(facts *condition.Facts) bool {
		return s.Repo != "" && facts.Place.Repo != s.Repo || s.Folder != "" && facts.Place.Folder != s.Folder
	}
	return !slices.ContainsFunc(call.runsIn(), isElsewhere)
}

// ruleFor gives the rule that a standing approval amounts to, or nil if it is not for this call.
func (s *Standing) ruleFor(call *judgedCall) *rule {
	if s.Tool != call.Tool || len(s.Commands) == 0 && s.Identity != call.identity() || !s.holdsFor(call) {
		return nil
	}
	r := &rule{then: Allow, standing: s, outsideSandbox: s.OutsideSandbox}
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
	return s.offers(newJudgedCall(call))
}

func (s *Set) offers(call *judgedCall) (offers []Standing, whyNone string) {
	exact := Standing{
		Tool: call.Tool, Identity: call.identity(), Folder: call.Place.Folder, OutsideSandbox: call.OutsideSandbox,
	}
	if ruling := s.strictest(call, exact); ruling.Verdict != Allow {
		if ruling.Rule != "" {
			return nil, "No standing approval can cover this call, since " + ruling.Rule + " comes first."
		}
		return nil, "No standing approval can cover this call: " + ruling.Reason + "."
	}
	offers = append(offers, exact)

	byCommands := Standing{Tool: call.Tool, Repo: call.Place.Repo, OutsideSandbox: call.OutsideSandbox}
	if byCommands.Repo == "" {
		byCommands.Folder = call.Place.Folder
	}
	for _, command := range call.shell().commands {
		start := command.narrowPrefix(call.shell().site).String()
		if start != "" && !slices.Contains(byCommands.Commands, start) {
			byCommands.Commands = append(byCommands.Commands, start)
		}
	}
	if len(byCommands.Commands) > 0 && s.strictest(call, byCommands).Verdict == Allow {
		offers = append(offers, byCommands)
	}
	return offers, ""
}
