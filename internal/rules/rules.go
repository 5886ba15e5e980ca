// Package rules judges whether a tool call is allowed, asked about or denied. It is pure: no I/O and no clock.
// Whatever it cannot be sure of is left to a person.
package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/match"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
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

// Set is the rules of one file. It never changes. A nil Set has none.
type Set struct {
	file string
	// strict holds the rules that deny or ask.
	strict, allowing []*rule
	broken           bool
}

// Len counts the rules.
func (s *Set) Len() int {
	if s == nil {
		return 0
	}
	return len(s.strict) + len(s.allowing)
}

// Broken is what stands of a good set while its file has a mistake: it denies and asks as before, and allows nothing.
func (s *Set) Broken() *Set {
	if s == nil {
		return &Set{broken: true}
	}
	return &Set{file: s.file, strict: s.strict, broken: true}
}

// rule is one [[rule]] of a file, or a standing approval. An empty list does not narrow it.
type rule struct {
	line                             int
	tools, agents, servers, projects []string
	commands                         []prefix
	when                             *when
	then                             Verdict
	tier                             client.Role
	reason                           string
	findings                         []inspect.Word
	standing                         *Standing
}

func (s *Set) nameOf(r *rule) string {
	if r.standing != nil {
		return r.standing.Name
	}
	return fmt.Sprintf("the rule at %s:%d", s.file, r.line)
}

// names reports whether the rule's patterns fit the call.
func (r *rule) names(call *subject) bool {
	return r.fits(r.tools, call.Tool) && r.fits(r.agents, call.Agent) &&
		r.fits(r.servers, call.Server) && r.fits(r.projects, call.projectKey)
}

// fits is exact for a rule that allows. No other spelling of a name slips past one that denies or asks.
func (r *rule) fits(patterns []string, name string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		if r.then == Allow {
			return match.Match(name, pattern)
		}
		return match.MatchNoCase(strings.TrimSpace(name), pattern)
	})
}

// projectKey drops what a runtime ignores in a project's name: "Web Shop" is web-shop.
func projectKey(name string) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || r == '-' || r == '_' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isGap), "-")
}

// joinGiven joins the texts that are not empty.
func joinGiven(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}
