package deployment

import (
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/feed"
	"signoff/internal/loop"
	"signoff/internal/query"
)

const (
	// History reads up to so many pages by itself to answer a filter. signoff's own runtime has no rate limit.
	ownPages, kindgiPages = 50, 10
	// usualWait is Kindgi's default deadline.
	usualWait = 24 * time.Hour
	// screenful is the matches at which a filter with no start in time counts as answered.
	screenful = 20
)

// Walk is the reading of one deployment's history.
type Walk struct {
	On *Live
	progress
	own ownDecisions
	// askedForPeople is true once the directory has been asked for, to find someone by their email.
	askedForPeople bool
}

// progress is how far a walk has got since the latest reload.
type progress struct {
	// search is nil until the viewer is known. The fields below are copied from it between two reads.
	search *feed.Search
	// Gap is true if the runtime has more that it gave no way to reach.
	Reading, Done, Gap bool
	Pages              int
	problem            string
	// Reached is when the oldest that was read was asked. It is zero where the runtime keeps to no order.
	Reached time.Time
	// longestWait is the longest that any of those could have waited, or did.
	longestWait time.Duration
}

// Problem is why the latest read failed, or why none could start.
func (w *Walk) Problem() string {
	if w.search == nil {
		return w.On.Directory().Problem
	}
	return w.problem
}

// OwnProblem is why some of the viewer's latest decisions could not be read.
func (w *Walk) OwnProblem() string { return w.own.problem }

// note takes in a read that has ended.
func (w *Walk) note(entries []*approval.Entry, err error) {
	w.Reading = false
	w.Done, w.Gap, w.Pages = w.search.Done(), w.search.Gap(), w.search.Pages()
	w.problem = ""
	if err != nil {
		w.problem = client.Explain(err)
	}
	for _, entry := range entries {
		w.longestWait = max(w.longestWait, entry.ExpiresAt.Sub(entry.CreatedAt), entry.ClosedAt().Sub(entry.CreatedAt))
		if w.search.Ordered() {
			w.Reached = entry.CreatedAt
		}
	}
}

// covers reports whether the walk is far enough past a time to hold all that closed since. The API lists by
// the time of asking, so that takes going back as much further as an approval can wait.
func (w *Walk) covers(since time.Time) bool {
	return w.Done || !w.Reached.IsZero() && w.Reached.Before(since.Add(-max(w.longestWait, usualWait)))
}

// wantsMore reports whether the walk should read on by itself, to answer a filter that so many rows pass.
func (w *Walk) wantsMore(terms query.HistoryTerms, passing int) bool {
	bound := kindgiPages
	if w.On.Source.Viewer.TellsChanges {
		bound = ownPages
	}
	switch {
	case !terms.Any || w.Pages >= bound || w.problem != "":
		return false
	case terms.Period.Since.IsZero():
		return passing < screenful
	}
	return !w.covers(terms.Period.Since)
}

// findPeople reads the directory for a tenant admin, once, if a name is not on the roster: it may be an email.
func (w *Walk) findPeople(names []string) {
	l := w.On
	unknown := slices.ContainsFunc(names, func(name string) bool {
		matches, _ := l.Source.Names.FindPeople(name)
		return len(matches) == 0 && !query.MeansViewer(name)
	})
	if !unknown || !l.Source.Viewer.TenantAdmin || w.askedForPeople {
		return
	}
	w.askedForPeople = true
	loop.Run(l.loop, l.API.People, func(people client.Listing[client.Person], err error) {
		// Without the directory, the banner still says that nobody on the roster has the name.
		if err == nil {
			l.KnowPeople(people.Items)
		}
	})
}
