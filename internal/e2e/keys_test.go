package e2e

// Keys as a terminal sends them. esc is in the form that cannot be taken for the start of a sequence.
const (
	esc      = "\x1b[27u"
	pageDown = "\x1b[6~"
	down     = "\x1b[B"
	focusIn  = "\x1b[I"
	ctrlC    = "\x03"
	ctrlJ    = "\n"
	ctrlR    = "\x12"
	ctrlU    = "\x15"
	ctrlZ    = "\x1a"
)
