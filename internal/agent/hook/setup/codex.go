package setup

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"signoff/internal/jsonvalue"
)

const (
	codexAdminFolder    = "/etc/codex"
	codexDefaultTimeout = 10 * time.Minute
	codexTyping         = "what it types into a program that is running (write_stdin)"
	codexSearch         = "its web searches"
)

// Codex is OpenAI's coding agent.
var Codex = &Host{
	Name:            "codex",
	Title:           "Codex",
	Gate:            Event{Name: "PreToolUse", TellsModel: true, ChangesCall: true},
	Relay:           Event{Name: "PermissionRequest"},
	AfterEvents:     []string{"PostToolUse"},
	path:            ".codex/hooks.json",
	variable:        "CODEX_HOME",
	movedPath:       "hooks.json",
	timeoutUnit:     time.Second,
	defaultTimeout:  codexDefaultTimeout,
	blocksOnFailure: true,
	hasAsyncHooks:   true,
	lifeEvents:      []string{"SessionStart", "UserPromptSubmit", "Stop", "Interrupt", "SessionEnd"},
	// As it stops, it gives a hook one second by default, and three at most.
	lifeTimeouts: map[string]int64{"Interrupt": 3, "SessionEnd": 3},
	// Its daemon runs hooks with the variables of whichever terminal first started it.
	StaleEnvironment: true,
	waitingMessage:   "Waiting for signoff",
	pause:            pauseCodex,
	look:             lookAtCodex,
	gateMisses:       []string{codexTyping, codexSearch},
	relayMisses: []string{
		"what runs inside its sandbox, which it does not prompt for",
		"anything with --yolo, -a never or codex exec", codexTyping, codexSearch,
	},
}

func lookAtCodex(s *survey) {
	home := filepath.Dir(s.userPath)
	if os.Getenv(s.host.variable) != "" {
		home = realPath(home)
	}
	system := s.readTOML(codexAdminFolder, "config.toml")
	user := s.readTOML(home, "config.toml")
	s.addHooks(system)
	s.addHooks(s.readCodexHooks(codexAdminFolder))
	own := append(s.addHooks(s.readCodexHooks(home)), s.addHooks(user)...)
	configs := []layer{system, user}
	for _, folder := range s.foldersFromRoot() {
		dotCodex := filepath.Join(folder, ".codex")
		if sameFile(dotCodex, home) {
			continue
		}
		config := s.readTOML(dotCodex, "config.toml")
		hooks := append(s.addHooks(s.readCodexHooks(dotCodex)), s.addHooks(config)...)
		own = append(own, hooks...)
		if codexTrustsFolder(user, folder, s.place.Root, s.place.Repo) {
			configs = append(configs, config)
		} else {
			skip(hooks, Problem{Cause: "Codex does not trust " + folder + ".", Cure: "Start Codex there, and trust it."})
		}
	}
	managed := s.readTOML(codexAdminFolder, "managed_config.toml")
	required := s.readTOML(codexAdminFolder, "requirements.toml")
	s.addHooks(managed)
	s.addHooks(required)
	configs = append(configs, managed, required)

	// The second is its older name.
	for _, setting := range []string{"features.hooks", "features.codex_hooks"} {
		value, file := lastSet(configs, setting)
		if value.Type == gjson.False {
			s.off = append(s.off, switchedOff(setting, value, file))
		}
		if value.Exists() {
			break
		}
	}
	if pause, _ := lastSet(configs, "features.code_mode."+pauseKey); !pause.Exists() {
		s.note = fmt.Sprintf("Its model goes on after 30 seconds without your answer. To keep it waiting, set "+
			"features.code_mode.%s to %d in %s", pauseKey, MaxWait.Milliseconds(), user.path)
	}
	if required.get("allow_managed_hooks_only").Bool() {
		skip(own, onlyManaged("allow_managed_hooks_only", required.path))
	}
	for _, hook := range own {
		hook.skipped = append(hook.skipped, codexDistrust(user, hook)...)
	}
}

// foldersFromRoot leads from the top of the working tree down to the folder.
func (s *survey) foldersFromRoot() []string {
	folders := []string{s.place.Folder}
	for s.place.Root != "" && len(folders[0]) > len(s.place.Root) {
		folders = slices.Insert(folders, 0, filepath.Dir(folders[0]))
	}
	return folders
}

// readTOML gives a file as JSON, so that it is read like the others.
func (s *survey) readTOML(folder, name string) layer {
	path := filepath.Join(folder, name)
	var values map[string]any
	err := toml.Unmarshal([]byte(strings.TrimPrefix(string(s.readFile(path)), "\ufeff")), &values)
	var text []byte
	if err == nil {
		text, err = json.Marshal(values)
	}
	if err != nil {
		s.cannotRead(path, err)
	}
	return layer{path: path, text: document(text)}
}

func (s *survey) readCodexHooks(folder string) layer {
	l := s.readJSON(filepath.Join(folder, "hooks.json"), dialect{})
	for _, key := range l.get("@keys").Array() {
		if key.Str != "hooks" && key.Str != "description" && key.Str != "" {
			l.refused = &Problem{
				Cause: fmt.Sprintf("Codex cannot load %s, since it does not know the key %s.", l.path, key.Raw),
				Cure:  "Remove that key.",
			}
		}
	}
	return l
}

// codexTrustsFolder goes by the first of the folders that the user has given an answer for.
func codexTrustsFolder(user layer, folders ...string) bool {
	for _, folder := range folders {
		if level := user.text.get("projects", folder, "trust_level"); level.Exists() {
			return level.Str == "trusted"
		}
	}
	return false
}

// codexDistrust says why Codex skips a hook, going by what /hooks has recorded under the hook's file and position.
func codexDistrust(user layer, hook *found) []Problem {
	event := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(hook.event, "_$0"))
	state := user.text.get("hooks", "state", strings.Join([]string{hook.file, event, hook.path[2], hook.path[4]}, ":"))
	const cure = "Start Codex, and trust signoff's hooks in /hooks."
	switch trusted := state.Get("trusted_hash"); {
	case state.Get("enabled").Type == gjson.False:
		return []Problem{{Cause: "The " + hook.event + " hook is turned off in Codex.", Cure: "Turn it on in /hooks."}}
	case !trusted.Exists():
		return []Problem{{Cause: "Codex skips a hook that you have not trusted.", Cure: cure}}
	case trusted.Str != codexHash(event, hook.installed):
		return []Problem{{Cause: "Codex skips a hook that has changed since you trusted it.", Cure: cure}}
	}
	return nil
}

// codexHash is the digest by which Codex knows a hook: that of its JSON, with defaults filled in and keys in order.
func codexHash(event string, own installed) string {
	type hook struct {
		ContextLimit  json.Number `json:"additionalContextLimit,omitempty"`
		Async         bool        `json:"async"`
		Command       string      `json:"command"`
		OnFailure     string      `json:"onFailure,omitempty"`
		StatusMessage string      `json:"statusMessage,omitempty"`
		Timeout       int64       `json:"timeout"`
		Type          string      `json:"type"`
	}
	identity := struct {
		Event   string          `json:"event_name"`
		Hooks   []hook          `json:"hooks"`
		Matcher json.RawMessage `json:"matcher,omitempty"`
	}{Event: event, Hooks: []hook{{
		ContextLimit:  json.Number(own.hook.Get("additionalContextLimit").Raw),
		Async:         own.hook.Get("async").Bool(),
		Command:       own.command.line,
		OnFailure:     own.hook.Get("onFailure").Str,
		StatusMessage: own.hook.Get("statusMessage").Str,
		Timeout:       cmp.Or(own.hook.Get("timeout").Int(), int64(codexDefaultTimeout.Seconds())),
		Type:          "command",
	}}}
	if matcher := own.group.Get("matcher"); matcher.Type == gjson.String {
		identity.Matcher = json.RawMessage(jsonvalue.Quote(matcher.Str))
	}
	text, _ := jsonvalue.Encode(identity) // what cannot be encoded matches no digest
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}
