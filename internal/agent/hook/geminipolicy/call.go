package geminipolicy

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/shell"
)

const (
	shellTool = "run_shell_command"
	editTools = "write_file replace"
	// readers are the programs that Gemini CLI runs unasked, if one is alone in its line and stays in the workspace.
	readers = "base64 cat cd cut echo expr false find grep head id ls nl numfmt paste pwd rev seq stat tac tail tr " +
		"true uname uniq wc which whoami"
	// builders are those that it always prompts for after a change to a build file.
	builders = "bazel blaze bun cargo cmake go gradle gradlew make mvn ninja npm npx pnpm pytest python python3 yarn"
)

var (
	readingLine = regexp.MustCompile(`^(git (status|log|diff|show|branch)\b|sed -n '?[\d,]+p\b)`)
	buildFile   = regexp.MustCompile(`^((BUILD|WORKSPACE|[mM]akefile|GNUmakefile|CMakeLists\.txt|\.b(azel|laze)rc)|` +
		`package(-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb|setup\.(py|cfg)|pyproject\.toml|go\.(mod|sum)|` +
		`Cargo\.(toml|lock)|pom\.xml|(build|settings)\.gradle(\.kts)?|(Docker|Container)file(\..*)?|` +
		`.*\.(bzl|bazel|bzlmod|mk|cmake))$`)
)

// Session is what decides how a running Gemini CLI treats a call.
type Session struct {
	// Folder is Gemini CLI's own, and AdminFolder that of the machine's administrator.
	Folder, AdminFolder string
	// Settings are those in force. A later one wins.
	Settings []gjson.Result
	Trusted  bool
	// Args is its command line, if that is known.
	Args []string
}

// Call is a call of one of Gemini CLI's tools.
type Call struct {
	Tool      string
	Arguments gjson.Result
	Place     client.Place
	script    shell.Script
}

// NewCall reads a call.
func NewCall(tool string, arguments []byte, place client.Place) Call {
	call := Call{Tool: tool, Arguments: gjson.ParseBytes(arguments), Place: place}
	if tool == shellTool {
		call.script = shell.Parse(call.Arguments.Get("command").Str)
	}
	return call
}

// CanCarryPass is false for a tool that Gemini CLI does not prompt for, that refuses a further argument, or that would
// send the pass on to an MCP server.
func CanCarryPass(tool string) bool {
	return tool == shellTool || tool == "web_fetch" || inspect.Among(tool, editTools)
}

// NeedsPass reports whether Gemini CLI would prompt for the call only because nothing has allowed it.
// In doubt it says no, which leaves the call to Gemini CLI as if signoff were not there.
func (s Session) NeedsPass(call Call) bool {
	switch mode := s.mode(); {
	case mode == "yolo", mode == "auto_edit" && call.Tool != shellTool:
	case call.ChangesBuildFile(), call.changesPlan(), call.Arguments.Get("additional_permissions").Exists():
	case call.onlyReads(s.Trusted), s.settingsDecide(call.Tool), s.policiesDecide(call):
	default:
		return true
	}
	return false
}

// mode is the approval mode that the session began in. No hook is told of a later change.
func (s Session) mode() (mode string) {
	if !s.Trusted {
		return "default"
	}
	for _, settings := range s.Settings {
		if value := settings.Get("general.defaultApprovalMode"); value.Exists() && value.Str != "yolo" {
			mode = value.Str
		}
	}
	for i, arg := range s.Args {
		if arg == "--yolo" || arg == "-y" {
			mode = "yolo"
		} else if value, found := strings.CutPrefix(arg, "--approval-mode="); found {
			mode = value
		} else if i > 0 && s.Args[i-1] == "--approval-mode" {
			mode = arg
		}
	}
	return mode
}

// settingsDecide reports whether a setting or a flag rules on a tool, or names policies of its own.
func (s Session) settingsDecide(tool string) bool {
	namesTool := func(list string) bool {
		return strings.Contains(list, tool) || tool == shellTool && strings.Contains(list, "ShellTool")
	}
	for _, settings := range s.Settings {
		if namesTool(settings.Get("[tools.allowed,tools.exclude,tools.confirmationRequired]").Raw) ||
			len(settings.Get("[tools.core,policyPaths,adminPolicyPaths].@flatten").Array()) > 0 {
			return true
		}
	}
	_, allowed, _ := strings.Cut(strings.Join(s.Args, " "), "--allowed-tools")
	return namesTool(allowed) || slices.ContainsFunc(s.Args, func(arg string) bool {
		return strings.HasPrefix(arg, "--policy") || strings.HasPrefix(arg, "--admin-policy")
	})
}

func (c Call) editedFile() string {
	if !inspect.Among(c.Tool, editTools) {
		return ""
	}
	return c.Arguments.Get("file_path").Str
}

// ChangesBuildFile reports whether the call is an edit that Gemini CLI prompts for whatever its policies say.
func (c Call) ChangesBuildFile() bool { return buildFile.MatchString(filepath.Base(c.editedFile())) }

// Builds reports whether the call is one that it prompts for after such an edit.
func (c Call) Builds() bool {
	return slices.ContainsFunc(c.script.Commands, func(c shell.Command) bool { return inspect.Among(c.Name(), builders) })
}

func (c Call) changesPlan() bool {
	plans := os.Getenv("GEMINI_PLANS_DIR")
	return plans != "" && client.Within(filepath.Clean(c.editedFile()), plans)
}

func (c Call) onlyReads(trusted bool) bool {
	if c.script.Err != nil || len(c.script.Commands) != 1 {
		return false
	}
	command := c.script.Commands[0]
	isReader := inspect.Among(command.Name(), readers) || readingLine.MatchString(command.Source)
	leaves := func(word shell.Word) bool {
		path, known := c.Place.Resolve(word.Text)
		return strings.ContainsAny(word.Text, "$`") || !known || !client.Within(path, c.Place.Folder)
	}
	return isReader && command.OnlyReads() && len(command.Redirects)+len(command.Assignments) == 0 &&
		(trusted || command.Name() != "git") && !slices.ContainsFunc(command.Words, leaves)
}
