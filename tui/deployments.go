package tui

import (
	"slices"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/query"
	"signoff/views"
)

// deploymentSet is the deployments that the Inbox was asked to show.
type deploymentSet struct {
	live []*deployment.Live
	// unopened says why each login that was asked for is not among them.
	unopened []string
}

// several reports whether more than one deployment was asked for, so that everything has to name its own.
func (s *deploymentSet) several() bool { return len(s.live)+len(s.unopened) > 1 }

func (s *deploymentSet) of(source *inbox.Source) *deployment.Live {
	return s.live[slices.IndexFunc(s.live, func(d *deployment.Live) bool { return d.Source == source })]
}

func (s *deploymentSet) sources() []*inbox.Source {
	return lists.Map(s.live, func(d *deployment.Live) *inbox.Source { return d.Source })
}

// label names a source where there are several, and is nil otherwise.
func (s *deploymentSet) label(source *inbox.Source) views.Text {
	if !s.several() {
		return nil
	}
	return views.SourceName(source)
}

// about leads a line with its source's name, where there are several.
func (s *deploymentSet) about(source *inbox.Source, text views.Text) views.Text {
	if text == nil || !s.several() {
		return text
	}
	return slices.Concat(views.SourceName(source).And(views.Dim, ": "), text)
}

// coverage is the least complete of the deployments'. stale is true if any of them cannot be trusted.
func (s *deploymentSet) coverage() (coverage query.Coverage, stale bool) {
	coverage = query.Complete
	stale = len(s.unopened) > 0
	for _, d := range s.live {
		if coverage != query.Partial && d.Source.Coverage() != query.Complete {
			coverage = d.Source.Coverage()
		}
		stale = stale || d.Freshness().Stale()
	}
	return coverage, stale
}

// focusOn has the conversations of a step's targets checked before any other.
func (s *deploymentSet) focusOn(rows []*inbox.Row) {
	for _, d := range s.live {
		own := lists.Filter(rows, func(row *inbox.Row) bool { return row.Source == d.Source })
		d.Focus(lists.Map(own, func(row *inbox.Row) string { return row.ID }))
	}
}

// draftFor is what was done in the step for this verdict on one approval, and not sent.
func (s *deploymentSet) draftFor(row *inbox.Row, verdict client.Verdict) deployment.Draft {
	return s.of(row.Source).Drafts.Load(deployment.KeyFor(row.ID, verdict))
}
