package rules

import (
	"path"
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/lists"
	"signoff/internal/shell"
)

// Look is something that the rules need to know about a call, and that only its asker's disk can tell.
// Its paths are absolute.
type Look struct {
	shell.Reach
	// Folder is where the command runs.
	Folder string
}

// looks gives one for each command that finds files by itself and that a set might allow, or for such a tool.
func (j *judgedCall) looks() (looks []Look) {
	line := j.shell()
	add := func(reach shell.Reach, folders ...shell.Path) {
		for i, file := range reach.Paths {
			reach.Paths[i].Text, _ = line.site.resolve(file)
		}
		reach.Filters = slices.DeleteFunc(eachPattern(reach.Filters...), leavesOut)
		if len(reach.Filters) > 0 && !slices.ContainsFunc(reach.Filters, inspect.MayMatchSecrets) &&
			reach.Kind != shell.LinkedFiles {
			return
		}
		for _, folder := range folders {
			resolved, _ := line.site.resolve(folder)
			looks = append(looks, Look{reach, resolved})
		}
	}
	// git's index is read before the line runs, and so lacks what the line adds to it.
	var added []shell.Path
	for _, c := range line.all() {
		added = append(added, c.addedToGit(line.site)...)
		if reach := c.Reach(); reach.Kind != shell.NoReach && line.site.choreOf(c.Command) != shell.NoChore {
			add(reach, c.Folders...)
			if reach.Kind == shell.TrackedFiles && len(added) > 0 {
				add(shell.Reach{Kind: shell.AddedFiles, Paths: added}, shell.Path{Text: "."})
				added = nil
			}
		}
		for _, file := range lists.Filter(c.Files, isOpenedPattern) {
			add(shell.Reach{Kind: shell.MatchedFiles, Paths: []shell.Path{file.Path}}, shell.Path{Text: "."})
		}
	}
	if reach := reachOfTool(j); reach.Kind != shell.NoReach && choreOfTool(j) != shell.NoChore {
		add(reach, shell.Path{Text: "."})
	}
	return looks
}

// addedToGit gives the paths below which a `git add` may take files that git does not track yet.
func (c command) addedToGit(at site) []shell.Path {
	whole := shell.Path{Text: at.place.Root, Known: true}
	switch {
	case c.Name() != "git" || len(c.Operands) == 0 || !c.Operands[0].Is("add") || c.Has("-u"):
		return nil
	case len(c.Operands) == 1:
		return []shell.Path{whole}
	}
	return lists.Map(c.Files, func(file shell.File) shell.Path {
		if strings.Contains(file.Text, ":") {
			return whole // such as :/, which is the top of the repository
		}
		if sign := strings.IndexAny(file.Text, patternSigns); sign >= 0 {
			return shell.Path{Text: path.Dir(file.Text[:sign+1]), Known: true}
		}
		return file.Path
	})
}

// reachOfTool is for the hosts' own searches. It does not count on them to leave out what git ignores.
func reachOfTool(call *judgedCall) (reach shell.Reach) {
	files := filesOfTool(call)
	switch {
	case len(files) == 0:
		return reach
	case call.Tool == "read_many_files":
		// The first is the working folder. Any other may be a folder too.
		for _, file := range files[1:] {
			reach.Paths = append(reach.Paths, file.Path)
		}
	case inspect.Among(call.Tool, "Grep grep_search"):
		reach.Paths, reach.Patterns = []shell.Path{files[0].Path}, []string{call.arguments.Get("pattern").Text}
		for _, file := range files[1:] {
			reach.Filters = append(reach.Filters, strings.TrimPrefix(file.Text, files[0].Text+"/"))
		}
	default:
		return reach
	}
	reach.Kind = shell.AllFiles
	return reach
}

// leavesOut reports whether a search's filter only takes files away.
func leavesOut(filter string) bool { return strings.HasPrefix(filter, "!") }

// eachPattern spells out lists such as *.{js,ts}. Claude Code also takes several patterns in one text.
func eachPattern(texts ...string) (patterns []string) {
	for _, text := range texts {
		before, rest, hasList := strings.Cut(text, "{")
		list, after, isClosed := strings.Cut(rest, "}")
		switch {
		case !hasList:
			patterns = append(patterns, strings.Fields(strings.ReplaceAll(text, ",", " "))...)
		case !isClosed || strings.Contains(rest, "{"):
			patterns = append(patterns, "*")
		default:
			for item := range strings.SplitSeq(list, ",") {
				patterns = append(patterns, eachPattern(before+item+after)...)
			}
		}
	}
	return patterns
}
