// Package hidden keeps the variable TMUX from other packages while they start. Lip Gloss would otherwise run
// `tmux info` with all of this program's variables, a token among them.
//
// It must import only syscall. Go starts the packages that are ready in the order of their paths,
// so this one then comes before time, which Lip Gloss needs.
package hidden

import "syscall"

var value, wasSet = syscall.Getenv("TMUX")

func init() { _ = syscall.Unsetenv("TMUX") } // it never fails

// Restore sets the variable again.
func Restore() {
	if wasSet {
		_ = syscall.Setenv("TMUX", value) // it was set before
	}
}
