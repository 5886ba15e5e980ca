package client

import "strings"

// OutsideWorkingFolders ends the HostReason of a call that is only asked about for the folder that it reaches into.
const OutsideWorkingFolders = " is outside Claude Code's working folders"

// OnlyLeavesFolders reports whether that is the host's one reason. A rule that names the folder can answer it.
func (s Setting) OnlyLeavesFolders() bool {
	return strings.HasSuffix(s.HostReason, OutsideWorkingFolders)
}

// Mode is how a coding agent goes on once its plan is approved. The values are Claude Code's.
type Mode string

// The modes that an approval can set.
const (
	AskBeforeEdits Mode = "default"
	AcceptEdits    Mode = "acceptEdits"
	AutoMode       Mode = "auto"
)

// Modes lists them, the one that asks most first.
var Modes = []Mode{AskBeforeEdits, AcceptEdits, AutoMode}
