package rules

import (
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/rules/condition"
	"signoff/internal/shell"
)

// noteTools keep the agent's own notes, or look up what its host already holds. They touch no file of the user's.
const noteTools = "TodoWrite TaskCreate TaskGet TaskUpdate TaskList ToolSearch EnterPlanMode update_plan " +
	"write_todos update_topic enter_plan_mode get_internal_docs tracker_create_task tracker_update_task " +
	"tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize"

// guessedNames end the paths of protected files. Where Gemini CLI's replace finds no file, it takes one that ends so.
const guessedNames = "settings.json settings.local.json config.toml hooks.json config pre-commit pre-push commit-msg"

// fileTool is a host's own tool for files.
type fileTool struct {
	names string
	use   shell.Use
	// path is the key of its file. That of a search is its folder, and may be left out.
	path     string
	searches bool
	// patterns is the key of the patterns that pick files in that folder.
	patterns string
}

var fileTools = []fileTool{
	{names: "Read read_file", use: shell.Read, path: "file_path"},
	{names: "view_image", use: shell.Read, path: "path"},
	{names: "Grep", use: shell.Read, path: "path", searches: true, patterns: "glob"},
	{names: "grep_search", use: shell.Read, path: "dir_path", searches: true, patterns: "include_pattern"},
	{names: "read_many_files", use: shell.Read, searches: true, patterns: "include"},
	{names: "Glob", use: shell.Listed, path: "path", searches: true, patterns: "pattern"},
	{names: "glob list_directory", use: shell.Listed, path: "dir_path", searches: true, patterns: "pattern"},
	{names: "Edit MultiEdit Write replace write_file", use: shell.Written, path: "file_path"},
	{names: "NotebookEdit", use: shell.Written, path: "notebook_path"},
}

// choreOfTool is what a call of a host's own tool is.
func choreOfTool(call *judgedCall) shell.Chore {
	if inspect.Among(call.Tool, noteTools) {
		return shell.Reading
	}
	files := plainFilesOf(call)
	if len(files) == 0 {
		return shell.NoChore
	}
	at, chore := siteOf(call.Call, ""), shell.Reading
	for _, file := range files {
		if file.Use == shell.Written && !at.isInRepository(file.Path) {
			return shell.NoChore
		}
		chore = both(chore, at.choreOfPath(file))
	}
	return chore
}

// plainFilesOf is filesOfTool, or nothing if the host may take one of the paths for another.
func plainFilesOf(call *judgedCall) []shell.File {
	files := filesOfTool(call)
	for _, file := range files {
		// Hosts trim a path, and some decode it as an address or drop an @.
		isPlain := file.Text == strings.TrimSpace(file.Text) && strings.IndexAny(file.Text, "@$") != 0 &&
			!strings.ContainsAny(file.Text, "%:\\\x00")
		mayBeGuessed := call.Tool == "replace" && inspect.Among(file.Text, guessedNames)
		// An MCP server can give its tools any name.
		if !isPlain || mayBeGuessed || call.Server != "" {
			return nil
		}
	}
	return files
}

// filesOfTool gives all that a call of a host's own tool uses, or nothing if that is not known.
func filesOfTool(call *judgedCall) []shell.File {
	if call.Tool == "apply_patch" && call.arguments.Len() == 1 {
		return filesOfPatch(call.arguments.Get("command").Text)
	}
	if tool, found := fileToolNamed(call.Tool); found {
		return tool.files(call.arguments)
	}
	return nil
}

func fileToolNamed(name string) (tool fileTool, found bool) {
	for _, tool := range fileTools {
		if inspect.Among(name, tool.names) {
			return tool, true
		}
	}
	return fileTool{}, false
}

// isFileTool reports whether a call is to one of the hosts' own tools for files.
func isFileTool(call *judgedCall) bool {
	_, isListed := fileToolNamed(call.Tool)
	return call.Server == "" && (call.Tool == "apply_patch" || isListed)
}

func (t fileTool) files(arguments jsonvalue.Value) []shell.File {
	file := shell.File{Path: shell.Path{Text: ".", Known: t.searches}, Use: t.use}
	var patterns []string
	for argument := range arguments.Items() {
		switch {
		case isUnset(argument):
		case argument.Key == t.path:
			file.Path = shell.Path{Text: argument.Text, Known: argument.Type == jsonvalue.String}
		case argument.Key == t.patterns:
			for value := range argument.Walk() {
				if !value.Container() {
					patterns = append(patterns, value.Text)
				}
			}
		case condition.NamesPath(argument.Key) && argument.Type != jsonvalue.Number:
			// Another version of the tool may go by this one.
			return nil
		}
	}
	files := []shell.File{file}
	for _, pattern := range patterns {
		// A list in braces can hide a parent or a whole path.
		_, list, _ := strings.Cut(pattern, "{")
		mayLeave := strings.Contains(pattern, "..") || strings.ContainsAny(list, "/~")
		printsWhole := t.path == ""
		if mayLeave || t.use == shell.Read && aimsAtSecrets(pattern) || printsWhole && mayPickSecrets(pattern) {
			return nil
		}
		if strings.IndexAny(pattern, "/~") != 0 {
			pattern = file.Text + "/" + pattern
		}
		files = append(files, shell.File{Path: shell.Path{Text: pattern, Known: true}, Use: t.use})
	}
	return files
}

// filesOfPatch gives the files of a patch in Codex's format that only adds and updates. A move deletes a file too.
func filesOfPatch(patch string) (files []shell.File) {
	if !strings.HasPrefix(strings.TrimSpace(patch), "*** Begin Patch") {
		return nil
	}
	for line := range strings.Lines(patch) {
		header, isHeader := strings.CutPrefix(strings.TrimSpace(line), "*** ")
		switch verb, file, _ := strings.Cut(header, ": "); {
		case !isHeader, header == "Begin Patch", header == "End Patch", header == "End of File":
		case verb == "Add File", verb == "Update File":
			files = append(files, shell.File{Path: shell.Path{Text: file, Known: true}, Use: shell.Written})
		default:
			return nil
		}
	}
	return files
}
