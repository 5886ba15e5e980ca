package deployment

import (
	"context"
	"maps"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/internal/loop"
	"signoff/internal/query"
)

// lately is how long the viewer's decisions count as just made, unless this Inbox made them.
const lately = 24 * time.Hour

// ownDecisions keeps what the viewer has just decided in History. The API lists by the time of asking,
// so a fresh decision on an old approval can be on any page.
type ownDecisions struct {
	// read outlasts the list, so that each is read once. It has nil for one that cannot be read.
	read    map[string]*approval.Entry
	reading bool
	problem string
}

// addOwnDecisions adds the viewer's latest decisions that the pages did not bring.
func (h *History) addOwnDecisions(w *Walk) {
	own, source := &w.own, w.On.Source
	filter, passes := source.Narrow(h.list.Filter())
	if !passes || own.reading {
		return
	}
	known, unread := own.lacking(w.On, h.list)
	if len(known) > 0 {
		h.add(source, known)
	}
	if len(unread) == 0 || own.problem != "" {
		return
	}
	own.reading = true
	yours := client.Query{Statuses: client.ClosedStatuses, Order: client.NewestFirst, DecidedByMe: true}
	search := w.On.feed.Search(yours, source.Viewer).For(filter)
	read := func(ctx context.Context) ([]*approval.Entry, error) {
		return search.ByID(ctx, unread, client.Transient)
	}
	loop.Run(w.On.loop, read, func(entries []*approval.Entry, err error) {
		own.reading = false
		if err != nil {
			own.problem = client.Explain(err)
		}
		for i, entry := range entries {
			if entry != nil || err == nil {
				own.read[unread[i]] = entry
			}
		}
		h.addOwnDecisions(w)
		w.On.tell(Event{})
	})
}

// lacking sorts the latest decisions that a list lacks into those that have been read and those that have not.
func (o *ownDecisions) lacking(d *Live, list *inbox.List) (known []*approval.Entry, unread []string) {
	for _, batch := range slices.Backward(d.Batches()) {
		if time.Since(batch.StartedAt) > lately && !d.StartedHere(batch) {
			continue
		}
		for _, item := range batch.Items {
			if item.Outcome != journal.Recorded || list.Row(inbox.Key{Source: d.Source, ID: item.ApprovalID}) != nil {
				continue
			}
			entry, read := o.read[item.ApprovalID]
			switch {
			case !read || entry != nil && !query.Answers(entry, list.Filter().Search):
				unread = append(unread, item.ApprovalID)
			case entry != nil:
				known = append(known, entry)
			}
		}
	}
	return known, unread
}

// refresh forgets a failure, and the decisions whose call had not ended when they were read.
func (o *ownDecisions) refresh() {
	o.problem = ""
	maps.DeleteFunc(o.read, func(_ string, entry *approval.Entry) bool {
		return entry != nil && approval.FateOf(entry.Approval).Open
	})
}
