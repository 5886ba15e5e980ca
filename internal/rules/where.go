package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/match"

	"signoff/client"
	"signoff/internal/rules/condition"
	"signoff/internal/shell"
)

// factsInEachFolder gives the call as a condition sees it, once for each folder in which it runs something.
func (j *judgedCall) factsInEachFolder() (facts []*condition.Facts) {
	for _, folder := range j.folders() {
		facts = append(facts, condition.NewFacts(condition.Call{
			Arguments: j.arguments, Tool: j.Tool, Agent: j.Agent, Server: j.Server, Project: j.Project,
			Place: moved(j.Place, folder), LinksOn: j.LinksOn,
		}))
	}
	return facts
}

// folders gives the folders in which the call runs something. One that is not known is "".
func (j *judgedCall) folders() (folders []string) {
	line := j.shell()
	var seen []shell.Path
	for _, command := range line.all() {
		for _, written := range command.Folders {
			if command.Name() == "cd" || slices.Contains(seen, written) {
				continue
			}
			seen = append(seen, written)
			folder, known := line.site.resolve(written)
			if !known {
				folder = ""
			}
			folders = append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return []string{j.Place.Folder}
	}
	return folders
}

// moved is a place as seen from another folder. Outside the working tree, or in another repository that lies
// inside it, the repository is not known.
func moved(place client.Place, folder string) client.Place {
	place.Folder = folder
	isEntered := func(other string) bool { return client.Within(other, place.Root) && client.Within(folder, other) }
	if !client.Within(folder, place.Root) || slices.ContainsFunc(place.Others, isEntered) {
		place.Root, place.Repo, place.Branch = "", "", ""
	}
	return place
}

// factsUnderEachName adds the other names of the call's project and tool. None of them slips past a deny or ask rule.
func (j *judgedCall) factsUnderEachName() []*condition.Facts {
	all := slices.Clone(j.runsIn())
	for _, facts := range j.runsIn() {
		for _, project := range j.projects() {
			for _, tool := range j.tools() {
				if project != j.Project || tool != j.Tool {
					other := facts.Call
					other.Project, other.Tool = project, tool
					all = append(all, condition.NewFacts(other))
				}
			}
		}
	}
	return all
}

// projects gives the call's project, and then the names of the folders that a rule may know it by.
func (j *judgedCall) projects() []string {
	names := append([]string{j.Project}, j.Place.Names...)
	for _, folder := range append([]string{j.Place.Repo, j.Place.Root, j.Place.Folder}, j.Place.Others...) {
		if name := path.Base(folder); folder != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// tools gives the names under which rules know the call's tool. Claude Code's own rules for Bash cover its Monitor.
func (j *judgedCall) tools() []string {
	if j.Tool == "Monitor" && len(j.shell().commands) > 0 {
		return []string{j.Tool, "Bash"}
	}
	return []string{j.Tool}
}

// staysInRepo is the test of a rule that allows: all of the call runs in a repository that the rule names.
func (r *rule) staysInRepo(call *judgedCall) bool {
	if len(r.repos) == 0 {
		return true
	}
	hasRepo := func(facts *condition.Facts) bool { return facts.Place.Repo != "" }
	return all(call.runsIn(), hasRepo) && slices.ContainsFunc(r.repos, func(pattern string) bool {
		return slices.ContainsFunc(call.spellingsOf(pattern), func(spelling string) bool {
			return match.Match(call.Place.Repo, spelling)
		})
	})
}

// touchesRepo is the test of a rule that denies or asks: the call starts or runs within a repository that it names.
func (r *rule) touchesRepo(call *judgedCall) likeness {
	if len(r.repos) == 0 {
		return alike
	}
	result := unlike
	folders := append([]string{call.Place.Repo, call.Place.Folder}, call.Place.Others...)
	for _, facts := range call.runsIn() {
		folders = append(folders, facts.Place.Folder)
		// A call that names no folder is no coding agent's, unless it runs commands.
		if facts.Place.Folder == "" && len(call.shell().commands) > 0 {
			result = perhaps
		}
	}
	for _, pattern := range r.repos {
		spellings := call.spellingsOf(pattern)
		if len(spellings) == 0 {
			spellings = []string{"*" + strings.TrimPrefix(pattern, "~")}
		}
		for _, spelling := range spellings {
			if slices.ContainsFunc(folders, func(folder string) bool {
				return folder != "" && match.MatchNoCase(folder+"/", strings.TrimSuffix(spelling, "/")+"/*")
			}) {
				return alike
			}
		}
	}
	return result
}

// spellingsOf writes a rule's repo as the call's place would: from / and with links followed.
// It gives none for one in a home folder that is not known.
func (j *judgedCall) spellingsOf(pattern string) []string {
	if strings.HasPrefix(pattern, "*") {
		return []string{pattern}
	}
	absolute, known := j.Place.Expand(pattern)
	if !known {
		return nil
	}
	resolved, _ := j.Place.WithLinks(j.LinksOn, pattern).Resolve(pattern)
	return []string{path.Clean(absolute), resolved}
}
