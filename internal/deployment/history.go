package deployment

import (
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/loop"
	"signoff/internal/query"
)

// History keeps a list of what has closed on some deployments. It reads a page at a time, on request or as a
// filter needs it. Its methods return at once, and an Event follows each read. Call them on the deployments' loop.
type History struct {
	// Walks has one walk for each deployment.
	Walks []*Walk

	list *inbox.List
	add  func(*inbox.Source, []*approval.Entry)
	// everyone is what the viewer has chosen. A search's terms can overrule it.
	everyone bool
}

// NewHistory reads nothing until Reload. add is to put entries in the list.
func NewHistory(on []*Live, list *inbox.List, add func(*inbox.Source, []*approval.Entry)) *History {
	newWalk := func(l *Live) *Walk { return &Walk{On: l, own: ownDecisions{read: map[string]*approval.Entry{}}} }
	return &History{Walks: lists.Map(on, newWalk), list: list, add: add}
}

// historyScope is the part of a search that the runtimes are asked.
type historyScope struct {
	everyone bool
	outcome  client.Status
}

func (h *History) scope() historyScope {
	// A time that is half typed changes nothing that the runtimes are asked.
	terms, _ := h.list.Filter().HistoryTerms(time.Now())
	beyondYours := len(terms.Deciders) > 0 || terms.Outcome == client.Expired
	return historyScope{everyone: !terms.Yours && (h.everyone || beyondYours), outcome: terms.Outcome}
}

// Everyone reports whether the list has everyone's decisions, and not only the viewer's.
func (h *History) Everyone() bool { return h.scope().everyone }

// ToggleEveryone gives false, and changes nothing, if the search says whose decisions are wanted.
func (h *History) ToggleEveryone() bool {
	before := h.scope()
	h.everyone = !h.everyone
	if h.scope() == before {
		h.everyone = !h.everyone
		return false
	}
	h.Reload()
	return true
}

// Reload empties the list, and reads from the latest again.
func (h *History) Reload() {
	for _, w := range h.Walks {
		h.list.Drop(w.On.Source)
		w.On.ReadClock()
		w.own.refresh()
		w.progress = progress{}
		h.begin(w)
	}
}

// SetFilter narrows the list, and reads what it takes to answer the filter.
func (h *History) SetFilter(filter query.Filter) {
	before, scope := h.list.Filter(), h.scope()
	h.list.SetFilter(filter)
	unsearched := slices.ContainsFunc(h.Walks, func(w *Walk) bool {
		return query.Unsearched(h.list.Entries(w.On.Source), filter) > 0
	})
	if unsearched || filter.AsksOtherThan(before) || h.scope() != scope {
		h.Reload()
	} else {
		h.ReadMore(0)
	}
}

// Follow starts a deployment's walk once its viewer is known, and takes in the viewer's decisions as they land.
func (h *History) Follow(event Event) {
	if event.Renamed {
		h.list.Refilter()
	}
	for _, w := range h.Walks {
		switch {
		case w.On != event.From:
		case w.search == nil:
			h.begin(w)
		case event.Tracked && !w.On.sending():
			h.addOwnDecisions(w)
		}
	}
}

// ReadMore reads so many pages of each deployment, and then as many as the filter needs.
func (h *History) ReadMore(pages int) {
	for _, w := range h.Walks {
		h.readPages(w, pages)
	}
}

// Whole reports whether every deployment's history has been read to its end.
func (h *History) Whole() bool {
	return !slices.ContainsFunc(h.Walks, func(w *Walk) bool { return !w.Done || w.Gap })
}

// Reading reports whether more is on its way.
func (h *History) Reading() bool {
	return slices.ContainsFunc(h.Walks, func(w *Walk) bool {
		return w.Reading || w.own.reading || w.search == nil && w.Problem() == ""
	})
}

func (h *History) begin(w *Walk) {
	source := w.On.Source
	if !source.Viewer.Known {
		return
	}
	filter, passes := source.Narrow(h.list.Filter())
	terms, _ := filter.HistoryTerms(source.AsOf)
	asked := client.Query{
		Statuses: terms.Statuses(client.ClosedStatuses), Order: client.NewestFirst, DecidedByMe: !h.Everyone(),
	}
	w.search = w.On.search(Request{Filter: filter, Query: asked}, source.Viewer)
	w.Done = !passes
	h.readPages(w, 1)
}

// terms is zero for a search with a mistake, which no more reading would answer.
func (h *History) terms(w *Walk) query.HistoryTerms {
	terms, err := h.list.Filter().HistoryTerms(w.On.Source.AsOf)
	if err != nil {
		return query.HistoryTerms{}
	}
	return terms
}

// MayLack reports whether more may have closed in the filter's period than a walk has reached.
func (h *History) MayLack(w *Walk) bool {
	since := h.terms(w).Period.Since
	return !since.IsZero() && !w.covers(since)
}

func (h *History) readPages(w *Walk, pages int) {
	search, terms := w.search, h.terms(w)
	if search == nil || w.Reading {
		return
	}
	if w.Done || pages <= 0 && !w.wantsMore(terms, len(h.list.Shown())) {
		h.addOwnDecisions(w)
		w.findPeople(terms.Deciders)
		return
	}
	w.Reading = true
	loop.Run(w.On.loop, search.More, func(entries []*approval.Entry, err error) {
		if w.search != search {
			return // the list was reloaded meanwhile
		}
		w.note(entries, err)
		h.add(w.On.Source, entries)
		if err == nil {
			h.readPages(w, pages-1)
		}
		w.On.tell(Event{})
	})
}
