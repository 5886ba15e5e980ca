package approval

import (
	"strings"

	"signoff/client"
)

// StandingScope spells out the calls that a standing approval covers. sameAs names the call that it came from.
func StandingScope(scope client.StandingScope, sameAs string) string {
	which := StandingCalls(scope, sameAs)
	if scope.Repo != "" || scope.Folder != "" || scope.OutsideSandbox {
		which += ", " + StandingPlace(scope)
	}
	which += ", by " + scope.Agent + " in session " + shortSession(scope.Session) + " of " + scope.Project
	if scope.UpTo != client.Admin {
		which += ", up to the " + string(scope.UpTo) + " tier"
	}
	return which
}

// StandingCalls says which calls a scope covers, wherever they run and whoever makes them.
func StandingCalls(scope client.StandingScope, sameAs string) string {
	calls := "calls of " + scope.Tool
	if scope.Server != "" {
		calls += " on " + scope.Server
	}
	switch {
	case scope.Edits:
		return "edits of files that are not protected"
	case scope.Reads != "":
		return "reading in " + scope.Reads + ", apart from credentials"
	case scope.Site != "":
		return "fetching from " + scope.Site
	case scope.WholeTool:
		return calls + " with any arguments"
	case scope.Line != "":
		return calls + ` with the line "` + scope.Line + `"`
	case scope.IsOneCall():
		return calls + " with exactly " + sameAs
	}
	var tests []string
	if len(scope.Commands) > 0 {
		tests = append(tests, `starts with "`+strings.Join(scope.Commands, `" or "`)+`"`)
	}
	if len(scope.Exactly) > 0 {
		tests = append(tests, `is exactly "`+strings.Join(scope.Exactly, `" or "`)+`"`)
	}
	return calls + " in which every command " + strings.Join(tests, ", or ")
}

// StandingPlace says where a standing approval holds.
func StandingPlace(scope client.StandingScope) string {
	where := "in " + scope.Project
	switch {
	case scope.Reads != "" && scope.Repo+scope.Folder != "":
		where = "while working in " + scope.Repo + scope.Folder
	case scope.Repo != "":
		where = "anywhere in the repository " + scope.Repo
	case scope.Folder != "":
		where = "only in the folder " + scope.Folder
	}
	if scope.OutsideSandbox {
		where += ", also outside the sandbox"
	}
	return where
}

// RuleOnOneLine joins the keys of a rule that allows, less the one that says so.
func RuleOnOneLine(keys string) string {
	return strings.ReplaceAll(strings.TrimSuffix(keys, "\nthen = \"allow\""), "\n", " · ")
}
