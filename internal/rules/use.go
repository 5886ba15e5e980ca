package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// use reads the line that turns built-in sets on.
func (r *fileReader) use(value *unstable.Node) (err error) {
	switch {
	case r.rule != nil:
		return errors.New("use belongs at the top of the file, before the first [[rule]]")
	case r.set.uses != nil:
		return errors.New("use is there twice: write one list, such as " + UseLine(BuiltinNames()))
	}
	r.useIsList = value.Kind == unstable.Array
	r.set.uses, err = each(value, func(name *unstable.Node) (string, error) {
		r.lastUsed = name.Raw
		return oneOf(name, BuiltinNames())
	})
	if err != nil {
		return fmt.Errorf("use %w", err)
	}
	return nil
}

// UseLine is the line that turns some built-in sets on.
func UseLine(names []string) string { return "use = [" + quoted(names) + "]" }

func quoted(names []string) string { return `"` + strings.Join(names, `", "`) + `"` }

// WithUse gives a rules file with more built-in sets turned on. All else in it stays as it is.
func WithUse(name, text string, names []string) (string, error) {
	r := fileReader{set: &Set{file: name}, text: []byte(text), line: 1}
	if err := r.read(); err != nil {
		return "", fmt.Errorf("%s:%d: %w", name, r.line, err)
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(r.set.uses, name) })
	start, end := r.lastUsed.Offset, r.lastUsed.Offset+r.lastUsed.Length
	switch {
	case len(names) == 0:
		return text, nil
	case text == "":
		return UseLine(names) + "\n", nil
	case r.set.uses == nil:
		return UseLine(names) + strings.Repeat(lineEndingOf(text), 2) + text, nil
	case r.useIsList:
		return text[:end] + ", " + quoted(names) + text[end:], nil
	}
	return text[:start] + "[" + quoted(append(r.set.uses, names...)) + "]" + text[end:], nil
}
