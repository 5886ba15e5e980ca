package client

import (
	"path"
	"slices"
	"strings"
)

// The limits of a Place.
const (
	MaxPathLength = 4096
	MaxLinks      = 256
	MaxOthers     = 256
)

// Place is where a call runs, as its asker found it. Its paths are absolute, with links followed.
// It is zero if the asker did not say.
type Place struct {
	Folder string `json:"folder,omitempty"`
	// Root is the top of the working tree. Repo is the main repository of a worktree, and otherwise Root again.
	// Both are empty outside a repository.
	Root   string `json:"root,omitempty"`
	Repo   string `json:"repo,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Home is what ~ stands for.
	Home string `json:"home,omitempty"`
	// Links holds the symbolic links on the way to the folder and to the paths that the call names.
	// With them, a runtime on another machine can tell where a path leads.
	Links []Link `json:"links,omitempty"`
	// Names holds other names that the project goes by, such as that of the folder in which the agent was started.
	// Deny and ask rules match them too.
	Names []string `json:"names,omitempty"`
	// Others holds the other repositories that the call runs in: those that a line moves to, and those round a
	// submodule. Deny and ask rules match them too.
	Others []string `json:"others,omitempty"`
	// Caveat says what the call would reach without naming it, such as a file of credentials in a folder that it
	// searches. No built-in set then allows a search, nor does a rule for `grep` if it starts with CouldShow.
	Caveat string `json:"caveat,omitempty"`
}

// Link is a symbolic link. No folder of Path is a link, and no part of Target is.
type Link struct {
	Path   string `json:"path"`
	Target string `json:"target"`
}

// Project is the name of the repository, or of the folder where there is none.
func (p Place) Project() string {
	switch {
	case p.Repo != "":
		return path.Base(strings.TrimSuffix(p.Repo, ".git"))
	case p.Folder != "":
		return path.Base(p.Folder)
	}
	return ""
}

// Expand makes a path absolute, and leaves its links and its dots as they are.
// It is not known if it starts from a folder that the place does not name, or is longer than a path can be.
func (p Place) Expand(written string) (absolute string, known bool) {
	first, rest, _ := strings.Cut(written, "/")
	switch {
	case len(written) > MaxPathLength:
		return "", false
	case path.IsAbs(written):
		return written, true
	case first == "~" || first == "$HOME" || first == "${HOME}":
		return p.Home + "/" + rest, p.Home != ""
	case strings.HasPrefix(first, "~") || strings.HasPrefix(first, "$"):
		return "", false
	}
	return p.Folder + "/" + written, p.Folder != ""
}

// WithLinks adds the links that linksOn finds on the way to some paths. linksOn is nil where the disk is out of reach.
func (p Place) WithLinks(linksOn func(absolute string) []Link, paths ...string) Place {
	for _, written := range paths {
		if absolute, known := p.Expand(written); known && linksOn != nil {
			p.Links = slices.Concat(p.Links, linksOn(absolute))
		}
	}
	return p
}

// Resolve says where a path leads: from the folder or from home, through the links, and with no dots left.
func (p Place) Resolve(written string) (resolved string, known bool) {
	absolute, known := p.Expand(written)
	if !known {
		return "", false
	}
	// Some programs drop link/.. as text, while the system goes to the parent of the link's target.
	resolved = p.followLinks(absolute)
	return resolved, resolved == p.followLinks(path.Clean(absolute))
}

func (p Place) followLinks(absolute string) string {
	if len(p.Links) == 0 {
		return path.Clean(absolute)
	}
	reached := "/"
	for name := range strings.SplitSeq(absolute, "/") {
		reached = path.Join(reached, name)
		for _, link := range p.Links {
			if link.Path == reached {
				reached = link.Target
				break
			}
		}
	}
	return reached
}

// Short writes a path in the home folder with ~.
func (p Place) Short(file string) string {
	if p.Home == "/" || !Within(file, p.Home) {
		return file
	}
	return "~" + strings.TrimPrefix(file, p.Home)
}

// Within reports whether a clean path is a folder itself, or lies under it. Nothing is within "".
func Within(file, folder string) bool {
	return folder != "" && strings.HasPrefix(file+"/", strings.TrimSuffix(folder, "/")+"/")
}

// CouldShow starts the Caveat of a call that would reach a file of credentials.
const CouldShow = "it could show "
