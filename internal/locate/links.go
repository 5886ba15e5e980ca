package locate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"signoff/client"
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

// from makes a path absolute without cleaning it, since what .. means depends on the links before it.
func from(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return folder + "/" + path
}
