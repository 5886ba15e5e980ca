package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/loop"
	"signoff/internal/query"
	"signoff/keymap"
	"signoff/views"
)

// elsewhereEvery is how often the Inbox looks for requests that wait where it does not list them.
const elsewhereEvery = 3 * time.Second

// overview words how the inbox stands as a whole: the headline, the banners, and why it is empty.
type overview struct {
	inbox       *inbox.Inbox
	deployments *deploymentSet
	// look is Options.Elsewhere, and elsewhere what it gave last.
	look      func(context.Context) []string
	elsewhere []string
}

// elsewhereMsg points to requests that wait where this Inbox does not look.
type elsewhereMsg []string

// lookElsewhere gives a message only when the answer has changed, so that an idle Inbox stays idle.
func (o *overview) lookElsewhere(ctx context.Context, wait time.Duration) action {
	look, known := o.look, o.elsewhere
	return command(func() tea.Msg {
		for loop.Sleep(ctx, wait) {
			found := look(ctx)
			if !slices.Equal(found, known) {
				return elsewhereMsg(found)
			}
			wait = elsewhereEvery
		}
		return nil
	})
}

func (o *overview) headline() views.Text {
	coverage, stale := o.deployments.coverage()
	headline := views.Headline(o.inbox.Tally(), coverage, stale, time.Now())
	if o.inbox.Tally().Waiting == 0 && !stale && coverage == query.Complete && len(o.unlisted()) > 0 {
		headline = views.Plain.Of("Nothing waits here")
	}
	if note := views.AgentsNote(o.inbox.Sessions(o.deployments.sources())); note != nil {
		if o.inbox.Tally().Waiting == 0 && !stale && coverage == query.Complete {
			headline = views.Plain.Of("No approval waits")
		}
		headline = slices.Concat(headline, views.Dim.Of(" · "), note)
	}
	var rules client.RulesState
	for _, d := range o.deployments.live {
		rules.Allowed += d.Rules().Allowed
		rules.Denied += d.Rules().Denied
		rules.Standing += d.Rules().Standing
	}
	if note := views.RulesNote(rules); note != nil {
		headline = slices.Concat(headline, views.Dim.Of(" · "), note)
	}
	if o.inbox.Sort() == query.NearestDeadline {
		headline = headline.And(views.Dim, " · nearest deadline first")
	}
	return headline
}

// troubles says of each deployment, in one line, what keeps its rows from being trusted or decided.
func (o *overview) troubles() []views.Text {
	banners := lists.Map(o.deployments.unopened, views.Problem)
	for _, d := range o.deployments.live {
		banners = append(banners, o.deployments.about(d.Source, o.troubleOf(d)))
		if problem := d.Rules().Problem; problem != "" {
			broken := views.Warn.Of("▲ The rules are broken, so they allow nothing. ").And(views.Plain, problem)
			banners = append(banners, o.deployments.about(d.Source, broken))
		}
	}
	return banners
}

func (o *overview) troubleOf(d *deployment.Live) views.Text {
	fresh, directory, viewer := d.Freshness(), d.Directory(), d.Source.Viewer
	switch {
	case fresh.Stale() && o.inbox.Current() == nil:
		// With no row to show, the pane has room to tell the problem in full.
		return nil
	case fresh.Stale():
		return views.StaleBanner(fresh, time.Now())
	case fresh.ReadAt.IsZero() && o.deployments.several():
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
func (o *overview) limits() []views.Text {
	sources := o.deployments.sources()
	banners := []views.Text{views.FilterBanner(&o.inbox.List, sources), views.SearchMistake(&o.inbox.List, sources)}
	for _, d := range o.deployments.live {
		banners = append(banners, o.deployments.about(d.Source, views.CutBanner(o.inbox, d.Source, d.Limit(), d.CanReadOn())))
		banners = append(banners, o.deployments.about(d.Source, views.TooLargeBanner(d.TooLarge())))
	}
	if o.inbox.Current() != nil {
		banners = append(banners, o.unlisted()...)
	}
	return banners
}

// unlisted tells of places where approvals wait, or may, though every read is whole.
func (o *overview) unlisted() []views.Text {
	places := lists.Map(o.elsewhere, views.Problem)
	for _, source := range o.deployments.sources() {
		if reach := source.Viewer.Reach(source.Names); reach != "" {
			places = append(places, o.deployments.about(source, views.Plain.Of(reach)))
		}
	}
	return places
}

// whyEmpty fills the pane of an inbox with no row to show.
func (o *overview) whyEmpty() []views.Text {
	var paragraphs []views.Text
	interval := time.Duration(0)
	for _, d := range o.deployments.live {
		if fresh := d.Freshness(); fresh.Stale() {
			again := "signoff tries again every " + d.Poll.String() + ". " + keymap.Key(keymap.Refresh) + " tries now."
			stale := o.deployments.about(d.Source, views.StaleBanner(fresh, time.Now()))
			paragraphs = append(paragraphs, stale, views.Dim.Of(again))
		} else if problem := sessionsProblem(d); problem != nil {
			paragraphs = append(paragraphs, o.deployments.about(d.Source, problem))
		}
		if !d.Following() {
			interval = max(interval, d.Poll)
		}
	}
	agents := views.AgentsToSee(o.inbox.Sessions(o.deployments.sources()))
	if len(o.inbox.All()) > 0 || agents != nil && o.inbox.Filter().Search != "" {
		paragraphs = append(paragraphs, noMatch()...)
	} else if agents != nil {
		hint := views.Dim.Of("Press " + keymap.Key(keymap.ShowAgents) + " for the agents and their last messages.")
		paragraphs = append(append(paragraphs, agents...), hint)
	}
	paragraphs = append(paragraphs, o.unlisted()...)

	coverage, stale := o.deployments.coverage()
	// Until the viewer is known, so is not whether their key sees every project.
	unidentified := slices.ContainsFunc(o.deployments.sources(), func(s *inbox.Source) bool { return !s.Viewer.Known })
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

// sessionsProblem is nil unless the latest read of a deployment's sessions failed.
func sessionsProblem(d *deployment.Live) views.Text {
	if problem := d.Source.SessionsProblem; problem != "" {
		return views.Problem("How the agents stand is not known. " + problem)
	}
	return nil
}
