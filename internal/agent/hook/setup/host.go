// Package setup puts signoff's hooks into a coding agent's settings, takes them out, and says whether they fire.
package setup

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Host is a coding agent: when it calls a hook, where it keeps them, how it wants them written, and when it leaves
// them out.
type Host struct {
	// Name is the host on the command line, and Title is the host for a person.
	Name, Title string
	// Gate fires before a tool runs. Relay fires only where the host would prompt, and has no name if there is none.
	Gate, Relay Event
	// SkillGate is the gate for the commands that a skill runs as it loads. It has no name if there is none.
	SkillGate Event
	// AfterEvents fire once a tool has run. They can tell the model what an answer could not.
	AfterEvents []string
	// lifeEvents tell how a session stands. lifeTimeouts has the time-out of each whose default is too short.
	lifeEvents   []string
	lifeTimeouts map[string]int64
	// StaleEnvironment is true if a hook may get the variables of another terminal than the agent's.
	StaleEnvironment bool

	// The user's settings are at path under the home folder, or at movedPath under the folder that variable names.
	path, variable, movedPath string
	// extension is the folder, beside the settings, of an extension that holds the same hooks again.
	extension string
	// A hook's time-out is counted in timeoutUnit.
	timeoutUnit, defaultTimeout time.Duration
	// blocksOnFailure is true if the host has an option that stops a call whose hook failed.
	blocksOnFailure bool
	// hasAsyncHooks is true if the host can run a hook in the background.
	hasAsyncHooks bool
	// waitingMessage is what the host shows while a hook asks, if it would not say by itself that it waits.
	waitingMessage string
	// pause, if set, plans a change that keeps the model waiting for a hook, or that takes this back.
	pause func(folder string, installing bool) *change
	// look reads the settings that hold in a folder, as the host would.
	look func(*survey)
	// gateMisses and relayMisses are calls that never reach the hook, with no way for signoff to change that.
	gateMisses, relayMisses []string
}

// Event is a moment at which a host lets a hook decide.
type Event struct {
	Name string
	// TellsModel is true if an approval can carry text to the model.
	TellsModel bool
	// ChangesCall is true if an approval can carry other arguments.
	ChangesCall bool
	// MergesChange is true if the host adds those to the call's own, so that none can be removed.
	MergesChange bool
}

// settingsPath is the file that holds for all of a user's folders.
func (h *Host) settingsPath() (string, error) {
	if folder := os.Getenv(h.variable); folder != "" {
		return filepath.Abs(filepath.Join(folder, h.movedPath))
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, h.path), err
}

// askingEvents are those at which the hook decides, for a gate or for a relay. The first makes it one or the other.
func (h *Host) askingEvents(gate bool) []string {
	// A host may prompt after a gate's approval, so a gate needs the relay too.
	asking := []string{h.Relay.Name}
	if gate || !h.HasRelay() {
		asking = []string{h.Gate.Name, h.SkillGate.Name, h.Relay.Name}
	}
	return slices.DeleteFunc(asking, func(name string) bool { return name == "" })
}

// HasRelay reports whether the host can call a hook only where it would prompt.
func (h *Host) HasRelay() bool { return h.Relay.Name != "" }
