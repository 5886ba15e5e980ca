package rules

import (
	"slices"
	"strconv"
	"strings"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/rules/condition"
	"signoff/internal/wording"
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

// keys writes the scope as a rule's lines. when narrows it further.
func (s *Standing) keys(place client.Place, when string) string {
	var lines []string
	add := func(key, value string) {
		if value != "" {
			lines = append(lines, key+" = "+tomlText(value))
		}
	}
	addList := func(key string, values []string) {
		if len(values) > 0 {
			lines = append(lines, key+" = ["+wording.Join(values, ", ", tomlText)+"]")
		}
	}
	asPattern := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`).Replace
	if shells := []string{"Bash", "run_shell_command"}; slices.Contains(shells, s.Tool) && s.Server == "" {
		// The hosts have different names for their shell, and one repository may have agents of each.
		addList("tool", shells)
	} else if s.NamesTool() {
		add("tool", asPattern(s.Tool))
	}
	add("server", asPattern(s.Server))
	add("repo", asPattern(place.Short(s.Repo)))
	if s.Folder != "" {
		when = joinGiven(" and ", "folder == "+strconv.Quote(s.Folder), when)
	} else if s.Repo == "" {
		// Nothing else says whose calls these are.
		add("agent", asPattern(s.Agent))
		add("project", asPattern(s.Project))
	}
	addList("command", s.Commands)
	addList("exactly", s.Exactly)
	if s.Line != "" {
		when = joinGiven(" and ", when, isLine(s.Line))
	}
	add("when", when)
	add("reads", place.Short(s.Reads))
	add("site", s.Site)
	if s.Edits {
		lines = append(lines, "edits = true")
	}
	if s.OutsideSandbox {
		lines = append(lines, "outside_sandbox = true")
	}
	add("then", string(Allow))
	return strings.Join(lines, "\n")
}

// tomlText quotes a text in the way that needs the fewest escapes.
func tomlText(text string) string {
	if strings.ContainsAny(text, `"\`) && !strings.ContainsAny(text, "'\r\n") {
		return "'" + text + "'"
	}
	return jsonvalue.Quote(text) // JSON's escapes are TOML's too
}
