// Package locate finds out from the disk where a call runs.
// It reads git's files itself, since starting git would take longer than a whole hook does.
package locate

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"signoff/client"
)

// Place describes a folder. It gives the zero Place for a path that is not absolute.
func Place(folder string) (place client.Place) {
	if !filepath.IsAbs(folder) {
		return place
	}
	place.Folder = Follow(&place, folder)
	if home, err := os.UserHomeDir(); err == nil && filepath.IsAbs(home) {
		place.Home = Follow(&place, home)
	}
	for root := place.Folder; ; root = filepath.Dir(root) {
		if gitFolder := gitFolderAt(root); gitFolder != "" {
			place.Root = root
			place.Repo = cmp.Or(mainRepository(gitFolder), root)
			place.Branch = branchOf(gitFolder)
			return place
		}
		if root == filepath.Dir(root) {
			return place
		}
	}
}

// AddOthers adds to a place each other repository that holds an absolute folder, however far above it.
func AddOthers(place *client.Place, folder string) {
	for root := Follow(place, folder); root != filepath.Dir(root); root = filepath.Dir(root) {
		if root == place.Root {
			continue
		}
		gitFolder := gitFolderAt(root)
		if gitFolder == "" {
			continue
		}
		main := cmp.Or(mainRepository(gitFolder), root)
		for _, repo := range []string{root, main} {
			if main != place.Repo && !slices.Contains(place.Others, repo) {
				place.Others = append(place.Others, repo)
			}
		}
	}
}

// gitFolderAt gives the folder that holds git's own files for a working tree, or "" if root is not the top of one.
// In a worktree or a submodule, .git is a file that names that folder.
func gitFolderAt(root string) string {
	gitFolder := filepath.Join(root, ".git")
	if named, isFile := strings.CutPrefix(firstLine(gitFolder), "gitdir: "); isFile {
		return from(root, named)
	}
	if firstLine(gitFolder+"/HEAD") == "" {
		return ""
	}
	return gitFolder
}

// mainRepository gives the repository that a worktree belongs to, or "" for any other working tree.
func mainRepository(gitFolder string) string {
	common := firstLine(gitFolder + "/commondir")
	if common == "" {
		return ""
	}
	common = Follow(&client.Place{}, from(gitFolder, common))
	// A bare repository has no working tree round it, unless it is hidden in the folder of its worktrees.
	if strings.HasPrefix(filepath.Base(common), ".") {
		return filepath.Dir(common)
	}
	return common
}

// branchOf gives the start of a commit's hash where no branch is checked out.
func branchOf(gitFolder string) string {
	const shortHash = 8
	head := firstLine(gitFolder + "/HEAD")
	ref, isRef := strings.CutPrefix(head, "ref: ")
	switch {
	case !isRef:
		return head[:min(len(head), shortHash)]
	case ref == "refs/heads/.invalid":
		// The repository keeps its references in a table, which is not read.
		return ""
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

// firstLine gives "" for anything but a file that can be read.
func firstLine(path string) string {
	text, _ := readText(path)
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}
