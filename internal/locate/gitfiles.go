package locate

import (
	"encoding/binary"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// This file reads which files a repository tracks, and which it ignores.

// trackedFiles reads the usual forms of git's index, versions 2 and 3. git is never started, since a repository's
// settings can make it run any program.
func trackedFiles(gitFolder string) (names []string, isRead bool) {
	const header, flagsAt, extended, longest = 12, 60, 0x40, 0xfff
	index, err := os.ReadFile(gitFolder + "/index")
	if err != nil || len(index) < header || index[7] > 3 {
		return nil, os.IsNotExist(err)
	}
	rest := index[header:]
	for range binary.BigEndian.Uint32(index[8:]) {
		start := flagsAt + 2
		if len(rest) < start {
			return nil, false
		}
		if rest[flagsAt]&extended != 0 {
			start += 2
		}
		end := start + int(binary.BigEndian.Uint16(rest[flagsAt:])&longest)
		next := (end + 8) &^ 7
		if end == start || next > len(rest) || rest[end] != 0 {
			return nil, false
		}
		names, rest = append(names, string(rest[start:end])), rest[next:]
	}
	shared, _ := filepath.Glob(gitFolder + "/sharedindex.*") // it holds the rest of a split index
	return names, len(shared) == 0
}

// isUnhidden reports whether a line such as !.env.ci takes a hidden file back into ripgrep's search.
func (s *search) isUnhidden(file string) bool {
	for _, folder := range []string{s.root, path.Dir(file)} {
		for _, name := range []string{".gitignore", ".ignore", ".rgignore"} {
			text, _ := readText(folder + "/" + name) // most are not there
			for line := range strings.FieldsSeq(text) {
				if leftIn, found := strings.CutPrefix(line, "!"); found && hasName(file, leftIn) {
					return true
				}
			}
		}
	}
	return false
}

// isIgnored knows only the usual way to keep a file from git: a name such as .env or *.pem in the top .gitignore.
func (s *search) isIgnored(file string) bool {
	text, _ := readText(s.root + "/.gitignore") // without one, nothing is ignored
	for line := range strings.Lines(text) {
		pattern := strings.TrimRight(line, " \r\n")
		byName, _ := path.Match(pattern, path.Base(file)) // a broken pattern ignores nothing
		if byName || s.root+pattern == file {
			return !s.isUnhidden(file)
		}
	}
	return false
}
