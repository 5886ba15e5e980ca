package setup

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"signoff/internal/jsonvalue"
)

// settings is a file of a host's hooks, with the edits to it that are not saved yet.
type settings struct {
	change
	host *Host
}

// readUserSettings reads the settings that hold for all of a user's folders.
func (h *Host) readUserSettings() (*settings, error) {
	path, err := h.settingsPath()
	if err != nil {
		return nil, err
	}
	return h.readSettings(path)
}

// readSettings refuses a file that is unsafe to edit.
func (h *Host) readSettings(path string) (*settings, error) {
	file, err := readChange(path)
	if err != nil {
		return nil, err
	}
	s := &settings{change: *file, host: h}
	if strings.TrimSpace(s.saved.plain()) == "" {
		return s, nil
	}
	if err := checkShape(s.saved); err != nil {
		return nil, fmt.Errorf("%s was left alone, since %w: mend that and run this again", path, err)
	}
	return s, nil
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
	event   string
	command Command
	// path leads to the hook, and group is what holds it: a matcher and a list of hooks.
	path        []string
	hook, group gjson.Result
}

func (s *settings) ownHooks() []installed { return s.host.hooksIn(s.edited) }

// hooksIn lists signoff's hooks for the host, however they got there.
func (h *Host) hooksIn(d document) []installed {
	var own []installed
	d.get("hooks").ForEach(func(event, groups gjson.Result) bool {
		for g, group := range groups.Array() {
			for n, hook := range group.Get("hooks").Array() {
				path := []string{"hooks", event.Str, strconv.Itoa(g), "hooks", strconv.Itoa(n)}
				command, isOwn := h.readCommand(hook.Get("command").Str)
				if isOwn && d.get(path...).Exists() {
					own = append(own, installed{event: event.Str, command: command, path: path, hook: hook, group: group})
				}
			}
		}
		return true
	})
	return own
}

// RunsAfterTools reports whether the user's settings have the hook that passes notes on.
func (h *Host) RunsAfterTools() bool {
	s, err := h.readUserSettings()
	passesNotes := func(hook installed) bool { return hook.event == h.AfterEvents[0] }
	return err == nil && slices.ContainsFunc(s.ownHooks(), passesNotes)
}

// setHooks puts these hooks in place of any that signoff had. One that is right already stays where it is.
func (s *settings) setHooks(hooks []plannedHook) error {
	if len(hooks) > 0 && strings.TrimSpace(s.edited.plain()) == "" {
		// All that the file can hold is comments, which stay.
		s.edited = "{}\n" + s.edited
	}
	missing := slices.Clone(hooks)
	for _, own := range slices.Backward(s.ownHooks()) {
		if at := slices.IndexFunc(missing, own.is); at >= 0 {
			missing = slices.Delete(missing, at, at+1)
		} else if err := s.remove(own); err != nil {
			return err
		}
	}
	for _, planned := range missing {
		if err := s.add(planned); err != nil {
			return err
		}
	}
	if s.edited == s.saved {
		return nil
	}
	if err := checkShape(s.edited); err != nil {
		return fmt.Errorf("%s was left alone, since after the change %w: edit it by hand", s.path, err)
	}
	return nil
}

// remove takes a hook out, with whatever held nothing but it.
func (s *settings) remove(own installed) error {
	if own.command.shared {
		return fmt.Errorf("%s was left alone, since a command under %s runs signoff and something else: "+
			"take signoff out of it by hand, and run this again", s.path, own.event)
	}
	// From the hook outwards: the hook, its group, the group's event, and "hooks" itself.
	path := own.path
	for _, holder := range [][]string{path[:3], path[:2], path[:1]} {
		if jsonvalue.Parse(s.edited.get(path[:len(path)-1]...).Raw).Len() > 1 {
			break
		}
		path = holder
	}
	s.edited = s.edited.remove(path)
	return nil
}

// add goes last in its list. Codex trusts a hook by its position, so the others must keep theirs.
func (s *settings) add(planned plannedHook) error {
	path, key := []string{"hooks", planned.event}, ""
	var value any = planned.group()
	switch groups := s.edited.get(path...); {
	case !s.edited.get("hooks").Exists():
		path, key, value = nil, "hooks", map[string][]group{planned.event: {planned.group()}}
	case !groups.Exists():
		path, key, value = path[:1], planned.event, []group{planned.group()}
	case !groups.IsArray():
		return fmt.Errorf("%s was left alone, since its %s is not a list: mend that and run this again",
			s.path, planned.event)
	}
	text, err := jsonvalue.Encode(value)
	if err != nil {
		return err
	}
	s.edited, err = s.edited.add(path, key, text)
	return err
}
