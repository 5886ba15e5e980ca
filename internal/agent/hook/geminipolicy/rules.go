package geminipolicy

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
	"signoff/internal/textfile"
)

const maxPolicyBytes = 1 << 20

// rule is one of a policy file's.
type rule struct {
	// ToolName and CommandPrefix are each a text or a list of them.
	ToolName, CommandPrefix   any
	ArgsPattern, CommandRegex string
	MCPName, Decision         string
	Modes                     []string
}

// policiesDecide reports whether a policy other than signoff's has a say in the call. A pass would outrank the rules
// of an extension, and a changed dir_path could slip past anyone's. So no call that they deny or ask about gets one.
func (s Session) policiesDecide(call Call) bool {
	rules, err := s.readRules(call)
	if err != nil {
		return true
	}
	parts := call.parts()
	allowed := map[int]bool{}
	for _, r := range rules {
		pattern, err := regexp.Compile(r.pattern())
		if err != nil || call.script.Err != nil {
			return true
		}
		if r.Decision != "allow" && pattern.MatchString(asPolicyText(call.Arguments.Map())) {
			return true
		}
		for i, forms := range parts {
			if !slices.ContainsFunc(forms, pattern.MatchString) {
				continue
			}
			if r.Decision != "allow" {
				return true
			}
			allowed[i] = true
		}
	}
	// An allow rule that matches a line with a redirect turns into a prompt, which no pass lifts.
	redirects := slices.ContainsFunc(call.script.Commands, func(c shell.Command) bool { return len(c.Redirects) > 0 })
	return len(allowed) > 0 && (len(allowed) == len(parts) || redirects)
}

// readRules gives those that are about the call's tool.
func (s Session) readRules(call Call) (rules []rule, err error) {
	folders := []string{s.Folder, s.AdminFolder, filepath.Join(call.Place.Folder, ".gemini")}
	for _, extension := range textfile.List(filepath.Join(s.Folder, "extensions")) {
		folders = append(folders, extension)
		record, _ := os.ReadFile(filepath.Join(extension, ".gemini-extension-install.json")) // most have none
		if gjson.GetBytes(record, "type").Str == "link" {
			folders = append(folders, gjson.GetBytes(record, "source").Str)
		}
	}
	for _, folder := range folders {
		for _, path := range textfile.List(filepath.Join(folder, "policies")) {
			if filepath.Ext(path) != ".toml" || path == filepath.Join(s.Folder, File) {
				continue
			}
			var file struct{ Rule []rule }
			text, err := textfile.ReadFile(path, maxPolicyBytes)
			if err == nil {
				err = toml.Unmarshal(text, &file)
			}
			if err != nil {
				return nil, err
			}
			rules = append(rules, file.Rule...)
		}
	}
	return slices.DeleteFunc(rules, func(r rule) bool { return !r.isAbout(call.Tool) }), nil
}

func (r rule) isAbout(tool string) bool {
	tools := texts(r.ToolName)
	inMode := len(r.Modes) == 0 || slices.Contains(r.Modes, "default") || slices.Contains(r.Modes, "autoEdit")
	return inMode && r.MCPName == "" && (slices.Contains(tools, tool) || slices.Contains(tools, "*"))
}

func (r rule) pattern() string {
	var starts []string
	for _, prefix := range texts(r.CommandPrefix) {
		starts = append(starts, regexp.QuoteMeta(strings.TrimSuffix(jsonvalue.Quote(prefix), `"`)[1:])+`[\s"\\]`)
	}
	if r.CommandRegex != "" {
		starts = append(starts, r.CommandRegex)
	}
	if len(starts) == 0 {
		return r.ArgsPattern
	}
	return `\x00"command":"(?:` + strings.Join(starts, "|") + `)`
}

// parts gives each command of a line, or else the whole call, in the forms in which Gemini CLI may match it.
func (c Call) parts() (parts [][]string) {
	if len(c.script.Commands) == 0 {
		return [][]string{{asPolicyText(c.Arguments.Map())}}
	}
	form := func(line string) string {
		command := gjson.Result{Raw: jsonvalue.Quote(line)}
		return asPolicyText(map[string]gjson.Result{"command": command, "dir_path": c.Arguments.Get("dir_path")})
	}
	for _, command := range c.script.Commands {
		words, _ := shell.Texts(command.Words)
		parts = append(parts, []string{form(command.Source), form(strings.Join(words, " "))})
	}
	return parts
}

// asPolicyText writes arguments as Gemini CLI does for its patterns: in the order of their keys, each between NULs.
func asPolicyText(arguments map[string]gjson.Result) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		if value := arguments[key].Raw; value != "" {
			pairs = append(pairs, "\x00"+jsonvalue.Quote(key)+":"+value+"\x00")
		}
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

func texts(oneOrMore any) (all []string) {
	list, isList := oneOrMore.([]any)
	if !isList {
		list = []any{oneOrMore}
	}
	for _, item := range list {
		if text, isText := item.(string); isText {
			all = append(all, text)
		}
	}
	return all
}
