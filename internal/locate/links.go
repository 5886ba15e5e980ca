package locate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/shell"
)

// LinksOn gives the symbolic links on the way to an absolute path.
func LinksOn(absolute string) []client.Link {
	var place client.Place
	Follow(&place, absolute)
	return place.Links
}

// Follow says where an absolute path leads, and adds the links on the way to the place.
// The path need not exist, since a call may be about to create it.
func Follow(place *client.Place, absolute string) string {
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

// FollowPattern adds the first link that a pattern such as /app/*/*.go goes through, if the pattern lies in the
// working tree or in a scratch folder.
func FollowPattern(place *client.Place, pattern string) {
	sign := strings.IndexAny(pattern, "*?[")
	if sign < 0 || !client.Within(pattern, place.Root) && shell.ScratchFolderOf(pattern) == "" {
		return
	}
	for end := sign; end <= len(pattern); end++ {
		if end < len(pattern) && pattern[end] != '/' {
			continue
		}
		for _, match := range glob(pattern[:end]) {
			if _, err := os.Readlink(match); err == nil {
				Follow(place, match)
				return
			}
		}
	}
}

// glob gives the files that a shell's pattern matches. Go writes [^a] where a shell writes [!a].
func glob(pattern string) []string {
	matches, _ := filepath.Glob(strings.ReplaceAll(pattern, "[!", "[^")) // a broken pattern matches nothing
	return matches
}

// from makes a path absolute without cleaning it, since what .. means depends on the links before it.
func from(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return folder + "/" + path
}
