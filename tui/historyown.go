package tui

import (
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/internal/query"
	"signoff/views"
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

// lacking sorts the latest decisions that a list lacks into those that have been read and those that have not.
func (o *ownDecisions) lacking(d *deployment.Live, list *inbox.List) (known []*approval.Entry, unread []string) {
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

func (o *ownDecisions) note(asked []string, entries []*approval.Entry, err error) {
	o.reading = false
	if err != nil {
		o.problem = client.Explain(err)
		asked = nil
	}
	for _, id := range asked {
		o.read[id] = nil
	}
	for _, entry := range entries {
		o.read[entry.ID] = entry
	}
}

// refresh forgets a failure, and the decisions whose call had not ended when they were read.
func (o *ownDecisions) refresh() {
	o.problem = ""
	for id, entry := range o.read {
		if entry != nil && approval.FateOf(entry.Approval).Open {
			delete(o.read, id)
		}
	}
}

func (o *ownDecisions) trouble() views.Text {
	if o.problem == "" {
		return nil
	}
	return views.Warn.Of("▲ Some of your latest decisions could not be read. ").And(views.Plain, o.problem)
}
