// Package rules judges whether a tool call is allowed, asked about or denied. It is pure: no I/O and no clock.
// Whatever it cannot be sure of is left to a person.
package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/match"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/rules/condition"
)

// Verdict is what happens to a call.
type Verdict string

// The verdicts.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
)

// Call is what an agent wants to run. One without a Tool is a question.
type Call struct {
	Agent, Server, Project, Tool string
	Arguments                    json.RawMessage
	// AlwaysAsk keeps anything from allowing the call. It can still be denied.
	AlwaysAsk bool
	client.Setting
	// LinksOn finds the symbolic links on the way to a path. It is nil where the caller's disk is out of reach.
	LinksOn func(absolute string) []client.Link
}

// Identity is equal for calls of one tool with the same arguments.
func (c Call) Identity() inspect.Identity {
	return inspect.Identify(c.Tool, jsonvalue.ParseBytes(c.Arguments))
}

// Ruling is a verdict and its grounds.
type Ruling struct {
	Verdict Verdict
	// Rule names what decided or held the call, such as "the rule at rules.toml:12". It is empty if nothing did.
	Rule string
	// Reason may be empty, and may hold the agent's text.
	Reason string
	// Tier is the highest that a rule asks for, if any does.
	Tier client.Role
	// Standing holds the ids of the standing approvals that an Allow rests on.
	Standing []string
}

// Why is the grounds in one phrase.
func (r Ruling) Why() string {
	why := r.Rule
	if r.Tier != "" {
		why += fmt.Sprintf(" (%s tier)", r.Tier)
	}
	return joinGiven(": ", why, r.Reason)
}

// Unallowed says which part of a call kept the rules that fit it from allowing it. It gives "" where that is no news:
// no rule fits, a rule asks, or the call has a finding.
func (r Ruling) Unallowed() string {
	if r.Verdict != Ask || r.Rule != "" || r.Reason == noMatch || strings.HasPrefix(r.Reason, hasFinding) {
		return ""
	}
	return r.Reason
}

// Set is the rules of one file. It never changes. A nil Set has none.
type Set struct {
	file string
	// strict holds the rules that deny or ask.
	strict, allowing []*rule
	// uses names the built-in sets that are on.
	uses   []string
	broken bool
	// others holds the earlier versions of a file that may still be half written.
	others []*Set
}

// Len counts the rules.
func (s *Set) Len() int {
	if s == nil {
		return 0
	}
	return len(s.strict) + len(s.allowing)
}

// Broken is what stands while the file has a mistake: its last good versions deny and ask as before, and allow nothing.
func Broken(lastGood ...*Set) *Set { return StricterOf(&Set{broken: true}, lastGood...) }

// StricterOf is a set that gives each call the strictest ruling of several, of which the first is the latest.
func StricterOf(latest *Set, others ...*Set) *Set {
	set := *latest
	set.others = others
	return &set
}

// rule is one [[rule]] of a file, a built-in set or a standing approval. An empty list does not narrow it.
type rule struct {
	line, whenLine                   int
	tools, agents, servers, projects []string
	repos                            []string
	commands, exactly                []prefix
	edits                            bool
	reads, site                      string
	outsideSandbox                   bool
	when                             *condition.Condition
	then                             Verdict
	tier                             client.Role
	reason                           string
	findings                         []inspect.Word
	standing                         *Standing
	builtin                          *Builtin
}

// listsCommands reports whether the rule allows only the commands that it names.
func (r *rule) listsCommands() bool { return len(r.commands)+len(r.exactly) > 0 }

// isForOwnTools reports whether the rule is about what a host's own tools do, and so allows no shell line.
func (r *rule) isForOwnTools() bool { return r.edits || r.reads != "" || r.site != "" }

func (s *Set) nameOf(r *rule) string {
	if r.standing != nil {
		return r.standing.Name
	}
	if r.builtin != nil {
		return "the built-in set " + r.builtin.Name
	}
	return fmt.Sprintf("the rule at %s:%d", s.file, r.line)
}

// names reports whether the rule's patterns fit the call.
func (r *rule) names(call *judgedCall) bool {
	return r.fits(r.tools, call.tools()...) && r.namesAsker(call)
}

func (r *rule) namesAsker(call *judgedCall) bool {
	projects := call.projectKeys
	if r.then == Allow {
		projects = projects[:1]
	}
	return r.fits(r.agents, call.Agent) && r.fits(r.servers, call.Server) && r.fits(r.projects, projects...)
}

// fits is exact for a rule that allows. No other spelling of a name slips past one that denies or asks.
func (r *rule) fits(patterns []string, names ...string) bool {
	for _, pattern := range patterns {
		for _, name := range names {
			if match.Match(name, pattern) || r.then != Allow && match.MatchNoCase(strings.TrimSpace(name), pattern) {
				return true
			}
		}
	}
	return len(patterns) == 0
}

// joinGiven joins the texts that are not empty.
func joinGiven(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}
