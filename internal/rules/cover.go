package rules

import (
	"fmt"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
)

// cover finds a rule for each command of a line, or one rule for a call that has none.
func cover(line *shellLine, candidates shortlist) (used []*rule, whyNot string) {
	if len(line.commands) == 0 {
		at := slices.IndexFunc(candidates, func(r *rule) bool { return !r.listsCommands() })
		if at < 0 {
			return nil, noMatch
		}
		return candidates[at : at+1], ""
	}
	candidates.keep(func(r *rule) bool { return !r.isForOwnTools() })
	for _, key := range line.otherArguments {
		// Such an argument can say where the line runs, or as whom.
		mayPass := func(r *rule) bool {
			return !r.listsCommands() && r.builtin == nil && (line.beyond == "" || r.isForOneCall()) || r.when.Reads(key)
		}
		if !candidates.keep(mayPass) {
			return nil, fmt.Sprintf("it also has the argument %q, which no matching rule's condition reads", key)
		}
	}
	// A line that starts with "ls" can go on with anything.
	seesAll := func(r *rule) bool {
		searches := func(holder inspect.Part) bool { return r.when.Searches(holder.Value.Key) }
		return r.listsCommands() || !slices.ContainsFunc(line.holders, searches)
	}
	if len(line.commands) > 1 && !candidates.keep(seesAll) {
		return nil, "a condition on a part of the line cannot allow several commands: list them in command"
	}
	var unallowed []string
	for _, command := range line.commands {
		at := slices.IndexFunc(candidates, func(r *rule) bool { return r.covers(command, line) })
		if at < 0 {
			unallowed = append(unallowed, "`"+command.String()+"`")
		} else if !slices.Contains(used, candidates[at]) {
			used = append(used, candidates[at])
		}
	}
	const mostNamed = 3
	if more := len(unallowed) - mostNamed; more > 0 {
		unallowed = append(unallowed[:mostNamed], fmt.Sprintf("%d more", more))
	}
	if unallowed != nil {
		return nil, "no rule allows " + strings.Join(unallowed, " or ")
	}
	return used, ""
}

func (r *rule) isForOneCall() bool { return r.standing != nil && r.standing.IsOneCall() }

// namesWhole reports whether a rule spells out the very line, or a standing approval is for the very call.
func (r *rule) namesWhole(line *shellLine) bool {
	if r.isForOneCall() {
		return true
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
	isStart := func(p prefix) bool {
		end, starts := c.startsWith(p, line.site)
		return starts && (r.namesWhole(line) || c.addsNothing(p, end, line.site))
	}
	isWhole := func(p prefix) bool { return c.isExactly(p, line.site) }
	return !r.listsCommands() || slices.ContainsFunc(r.commands, isStart) || slices.ContainsFunc(r.exactly, isWhole)
}

// fitsTool is the test of the keys edits, reads and site.
func (r *rule) fitsTool(call *judgedCall) bool {
	// The edits are those that the set work would allow.
	return (!r.edits || choreOfTool(call) == shell.Working) && (r.reads == "" || readsIn(call, r.reads)) &&
		(r.site == "" || strings.EqualFold(r.site, fetchedHost(call)))
}

// readsIn reports whether a host's own tool only reads in a folder, and no credentials as far as is known.
func readsIn(call *judgedCall, folder string) bool {
	at := siteOf(call.Call, "")
	folder, isKnown := at.resolve(shell.Path{Text: folder, Known: true})
	files := plainFilesOf(call)
	return isKnown && len(files) > 0 && call.Place.Caveat == "" && all(files, func(file shell.File) bool {
		resolved, known := at.resolve(file.Path)
		// Hidden folders are where programs keep their logins, and a search shows files that it does not name.
		searchesHidden := isSearch(call) && file.Use == shell.Read && strings.Contains(resolved, "/.") &&
			!at.mayRead(file.Path)
		return known && file.Use != shell.Written && client.Within(resolved, folder) && !searchesHidden &&
			!namesSecrets(file.Text) && !namesSecrets(resolved)
	})
}
