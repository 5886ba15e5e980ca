package setup

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"signoff/internal/jsonvalue"
)

const (
	// MaxWait keeps a time-out within what a JavaScript timer can count. Past that, it would fire at once.
	MaxWait = 24 * 24 * time.Hour
	// RelayFlag has a hook do a relay's job, for a host that has no such event.
	RelayFlag = "relay"
	// timeoutMargin is how much longer the host waits than its hook.
	timeoutMargin = time.Minute
	// exitOnFailure does for a gate what a fail-closed option would: it turns a crash or a kill into a denial.
	exitOnFailure = ` || { echo 'signoff failed, so the tool did not run.' >&2; exit 2; }`
)

// Installation is how signoff is to be set up in a host.
type Installation struct {
	// Program is the path of signoff, and Flags are for the hook that asks. They include its Wait.
	Program string
	Flags   []string
	Wait    time.Duration
	// Gate asks also about calls that the host would not prompt for.
	Gate bool
	// Env gives the variables to save for the hook. It is told those that were saved before.
	Env func(before SavedEnv) SavedEnv
}

// group is an entry in a host's list for an event.
type group struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []commandHook `json:"hooks"`
}

type commandHook struct {
	Type      string `json:"type"`
	Name      string `json:"name,omitempty"`
	Command   string `json:"command"`
	Timeout   int64  `json:"timeout,omitempty"`
	OnFailure string `json:"onFailure,omitempty"`
	Async     bool   `json:"async,omitempty"`
	Status    string `json:"statusMessage,omitempty"`
}

// plannedHook is a hook that an installation needs.
type plannedHook struct {
	event string
	hook  commandHook
}

func (p plannedHook) group() group {
	if strings.Contains(p.hook.Command, " --"+EventFlag+" ") {
		return group{Hooks: []commandHook{p.hook}} // these events are about no tool
	}
	return group{Matcher: "*", Hooks: []commandHook{p.hook}}
}

func (own installed) is(planned plannedHook) bool {
	wanted, _ := jsonvalue.Encode(planned.group()) // strings and numbers always encode
	return own.event == planned.event && reflect.DeepEqual(own.group.Value(), gjson.ParseBytes(wanted).Value())
}

// Install plans to put signoff's hooks in place of any that it had.
func (h *Host) Install(i Installation) (Plan, error) {
	user, err := h.readUserSettings()
	if err != nil {
		return nil, err
	}
	envFiles, err := user.savedEnvFiles()
	if err != nil {
		return nil, err
	}
	// The last file is the one in use. What cannot be read of it is replaced.
	inUse := envFiles[len(envFiles)-1]
	before, _ := parseSavedEnv(inUse.path, inUse.saved)
	if env := i.Env(before); len(env) > 0 {
		text, _ := json.MarshalIndent(env, "", "  ") // strings always encode
		envFiles[0].edited = document(text) + "\n"
		i.Flags = slices.Concat(i.Flags, []string{"--" + SavedEnvFlag, envFiles[0].path})
	}
	hooks, err := h.plannedHooks(i)
	if err != nil {
		return nil, err
	}
	changes, err := user.changesFor(append(hooks, h.lifeHooks(i)...))
	// A file of variables is there before a hook names it, and until none does.
	if envFiles[0].edited == "" {
		return newPlan(changes, envFiles), err
	}
	return newPlan(envFiles[:1], changes, envFiles[1:]), err
}

// Uninstall plans to take out signoff's hooks, and all that was saved for them.
func (h *Host) Uninstall() (Plan, error) {
	user, err := h.readUserSettings()
	if err != nil {
		return nil, err
	}
	envFiles, err := user.savedEnvFiles()
	if err != nil {
		return nil, err
	}
	changes, err := user.changesFor(nil)
	return newPlan(changes, envFiles), err
}

func (h *Host) plannedHooks(i Installation) ([]plannedHook, error) {
	words := []string{i.Program, "hook", h.Name}
	bare, err := commandLine(words...)
	if err != nil {
		return nil, err
	}
	asking := commandHook{Type: "command", Timeout: int64((i.Wait + timeoutMargin) / h.timeoutUnit)}
	asking.Status = h.waitingMessage
	if h.extension != "" {
		// Gemini CLI shows a hook's name while it runs, or else its whole command, with the words for a failure.
		asking.Name = extensionName
	}
	if !i.Gate && !h.HasRelay() {
		i.Flags = append(i.Flags, "--"+RelayFlag)
	}
	asking.Command, err = commandLine(append(words, i.Flags...)...)
	if err != nil {
		return nil, err
	}
	blocking := asking
	if h.blocksOnFailure {
		blocking.OnFailure = "block"
	} else {
		blocking.Command += exitOnFailure
	}

	var hooks []plannedHook
	for _, event := range h.askingEvents(i.Gate) {
		if event == h.Relay.Name {
			hooks = append(hooks, plannedHook{event, asking})
		} else {
			hooks = append(hooks, plannedHook{event, blocking})
		}
	}
	for _, event := range h.AfterEvents {
		// This one decides nothing, so its failure must not count against a tool that has run.
		hooks = append(hooks, plannedHook{event, commandHook{Type: "command", Command: bare + " || true"}})
	}
	return hooks, nil
}

// changesFor sets the hooks in the user's settings, and makes the changes beside them that the host needs.
func (s *settings) changesFor(hooks []plannedHook) ([]*change, error) {
	if err := s.setHooks(hooks); err != nil {
		return nil, err
	}
	changes := []*change{&s.change}
	if s.host.pause != nil {
		changes = append(changes, s.host.pause(filepath.Dir(s.path), len(hooks) > 0))
	}
	if s.host.extension == "" {
		return changes, nil
	}
	extension, err := s.host.extensionChanges(filepath.Join(filepath.Dir(s.path), s.host.extension), hooks)
	if err != nil {
		return nil, err
	}
	policy, err := policyChange(filepath.Dir(s.path), len(hooks) > 0)
	return slices.Concat(changes, extension, []*change{policy}), err
}
