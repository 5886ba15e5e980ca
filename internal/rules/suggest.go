package rules

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"signoff/client"
)

// ManyTimes is how often something must have been approved before a rule for it is suggested.
const ManyTimes = 5

// Suggestion is a rule that allows, or a built-in set to turn on.
type Suggestion struct {
	// Rule is a whole [[rule]], ready for a file. It is empty if Set names a built-in set.
	Rule, Set string
	Approvals int
	// Open names the arguments that the rule lets have any value.
	Open []string
}

// habit is a scope in which calls were approved again and again. A line has one for each of its commands.
// What was approved in one repository says nothing of another, nor what stayed in a sandbox of what leaves it.
type habit struct {
	scope     Standing
	approvals int
	example   Call
	// arguments is kept for a scope of a whole tool, which the evidence narrows.
	arguments argumentRanges
}

// Suggest gives the sets and the narrow rules for what was approved many times and never refused, most approved first.
// It leaves out what the set already decides, what no rule could allow, and a rule that would hold a secret.
func (s *Set) Suggest(approved, refused iter.Seq[Call]) []Suggestion {
	if s == nil {
		s = &Set{}
	}
	habits, bySet := map[string]*habit{}, map[string]int{}
	for call := range approved {
		judged := newJudgedCall(call)
		for _, scope := range s.habitsOf(judged) {
			// A suggestion holds for every agent.
			scope.Agent, scope.Project = "", ""
			key := scope.keys(call.Place, "")
			if habits[key] == nil {
				habits[key] = &habit{scope: scope, example: call}
			}
			habits[key].approvals++
			if scope.WholeTool {
				habits[key].arguments.add(judged.arguments)
			}
		}
		for _, name := range s.setsThatWouldAllow(judged) {
			bySet[name]++
		}
	}
	maps.DeleteFunc(habits, func(_ string, h *habit) bool { return h.approvals < ManyTimes })
	for call := range refused {
		judged := newJudgedCall(call)
		maps.DeleteFunc(habits, func(_ string, h *habit) bool { return h.showsIn(judged) })
		for _, name := range s.setsThatWouldAllow(judged) {
			delete(bySet, name)
		}
	}

	var sets, suggestions []Suggestion
	for _, name := range BuiltinNames() {
		// A later set is worth its risk only for what it adds.
		if len(sets) == 0 && bySet[name] >= ManyTimes || len(sets) > 0 && bySet[name] >= sets[0].Approvals+ManyTimes {
			sets = append(sets, Suggestion{Set: name, Approvals: bySet[name]})
		}
	}
	for _, h := range habits {
		if suggestion, ok := h.suggestion(); ok {
			suggestions = append(suggestions, suggestion)
		}
	}
	slices.SortFunc(suggestions, func(a, b Suggestion) int {
		return cmp.Or(b.Approvals-a.Approvals, cmp.Compare(a.Rule, b.Rule))
	})
	return append(sets, suggestions...)
}

// setsThatWouldAllow names the built-in sets with which a call that is now asked would not be.
func (s *Set) setsThatWouldAllow(call *judgedCall) (names []string) {
	if s.strictest(call).Verdict != Ask {
		return nil
	}
	for _, name := range BuiltinNames() {
		with := *s
		with.uses = append(slices.Clip(s.uses), name)
		if with.strictest(call).Verdict == Allow {
			names = append(names, name)
		}
	}
	return names
}

// habitsOf is the call's recurring scope, with one command in each part.
func (s *Set) habitsOf(call *judgedCall) (habits []Standing) {
	offers := s.offers(call)
	if len(offers.Scopes) == 0 || s.strictest(call).Verdict == Allow {
		return nil
	}
	cover := offers.Scopes[offers.Recurring].Cover
	for _, start := range cover.Commands {
		habits = append(habits, scopeAround(call, client.Cover{Commands: []string{start}}))
	}
	for _, whole := range cover.Exactly {
		habits = append(habits, scopeAround(call, client.Cover{Exactly: []string{whole}}))
	}
	switch {
	case len(call.shell().commands) > 0:
		// The approve step does not make a rule of a whole line by itself either.
		return habits
	case cover.IsOneCall() && isFileTool(call):
		// It reaches credentials, a protected path or another folder. No number of approvals makes that routine.
		return nil
	case cover.IsOneCall():
		// One call says too little about such a tool, but many show the range of its arguments.
		cover.WholeTool = true
	}
	return []Standing{scopeAround(call, cover)}
}

// showsIn reports whether a refusal of the call speaks against the habit, wherever that was.
func (h *habit) showsIn(call *judgedCall) bool {
	if commands := slices.Concat(h.scope.Commands, h.scope.Exactly); len(commands) > 0 {
		start, _ := parsePrefix(commands[0]) // an offer's commands have been judged, and so parse
		likeness, _ := closest([]prefix{start}, call.shell())
		return likeness == alike
	}
	anywhere := h.scope
	anywhere.Repo, anywhere.Folder = "", ""
	return anywhere.ruleFor(call) != nil
}

func (h *habit) suggestion() (Suggestion, bool) {
	suggestion := Suggestion{Approvals: h.approvals}
	when, narrow := "", true
	if h.scope.WholeTool {
		when, suggestion.Open, narrow = h.arguments.condition(h.scope.Tool)
	}
	suggestion.Rule = ruleHeading + "\n" + h.scope.keys(h.example.Place, when) + "\n"
	// One rule with a mistake would break the whole file. A command may need others to allow its example.
	set, err := Parse("", []byte(suggestion.Rule))
	return suggestion, narrow && err == nil && (when == "" || set.Judge(h.example).Verdict == Allow)
}
