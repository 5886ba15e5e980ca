package tui

import (
	"context"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/loop"
	"signoff/internal/query"
	"signoff/keymap"
	"signoff/views"
)

// elsewhereEvery is how often the Inbox looks for requests that wait out of its sight.
const elsewhereEvery = 3 * time.Second

// lookElsewhere wakes the loop only when the answer has changed, so that an idle Inbox stays idle.
func (w *workspace) lookElsewhere(look func(context.Context) []string) action {
	known := w.elsewhere
	return task(func(ctx context.Context) func() action {
		for {
			found := look(ctx)
			if !slices.Equal(found, known) {
				return func() action {
					w.elsewhere = found
					return delayed{elsewhereEvery, func() action { return w.lookElsewhere(look) }}
				}
			}
			slept := loop.Sleep(ctx, elsewhereEvery)
			if !slept {
				return nil
			}
		}
	})
}

func (w *workspace) headline() views.Text {
	coverage, stale := w.coverage()
	headline := views.Headline(w.inbox.Tally(), w.inbox.NearDeadline(time.Now()), coverage, stale, time.Now())
	if w.inbox.Tally().Waiting == 0 && !stale && coverage == query.Complete && w.blindSpots() != nil {
		headline = views.Plain.Of("Nothing waits here")
	}
	var rules client.RulesState
	for _, d := range w.deployments {
		rules.Allowed += d.Rules().Allowed
		rules.Denied += d.Rules().Denied
		rules.Standing += d.Rules().Standing
	}
	if note := views.RulesNote(rules); note != nil {
		headline = slices.Concat(headline, views.Dim.Of(" · "), note)
	}
	if w.inbox.Sort() == query.NearestDeadline {
		headline = headline.And(views.Dim, " · nearest deadline first")
	}
	return headline
}

// troubles says of each deployment, in one line, what keeps its rows from being trusted or decided.
func (w *workspace) troubles() []views.Text {
	var banners []views.Text
	for _, why := range w.unopened {
		banners = append(banners, views.Problem(why))
	}
	for _, d := range w.deployments {
		banners = append(banners, w.about(d.Source, w.troubleOf(d)))
		if problem := d.Rules().Problem; problem != "" {
			broken := views.Warn.Of("▲ The rules are broken, so they allow nothing. ").And(views.Plain, problem)
			banners = append(banners, w.about(d.Source, broken))
		}
	}
	return banners
}

func (w *workspace) troubleOf(d *deployment.Live) views.Text {
	fresh, directory, viewer := d.Freshness(), d.Directory(), d.Source.Viewer
	switch {
	case fresh.Stale() && w.inbox.Current() == nil:
		// With no row to show, the pane has room to tell the problem in full.
		return nil
	case fresh.Stale():
		return views.StaleBanner(fresh, time.Now())
	case fresh.ReadAt.IsZero() && w.several():
		return views.Dim.Of("reading…")
	case !viewer.Known && directory.Problem != "":
		return views.Warn.Of("▲ Read-only until the runtime says who you are. ").And(views.Plain, directory.Problem)
	case directory.Unsure():
		return views.Warn.Of("▲ The roster could not be read, so signoff cannot tell yet which are yours.")
	case viewer.Known && viewer.WhyReadOnly() != "":
		return views.Warn.Of(viewer.WhyReadOnly())
	}
	return nil
}

// limits says what the list leaves out.
func (w *workspace) limits() []views.Text {
	banners := []views.Text{
		views.FilterBanner(&w.inbox.List, w.sources()), views.SearchMistake(&w.inbox.List, w.sources()),
	}
	for _, d := range w.deployments {
		banners = append(banners, w.about(d.Source, views.CutBanner(w.inbox, d.Source, d.Limit(), d.CanReadOn())))
		if d.Source.LacksBodies() {
			unheld := views.UnheldBanner(w.inbox.Entries(d.Source), w.inbox.Filter())
			banners = append(banners, w.about(d.Source, unheld))
		}
	}
	if w.inbox.Current() != nil {
		banners = append(banners, w.blindSpots()...)
	}
	return banners
}

// blindSpots tells of places where approvals wait, or may, though every read is whole.
func (w *workspace) blindSpots() []views.Text {
	var spots []views.Text
	for _, sentence := range w.elsewhere {
		spots = append(spots, views.Problem(sentence))
	}
	for _, source := range w.sources() {
		if reach := source.Viewer.Reach(source.Names); reach != "" {
			spots = append(spots, w.about(source, views.Plain.Of(reach)))
		}
	}
	return spots
}

// whyEmpty fills the pane of an inbox with no row to show.
func (w *workspace) whyEmpty() []views.Text {
	var paragraphs []views.Text
	interval := time.Duration(0)
	for _, d := range w.deployments {
		if fresh := d.Freshness(); fresh.Stale() {
			again := "signoff tries again every " + d.Poll.String() + ". " + keymap.Key(keymap.Refresh) + " tries now."
			paragraphs = append(paragraphs, w.about(d.Source, views.StaleBanner(fresh, time.Now())), views.Dim.Of(again))
		}
		if !d.Following() {
			interval = max(interval, d.Poll)
		}
	}
	if len(w.inbox.All()) > 0 {
		paragraphs = append(paragraphs, noMatch()...)
	}
	paragraphs = append(paragraphs, w.blindSpots()...)

	coverage, stale := w.coverage()
	// Until the viewer is known, so is not whether their key sees every project.
	unidentified := slices.ContainsFunc(w.sources(), func(source *inbox.Source) bool { return !source.Viewer.Known })
	if len(paragraphs) > 0 || stale || unidentified || coverage != query.Complete {
		return paragraphs
	}
	when := "as they come"
	if interval > 0 {
		when = "within " + interval.String()
	}
	return []views.Text{
		views.Good.Of("✓ All clear."),
		views.Dim.Of("New approvals appear here by themselves, " + when + "."),
	}
}
