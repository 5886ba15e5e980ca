package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"signoff/client"
)

// Took reports whether the viewer has taken the approval.
func (v Viewer) Took(a *client.Approval) bool {
	return a.Extras.Taken != nil && sameID(a.Extras.Taken.By, v.Actor)
}

// Taker names who has taken an approval that waits, to follow "by". It is "" if nobody has.
func (v Viewer) Taker(a *client.Approval) string {
	switch {
	case a.Extras.Taken == nil || a.Status.Closed():
		return ""
	case v.Took(a):
		return "you"
	}
	return cmp.Or(a.Extras.Taken.Name, "another reviewer")
}

// TakenWarning tells someone who is about to decide that others have taken some of the approvals. It is "" if none has.
func TakenWarning(rows ...*Row) string {
	var takers []string
	for _, row := range rows {
		viewer := row.Source.Viewer
		if !row.Gone() && row.Extras.Taken != nil && !viewer.Took(row.Approval) {
			takers = append(takers, viewer.Taker(row.Approval))
		}
	}
	count := len(takers)
	slices.Sort(takers)
	names := strings.Join(slices.Compact(takers), ", ")
	switch {
	case count == 0:
		return ""
	case len(rows) == 1:
		return "Taken by " + names + ". You can still decide it."
	}
	return fmt.Sprintf("%d of them taken by %s. You can still decide them.", count, names)
}
