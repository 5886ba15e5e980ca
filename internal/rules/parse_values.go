package rules

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"signoff/internal/inspect"
	"signoff/internal/safetext"
	"signoff/internal/wording"
)

// each reads the items of a list. One value stands for a list of one.
// An empty list stays whole, so that it is refused like an empty text.
func each[T any](value *unstable.Node, read func(*unstable.Node) (T, error)) ([]T, error) {
	if value.Kind != unstable.Array || value.Child() == nil {
		only, err := read(value)
		return []T{only}, err
	}
	var list []T
	for children := value.Children(); children.Next(); {
		item, err := read(children.Node())
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}

func text(value *unstable.Node) (string, error) {
	written := strings.TrimSpace(string(value.Data))
	switch {
	case value.Kind == unstable.String && written == "", value.Kind == unstable.Array && value.Child() == nil:
		return "", errors.New("is empty: fill it in, or leave the key out")
	case value.Kind != unstable.String:
		return "", errors.New("must be a text in quotes")
	case safetext.HasHidden(written):
		// A rule that denies would never match, and nobody could see why.
		return "", fmt.Errorf("holds a hidden character: %s", safetext.Line(written))
	}
	return written, nil
}

// toolPatterns refuses the ways in which other programs name tools. A rule that denies would never match.
func toolPatterns(value *unstable.Node) ([]string, error) {
	patterns, err := each(value, text)
	for _, pattern := range patterns {
		switch {
		case strings.Contains(pattern, "("):
			return nil, fmt.Errorf("%q is more than a name: put the rest in command or when", pattern)
		case strings.ContainsAny(pattern, "|,"):
			return nil, fmt.Errorf(`%q is several names: write a list, such as ["Edit", "Write"]`, pattern)
		}
		if server, isMCP := strings.CutPrefix(pattern, "mcp__"); isMCP && !strings.Contains(server, "__") {
			// That is Claude Code's name for all the tools of a server.
			patterns = append(patterns, pattern+"__*")
		}
	}
	return patterns, err
}

// repoPattern refuses a bare name, which two repositories can share.
func repoPattern(value *unstable.Node) (string, error) {
	pattern, err := text(value)
	if home, isInHome := strings.CutPrefix(pattern+"/", "$HOME/"); isInHome {
		pattern = "~/" + home
	}
	if err == nil && strings.IndexAny(pattern, "/*") != 0 && !strings.HasPrefix(pattern+"/", "~/") {
		return "", fmt.Errorf(`%q is not a whole path: write one such as "~/code/shop", or use project for a name`, pattern)
	}
	return strings.TrimSuffix(path.Clean(pattern), "/.git"), err
}

func truth(value *unstable.Node) (bool, error) {
	if value.Kind != unstable.Bool {
		return false, errors.New("must be true or false, with no quotes")
	}
	return string(value.Data) == "true", nil
}

func oneOf[T ~string](value *unstable.Node, choices []T) (T, error) {
	written, err := text(value)
	if err != nil {
		return "", err
	}
	if choice := T(strings.ToLower(written)); slices.Contains(choices, choice) {
		return choice, nil
	}
	last := len(choices) - 1
	listed := wording.Join(choices[:last], ", ", func(choice T) string { return fmt.Sprintf("%q", choice) })
	return "", fmt.Errorf("cannot be %q: write %s or %q", written, listed, choices[last])
}

func findingWord(value *unstable.Node) (inspect.Word, error) {
	return oneOf(value, []inspect.Word{inspect.Destructive, hiddenText, inspect.Interactive, inspect.LookAlike})
}
