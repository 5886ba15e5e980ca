package condition

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"signoff/client"
)

// NamesPath reports whether a key says that its value is a path.
func NamesPath(key string) bool {
	key = strings.TrimSuffix(strings.ToLower(key), "s")
	endings := []string{"path", "file", "filename", "file_name", "dir", "directory", "directorie", "folder", "cwd"}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(key, ending) })
}

// MayBePath reports whether a text under any other key could mean something else as a path.
func MayBePath(key, text string) bool {
	if strings.Contains("/"+text+"/", "/../") || strings.HasPrefix(text, "file:///") {
		return true
	}
	if len(text) > client.MaxPathLength || strings.Contains(text, "\n") || !strings.Contains(text, "/") {
		return false
	}
	isEndOfMove := slices.Contains([]string{"source", "src", "destination", "dest", "target"}, strings.ToLower(key))
	return clean(text) != text || startOf(text) != "" || isEndOfMove && !isURL(text)
}

func isURL(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && !strings.Contains(scheme, "/")
}

// clean keeps the scheme and the host of a URL.
func clean(text string) string {
	if !isURL(text) {
		return path.Clean(text)
	}
	scheme, rest, _ := strings.Cut(text, "://")
	host, inside, hasPath := strings.Cut(rest, "/")
	if !hasPath {
		return text
	}
	return scheme + "://" + host + path.Clean("/"+inside)
}

func (v *value) cleaned() *value {
	if v.text == "" {
		return v
	}
	return &value{kind: textKind, name: v.name, source: v.source, text: clean(v.text), isPath: true, written: v.text}
}

// folderValue is written with a slash, so that nothing in /app-old starts with the folder /app.
func folderValue(name, folder string) (*value, error) {
	if folder == "" {
		return nil, &missingError{"the call", name}
	}
	return &value{kind: textKind, name: name, text: folder, isPath: true, written: folder + "/"}, nil
}

func (v *value) asWritten() string { return cmp.Or(v.written, v.text) }

// startOf names the folder from which a clean path sets out: "/", "~", "$NAME", some "../", or "" for the working one.
func startOf(text string) string {
	first, _, _ := strings.Cut(text, "/")
	switch {
	case path.IsAbs(text):
		return "/"
	case strings.HasPrefix(first, "~"), strings.HasPrefix(first, "$"):
		return first
	}
	rest := text + "/"
	for strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
	}
	return strings.TrimSuffix(text+"/", rest)
}

func (v *value) notKnown() error {
	return fmt.Errorf("where %s leads is not known", cmp.Or(v.name, "a path"))
}

func (v *value) dependsOnSpelling() error {
	return fmt.Errorf("it depends on how %s is spelled, or on a link", cmp.Or(v.name, "a path"))
}

// inItsCase gives a text the case that lower or upper gave the value.
func (v *value) inItsCase(text string) string {
	if v.recase == nil {
		return text
	}
	return v.recase(text)
}
