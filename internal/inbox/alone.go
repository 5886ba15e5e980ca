package inbox

import (
	"slices"

	"signoff/client"
)

// Alone reports whether the viewer is the only reviewer on each of the sources, which are signoff's own runtime.
// Tiers, sending on and the roster then mean nothing, so they are not offered. Their keys still work.
func Alone(sources ...*Source) bool {
	return !slices.ContainsFunc(sources, func(source *Source) bool {
		viewer, roster := source.Viewer, source.Names.Roster
		isOther := func(reviewer client.Reviewer) bool { return reviewer.Active() && reviewer.ID != viewer.ReviewerID }
		return !viewer.CanTake || viewer.Role != client.Admin || len(roster) == 0 || slices.ContainsFunc(roster, isOther)
	})
}
