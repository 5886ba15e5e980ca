package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2"
	"github.com/tidwall/gjson"

	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
	"signoff/internal/textfile"
)

const maxSettingsBytes = 4 << 20

// Settings is a host's settings file, and the edits to it that are not saved yet.
type Settings struct {
	Path string

	host *Host
	// saved is empty for a file that does not exist.
	saved, edited document
}

// ReadSettings reads the settings that hold for all of a user's folders. It refuses a file that is unsafe to edit.
func (h *Host) ReadSettings() (*Settings, error) {
	path, err := h.settingsPath()
	if err != nil {
		return nil, err
	}
	saved, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	s := &Settings{Path: path, host: h, saved: saved, edited: saved}
	if strings.TrimSpace(saved.plain()) == "" {
		return s, nil
	}
	if err := checkShape(saved); err != nil {
		return nil, fmt.Errorf("%s was left alone, since %w: mend that and run this again", path, err)
	}
	return s, nil
}

func (h *Host) settingsPath() (string, error) {
	if folder := os.Getenv(h.settings.variable); folder != "" {
		return filepath.Join(folder, h.settings.movedPath), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, h.settings.path), err
}

func readDocument(path string) (document, error) {
	text, err := textfile.ReadFile(path, maxSettingsBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading %s: %w", path, err)
	}
	return document(text), nil
}

func checkShape(d document) error {
	line, err := jsonvalue.Validate([]byte(d.plain()))
	if err != nil {
		return fmt.Errorf("line %d is not JSON (%w)", line, err)
	}
	root, hooks := d.get(), d.get("hooks")
	switch {
	case !root.IsObject():
		return errors.New("it is not a JSON object")
	case hooks.Exists() && !hooks.IsObject():
		return errors.New(`its "hooks" is not an object`)
	case jsonvalue.Parse(root.Raw).Repeats()["hooks"] || len(jsonvalue.Parse(hooks.Raw).Repeats()) > 0:
		return errors.New(`"hooks", or an event in it, is there twice`)
	}
	return nil
}

// installed is one of signoff's hooks in the settings.
type installed struct {
	event string
	// path leads to the hook, and group is what holds it: a matcher and a list of hooks.
	path  []string
	group gjson.Result
	// shared is true if its command also does work that is not signoff's.
	shared bool
}

// ownHooks lists signoff's hooks for the host, however they got there.
func (s *Settings) ownHooks() []installed {
	var own []installed
	s.edited.get("hooks").ForEach(func(event, groups gjson.Result) bool {
		for g, group := range groups.Array() {
			for h, hook := range group.Get("hooks").Array() {
				path := []string{"hooks", event.Str, strconv.Itoa(g), "hooks", strconv.Itoa(h)}
				isOwn, shared := s.host.readCommand(hook.Get("command").Str)
				if isOwn && s.edited.get(path...).Exists() {
					own = append(own, installed{event: event.Str, path: path, group: group, shared: shared})
				}
			}
		}
		return true
	})
	return own
}

// readCommand reports whether a hook's command runs signoff for the host, and whether it also does other work.
func (h *Host) readCommand(line string) (own, shared bool) {
	for _, command := range shell.Parse(line).Commands {
		switch {
		case h.isOwnCommand(command.Words):
			own = true
		case shell.IsShell(command.Name()):
		case !slices.Contains([]string{"env", "exec", "echo", "exit", "true"}, command.Name()):
			shared = true
		}
	}
	return own, shared
}

func (h *Host) isOwnCommand(words []shell.Word) bool {
	if len(words) < 3 || words[1].Text != "hook" || words[2].Text != h.Name {
		return false
	}
	program := filepath.Base(words[0].Text)
	return strings.HasPrefix(program, "signoff") || program == filepath.Base(os.Args[0])
}

// runsAfterTools reports whether the settings have the hook that passes notes on.
func (h *Host) runsAfterTools() bool {
	settings, err := h.ReadSettings()
	return err == nil && slices.ContainsFunc(settings.ownHooks(), func(hook installed) bool {
		return hook.event == h.afterEvents[0]
	})
}

// Uninstall takes signoff's hooks out, with whatever held nothing but them.
func (s *Settings) Uninstall() error { return s.removeHooks(func(installed) bool { return true }) }

func (s *Settings) removeHooks(unwanted func(installed) bool) error {
	for _, hook := range slices.Backward(s.ownHooks()) {
		if !unwanted(hook) {
			continue
		}
		if hook.shared {
			return fmt.Errorf("%s was left alone, since a command under %s runs signoff and something else: "+
				"take signoff out of it by hand, and run this again", s.Path, hook.event)
		}
		// From the hook outwards: the hook, its group, the group's event, and "hooks" itself.
		path := hook.path
		for _, holder := range [][]string{path[:3], path[:2], path[:1]} {
			if jsonvalue.Parse(s.edited.get(path[:len(path)-1]...).Raw).Len() > 1 {
				break
			}
			path = holder
		}
		s.edited = s.edited.remove(path)
	}
	return nil
}

// Diff shows the edits. It is empty if there are none.
func (s *Settings) Diff() string {
	lines := func(d document) string { return strings.ReplaceAll(string(d), "\r\n", "\n") }
	return udiff.Unified(s.Path, s.Path, lines(s.saved), lines(s.edited))
}

// Save writes the edits in one step, unless the file has changed since it was read.
func (s *Settings) Save() error {
	if err := checkShape(s.edited); err != nil {
		return fmt.Errorf("%s was left alone, since after the change %w: edit it by hand", s.Path, err)
	}
	now, err := readDocument(s.Path)
	if err != nil {
		return err
	}
	if now != s.saved {
		return fmt.Errorf("%s has changed meanwhile, and was left alone: run this again", s.Path)
	}
	// Settings are often a link into a repository of dotfiles, which must stay a link.
	path, err := filepath.EvalSymlinks(s.Path)
	if errors.Is(err, fs.ErrNotExist) {
		if target, err := os.Readlink(s.Path); err == nil {
			return fmt.Errorf("%s was left alone, since it is a link to %s, which is not there: "+
				"make that file and run this again", s.Path, target)
		}
		path, err = s.Path, os.MkdirAll(filepath.Dir(s.Path), 0o700)
	}
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(s.edited), 0o600)
}
