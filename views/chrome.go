package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/query"
	"signoff/internal/wording"
	"signoff/keymap"
)

// Header names the tabs, the deployments and the viewer. On a narrow screen the deployments are the last to go.
func (t *Theme) Header(tab keymap.Action, sources []*inbox.Source, several bool, width int) Line {
	actions := []keymap.Action{keymap.ShowInbox, keymap.ShowHistory}
	if tab == keymap.ShowReviewers || !inbox.Alone(sources...) {
		actions = append(actions, keymap.ShowReviewers)
	}
	keepsStanding := func(source *inbox.Source) bool { return source.Viewer.KeepsStanding }
	if tab == keymap.ShowStanding || slices.ContainsFunc(sources, keepsStanding) {
		actions = append(actions, keymap.ShowStanding)
	}
	actions = append(actions, keymap.ShowAgents)
	var named, numbered Text
	for _, action := range actions {
		key, name := keymap.Key(action), keymap.Of(keymap.Inbox, action).Hint
		if action == tab {
			current := Plain.Of("  ").And(Accent, "●").And(Strong, " "+name)
			named, numbered = append(named, current...), append(numbered, current...)
		} else {
			named, numbered = named.And(Dim, "  "+key+" "+name), numbered.And(Dim, "  "+key)
		}
	}
	wordings := loginWordings(sources[0])
	if several {
		wordings = loginsWordings(sources)
	}
	// The brand goes before the last but one wording does, and the other tabs' names go before the last.
	branded, shortest := slices.Concat(Brand.Of(" signoff "), named), len(wordings)-1
	for _, try := range []struct {
		tabs     Text
		wordings []Text
	}{{branded, wordings[:max(shortest, 1)]}, {named, wordings}, {numbered, wordings}} {
		for _, where := range try.wordings {
			if _, fits := t.fill(slices.Concat(try.tabs, where), width-2); fits {
				return t.Spread(try.tabs, where, width)
			}
		}
	}
	return t.Spread(numbered, wordings[shortest], width)
}

func roleNote(source *inbox.Source) Text {
	viewer := source.Viewer
	if !viewer.Known || inbox.Alone(source) {
		return nil
	}
	return Dim.Of(" (" + cmp.Or(string(viewer.Role), "not a reviewer") + ")")
}

// loginWordings gives ways to name one login, the fullest first.
func loginWordings(source *inbox.Source) []Text {
	title, viewer := SourceTitle(source), source.Viewer
	if !viewer.Known {
		return []Text{title}
	}
	firstName, _, _ := strings.Cut(viewer.Name, " ")
	return []Text{
		slices.Concat(title, Dim.Of(" · "+viewer.Name), roleNote(source)),
		slices.Concat(title, Dim.Of(" · "+firstName), roleNote(source)),
		slices.Concat(title, roleNote(source)),
		title,
	}
}

// loginsWordings is loginWordings for several logins.
func loginsWordings(sources []*inbox.Source) []Text {
	names := lists.Map(sources, SourceName)
	withRoles := lists.Map(sources, func(s *inbox.Source) Text { return slices.Concat(SourceName(s), roleNote(s)) })
	return []Text{dotted(withRoles...), dotted(names...), Plain.Of(wording.Count(len(sources), "deployment"))}
}

// Headline sums up the inbox. It never calls one empty that was not read whole and lately.
func Headline(tally inbox.Tally, coverage query.Coverage, stale bool, now time.Time) Text {
	if tally.Waiting == 0 {
		return emptyHeadline(coverage, stale)
	}
	count := fmt.Sprint(tally.Waiting)
	if coverage != query.Complete {
		count += "+"
	}
	headline := Strong.Of(count+" waiting").And(Plain, ", the oldest for "+wording.Span(now.Sub(tally.Oldest)))
	var yours Text
	if tally.Yours == 1 {
		yours = Accent.Of("1 is yours")
	} else if tally.Yours > 1 {
		yours = Accent.Of(fmt.Sprintf("%d are yours", tally.Yours))
	}
	var urgent Text
	if near := tally.NearDeadline(now); near > 0 {
		urgent = Warn.Of(fmt.Sprintf("%d near a deadline", near))
	}
	return dotted(headline, yours, urgent)
}

func emptyHeadline(coverage query.Coverage, stale bool) Text {
	switch {
	case stale:
		return Warn.Of("What waits is not known")
	case coverage == query.Partial:
		return Dim.Of("Reading what waits…")
	case coverage != query.Complete:
		return Warn.Of("None could be read, but some may wait")
	}
	return Plain.Of("Nothing waits for you")
}

// StaleBanner says that the list is old, how old, and why. It is nil for a fresh one.
func StaleBanner(fresh inbox.Freshness, now time.Time) Text {
	switch {
	case !fresh.Stale():
		return nil
	case !fresh.ReadAt.IsZero():
		lead := "▲ Stale: last read " + wording.Span(now.Sub(fresh.ReadAt)) + " ago. "
		return Warn.Of(lead).And(Plain, cmp.Or(fresh.Problem, "A new read has not come back yet."))
	case fresh.Problem == "":
		return Warn.Of("▲ The runtime has not answered yet.")
	}
	return Warn.Of("▲ The read failed. ").And(Plain, fresh.Problem)
}

// CutBanner says what is listed of a source that was not read whole. It is nil for a whole one.
func CutBanner(in *inbox.Inbox, source *inbox.Source, limit int, canReadOn bool) Text {
	filter, passes := source.Narrow(in.Filter())
	var text string
	switch {
	case !passes:
		return nil
	case source.Coverage() == query.Gap:
		return Warn.Of("▲ The list may be incomplete: the runtime stopped at approvals that you cannot read. " +
			"A project or tier filter can reach past them.")
	case source.Coverage() != query.OverLimit:
		return nil
	case filter.Remote() && source.Covers(filter):
		text = "More wait than are listed, but the runtime gave all that pass this filter."
	case filter.LocalOnly():
		text = fmt.Sprintf("More wait: this covers only the %d that are listed.", len(in.Entries(source)))
	default:
		text = fmt.Sprintf("More wait: this lists the %d oldest, all of yours and the newest.", limit)
	}
	banner := Warn.Of(text)
	if canReadOn {
		banner = banner.And(Dim, " Press ").And(Accent, keymap.Key(keymap.ReadOn)).And(Dim, " for more.")
	}
	return banner
}

// FilterBanner names the filters in force and counts what they hide. It is nil without any.
func FilterBanner(list *inbox.List, sources []*inbox.Source) Text {
	filter := list.Filter()
	if filter == (query.Filter{}) {
		return nil
	}
	project := cmp.Or(filter.Project, sources[0].Names.Project(filter.ProjectID))
	names := []string{
		filter.Deployment, project, string(filter.Tier), AssignmentName(filter.Assignment), filter.Tool, filter.Agent,
	}
	// Quotes set plain words apart from the filters' names. Terms such as by:"Ben Ito" need none.
	search := strings.TrimSpace(filter.Search)
	if search != "" && !strings.ContainsAny(search, `":`) {
		search = `"` + search + `"`
	}
	names = append(names, search)
	parts := lists.Map(names, Accent.Of)
	hidden := Plain.Of(fmt.Sprintf("%d hidden", len(list.All())-len(list.Shown())))
	return slices.Concat(Dim.Of("Only "), dotted(append(parts, hidden)...))
}

// SearchMistake says what is wrong with a search's times or people. It is nil if nothing is.
func SearchMistake(list *inbox.List, sources []*inbox.Source) Text {
	terms, err := list.Filter().HistoryTerms(sources[0].AsOf)
	if err != nil {
		return Problem(wording.Capital(err.Error()) + ".")
	}
	for _, name := range terms.Deciders {
		known := query.MeansViewer(name) || len(list.Shown()) > 0
		for _, source := range sources {
			people := query.FindDecider(name, source.Viewer, source.Names).People
			if len(people) > 1 {
				return Problem(approval.Ambiguous(name, people).Error() + ".")
			}
			known = known || len(people) == 1
		}
		if !known {
			return Problem(fmt.Sprintf("Nobody on the roster is called %q.", name))
		}
	}
	return nil
}

// AssignmentName is "" for no filter.
func AssignmentName(assignment query.Assignment) string {
	return [...]string{query.Yours: "assigned to you", query.Unassigned: "assigned to no one"}[assignment]
}

// Problem marks a sentence about something that is wrong.
func Problem(sentence string) Text { return Warn.Of("▲ ").And(Plain, sentence) }
