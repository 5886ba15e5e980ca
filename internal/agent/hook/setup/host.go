// Package setup puts signoff's hooks into a coding agent's settings, takes them out, and says whether they fire.
package setup

import (
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Host is a coding agent, as far as its settings go.
type Host struct {
	// Name is the host on the command line, and Title is the host for a person.
	Name, Title string
	// Relay is zero for a host that has none.
	Gate, Relay Events
	*Format
}

// Events are the moments at which a host must call signoff, for a gate or for a relay.
type Events struct {
	// Asking are those at which the hook decides. The first is the one that makes it a gate or a relay.
	Asking []string
	// Passing are those at which it only passes something on, such as a reviewer's note.
	Passing []string
}

// Format is where a host keeps its hooks, how it wants them written, and when it leaves them out.
type Format struct {
	// The user's settings are at path under the home folder, or at movedPath under the folder that variable names.
	path, variable, movedPath string
	// extension is the folder, beside the settings, of an extension that holds the same hooks again.
	extension string
	// A hook's time-out is counted in timeoutUnit.
	timeoutUnit, defaultTimeout time.Duration
	// blocksOnFailure is true if the host has an option that stops a call whose hook failed.
	blocksOnFailure bool
	// staleEnvironment is true if a hook may get the variables of another terminal than the agent's.
	staleEnvironment bool
	// pause, if set, plans a change that keeps the model waiting for a hook, or that takes this back.
	pause func(folder string, installing bool) *change
	// look reads the settings that hold in a folder, as the host would.
	look func(*survey)
	// gateMisses and relayMisses are calls that never reach the hook, with no way for signoff to change that.
	gateMisses, relayMisses []string
}

// HasStaleEnvironment reports whether a hook may get the variables of another terminal than the agent's.
func (f *Format) HasStaleEnvironment() bool { return f.staleEnvironment }

// settingsPath is the file that holds for all of a user's folders.
func (f *Format) settingsPath() (string, error) {
	if folder := os.Getenv(f.variable); folder != "" {
		return filepath.Abs(filepath.Join(folder, f.movedPath))
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, f.path), err
}

func (h *Host) events(gate bool) Events {
	if gate {
		return h.Gate
	}
	return h.Relay
}

// adminFolder is where a host looks for the settings of the machine's administrator.
func adminFolder(onLinux, onMacOS string) string {
	if runtime.GOOS == "darwin" {
		return filepath.Join("/Library/Application Support", onMacOS)
	}
	return filepath.Join("/etc", onLinux)
}
