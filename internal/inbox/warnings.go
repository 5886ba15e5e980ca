package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"signoff/internal/approval"
	"signoff/internal/safetext"
	"signoff/internal/wording"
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

// SentOnWarning counts a batch's targets that were sent on, and quotes the first reason that a person gave.
// It is "" if none was sent on.
func SentOnWarning(targets []*Row) string {
	const longestReason = 80
	count, example := 0, ""
	for _, row := range targets {
		if !row.HandedOver() {
			continue
		}
		count++
		for _, earlier := range cmp.Or(row.Source.HandOver(row.Entry), &approval.HandOver{}).Earlier {
			if example == "" && earlier.Decision != nil && earlier.Decision.Rationale != "" {
				reason := strings.Join(strings.Fields(safetext.Clip(earlier.Decision.Rationale, longestReason)), " ")
				example = " " + wording.Capital(approval.HowSentOn(earlier, row.Source.Viewer, row.Source.Names)) + ": " + reason
			}
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("%d of them came from a lower tier.%s", count, example)
}
