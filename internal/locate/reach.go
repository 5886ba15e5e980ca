package locate

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/secret"
	"signoff/internal/shell"
	"signoff/internal/textfile"
)

// Caveat says what a call that runs in a folder would reach and no built-in set allows, or gives "".
func Caveat(place client.Place, folder string, reach shell.Reach) string {
	s := search{Reach: reach, root: place.Root}
	s.helpers.SetLimit(runtime.GOMAXPROCS(0))
	switch reach.Kind {
	case shell.Package:
		return missingPackage(folder, reach.Paths)
	case shell.GitSettings:
		s.consider(Place(folder).Repo + "/.git/config")
	case shell.TrackedFiles:
		s.tracked(Place(folder).Root)
	case shell.MatchedFiles:
		for _, file := range matchesOf(reach.Paths) {
			if exists(file) {
				s.consider(file)
			}
		}
	default:
		for _, folder := range matchesOf(reach.Paths) {
			s.walk(folder)
		}
	}
	_ = s.helpers.Wait() // they give no errors
	switch found := s.found.Load(); {
	case found != nil:
		return client.CouldShow + place.Short(strings.TrimPrefix(*found, place.Folder+"/"))
	case s.listed.Load() > mostFiles:
		return "it searches too many files to rule out credentials"
	}
	return ""
}

// matchesOf gives what the shell would make of each path, and the path itself.
func matchesOf(paths []shell.Path) (all []string) {
	for _, pattern := range paths {
		all = append(all, glob(pattern.Text)...)
		all = append(all, pattern.Text) // what looks like a pattern may still be a name
	}
	return slices.Compact(all)
}

func missingPackage(folder string, programs []shell.Path) string {
	for _, program := range programs {
		name := path.Base(program.Text)
		for at := folder; !exists(at + "/node_modules/.bin/" + name); at = filepath.Dir(at) {
			if at == filepath.Dir(at) {
				return "it would download " + name
			}
		}
	}
	return ""
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// mostFiles is how many a search may cover.
const mostFiles = 200_000

// search looks for one file of credentials that a call could print.
type search struct {
	shell.Reach
	root string
	// helpers list folders side by side, since most of the time goes to the system.
	helpers errgroup.Group
	found   atomic.Pointer[string]
	listed  atomic.Int64
	// followed has the targets of links, which can lead in a circle.
	followed sync.Map
	// plainEndings remembers which endings no file of credentials has, since most files share a few.
	plainEndings sync.Map
}

func (s *search) walk(folder string) {
	// These hold other people's code.
	const passedOver = "node_modules site-packages dist-packages"
	if s.found.Load() != nil || s.listed.Load() > mostFiles {
		return
	}
	entries, _ := os.ReadDir(folder) // what cannot be listed cannot be searched either
	s.listed.Add(int64(len(entries)))
	skipsHidden := s.Kind == shell.VisibleFiles && os.Getenv("RIPGREP_CONFIG_PATH") == ""
	isPrivateFolder := len(entries) > 0 && inspect.IsPrivate(folder+"/file")
	folder = strings.TrimSuffix(folder, "/") + "/"
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.Type().IsRegular() && !isPrivateFolder && s.isPlain(name):
		case skipsHidden && name[0] == '.' && !s.isUnhidden(folder+name),
			inspect.Among(name, passedOver), name == "objects" && strings.HasSuffix(folder, "/.git/"):
		case entry.Type().IsRegular():
			s.consider(folder + name)
		case entry.IsDir():
			s.descend(folder + name)
		case entry.Type() == fs.ModeSymlink && s.Kind == shell.LinkedFiles:
			s.follow(folder + name)
		}
	}
}

// descend hands a folder to a helper, if one is free.
func (s *search) descend(folder string) {
	isHandedOver := s.helpers.TryGo(func() error {
		s.walk(folder)
		return nil
	})
	if !isHandedOver {
		s.walk(folder)
	}
}

// follow notes a link that leaves the repository, unless it leads to a program, as those of a Python environment do.
func (s *search) follow(link string) {
	target := Follow(&client.Place{}, link)
	isProgram := path.Base(path.Dir(target)) == "bin"
	if inspect.IsPrivate(target) || !client.Within(target, s.root) && !isProgram && exists(target) {
		s.found.CompareAndSwap(nil, &link)
	} else if _, isOld := s.followed.LoadOrStore(target, nil); !isOld {
		s.walk(target)
	}
}

func hasName(file, pattern string) bool {
	matches, err := path.Match(strings.ToLower(path.Base(pattern)), strings.ToLower(path.Base(file)))
	return matches || err != nil || strings.Contains(pattern, "[!")
}

// tracked leaves out the keys that a project commits for its tests.
func (s *search) tracked(root string) {
	names, isRead := trackedFiles(gitFolderAt(root))
	if !isRead && root != "" {
		s.walk(root)
	}
	for _, name := range names {
		if s.isPlain(name) {
			continue
		}
		file := root + "/" + name
		picks := func(picked shell.Path) bool {
			return client.Within(file, picked.Text) || strings.ContainsAny(picked.Text, ":*?[")
		}
		isOfTests := func(folder string) bool { return inspect.Among(folder, "test tests testdata fixtures __fixtures__") }
		if (len(s.Paths) == 0 || slices.ContainsFunc(s.Paths, picks)) &&
			!slices.ContainsFunc(strings.Split(name, "/"), isOfTests) {
			s.consider(file)
		}
	}
}

// isPlain quickly rules out most files, by their path from a folder that is not private.
func (s *search) isPlain(name string) bool {
	ending := path.Ext(name)
	isPlain, isKnown := s.plainEndings.Load(ending)
	if !isKnown {
		isPlain = !inspect.MayMatchSecrets("*" + ending)
		s.plainEndings.Store(ending, isPlain)
	}
	return isPlain == true && name[0] != '.' && !strings.Contains(name, "/.")
}

// consider notes a file if it holds credentials, and the call's filters and patterns may pick some of it.
func (s *search) consider(file string) {
	picks := func(filter string) bool { return hasName(file, filter) }
	if !inspect.IsPrivate(file) || len(s.Filters) > 0 && !slices.ContainsFunc(s.Filters, picks) {
		return
	}
	if s.Kind == shell.AddedFiles && s.isIgnored(file) {
		return
	}
	text, isRead := readText(file)
	mayMatch := func(pattern string) bool { return mayMatch(pattern, text) }
	// Most files of these names hold only settings.
	mayBeSettings := inspect.Among(path.Base(file), "config .npmrc .envrc") ||
		s.Kind == shell.TrackedFiles && !inspect.IsSurelyPrivate(file)
	isHarmless := mayBeSettings && len(secret.Find(text)) == 0
	if !isRead && s.Kind != shell.GitSettings ||
		!isHarmless && (len(s.Patterns) == 0 || slices.ContainsFunc(s.Patterns, mayMatch)) {
		s.found.CompareAndSwap(nil, &file)
	}
}

// readText never opens a named pipe, which would hang the hook.
func readText(file string) (text string, isRead bool) {
	const largest = 4 << 20
	read, err := textfile.ReadRegular(file, largest)
	return string(read), err == nil
}

// mayMatch errs towards true in every dialect of regular expressions. One of the pattern's alternatives must have
// all of its plain words in the text.
func mayMatch(pattern, text string) bool {
	hasOptionalGroup := regexp.MustCompile(`\(\?[^:i]|\(\?i[^)]|\)[\\+]*[?*{]`).MatchString(pattern)
	notPlain := regexp.MustCompile(`\(\?.|\\[bBdDsSwW]|\\\w+|\w?[\\+]*\{.*|\w[\\+]*[?*]|\[.*\]|\[.*|\W`)
	text = strings.ToLower(text)
	isMissing := func(word string) bool { return !strings.Contains(text, strings.ToLower(word)) }
	for alternative := range strings.SplitSeq(strings.ReplaceAll(pattern, "\n", "|"), "|") {
		if !slices.ContainsFunc(strings.Fields(notPlain.ReplaceAllString(alternative, " ")), isMissing) {
			return true
		}
	}
	return hasOptionalGroup
}
