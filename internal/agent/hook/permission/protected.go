package permission

import (
	"path"
	"slices"
	"strings"

	"signoff/internal/inspect"
)

var protected = strings.Fields(inspect.ClaudeProtects)

// protectedName gives the first protected name that the call may change something in, or "".
func (i inspection) protectedName() string {
	for _, f := range i.files {
		if !f.changed {
			continue
		}
		at := slices.IndexFunc(protected, func(name string) bool { return isIn(f.named, name) || isIn(f.real, name) })
		if at >= 0 {
			return protected[at]
		}
	}
	return ""
}

// isIn reports whether a path goes through a name. The path may be a shell's pattern, such as .hus* or .{git,idea}.
func isIn(file, name string) bool {
	// Claude Code keeps its worktrees there, and they hold ordinary work.
	file = strings.ReplaceAll(strings.ToLower(file), "/.claude/worktrees/", "/")
	if strings.Contains(file+"/", "/"+name+"/") {
		return true
	}
	for part := range strings.SplitSeq(file, "/") {
		// A pattern leaves out hidden files unless it spells the dot.
		matches, _ := path.Match(part, name) // a malformed pattern stands for itself
		if matches && strings.HasPrefix(part, ".") {
			return true
		}
		if start, rest, hasBraces := strings.Cut(part, "{"); hasBraces {
			choices, end, _ := strings.Cut(rest, "}")
			isName := func(choice string) bool { return start+choice+end == name }
			if slices.ContainsFunc(strings.Split(choices, ","), isName) {
				return true
			}
		}
	}
	return false
}
