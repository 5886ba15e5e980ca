package client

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
