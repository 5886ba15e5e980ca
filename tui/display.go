package tui

import "signoff/views"

// display is what the terminal has said of itself. Only the root changes it.
type display struct {
	theme *views.Theme
	size  views.Size
	// shiftEnter is true once the terminal has said that it can tell Shift+Enter from Enter.
	shiftEnter bool
	// layoutRevision changes when every document has to be laid out again, as after names have been read.
	layoutRevision int
}
