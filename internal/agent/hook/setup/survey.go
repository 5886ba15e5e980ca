package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/jsonvalue"
	"signoff/internal/textfile"
)

// survey is what a host's settings say about signoff's hooks in one folder. Each host's look fills it in.
type survey struct {
	host  *Host
	place client.Place
	// userPath is the file that install writes.
	userPath string

	hooks []*found
	// off are causes for which the host runs none of the hooks.
	off []Problem
	// outdated says what is missing that install would add, apart from events.
	outdated string
	// note is the Status's Note.
	note string
	// alsoMisses are calls that a gate misses under these settings.
	alsoMisses []string
	// unread are files that signoff cannot read, so that it cannot tell what they do.
	unread []Problem
	// env is the variables that the settings give a hook.
	env map[string]string
}

// found is one of signoff's hooks in any of the files.
type found struct {
	installed
	file string
	// skipped are causes for which the host leaves out this hook.
	skipped []Problem
}

// layer is one of the files whose settings a host merges.
type layer struct {
	path string
	text document
	// refused is why the host loads nothing from it.
	refused *Problem
}

// get finds a setting by a path of gjson's.
func (l layer) get(path string) gjson.Result {
	if l.refused != nil {
		return gjson.Result{}
	}
	return gjson.Get(l.text.plain(), path)
}

// lastSet gives a setting, and its file, from the last of the layers that has it.
func lastSet(layers []layer, path string) (value gjson.Result, file string) {
	for _, l := range slices.Backward(layers) {
		if value := l.get(path); value.Exists() {
			return value, l.path
		}
	}
	return gjson.Result{}, ""
}

// dialect is what a host accepts in a file beyond plain JSON.
type dialect struct{ byteOrderMark, comments bool }

// readJSON gives an empty layer for a file that is not there.
func (s *survey) readJSON(path string, accepted dialect) layer {
	raw := s.readFile(path)
	text, _ := textfile.Read(bytes.NewReader(raw), maxSettingsBytes) // readFile has checked the size
	l := layer{path: path, text: document(text)}
	if accepted.byteOrderMark {
		raw = bytes.TrimPrefix(raw, []byte("\ufeff"))
	}
	if accepted.comments {
		raw = []byte(document(raw).plain())
	}
	if line, err := jsonvalue.Validate(raw); err != nil && len(bytes.TrimSpace(raw)) > 0 {
		l.refused = &Problem{
			Cause: fmt.Sprintf("%s cannot load %s, since line %d is not plain JSON.", s.host.Title, path, line),
			Cure:  "Mend that line. Look for a comment, a comma before a bracket, or a byte order mark.",
		}
	}
	return l
}

func (s *survey) readFile(path string) []byte {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	var text []byte
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxSettingsBytes) {
		err = errors.New("it is not a file of settings")
	} else if err == nil {
		text, err = os.ReadFile(path)
	}
	if err != nil {
		s.cannotRead(path, err)
	}
	return text
}

func (s *survey) cannotRead(path string, err error) {
	s.unread = append(s.unread, Problem{
		Cause: fmt.Sprintf("%s cannot be read (%v), so it is not known what it does to the hook.", path, err),
		Cure:  "Mend or remove that file.",
	})
}

// addHooks adds signoff's hooks in a layer, and returns them.
func (s *survey) addHooks(l layer) []*found {
	var added []*found
	for _, own := range s.host.hooksIn(l.text) {
		added = append(added, &found{installed: own, file: l.path})
	}
	if l.refused != nil {
		skip(added, *l.refused)
	}
	s.hooks = append(s.hooks, added...)
	return added
}

func skip(hooks []*found, why Problem) {
	for _, hook := range hooks {
		hook.skipped = append(hook.skipped, why)
	}
}

// switchedOff is the problem of a setting that stops hooks, which the user can change.
func switchedOff(setting string, value gjson.Result, file string) Problem {
	return Problem{
		Cause: fmt.Sprintf("No hook runs while %s is %s in %s.", setting, value.Raw, file),
		Cure:  "Remove that setting.",
	}
}

// onlyManaged is the problem of an administrator's setting that stops all hooks but their own.
func onlyManaged(setting, file string) Problem {
	return Problem{
		Cause: fmt.Sprintf("%s in %s lets only an administrator's hooks run.", setting, file),
		Cure:  "Ask them to remove it, or to add signoff's hooks to their settings.",
	}
}

func hasItem(array gjson.Result, text string) bool {
	return slices.ContainsFunc(array.Array(), func(item gjson.Result) bool { return item.Str == text })
}

// realPath follows links, where the path leads anywhere.
func realPath(path string) string {
	if followed, err := filepath.EvalSymlinks(path); err == nil {
		return followed
	}
	return path
}

func sameFile(a, b string) bool { return realPath(a) == realPath(b) }
