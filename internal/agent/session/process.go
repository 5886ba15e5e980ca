package session

import (
	"os"
	"path/filepath"
	"strings"

	"signoff/internal/shell"
)

// Process is a running program. Its start tells it from a later one with the same id. The zero Process is not known.
type Process struct {
	ID    int
	Start string
}

// processInfo is what the system says of a process that runs.
type processInfo struct {
	Process
	parent int
	// words is its command line, or at least its program.
	words []string
}

// Host finds the program that ran this hook, past the shells between the two, and gives its command line.
func Host() (host Process, words []string) {
	info, runs := readProcess(os.Getppid(), true)
	for runs && shell.IsShell(strings.TrimPrefix(filepath.Base(info.words[0]), "-")) {
		info, runs = readProcess(info.parent, true)
	}
	return info.Process, info.words
}

// Gone reports whether the process is known to have ended.
func (p Process) Gone() bool {
	info, _ := readProcess(p.ID, false)
	return p != Process{} && info.Process != p
}
