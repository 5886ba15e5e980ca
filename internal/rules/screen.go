package rules

import "slices"

// RestrictedTools gives patterns that cover every tool which a deny or ask rule could apply to,
// for the agent, server and project of call.
func (s *Set) RestrictedTools(call Call) []string {
	if s == nil {
		return nil
	}
	if s.broken {
		return []string{"*"}
	}
	project := projectKey(call.Project)
	var patterns []string
	for _, r := range s.strict {
		if !r.fits(r.agents, call.Agent) || !r.fits(r.servers, call.Server) || !r.fits(r.projects, project) {
			continue
		}
		if len(r.tools) == 0 {
			return []string{"*"}
		}
		patterns = append(patterns, r.tools...)
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// Restricts reports whether a deny or ask rule applies to the call.
// While the file is broken that is true of every call, since the mistake may be in just such a rule.
func (s *Set) Restricts(call Call) bool {
	if s == nil {
		return false
	}
	_, found := s.restrict(newSubject(call))
	return found || s.broken
}
