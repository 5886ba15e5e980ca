package permission

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"signoff/internal/textfile"
)

const maxSettingsBytes = 4 << 20

// settings is what all of Claude Code's settings files say together.
type settings struct {
	ask []rule
	// workingFolders are those besides the one in which the session began.
	workingFolders []string
	// mayHaveOtherGate is true if a hook that is not signoff's, or a plugin, may have asked for a prompt.
	mayHaveOtherGate bool
}

// The settings files of a project, from its folder.
const (
	SharedSettings = ".claude/settings.json"
	LocalSettings  = ".claude/settings.local.json"
)

// AdminFolder is where a host looks for the settings of the machine's administrator.
func AdminFolder(onLinux, onMacOS string) string {
	if runtime.GOOS == "darwin" {
		return filepath.Join("/Library/Application Support", onMacOS)
	}
	return filepath.Join("/etc", onLinux)
}

// ManagedSettings lists the files of the machine's administrator. A later one wins.
func ManagedSettings() []string {
	folder := AdminFolder("claude-code", "ClaudeCode")
	parts, _ := filepath.Glob(folder + "/managed-settings.d/*.json") // the pattern is well formed
	return append([]string{folder + "/managed-settings.json"}, parts...)
}

// settingsFiles lists the administrator's, the user's, and the shared and local ones of the project.
func (c Call) settingsFiles() []string {
	user := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(c.Place.Home, ".claude"))
	files := []string{filepath.Join(user, "settings.json"), filepath.Join(user, "remote-settings.json")}
	files = append(files, ManagedSettings()...)
	for _, folder := range c.projectFolders() {
		files = append(files, filepath.Join(folder, SharedSettings), filepath.Join(folder, LocalSettings))
	}
	return files
}

// projectFolders are those that Claude Code may take for the project's.
func (c Call) projectFolders() []string {
	folders := []string{c.Start.Folder, c.Start.Root, c.Start.Repo, c.Place.Folder, c.Place.Root, c.Place.Repo}
	slices.Sort(folders)
	return slices.DeleteFunc(slices.Compact(folders), func(folder string) bool { return folder == "" })
}

func (c Call) readSettings() (settings, error) {
	var all settings
	for _, path := range c.settingsFiles() {
		file, err := readJSON(path)
		if err != nil {
			return all, fmt.Errorf("%s cannot be read", c.Place.Short(path))
		}
		for _, text := range file.Get("permissions.ask").Array() {
			all.ask = append(all.ask, parseRule(text.Str, filepath.Dir(path)))
		}
		for _, folder := range file.Get("permissions.additionalDirectories").Array() {
			if absolute, known := c.Start.Expand(folder.Str); known {
				all.workingFolders = append(all.workingFolders, c.follow(absolute))
			}
		}
		all.mayHaveOtherGate = all.mayHaveOtherGate || mayHaveOtherGate(file)
	}
	return all, nil
}

func mayHaveOtherGate(file gjson.Result) bool {
	isOther := func(hook gjson.Result) bool { return !strings.Contains(hook.Get("command").Str, " hook claude") }
	return slices.ContainsFunc(file.Get("hooks.PreToolUse.#.hooks|@flatten").Array(), isOther) ||
		slices.ContainsFunc(file.Get("enabledPlugins.@values").Array(), gjson.Result.Bool)
}

// readJSON gives nothing for a file that is missing or empty.
func readJSON(path string) (gjson.Result, error) {
	text, err := textfile.ReadRegular(path, maxSettingsBytes)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return gjson.Result{}, nil
	}
	plain := strings.TrimSpace(string(pretty.Spec(text)))
	if err == nil && plain != "" && !gjson.Valid(plain) {
		err = errors.New("it is not JSON")
	}
	return gjson.Parse(plain), err
}
