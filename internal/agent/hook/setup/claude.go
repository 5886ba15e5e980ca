package setup

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"signoff/internal/agent/hook/permission"
)

const claudeWithoutHooks = "a session started with --bare, --safe-mode or --restricted"

// Claude is Claude Code.
var Claude = &Host{
	Name:            "claude",
	Title:           "Claude Code",
	Gate:            Event{Name: "PreToolUse", TellsModel: true, ChangesCall: true},
	Relay:           Event{Name: "PermissionRequest", ChangesCall: true},
	SkillGate:       Event{Name: "PreSkillShellCommand"},
	AfterEvents:     []string{"PostToolUse", "PostToolUseFailure"},
	path:            ".claude/settings.json",
	variable:        "CLAUDE_CONFIG_DIR",
	movedPath:       "settings.json",
	timeoutUnit:     time.Second,
	defaultTimeout:  10 * time.Minute,
	blocksOnFailure: true,
	hasAsyncHooks:   true,
	look:            lookAtClaude,
	gateMisses:      []string{claudeWithoutHooks},
	lifeEvents: []string{
		"SessionStart", "UserPromptSubmit", "Notification", "Stop", "StopFailure", "Interrupt", "SessionEnd",
	},
	relayMisses: []string{
		"what auto mode, its default, runs without a prompt",
		"what its allow rules, acceptEdits or bypassPermissions let run",
		claudeWithoutHooks,
	},
}

func lookAtClaude(s *survey) {
	read := func(path ...string) layer { return s.readJSON(filepath.Join(path...), dialect{byteOrderMark: true}) }
	user := read(s.userPath)
	own := []layer{user}
	if project := read(s.place.Folder, permission.SharedSettings); !sameFile(project.path, user.path) {
		own = append(own, project)
	}
	// Only local settings are also looked for at the top of the repository.
	for _, folder := range slices.Compact([]string{s.place.Folder, cmp.Or(s.place.Repo, s.place.Folder)}) {
		own = append(own, read(folder, permission.LocalSettings))
	}
	var managed []layer
	for _, file := range permission.ManagedSettings() {
		managed = append(managed, read(file))
	}

	var ownHooks []*found
	for _, l := range own {
		ownHooks = append(ownHooks, s.addHooks(l)...)
	}
	for _, l := range managed {
		s.addHooks(l)
	}
	for _, problem := range claudeSwitches(own, managed) {
		skip(ownHooks, problem)
	}
	if value, file := lastSet(managed, "disableAllHooks"); value.Type == gjson.True {
		problem := switchedOff("disableAllHooks", value, file)
		problem.Cure = "Ask your administrator to remove that setting."
		s.off = append(s.off, problem)
	}
	for _, l := range slices.Concat(own, managed) {
		for name, value := range l.get("env").Map() {
			s.env[name] = value.String()
		}
	}
}

// claudeSwitches finds what stops all hooks but an administrator's. The first of own is the user's settings.
func claudeSwitches(own, managed []layer) (problems []Problem) {
	const disableAll = "disableAllHooks"
	// A project's shared settings can turn hooks off, but not on again.
	deciding := slices.DeleteFunc(slices.Clone(own), func(l layer) bool {
		return filepath.Base(l.path) == "settings.json" && l.get(disableAll).Type == gjson.False
	})
	byAdmin, _ := lastSet(managed, disableAll)
	if value, file := lastSet(deciding, disableAll); value.Type == gjson.True && !byAdmin.Exists() {
		problems = append(problems, switchedOff(disableAll, value, file))
	}
	for _, setting := range []string{"allowManagedHooksOnly", "strictPluginOnlyCustomization"} {
		if value, file := lastSet(managed, setting); value.Type == gjson.True || hasItem(value, "hooks") {
			problems = append(problems, onlyManaged(setting, file))
		}
	}
	for _, variable := range []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		isOn := func(value string) bool {
			return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value))
		}
		if value, file := lastSet(slices.Concat(own[:1], managed), "env."+variable); isOn(value.String()) {
			problems = append(problems, switchedOff("env."+variable, value, file))
		} else if isOn(os.Getenv(variable)) {
			problems = append(problems, Problem{Cause: "No hook runs while " + variable + " is set.", Cure: "Unset it."})
		}
	}
	return problems
}
