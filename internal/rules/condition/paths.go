package condition

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// NamesPath reports whether a key says that its value is a path.
func NamesPath(key string) bool {
	key = strings.TrimSuffix(strings.ToLower(key), "s")
	endings := []string{"path", "file", "filename", "file_name", "dir", "directory", "directorie", "folder", "cwd"}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(key, ending) })
}

// mayBeUncleanPath reports whether a text under any other key would mean something else as a path.
func mayBeUncleanPath(text string) bool {
	const longestPath = 4096
	isLine := len(text) <= longestPath && !strings.Contains(text, "\n")
	return strings.Contains("/"+text+"/", "/../") || isLine && strings.Contains(text, "/") && clean(text) != text
}

// clean keeps the scheme and the host of a URL.
func clean(text string) string {
	if scheme, rest, isURL := strings.Cut(text, "://"); isURL && !strings.Contains(scheme, "/") {
		host, inside, hasPath := strings.Cut(rest, "/")
		if !hasPath {
			return text
		}
		return scheme + "://" + host + path.Clean("/"+inside)
	}
	return path.Clean(text)
}

func (v *value) cleaned() *value {
	if v.text == "" {
		return v
	}
	return &value{kind: textKind, name: v.name, source: v.source, text: clean(v.text), isPath: true, written: v.text}
}

// withWrittenEnds gives a cleaned path back the ./ that it started with, and the slash that it ended with.
func (v *value) withWrittenEnds() string {
	text := v.text
	if strings.HasPrefix(v.written, "./") {
		text = "./" + text
	}
	if strings.HasSuffix(v.written, "/") {
		text = strings.TrimSuffix(text, "/") + "/"
	}
	return text
}

// samePath compares two texts of which one is a path.
func samePath(a, b *value) (bool, error) {
	if a.text == "" || b.text == "" {
		return a.text == b.text, nil
	}
	if !a.isPath {
		a, b = b, a
	}
	other := clean(b.text)
	return a.text == other, a.comparableWith(other)
}

// pathStartsWith takes a folder to be inside itself, so that /etc starts with "/etc/".
func (v *value) pathStartsWith(start string) (bool, error) {
	// What follows the last slash may be half a name.
	if folder, name := path.Split(start); folder != "" && !strings.HasSuffix(folder, "://") {
		start = strings.TrimSuffix(clean(folder), "/") + "/" + name
	}
	if inside, isHere := strings.CutPrefix(start, "./"); isHere {
		return !path.IsAbs(v.text) && strings.HasPrefix(v.text+"/", inside), v.comparableWith(inside)
	}
	return strings.HasPrefix(v.text+"/", start), v.comparableWith(start)
}

// comparableWith refuses a path that leads to a place that only the tool knows, unless the other starts alike.
func (v *value) comparableWith(other string) error {
	start := func(text string) string {
		rest := text + "/"
		for strings.HasPrefix(rest, "../") {
			rest = rest[len("../"):]
		}
		if home, _, _ := strings.Cut(text, "/"); strings.HasPrefix(home, "~") {
			return home
		}
		return (text + "/")[:len(text)+1-len(rest)]
	}
	// Cleaning ~/../x gives x, which is somewhere else.
	leftHome := strings.HasPrefix(v.written, "~") && !strings.HasPrefix(v.text, "~")
	if own := start(v.text); leftHome || own != "" && own != start(other) {
		return fmt.Errorf("where %s leads is not known", v.name)
	}
	return nil
}
