package rules

import (
	"slices"
	"strconv"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/rules/condition"
)

// Standing is a standing approval: an allow rule, under all the limits of any other.
type Standing struct {
	// ID and Name come back in a Ruling.
	ID, Name string
	// Whose calls the scope covers is for the caller to judge. With the zero Cover, a call must have the Identity.
	client.StandingScope
	Identity inspect.Identity
}

// holdsFor reports whether a call runs where the standing approval was made.
func (s *Standing) holdsFor(call *judgedCall) bool {
	if s.IsOneCall() {
		// The same text from the same folder goes on to the same places.
		return s.Folder == call.Place.Folder && s.Identity == call.identity()
	}
	isElsewhere := func(facts *condition.Facts) bool {
		return s.Repo != "" && facts.Place.Repo != s.Repo || s.Folder != "" && facts.Place.Folder != s.Folder
	}
	return !slices.ContainsFunc(call.runsIn(), isElsewhere)
}

// ruleFor gives the rule that a standing approval amounts to, or nil if it is not for this call.
func (s *Standing) ruleFor(call *judgedCall) *rule {
	r := &rule{then: Allow, standing: s, outsideSandbox: s.OutsideSandbox, edits: s.Edits, reads: s.Reads, site: s.Site}
	if s.NamesTool() && s.Tool != call.Tool || !s.holdsFor(call) || !r.fitsTool(call) {
		return nil
	}
	if s.Line != "" {
		if call.arguments.Get("command").Text != s.Line {
			return nil
		}
		r.when = &condition.Condition{Source: isLine(s.Line)}
	}
	for i, text := range slices.Concat(s.Commands, s.Exactly) {
		start, err := parsePrefix(text)
		switch {
		case err != nil:
			return nil
		case i < len(s.Commands):
			r.commands = append(r.commands, start)
		default:
			r.exactly = append(r.exactly, start)
		}
	}
	return r
}

// isLine is the condition that holds for one shell line.
func isLine(line string) string { return "args.command == " + strconv.Quote(line) }
