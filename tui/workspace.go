package tui

import (
	"slices"
	"time"

	"signoff/internal/config"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/query"
	"signoff/views"
)

// workspace is what the screens share: the terminal's traits, the data, and the services that fetch it.
// It holds no screen.
type workspace struct {
	theme views.Theme
	size  views.Size
	// shiftEnter is true once the terminal has said that it can tell Shift+Enter from Enter.
	shiftEnter bool
	// layoutRevision changes whenever a document would be laid out differently for a reason outside its subject.
	layoutRevision int

	searches []config.Search

	inbox       *inbox.Inbox
	deployments []*deployment.Live
	// unopened says why each login that was asked for is not among the deployments.
	unopened []string
	// elsewhere points to requests that wait where this Inbox does not look.
	elsewhere []string
	context   contextReader
	ledger    ledger
	lastTake  takePress
}

// several reports whether more than one deployment was asked for, so that everything has to name its own.
func (w *workspace) several() bool { return len(w.deployments)+len(w.unopened) > 1 }

func (w *workspace) deploymentOf(source *inbox.Source) *deployment.Live {
	return w.deployments[slices.IndexFunc(w.deployments, func(d *deployment.Live) bool { return d.Source == source })]
}

func (w *workspace) sources() []*inbox.Source {
	sources := make([]*inbox.Source, len(w.deployments))
	for i, d := range w.deployments {
		sources[i] = d.Source
	}
	return sources
}

// label names a source where there are several, and is nil otherwise.
func (w *workspace) label(source *inbox.Source) views.Text {
	if !w.several() {
		return nil
	}
	return views.SourceName(source)
}

// about leads a line with its source's name, where there are several.
func (w *workspace) about(source *inbox.Source, text views.Text) views.Text {
	if text == nil || !w.several() {
		return text
	}
	return slices.Concat(views.SourceName(source).And(views.Dim, ": "), text)
}

// coverage is the least complete of the deployments'. stale is true if any of them cannot be trusted.
func (w *workspace) coverage() (coverage query.Coverage, stale bool) {
	coverage = query.Complete
	stale = len(w.unopened) > 0
	for _, d := range w.deployments {
		if coverage != query.Partial && d.Source.Coverage() != query.Complete {
			coverage = d.Source.Coverage()
		}
		stale = stale || d.Freshness().Stale()
	}
	return coverage, stale
}

func viewpoint(source *inbox.Source) views.Viewpoint {
	return views.Viewpoint{Viewer: source.Viewer, Names: source.Names, Now: source.Now(time.Now())}
}

// describe gathers what the views show of an approval. row may be nil.
func (w *workspace) describe(shown subject, row *inbox.Row) views.Subject {
	described := views.Subject{
		Viewpoint: viewpoint(shown.source), Entry: shown.entry, Prose: w.context.prose, Exact: w.context.exact,
		HandOver: shown.source.HandOver(shown.entry),
	}
	if shown.same(w.context.subject) {
		described.Context = w.context.found
	}
	if row != nil {
		described.Departure = row.Departure
		described.HowGone = row.HowGone()
		described.Attempt = row.LatestAttempt()
	}
	return described
}

func (w *workspace) messagePane(size views.Size, paragraphs ...views.Text) views.Pane {
	inner := size.Inner()
	return views.Pane{Size: size, Lines: views.Message(paragraphs...)(&w.theme, inner.Width, inner.Height).Lines}
}
