package inbox

import (
	"fmt"
	"slices"
	"strings"
)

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
