package hook

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"signoff/client"
)

// place says where the call runs, and names its project.
// It reads git's files itself, since starting git would take longer than the whole hook.
func (in input) place(host *Host) (place client.Place, project string) {
	place = findPlace(in.Folder)
	project = place.Project()
	names := []string{filepath.Base(in.Folder)}
	if start := os.Getenv("CLAUDE_PROJECT_DIR"); host == &claude && start != "" {
		// Claude Code's cwd follows every cd, and a cd must not shake off the project's deny rules.
		startProject := findPlace(start).Project()
		names = append(names, filepath.Base(start), startProject)
		if place.Repo == "" {
			project = startProject
		}
	}
	for _, other := range names {
		if other != "." && other != project && !slices.Contains(place.Names, name(other)) {
			place.Names = append(place.Names, name(other))
		}
	}
	if uuid.Validate(project) == nil {
		// Some tools name each folder so, and the runtime would take it for the id of a project.
		project = "folder " + project
	}
	return place, name(project)
}

func findPlace(folder string) (place client.Place) {
	if !filepath.IsAbs(folder) {
		return place
	}
	place.Folder = followLinks(&place, folder)
	if home, err := os.UserHomeDir(); err == nil && filepath.IsAbs(home) {
		place.Home = followLinks(&place, home)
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

// followLinks says where an absolute path leads, and adds the links on the way to the place.
// The path need not exist, since a call may be about to create it.
func followLinks(place *client.Place, absolute string) string {
	linksLeft := 40 // as many as Linux follows
	var follow func(absolute string) string
	follow = func(absolute string) string {
		reached := "/"
		for part := range strings.SplitSeq(absolute, "/") {
			reached = filepath.Join(reached, part)
			target, err := os.Readlink(reached)
			if err != nil || linksLeft == 0 {
				continue
			}
			linksLeft--
			link := client.Link{Path: reached, Target: follow(from(filepath.Dir(reached), target))}
			if !slices.Contains(place.Links, link) {
				place.Links = append(place.Links, link)
			}
			reached = link.Target
		}
		return reached
	}
	return follow(absolute)
}

// from makes a path absolute without cleaning it, since what .. means depends on the links before it.
func from(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return folder + "/" + path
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
	common = followLinks(&client.Place{}, from(gitFolder, common))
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
	return name(strings.TrimPrefix(ref, "refs/heads/"))
}

// firstLine gives "" for anything but a file that can be read. Opening a named pipe would hang the hook.
func firstLine(path string) string {
	const longestLine = 4096
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, longestLine)) // what was read before an error still counts
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimSpace(line)
}
