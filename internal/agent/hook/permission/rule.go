package permission

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/match"

	"signoff/internal/shell"
)

// rule is an entry of permissions.ask: Tool, or Tool(pattern). It is matched more widely than Claude Code would,
// since a match too many only costs a question.
type rule struct {
	text, tool, pattern string
	// folder holds the file that the rule is in.
	folder string
}

func parseRule(text, folder string) rule {
	tool, pattern, _ := strings.Cut(strings.TrimSpace(text), "(")
	pattern = strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(strings.TrimSuffix(pattern, ")"))
	return rule{text: text, tool: tool, pattern: pattern, folder: folder}
}

func (i inspection) matches(r rule) bool {
	named := i.isNamed(r.tool)
	switch {
	case r.pattern == "" || r.pattern == "*":
		return named
	case named && i.hasArgument(r.pattern):
		return true
	case r.tool == "Read" || slices.Contains(writingTools, r.tool):
		// These rules also hold for the files that a shell line names.
		return slices.ContainsFunc(i.files, func(f file) bool { return (f.changed || r.tool == "Read") && i.isAt(f, r) })
	case !named:
		return false
	case i.line != "":
		return i.runs(r.pattern)
	case i.Tool == "WebFetch":
		return fetches(i.Arguments.Get("url").Str, r.pattern)
	case i.Tool == "Skill":
		return matchesWords(i.Arguments.Get("skill").Str, r.pattern)
	}
	return true
}

// isNamed reports whether a rule's tool stands for the call's: by a pattern, as its MCP server, or as its kind.
func (i inspection) isNamed(tool string) bool {
	return match.Match(i.Tool, tool) || strings.HasPrefix(i.Tool, tool+"__") ||
		tool == "Bash" && i.line != "" ||
		tool == "Read" && slices.Contains(readingTools, i.Tool) ||
		tool == "Edit" && slices.Contains(writingTools, i.Tool)
}

// hasArgument matches a pattern such as run_in_background:true.
func (i inspection) hasArgument(pattern string) bool {
	key, value, _ := strings.Cut(pattern, ":")
	argument, given := i.Arguments.Map()[strings.TrimSpace(key)]
	return given && match.Match(argument.String(), strings.TrimSpace(value))
}

// runs reports whether the line, or any command in it, may match.
func (i inspection) runs(pattern string) bool {
	if i.script.Err != nil || matchesWords(i.line, pattern) {
		return true
	}
	return slices.ContainsFunc(i.script.Commands, func(command shell.Command) bool {
		args, _ := shell.Texts(command.Args())
		return matchesWords(command.Source, pattern) || matchesWords(command.Name()+" "+strings.Join(args, " "), pattern)
	})
}

// matchesWords reads * as any text. At the end, " *" and its older form ":*" may also stand for nothing.
func matchesWords(text, pattern string) bool {
	if start, isPrefix := strings.CutSuffix(pattern, ":*"); isPrefix {
		pattern = start + " *"
	}
	pattern = strings.ReplaceAll(strings.Join(strings.Fields(pattern), " "), `\`, "*")
	text = strings.Join(strings.Fields(text), " ")
	return match.Match(text, pattern) || match.Match(text+" ", pattern)
}

func fetches(address, pattern string) bool {
	domain, isDomain := strings.CutPrefix(strings.ToLower(pattern), "domain:")
	target, err := url.Parse(strings.ToLower(address))
	if !isDomain || err != nil {
		return true
	}
	return match.Match(strings.TrimSuffix(target.Hostname(), "."), strings.TrimSuffix(domain, "."))
}

// isAt reports whether a file is at or under a rule's pattern, which is written as in .gitignore.
func (i inspection) isAt(f file, r rule) bool {
	var starts []string
	pattern := r.pattern
	switch {
	case strings.HasPrefix(pattern, "//"):
		starts = []string{"/"}
	case strings.HasPrefix(pattern, "~/"):
		starts, pattern = []string{i.Place.Home}, pattern[1:]
	case strings.HasPrefix(pattern, "/"):
		starts = append(i.projectFolders(), r.folder)
	default:
		starts = i.projectFolders()
		if isAt(f, starts, path.Join("**", pattern)) {
			return true
		}
	}
	// The rule itself may go through a link.
	return isAt(f, starts, pattern) || slices.ContainsFunc(starts, func(start string) bool {
		return isAt(f, []string{"/"}, i.follow(path.Join(start, pattern)))
	})
}

var (
	characterClass = regexp.MustCompile(`\[[^\]/]+\]`)
	escape         = regexp.MustCompile(`\\(.)`)
	globToRegexp   = strings.NewReplacer(`\*\*/`, `(.*/)?`, `/\*\*`, `(/.*)?`, `\*`, `[^/]*`, `\?`, `.`)
)

func isAt(f file, starts []string, pattern string) bool {
	// Brackets may be a class of characters, or part of a name such as [id].
	pattern = characterClass.ReplaceAllString(escape.ReplaceAllString(pattern, "$1"), "*")
	for _, start := range starts {
		whole := globToRegexp.Replace(regexp.QuoteMeta(path.Join(start, pattern)))
		under, err := regexp.Compile("(?is)^" + strings.TrimSuffix(whole, "/") + "(/|$)")
		if err != nil || under.MatchString(f.named) || under.MatchString(f.real) {
			return true
		}
	}
	return false
}
