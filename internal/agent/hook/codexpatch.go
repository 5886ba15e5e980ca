package hook

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/shell"
)

// Codex takes a line such as `cd sub && apply_patch <<EOF` for a call of apply_patch. Its relay gets the patch with the
// session's folder, so only the transcript says where the patch's paths start.

const whyUnplaced = "its paths may start from another folder"

// placePatch moves such a call to the folder in which it runs, or notes that this is not known.
func (in *input) placePatch() {
	patch := strings.TrimSpace(gjson.GetBytes(in.Arguments, "command").Str)
	isRelative := func(line inspect.PatchLine) bool { return line.File != "" && !filepath.IsAbs(line.File) }
	if in.Tool != "apply_patch" || !slices.ContainsFunc(slices.Collect(inspect.PatchLines(patch)), isRelative) {
		return
	}
	folders := slices.Compact(readTranscript(&codex, in.TranscriptPath, "", tailBytes).foldersOf(patch, in.Folder))
	if len(folders) != 1 || folders[0] == "" {
		in.isUnplaced = true
		return
	}
	in.startFolder, in.Folder = in.Folder, folders[0]
}

// foldersOf gives the folder of each running call that may have made a patch. It is "" where that is not known.
func (t *transcript) foldersOf(patch, session string) (folders []string) {
	for _, turn := range t.turns {
		if _, goesOn := runningCell(turn.text); t.settled[turn.callID] && !goesOn {
			continue
		}
		call := t.calls[turn.callID]
		text := gjson.GetBytes(call.Arguments, "command").Str
		switch mentions := strings.Count(text, "apply_patch"); {
		case call.Name == "Bash" && strings.Contains(text, patch):
			folders = append(folders, folderOfLine(text, inFolder(session, call.workdir)))
		case call.Name == "apply_patch" && strings.Contains(text, patch),
			call.Name == "exec" && mentions > 0 && mentions == strings.Count(text, "tools.apply_patch"):
			folders = append(folders, session)
		case call.Name == "exec" && mentions > 0:
			// A script can put its line together in any way.
			folders = append(folders, "")
		}
	}
	return folders
}

// folderOfLine gives the folder of a line's last command, or "".
func folderOfLine(line, start string) string {
	commands := shell.Parse(line).Commands
	if len(commands) == 0 {
		return ""
	}
	folders := commands[len(commands)-1].Folders
	if len(folders) != 1 || !folders[0].Known {
		return ""
	}
	return inFolder(start, folders[0].Text)
}

// inFolder gives "" for a path that a shell would expand, since Codex does not.
func inFolder(folder, written string) string {
	absolute, _ := client.Place{Folder: folder}.Expand(cmp.Or(written, "."))
	if strings.IndexAny(written, "~$") == 0 {
		return ""
	}
	return strings.TrimSuffix(absolute, "/.")
}
