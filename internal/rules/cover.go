package rules

import (
	"fmt"
	"slices"
)

// cover finds a rule for each command of a line, or one rule for a call that has none.
func cover(line *shellLine, candidates []*rule) (used []*rule, whyNot string) {
	if len(line.commands) == 0 {
		at := slices.IndexFunc(candidates, func(r *rule) bool { return len(r.commands) == 0 })
		if at < 0 {
			return nil, "no rule matches"
		}
		return candidates[at : at+1], ""
	}
	for _, key := range line.otherArguments {
		// Such an argument can say where the line runs, or as whom.
		candidates = slices.DeleteFunc(candidates, func(r *rule) bool { return len(r.commands) > 0 && !r.when.reads(key) })
		if len(candidates) == 0 {
			return nil, fmt.Sprintf("it also has the argument %q, which no matching rule's condition reads", key)
		}
	}
	if len(line.commands) > 1 {
		// A line that starts with "ls" can go on with anything.
		candidates = slices.DeleteFunc(candidates, func(r *rule) bool {
			return len(r.commands) == 0 && slices.ContainsFunc(line.keys, r.when.searches)
		})
		if len(candidates) == 0 {
			return nil, "a condition on a part of the line cannot allow several commands: list them in command"
		}
	}
	for _, command := range line.commands {
		at := slices.IndexFunc(candidates, func(r *rule) bool {
			return len(r.commands) == 0 || slices.ContainsFunc(r.commands, command.startsWith)
		})
		if at < 0 {
			return nil, fmt.Sprintf("no rule allows `%s`", command)
		}
		if !slices.Contains(used, candidates[at]) {
			used = append(used, candidates[at])
		}
	}
	return used, ""
}
