package hook

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/locate"
	"signoff/internal/rules"
)

// place says where the call runs, and names its project.
func (in input) place(host *Host) (place client.Place, project string) {
	place = locate.Place(in.Folder)
	place.Branch = name(place.Branch)
	in.followPaths(&place)
	if in.startFolder != "" {
		locate.AddOthers(&place, in.startFolder)
	}
	project = place.Project()
	names := []string{filepath.Base(in.Folder)}
	start := in.startFolder
	if host == &claude {
		start = os.Getenv("CLAUDE_PROJECT_DIR")
	}
	if start != "" {
		// A cd must not shake off the project's deny rules.
		startProject := locate.Place(start).Project()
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

// followPaths adds the links and the repositories on the way to the call's paths, and what a search would find
// there, since a server cannot look these up.
func (in input) followPaths(place *client.Place) {
	call := rules.Call{Tool: in.Tool, Arguments: in.Arguments, Setting: client.Setting{Place: *place}}
	call.LinksOn = locate.LinksOn
	folders, files, looks := call.Paths()
	for _, folder := range folders {
		locate.AddOthers(place, folder)
	}
	for _, file := range files {
		locate.FollowPattern(place, locate.Follow(place, file))
	}
	for _, look := range looks {
		if place.Caveat == "" {
			place.Caveat = name(locate.Caveat(*place, look.Folder, look.Reach))
		}
	}
}
