package rules

import (
	"fmt"
	"slices"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
)

// cover finds a rule for each command of a line, or one rule for a call that has none.
func cover(line *shellLine, candidates shortlist) (used []*rule, whyNot string) {
	if len(line.commands) == 0 {
		at := slices.IndexFunc(candidates, func(r *rule) bool { return len(r.commands) == 0 })
		if at < 0 {
			return nil, "no rule matches"
		}
		return candidates[at : at+1], ""
	}
	for _, key := range line.otherArguments {
		// Such an argument can say where the line runs, or as whom.
		mayPass := func(r *rule) bool {
			return len(r.commands) == 0 && r.builtin == nil && (line.beyond == "" || r.standing != nil) || r.when.Reads(key)
		}
		if !candidates.keep(mayPass) {
			return nil, fmt.Sprintf("it also has the argument %q, which no matching rule's condition reads", key)
		}
	}
	// A line that starts with "ls" can go on with anything.
	seesAll := func(r *rule) bool {
		searches := func(holder inspect.Part) bool { return r.when.Searches(holder.Value.Key) }
		return len(r.commands) > 0 || !slices.ContainsFunc(line.holders, searches)
	}
	if len(line.commands) > 1 && !candidates.keep(seesAll) {
		return nil, "a condition on a part of the line cannot allow several commands: list them in command"
	}
	for _, command := range line.commands {
		at := slices.IndexFunc(candidates, func(r *rule) bool { return r.covers(command, line) })
		if at < 0 {
			return nil, fmt.Sprintf("no rule allows `%s`", command)
		}
		if !slices.Contains(used, candidates[at]) {
			used = append(used, candidates[at])
		}
	}
	return used, ""
}

// namesWhole reports whether a rule spells out the very line, or a standing approval is for the very call.
func (r *rule) namesWhole(line *shellLine) bool {
	if r.standing != nil {
		return len(r.commands) == 0
	}
	return len(line.holders) > 0 && all(line.holders, func(holder inspect.Part) bool {
		return holder.Value.Type == jsonvalue.String && holder.With.Type == jsonvalue.Absent &&
			r.when.Spells(holder.Value.Key, holder.Value.Text)
	})
}

func (r *rule) covers(c command, line *shellLine) bool {
	if r.builtin != nil {
		return r.builtin.allows(line.site.choreOf(c.Command))
	}
	writesResults := func(inner shell.Command) bool { return inner.WritesResults }
	if (c.WritesResults || slices.ContainsFunc(c.Nested, writesResults)) && !r.namesWhole(line) {
		return false
	}
	return len(r.commands) == 0 || slices.ContainsFunc(r.commands, func(p prefix) bool {
		end, starts := c.startsWith(p, line.site)
		// A standing approval's prefix is one that signoff offered, so what follows the job's name is its targets.
		return starts && (r.namesWhole(line) || c.addsNothing(p, end, r.standing != nil, line.site))
	})
}
