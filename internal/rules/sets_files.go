package rules

import (
	"path"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/shell"
)

// dependencyCaches is where package managers keep other people's code.
const dependencyCaches = "~/go/pkg/mod /go/pkg/mod /usr/local/go ~/.cargo/registry ~/.cargo/git/checkouts " +
	"~/.rustup/toolchains ~/.m2/repository ~/.gradle/caches/modules-2 ~/.yarn/berry/cache ~/.bun/install/cache " +
	"/usr/lib/node_modules /usr/local/lib/node_modules"

const patternSigns = "*?["

// choreOfFile is the least chore that lets a call use a file, or each file that a pattern may stand for.
func (s site) choreOfFile(file shell.File) shell.Chore {
	opens := file.Use != shell.Listed && file.Use != shell.Named
	// git and some other programs match patterns themselves, so quotes change nothing.
	isPattern := strings.ContainsAny(file.Text, patternSigns+`\`)
	if !file.Known {
		file.Known = isPattern && s.staysPut(file.Text, opens)
	}
	// What follows :: is the name of a test.
	name, _, _ := strings.Cut(file.Text, "::")
	if opens && isPattern && mayPickSecrets(name) && !s.isCleared(file) {
		return shell.NoChore
	}
	return s.choreOfPath(file)
}

// isCleared reports whether a pattern such as *.txt is left to the hook, which found no credentials. The hook looks
// at what the shell matches, and at what git tracks.
func (s site) isCleared(file shell.File) bool {
	return file.Use == shell.Read && s.canLookUp(file.Path) && s.place.Caveat == "" &&
		!inspect.MayMatchUsualSecrets(file.Text) && !namesSecrets(file.Text)
}

// canLookUp is false for a pattern with brackets or braces, which the hook may not read as the shell does.
func (s site) canLookUp(pattern shell.Path) bool {
	resolved, _ := s.resolve(pattern)
	return s.isOnDisk(pattern) && !strings.ContainsAny(resolved, "[{")
}

func (s site) choreOfPath(file shell.File) shell.Chore {
	isWritten := file.Use == shell.Written || file.Use == shell.Touched
	resolved, _ := s.resolve(file.Path)
	absolute, _ := s.place.Expand(file.Text)
	switch {
	case !s.mayRead(file.Path):
	case !isWritten && file.Use != shell.Run:
		return shell.Reading
	case strings.Contains(file.Text, ":/") || strings.Contains(file.Text, ":."):
		// It is an address, or a value such as html:/var/www.
	case inspect.IsProtected(resolved) || inspect.IsProtected(absolute):
	case s.isInRepository(file.Path), isWritten && s.isScratchFile(file.Path):
		return shell.Working
	}
	return shell.NoChore
}

// staysPut reports whether all that a pattern matches lies where its text says.
func (s site) staysPut(pattern string, opens bool) bool {
	fixed := pattern[:max(strings.IndexAny(pattern, patternSigns), 0)]
	rest := pattern[strings.LastIndexByte(fixed, '/')+1:]
	// .* can be the parent folder. Nobody has looked for links as deep as ** goes.
	mayClimb := func(name string) bool {
		matches, err := path.Match(strings.ReplaceAll(name, "[!", "[^"), "..")
		return strings.HasPrefix(name, ".") && (matches || err != nil)
	}
	if slices.ContainsFunc(strings.Split(rest, "/"), mayClimb) || opens && strings.Contains(rest, "**") {
		return false
	}
	resolved, _ := s.resolve(shell.Path{Text: pattern})
	parts := strings.Split(strings.ReplaceAll(resolved, "[!", "[^"), "/")
	return !slices.ContainsFunc(s.place.Links, func(link client.Link) bool {
		depth := strings.Count(link.Path, "/") + 1
		matches, err := path.Match(strings.Join(parts[:min(depth, len(parts))], "/"), link.Path)
		return matches || err != nil
	})
}

func (s site) isInRepository(file shell.Path) bool {
	resolved, known := s.resolve(file)
	return known && client.Within(resolved, s.repository)
}

// isOnDisk is false for a path in $TMPDIR, where nobody can look for what a search would find.
func (s site) isOnDisk(file shell.Path) bool {
	_, known := s.place.Expand(file.Text)
	return known
}

// isEnvironmentTool reports whether a path is written as that of a program in a bin folder of the repository.
func (s site) isEnvironmentTool(file shell.Path) bool {
	folder := shell.Path{Text: path.Dir(file.Text), Known: file.Known && !strings.Contains(file.Text, "..")}
	return path.Base(folder.Text) == "bin" && s.isInRepository(folder)
}

// mayRead reports whether a path is no file of credentials, and lies in the repository, a scratch folder or a cache.
func (s site) mayRead(file shell.Path) bool {
	resolved, known := s.resolve(file)
	switch {
	case namesSecrets(file.Text) || namesSecrets(resolved):
		return false
	case !known:
		return s.isScratchFile(file)
	case client.Within(s.place.Home, resolved):
		return false
	}
	isCache := func(cache string) bool {
		folder, isKnown := s.place.Resolve(cache)
		return isKnown && client.Within(resolved, folder)
	}
	return client.Within(resolved, s.repository) || s.isInScratch(file) || resolved == "/dev/null" ||
		slices.ContainsFunc(strings.Fields(dependencyCaches), isCache) ||
		strings.Contains(resolved+"/", "/site-packages/") || strings.Contains(resolved+"/", "/dist-packages/")
}

// namesSecrets also knows git's ways to name a file, HEAD:.env and :(top).env, and a test's, file::name.
func namesSecrets(text string) bool {
	isGap := func(r rune) bool { return strings.ContainsRune(":)?=", r) }
	return inspect.IsPrivate(text) || slices.ContainsFunc(strings.FieldsFunc(text, isGap), inspect.IsPrivate)
}

// mayPickSecrets reports whether a pattern of files could match one of credentials.
func mayPickSecrets(pattern string) bool {
	return slices.ContainsFunc(eachPattern(pattern), func(one string) bool {
		return namesSecrets(one) || inspect.MayMatchSecrets(one[strings.LastIndexAny(one, ":)")+1:])
	})
}

// aimsAtSecrets is for a search's filter. What else that picks, a hook looks up.
func aimsAtSecrets(filter string) bool {
	return slices.ContainsFunc(eachPattern(filter), func(one string) bool { return !leavesOut(one) && namesSecrets(one) })
}
