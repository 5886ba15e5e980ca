package rules

import "slices"

// RestrictedTools gives patterns that cover every tool which a deny or ask rule could apply to,
// for the agent, server and project of call.
func (s *Set) RestrictedTools(call Call) []string {
	judged := newJudgedCall(call)
	var patterns []string
	for _, version := range s.versions() {
		if version.broken {
			return []string{"*"}
		}
		for _, r := range version.strict {
			if !r.namesAsker(judged) {
				continue
			}
			if len(r.tools) == 0 {
				return []string{"*"}
			}
			patterns = append(patterns, r.tools...)
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// Restricts reports whether a deny or ask rule applies to the call.
// While the file is broken that is true of every call, since the mistake may be in just such a rule.
func (s *Set) Restricts(call Call) bool {
	judged := newJudgedCall(call)
	return slices.ContainsFunc(s.versions(), func(version *Set) bool {
		_, found := version.restrict(judged)
		return found || version.broken
	})
}
