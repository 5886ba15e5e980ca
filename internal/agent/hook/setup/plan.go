package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"signoff/internal/textfile"
)

const maxSettingsBytes = 4 << 20

// Plan is changes to files, in the order in which to make them. It is empty if all is as it should be.
type Plan []*change

// change is what a file holds, and what it is to hold. Empty text stands for no file.
type change struct {
	path          string
	saved, edited document
	// private is true for a SavedEnv. It is never shown, and only its owner may read it.
	private bool
	// summary is shown in place of the text.
	summary string
	// ownFolder is true if the file's folder has no other use, and goes with it.
	ownFolder bool
	// leftovers, if set, is a folder of what hooks have noted, which goes when the file does.
	leftovers string
}

// readChange gives a change that leaves the file as it is, even with an error.
func readChange(path string) (*change, error) {
	text, err := textfile.ReadFile(path, maxSettingsBytes)
	c := &change{path: path, saved: document(text), edited: document(text)}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("reading %s: %w", path, err)
	}
	return c, nil
}

// Edit is the plan that gives a file the text which edit makes of it. A missing file is empty.
func Edit(path string, edit func(text string) (string, error)) (Plan, error) {
	c, err := readChange(path)
	if err != nil {
		return nil, err
	}
	edited, err := edit(string(c.saved))
	c.edited = document(edited)
	return newPlan([]*change{c}), err
}

func newPlan(changes ...[]*change) Plan {
	return slices.DeleteFunc(slices.Concat(changes...), func(c *change) bool { return !c.needed() })
}

func (c *change) needed() bool {
	if c.private && c.edited != "" {
		// Writing it again makes it private again.
		if _, err := ReadSavedEnv(c.path); err != nil {
			return true
		}
	}
	return c.edited != c.saved
}

// Show gives a diff of each file, or a line about it.
func (p Plan) Show() string {
	lines := func(d document) string { return strings.ReplaceAll(string(d), "\r\n", "\n") }
	var diffs, notes strings.Builder
	for _, c := range p {
		switch {
		case c.edited == "":
			fmt.Fprintf(&notes, "Remove %s%s\n", c.path, c.purpose(c.saved))
		case c.private || c.summary != "":
			fmt.Fprintf(&notes, "Write %s%s\n", c.path, c.purpose(c.edited))
		default:
			diffs.WriteString(udiff.Unified(c.path, c.path, lines(c.saved), lines(c.edited)))
		}
	}
	return diffs.String() + notes.String()
}

// purpose says what the file is for, on a line of its own. Of a SavedEnv it gives only the names.
func (c *change) purpose(text document) string {
	if !c.private {
		return "\n  " + c.summary
	}
	env, _ := parseSavedEnv(c.path, text)
	maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
	if len(env) == 0 {
		return "\n  a private file that keeps other terminals' variables from the hook"
	}
	return "\n  a private file with " + strings.Join(slices.Sorted(maps.Keys(env)), ", ")
}

// Save makes the changes. It makes none if a file has changed since it was read.
func (p Plan) Save() error {
	for _, c := range p {
		if err := c.check(); err != nil {
			return err
		}
	}
	for _, c := range p {
		if err := c.save(); err != nil {
			return fmt.Errorf("%s could not be changed: %w", c.path, err)
		}
	}
	return nil
}

func (c *change) check() error {
	now, err := readChange(c.path)
	if err != nil {
		return err
	}
	if now.saved != c.saved {
		return fmt.Errorf("%s has changed meanwhile, and was left alone: run this again", c.path)
	}
	if err := textfile.DanglingLink(c.path); err != nil {
		return fmt.Errorf("nothing was changed, since %w: make that and run this again", err)
	}
	return nil
}

func (c *change) save() error {
	if c.edited == "" {
		err := errors.Join(os.Remove(c.path), os.RemoveAll(c.leftovers))
		if c.ownFolder {
			_ = os.Remove(filepath.Dir(c.path)) // it stays if someone has put more in it
		}
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	if c.private {
		// The new file takes the mode of the old one.
		if err := os.Chmod(c.path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return textfile.Rewrite(c.path, []byte(c.edited))
}
