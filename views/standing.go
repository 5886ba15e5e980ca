package views

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/wording"
)

// StandingRow is a standing approval with its deployment.
type StandingRow struct {
	client.Standing
	Source *inbox.Source
}

// Scope spells out what it covers.
func (r StandingRow) Scope() string { return approval.StandingScope(r.StandingScope, r.ArgumentsStart) }

// StandingLines is the height of one standing approval.
const StandingLines = 3

// Standing draws each standing approval: what it covers, where it holds, then how it has been used and whose it is.
func (t *Theme) Standing(rows []StandingRow, cursor int, named bool, now time.Time, width int) []Line {
	var lines []Line
	for i, row := range rows {
		bar, style := slices.Concat(cursorBar(i == cursor), Plain.Of(" ")), Strong
		if i == cursor {
			style = Title
		}
		covers := Data.Of(row.ArgumentsStart)
		if len(row.Commands) > 0 {
			covers = nil
			for _, command := range row.Commands {
				covers = dotted(covers, Data.Of(command).And(Dim, " …"))
			}
		}
		var where Text
		if named {
			where = SourceName(row.Source)
		}
		until := "until " + row.ExpiresAt.Add(-row.Source.Skew).In(now.Location()).Format("Mon 15:04")
		facts := dotted(where, Plain.Of("used "+wording.Count(row.Uses, "time")), Dim.Of("by "+row.MakerName),
			Dim.Of("for "+row.Agent), Dim.Of(row.Server))
		lines = append(lines,
			t.Spread(slices.Concat(bar, style.Of(row.Tool+"  "), covers), Dim.Of(until), width),
			t.Fit(slices.Concat(bar, Plain.Of(approval.StandingPlace(row.StandingScope))), width),
			t.Fit(slices.Concat(bar, facts), width))
	}
	return lines
}

// RulesNote counts what was decided without a person. It is nil where nothing was, and no standing approval holds.
func RulesNote(rules client.RulesState) Text {
	var decided, standing Text
	var counts []string
	if rules.Allowed > 0 {
		counts = append(counts, fmt.Sprintf("allowed %d", rules.Allowed))
	}
	if rules.Denied > 0 {
		counts = append(counts, fmt.Sprintf("denied %d", rules.Denied))
	}
	if counts != nil {
		decided = Dim.Of("rules " + strings.Join(counts, " and ") + " in 24 h")
	}
	if rules.Standing > 0 {
		standing = Accent.Of(wording.Count(rules.Standing, "standing approval"))
	}
	return dotted(standing, decided)
}
