// Package permission works out which of Claude Code's own protections a call meets.
// Claude Code does not tell a hook why it prompts, and takes the hook's "allow" for an answer to any reason.
package permission

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/shell"
)

// PlanTool is the tool with which the model asks for its plan to be approved.
const PlanTool = "ExitPlanMode"

// Call is a call of one of Claude Code's tools.
type Call struct {
	Tool      string
	Arguments gjson.Result
	// Mode is the session's permission mode, or "" if it is not known.
	Mode string
	// Place is where the call runs, and Start where the session began.
	Place, Start client.Place
}

// Offer is what a prompt offers besides yes and no, so that it need not come again.
type Offer struct {
	// Withheld is true if it is known to offer nothing at all.
	Withheld bool
	// Folders are those that it offers to add to the working folders.
	Folders []string
}

// inspection is a call, with what has been read from it.
type inspection struct {
	Call
	// line and script are zero for a tool that runs no shell line.
	line   string
	script shell.Script
	files  []file
}

func (c Call) inspect() inspection {
	i := inspection{Call: c}
	if c.Tool == "Bash" || c.Tool == "Monitor" {
		i.line = c.Arguments.Get("command").Str
		i.script = shell.Parse(i.line)
	}
	i.files = i.findFiles()
	return i
}

// WhyPrompted says why Claude Code prompts for the call. It gives "" for a routine prompt: one that comes only
// because nothing has allowed the call yet. Where it cannot tell, it gives a reason.
func (c Call) WhyPrompted(offer Offer) string {
	if c.Mode == "plan" {
		return "Claude Code is in plan mode"
	}
	settings, err := c.readSettings()
	if err != nil {
		return "your Claude Code settings may ask about it, and " + err.Error()
	}
	i := c.inspect()
	if at := slices.IndexFunc(settings.ask, i.matches); at >= 0 {
		return "your Claude Code settings ask about " + settings.ask[at].text
	}
	if name := i.protectedName(); name != "" {
		return "Claude Code protects " + name
	}
	for _, folder := range offer.Folders {
		if !c.isWorking(c.follow(folder), settings) {
			return c.Place.Short(folder) + " is outside Claude Code's working folders"
		}
	}
	// An ask from elsewhere, such as a hook or a flag, shows only in that the prompt offers nothing.
	if offer.Withheld && (settings.mayHaveOtherGate || !i.changesFolder()) {
		return "a hook, a setting or a safety check of Claude Code asks about it each time"
	}
	return modeReason(c.Mode)
}

// modeReason is "" for the modes that prompt as a matter of routine.
func modeReason(mode string) string {
	switch mode {
	case "", "default", "manual", "acceptEdits":
		return ""
	case "auto":
		return "Claude Code's auto mode would not run it unasked"
	}
	return "Claude Code asks about it even in " + mode + " mode"
}

// changesFolder reports whether a line has a cd or a subshell. Claude Code often offers nothing for one of those.
func (i inspection) changesFolder() bool {
	isCd := func(command shell.Command) bool { return command.Name() == "cd" || command.Name() == "pushd" }
	return subshell.MatchString(i.line) || slices.ContainsFunc(i.script.Commands, isCd)
}

// Guarded reports whether the call meets a protection that a gate's "allow" would lift: plan mode, or the limit to the
// working folders. Ask rules and protected paths hold all the same.
func (c Call) Guarded() bool {
	if c.Mode == "plan" {
		return true
	}
	// Most calls stay in the folder, and need no settings read.
	outside := slices.DeleteFunc(c.inspect().files, func(f file) bool { return c.isWorking(f.real, settings{}) })
	if len(outside) == 0 {
		return false
	}
	settings, err := c.readSettings()
	return err != nil || slices.ContainsFunc(outside, func(f file) bool { return !c.isWorking(f.real, settings) })
}

// isWorking reports whether a path, with its links followed, is in a working folder or is a scratch file.
func (c Call) isWorking(path string, s settings) bool {
	within := func(folder string) bool { return client.Within(path, folder) }
	if within(cmp.Or(c.Start.Folder, c.Place.Folder)) || slices.ContainsFunc(s.workingFolders, within) {
		return true
	}
	isScratch := shell.ScratchFolderOf(path) != "" || within(filepath.Clean(os.TempDir()))
	return isScratch && !within(c.Place.Home) || slices.Contains(streams, path)
}
