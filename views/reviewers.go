package views

import (
	"slices"
	"time"

	"signoff/client"
)

// Roster draws a heading and one line a reviewer.
func (t *Theme) Roster(s Viewpoint, reviewers []client.Reviewer, cursor, width int) []Line {
	row := func(bar, name, role, added, state Text) Line {
		first := cell{slices.Concat(bar, Plain.Of(" "), name), min(max(width-44, 12), 42)}
		return t.columns(width, first, cell{role, 10}, cell{added, 12}, cell{text: state})
	}
	date := func(at time.Time) string { return at.In(s.Now.Location()).Format(time.DateOnly) }
	lines := []Line{row(cursorBar(false), Dim.Of("Name"), Dim.Of("Role"), Dim.Of("Added"), Dim.Of("State"))}
	for i, reviewer := range reviewers {
		style, state := Plain, Good.Of("active")
		if !reviewer.Active() {
			style, state = Dim, Dim.Of("removed "+date(reviewer.DeactivatedAt))
		}
		name := style.Of(s.Names.Reviewer(reviewer))
		if i == cursor {
			name[0].Style = Title
		}
		if s.Viewer.Is(reviewer.UserID) {
			name = name.And(Dim, " (you)")
		}
		added := Dim.Of(date(reviewer.CreatedAt))
		lines = append(lines, row(cursorBar(i == cursor), name, style.Of(string(reviewer.Role)), added, state))
	}
	return lines
}
