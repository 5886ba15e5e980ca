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
		var where Text
		if named {
			where = SourceName(row.Source)
		}
		what, place, until := row.summary(style, now)
		facts := dotted(where, Plain.Of("used "+wording.Count(row.Uses, "time")), Dim.Of("by "+row.MakerName),
			Dim.Of("for "+row.Agent), Dim.Of(row.Server))
		if row.Rule != "" {
			added := "added " + wording.Span(now.Sub(row.CreatedAt)) + " ago by " + row.MakerName
			facts = dotted(where, Plain.Of(row.RuleAt), Dim.Of(added))
		}
		lines = append(lines,
			t.Spread(slices.Concat(bar, what), Dim.Of(until), width),
			t.Fit(slices.Concat(bar, Plain.Of(place)), width),
			t.Fit(slices.Concat(bar, facts), width))
	}
	return lines
}

// summary says what the row covers, where, and for how long.
func (r StandingRow) summary(style Style, now time.Time) (what Text, place, until string) {
	if r.Rule != "" {
		// A rule may have been edited, so its own lines are shown: first those that say what it allows.
		var others []string
		for line := range strings.SplitSeq(r.Rule, "\n") {
			switch key, _, _ := strings.Cut(line, " = "); key {
			case "then":
			case "tool", "server", "repo", "agent", "project", "outside_sandbox":
				others = append(others, line)
			default:
				what = dotted(what, style.Of(strings.TrimSpace(line)))
			}
		}
		if what == nil && others != nil {
			what, others = style.Of(others[0]), others[1:]
		}
		return what, strings.Join(others, " · "), "always"
	}
	switch {
	case r.IsOneCall():
		what = style.Of(r.Tool+"  ").And(Data, r.ArgumentsStart)
	case r.ListsCommands() || r.Line != "":
		for _, command := range r.Commands {
			what = dotted(what, Data.Of(command).And(Dim, " …"))
		}
		what = slices.Concat(style.Of(r.Tool+"  "), dotted(what, Data.Of(strings.Join(r.Exactly, " · ")+r.Line)))
	default:
		what = style.Of(wording.Capital(approval.StandingCalls(r.StandingScope, "")))
	}
	until = "until " + r.ExpiresAt.Add(-r.Source.Skew).In(now.Location()).Format("Mon 15:04")
	return what, approval.StandingPlace(r.StandingScope), until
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
