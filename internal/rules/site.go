package rules

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"signoff/client"
	"signoff/internal/shell"
)

// site tells where the paths of a shell line lead.
type site struct {
	// place has the folder in which the line starts. Its Root is the project, also where that is no repository.
	place   client.Place
	linksOn func(absolute string) []client.Link
	// repository is the working tree in which the built-in sets hold, or "". One that holds the home folder is none.
	repository string
}

func siteOf(call Call, workingFolder string) site {
	s := site{place: call.Place, linksOn: call.LinksOn}
	if root := s.place.Root; root != "/" && !client.Within(s.place.Home, root) {
		s.repository = root
	}
	s.place.Root = cmp.Or(s.place.Root, s.place.Folder)
	if workingFolder != "" {
		folder, known := s.resolve(shell.Path{Text: workingFolder, Known: true})
		if s.place.Folder = folder; !known {
			s.place.Folder = ""
		}
	}
	return s
}

func (s site) resolve(file shell.Path) (resolved string, known bool) {
	resolved, known = s.place.WithLinks(s.linksOn, file.Text).Resolve(file.Text)
	return resolved, known && file.Known
}

// isInside reports whether a path stays in the project. Where that is not known, one that does not climb counts.
func (s site) isInside(file shell.Path) bool {
	if s.place.Root == "" {
		return file.Known && filepath.IsLocal(file.Text) && !strings.ContainsAny(file.Text[:1], "~$")
	}
	resolved, known := s.resolve(file)
	return known && client.Within(resolved, s.place.Root)
}

// isInScratch reports whether a path is a scratch folder or lies in one, as far as it is known.
// The project and the home folder are not scratch, wherever they are.
func (s site) isInScratch(file shell.Path) bool {
	if client.Within(file.Text, "$TMPDIR") {
		return true
	}
	resolved, _ := s.resolve(file)
	scratch := shell.ScratchFolderOf(resolved)
	isOwn := func(folder string) bool { return client.Within(folder, scratch) && client.Within(resolved, folder) }
	return scratch != "" && !isOwn(s.place.Root) && !isOwn(s.place.Repo) && !isOwn(s.place.Home)
}

func (s site) mayBeInScratch(folder shell.Path) bool { return !folder.Known || s.isInScratch(folder) }

// isScratchFile reports whether a line may write a file with no rule naming it. A hidden one may be a tool's settings.
func (s site) isScratchFile(file shell.Path) bool {
	if !file.Known {
		return false
	}
	// Where $TMPDIR is not set, a longer path would start from the root.
	if name, isNamed := strings.CutPrefix(file.Text, "$TMPDIR/"); isNamed {
		return name == path.Base(name) && !strings.HasPrefix(name, ".")
	}
	absolute, _ := s.place.Expand(file.Text)
	resolved, known := s.resolve(file)
	startsThere := shell.ScratchFolderOf(absolute) != ""
	return known && startsThere && s.isInScratch(file) && !strings.Contains(resolved, "/.")
}
