package feed

import (
	"bytes"
	"context"
	"slices"

	"signoff/client"
	"signoff/internal/inbox"
)

// MaxLimit is the most open approvals that a read holds.
const MaxLimit = 10_000

// Want is what a poll should find.
type Want struct {
	Limit  int
	Filter inbox.Filter
	Viewer inbox.Viewer
}

// poll is one read of what waits.
type poll struct {
	*Feed
	held     map[string]*inbox.Entry
	entries  []*inbox.Entry
	progress func(inbox.Reading)
	requests int
}

// walk is one pass through the list, in one order and with one filter.
type walk struct {
	*client.ApprovalPager
	ids []string
	// ordered is false for a runtime before 0.1.6, which lists newest first and ignores assignedTo.
	ordered bool
	trimmed bool
}

func (w *walk) whole() bool { return w.Done() && !w.Gap() && !w.trimmed }

// Poll reads what waits. On the first poll, progress gets each page as it comes.
// With an error comes a Partial reading of what was read before it.
func (f *Feed) Poll(ctx context.Context, want Want, progress func(inbox.Reading)) (inbox.Reading, error) {
	p := &poll{Feed: f, held: make(map[string]*inbox.Entry, len(f.polled))}
	if f.polled == nil {
		p.progress = progress
	}
	var reading inbox.Reading
	coverage, err := p.readOpen(ctx, want.Limit)
	aboveTier := want.Viewer.TenantAdmin && want.Viewer.Below(want.Filter.Tier)
	if err == nil && (aboveTier || coverage != inbox.Complete && want.Filter.Remote() && !want.Viewer.Below(want.Filter.Tier)) {
		filtered := p.start(want.Filter.Query(), client.OldestFirst)
		if err = p.read(ctx, filtered, want.Limit, nil); filtered.whole() {
			reading.Covers = want.Filter
		}
	}
	if reading.Entries = p.entries; err == nil {
		reading.Coverage, f.polled = coverage, p.held
	}
	return reading, err
}

// readOpen takes one request while up to a page is open. That request goes newest first, because
// oldest first the runtime can stop at a run of hidden approvals and claim that there are no more.
func (p *poll) readOpen(ctx context.Context, limit int) (inbox.Coverage, error) {
	oldest, newest := p.start(client.Query{}, client.OldestFirst), p.start(client.Query{}, client.NewestFirst)
	if p.polled == nil {
		// The rows that the first frame shows come after one round trip.
		if err := p.page(ctx, oldest, limit); err != nil {
			return inbox.Partial, err
		}
	}
	if err := p.page(ctx, newest, client.PageSize); err != nil {
		return inbox.Partial, err
	}
	if !newest.ordered {
		// The oldest are on such a runtime's last page.
		err := p.read(ctx, newest, MaxLimit, nil)
		if newest.whole() {
			return inbox.Complete, err
		}
		return inbox.Gap, err
	}
	if newest.whole() {
		return inbox.Complete, nil
	}

	met := func() bool { return len(oldest.ids) > 0 && slices.Contains(newest.ids, oldest.ids[len(oldest.ids)-1]) }
	if err := p.read(ctx, oldest, limit, met); err != nil {
		return inbox.Partial, err
	}
	crossed := slices.ContainsFunc(newest.ids, func(id string) bool { return slices.Contains(oldest.ids, id) })
	if crossed || len(newest.ids) == 0 && !newest.Gap() && oldest.whole() {
		return inbox.Complete, nil
	}
	err := p.read(ctx, p.start(client.Query{AssignedToMe: true}, client.OldestFirst), MaxLimit, nil)
	if len(oldest.ids) >= limit {
		return inbox.OverLimit, err
	}
	return inbox.Gap, err
}

func (p *poll) start(query client.Query, order client.Order) *walk {
	query.Statuses, query.Order = client.OpenStatuses, order
	return &walk{ApprovalPager: p.api.Approvals(query)}
}

func (p *poll) read(ctx context.Context, w *walk, limit int, enough func() bool) error {
	for !w.Done() && len(w.ids) < limit && (enough == nil || !enough()) {
		if err := p.page(ctx, w, limit); err != nil {
			return err
		}
	}
	return nil
}

func (p *poll) page(ctx context.Context, w *walk, limit int) error {
	page, err := p.nextPage(ctx, w.ApprovalPager, p.requests > 0)
	p.requests++
	if err != nil {
		return err
	}
	w.ordered = page.Order != ""
	if page.Order != client.OldestFirst {
		// Approvals of one millisecond then reach the inbox in the order they were made.
		slices.Reverse(page.Data)
	} else if room := limit - len(w.ids); len(page.Data) > room {
		page.Data, w.trimmed = page.Data[:room], true
	}
	before := len(p.entries)
	for _, approval := range page.Data {
		w.ids = append(w.ids, approval.ID)
		p.hold(approval)
	}
	if p.progress != nil && w.ordered && len(p.entries) > before {
		p.progress(inbox.Reading{Entries: slices.Clone(p.entries[before:])})
	}
	return nil
}

func (p *poll) hold(approval client.Approval) {
	if p.held[approval.ID] != nil {
		return
	}
	entry := p.polled[approval.ID]
	if entry == nil || !bytes.Equal(entry.Wire, approval.Wire) {
		entry = inbox.NewEntry(&approval)
	}
	p.held[approval.ID] = entry
	p.entries = append(p.entries, entry)
}
