package tui

import (
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/feed"
	"signoff/internal/query"
	"signoff/keymap"
	"signoff/views"
)

const (
	// History reads up to so many pages by itself to answer a filter. signoff's own runtime has no rate limit.
	ownPages, kindgiPages = 50, 10
	// usualWait is Kindgi's default deadline.
	usualWait = 24 * time.Hour
	// screenful is the matches at which a filter with no start in time counts as answered.
	screenful = 20
)

// historyWalk is how far one deployment's history has been read.
type historyWalk struct {
	on *deployment.Live
	// search is nil until the viewer is known. The fields below are copied from it between two reads.
	search             *feed.Search
	reading, done, gap bool
	pages              int
	problem            string
	// reached is when the oldest that was read was asked. It is zero where the runtime keeps to no order.
	reached time.Time
	// longestWait is the longest that any of those could have waited, or did.
	longestWait time.Duration
}

// note takes in a read that has ended.
func (w *historyWalk) note(entries []*approval.Entry, err error) {
	w.reading, w.done, w.gap, w.pages = false, w.search.Done(), w.search.Gap(), w.search.Pages()
	w.problem = ""
	if err != nil {
		w.problem = client.Explain(err)
	}
	for _, entry := range entries {
		w.longestWait = max(w.longestWait, entry.ExpiresAt.Sub(entry.CreatedAt), entry.ClosedAt().Sub(entry.CreatedAt))
		if w.search.Ordered() {
			w.reached = entry.CreatedAt
		}
	}
}

// covers reports whether the walk is far enough past a time to hold all that closed since. The API lists by
// the time of asking, so that takes going back as much further as an approval can wait.
func (w *historyWalk) covers(since time.Time) bool {
	return w.done || !w.reached.IsZero() && w.reached.Before(since.Add(-max(w.longestWait, usualWait)))
}

// wantsMore reports whether the walk should read on by itself, to answer a filter that so many rows pass.
func (w *historyWalk) wantsMore(terms query.HistoryTerms, passing int) bool {
	bound := kindgiPages
	if w.on.Source.Viewer.TellsChanges {
		bound = ownPages
	}
	switch {
	case !terms.Any || w.pages >= bound || w.problem != "":
		return false
	case terms.Period.Since.IsZero():
		return passing < screenful
	}
	return !w.covers(terms.Period.Since)
}

// reach says how far back the walk has looked, unless that is all the way.
func (w *historyWalk) reach(since time.Time) views.Text {
	if w.done || w.search == nil || w.pages == 0 {
		return nil
	}
	looked := "Not all has been read."
	if !w.reached.IsZero() {
		looked = "Looked back to those asked on " + w.reached.Local().Format("2006-01-02 at 15:04") + "."
	}
	text := views.Dim.Of(looked)
	switch {
	case w.reading:
		return text
	case !since.IsZero() && !w.covers(since):
		text = views.Warn.Of("▲ More may have closed in that time. ").And(views.Plain, looked)
	}
	return text.And(views.Plain, " ").And(views.Accent, keymap.Key(keymap.ReadOn)).And(views.Dim, " looks further.")
}

func (w *historyWalk) trouble() views.Text {
	problem := w.problem
	if w.search == nil {
		problem = w.on.Directory().Problem
	}
	switch {
	case problem != "":
		return views.Warn.Of("▲ The read failed, so this may be incomplete. ").And(views.Plain, problem)
	case w.gap:
		return views.Warn.Of("▲ This may be incomplete: the runtime stopped at approvals that you cannot read.")
	}
	return nil
}
