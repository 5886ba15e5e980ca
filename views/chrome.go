package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/internal/inbox"
	"signoff/keymap"
)

// Header names the tabs, the deployment and the viewer. On a narrow screen the deployment is the last to go.
func (t *Theme) Header(tab keymap.Action, deployment string, viewer inbox.Viewer, width int) Line {
	tabs := Brand.Of(" signoff ")
	for _, action := range []keymap.Action{keymap.ShowInbox, keymap.ShowHistory, keymap.ShowReviewers} {
		if name := keymap.Of(keymap.Inbox, action).Hint; action == tab {
			tabs = tabs.And(Plain, "  ").And(Accent, "●").And(Strong, " "+name)
		} else {
			tabs = tabs.And(Dim, "  "+keymap.Key(action)+" "+name)
		}
	}
	where := Plain.Of(deployment)
	if viewer.Known {
		role := Dim.Of(" (" + cmp.Or(string(viewer.Role), "not a reviewer") + ")")
		firstName, _, _ := strings.Cut(viewer.Name, " ")
		for _, who := range []Text{slices.Concat(Dim.Of(" · "+viewer.Name), role), slices.Concat(Dim.Of(" · "+firstName), role), role} {
			if _, fits := t.fill(slices.Concat(tabs, where, who), width-2); fits {
				where = slices.Concat(where, who)
				break
			}
		}
	}
	return t.Spread(tabs, where, width)
}

// Freshness is how far the list can be trusted.
type Freshness struct {
	// ReadAt is when the latest read ended well. It is zero before the first.
	ReadAt time.Time
	// Problem is why the latest read failed.
	Problem string
	// Overdue is true when a read is taking longer than it should.
	Overdue bool
}

// Stale reports whether the list may be out of date.
func (f Freshness) Stale() bool { return f.Problem != "" || f.Overdue }

// Headline sums up the inbox. It never calls one empty that was not read whole and lately.
func Headline(tally inbox.Tally, coverage inbox.Coverage, fresh Freshness, now time.Time) Text {
	if tally.Waiting == 0 {
		switch {
		case fresh.Stale():
			return Warn.Of("What waits is not known")
		case coverage == inbox.Partial:
			return Dim.Of("Reading what waits…")
		case coverage != inbox.Complete:
			return Warn.Of("None could be read, but some may wait")
		}
		return Plain.Of("Nothing waits for you")
	}
	count := fmt.Sprint(tally.Waiting)
	if coverage != inbox.Complete {
		count += "+"
	}
	headline := Strong.Of(count+" waiting").And(Plain, ", the oldest for "+inbox.Span(now.Sub(tally.Oldest)))
	var yours Text
	if tally.Yours == 1 {
		yours = Accent.Of("1 is yours")
	} else if tally.Yours > 1 {
		yours = Accent.Of(fmt.Sprintf("%d are yours", tally.Yours))
	}
	return dotted(headline, yours)
}

// StaleBanner says that the list is old, how old, and why. It is nil for a fresh one.
func StaleBanner(fresh Freshness, now time.Time) Text {
	if !fresh.Stale() {
		return nil
	}
	lead := "▲ The read failed. "
	if !fresh.ReadAt.IsZero() {
		lead = "▲ Stale: last read " + inbox.Span(now.Sub(fresh.ReadAt)) + " ago. "
	}
	return Warn.Of(lead).And(Plain, cmp.Or(fresh.Problem, "A new read has not come back yet."))
}

// CutBanner says what an inbox that is not whole holds. It is nil for a whole one.
func CutBanner(in *inbox.Inbox, limit int, canReadOn bool) Text {
	var text string
	switch filter := in.Filter(); {
	case in.Coverage() == inbox.Gap:
		return Warn.Of("▲ The list may be incomplete: the runtime stopped at approvals that you cannot read. A project or tier filter can reach past them.")
	case in.Coverage() != inbox.OverLimit:
		return nil
	case filter.Remote() && in.FilterCovered():
		text = "More wait than are held, but the runtime gave all that pass this filter."
	case filter.LocalOnly():
		text = fmt.Sprintf("More wait: this covers only the %d that are held.", len(in.All()))
	default:
		text = fmt.Sprintf("More wait: this holds the %d oldest, all of yours and the newest.", limit)
	}
	banner := Warn.Of(text)
	if canReadOn {
		banner = banner.And(Accent, " "+keymap.Key(keymap.ReadOn)).And(Dim, " reads on")
	}
	return banner
}

// FilterBanner names the filters in force and counts what they hide. It is nil without any.
func FilterBanner(list *inbox.List) Text {
	filter := list.Filter()
	if filter == (inbox.Filter{}) {
		return nil
	}
	parts := []Text{Accent.Of(list.Names().Project(filter.ProjectID)), Accent.Of(string(filter.Tier)), Accent.Of(AssignmentName(filter.Assignment))}
	if search := strings.TrimSpace(filter.Search); search != "" {
		parts = append(parts, Accent.Of(`"`+search+`"`))
	}
	hidden := Plain.Of(fmt.Sprintf("%d hidden", len(list.All())-len(list.Shown())))
	return slices.Concat(Dim.Of("Only "), dotted(append(parts, hidden)...))
}

// AssignmentName is "" for no filter.
func AssignmentName(assignment inbox.Assignment) string {
	return [...]string{inbox.Yours: "assigned to you", inbox.Unassigned: "assigned to no one"}[assignment]
}
