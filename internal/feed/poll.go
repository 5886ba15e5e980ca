package feed

import (
	"context"
	"slices"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/lists"
	"signoff/internal/loop"
	"signoff/internal/query"
)

// MaxLimit is the most open approvals that a read holds.
const MaxLimit = 10_000

// Want is what a poll should find.
type Want struct {
	Limit  int
	Filter query.Filter
	Viewer approval.Viewer
}

// needsOwnWalk reports whether the runtime has to be asked with the filter, since the plain list lacks what passes it.
func (w Want) needsOwnWalk(coverage query.Coverage) bool {
	if w.Viewer.Below(w.Filter.Tier) {
		return w.Viewer.TenantAdmin
	}
	return coverage != query.Complete && w.Filter.Remote()
}

// snapshot is what a finished poll found. It never changes once made.
type snapshot struct {
	query.Reading
	want Want
	// filtered is true if it includes a walk with the filter.
	filtered bool
	// revision is empty where the runtime cannot say what has changed.
	revision string
	// spare is how many more approvals may come or go before a list past its limit has to be walked again.
	spare int
	// withoutBody counts the entries that lack theirs.
	withoutBody int
}

// poll is one read of what waits.
type poll struct {
	*Feed
	// previous is the last poll's entries, reused while their bytes are the same. It is nil for the first.
	previous map[string]*approval.Entry
	progress func(query.Reading)

	memory   memoryBudget
	byID     map[string]*approval.Entry
	entries  []*approval.Entry
	requests int
	revision string
}

func (f *Feed) newPoll(last *snapshot, want Want) *poll {
	p := &poll{Feed: f, memory: memoryBudget{search: want.Filter.Search}}
	if last != nil {
		p.previous = make(map[string]*approval.Entry, len(last.Entries))
		for _, entry := range last.Entries {
			p.previous[entry.ID] = entry
		}
	}
	p.byID = make(map[string]*approval.Entry, len(p.previous))
	return p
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
func (f *Feed) Poll(ctx context.Context, want Want, progress func(query.Reading)) (query.Reading, error) {
	last := f.last.Load()
	if last.serves(want) {
		next, err := f.update(ctx, last, want)
		if err != nil {
			return query.Reading{}, err
		}
		if next != nil {
			return f.finish(next), nil
		}
	}

	p := f.newPoll(last, want)
	if last == nil {
		p.progress = progress
	}
	next, err := p.readAll(ctx, want)
	if err != nil {
		return query.Reading{Entries: f.known.annotate(p.entries, f.api.Now())}, err
	}
	return f.finish(next), nil
}

func (f *Feed) finish(next *snapshot) query.Reading {
	f.known.setWaiting(next.Entries, next.Coverage == query.Complete)
	next.withoutBody = len(next.Entries) - lists.Count(next.Entries, (*approval.Entry).HasBody)
	f.last.Store(next)
	return f.annotateLast()
}

func (p *poll) readAll(ctx context.Context, want Want) (*snapshot, error) {
	// A long list that changes is read a little past its limit, so that the next changes leave it with enough.
	spare := 0
	if p.previous != nil && want.Viewer.TellsChanges {
		spare = min(want.Limit/5, client.PageSize)
	}
	coverage, err := p.readOpen(ctx, want.Limit+spare)
	if err != nil {
		return nil, err
	}
	next := &snapshot{want: want, filtered: want.needsOwnWalk(coverage), revision: p.revision, spare: spare}
	if next.filtered {
		filtered := p.start(want.Filter.Onto(client.Query{}), client.OldestFirst)
		if err := p.read(ctx, filtered, want.Limit, nil); err != nil {
			return nil, err
		}
		if filtered.whole() {
			next.Covers = want.Filter
		}
	}
	next.Entries, next.Coverage = p.entries, coverage
	return next, nil
}

// readOpen takes one request while up to a page is open. That request goes newest first, because
// oldest first the runtime can stop at a run of hidden approvals and claim that there are no more.
func (p *poll) readOpen(ctx context.Context, limit int) (query.Coverage, error) {
	oldest, newest := p.start(client.Query{}, client.OldestFirst), p.start(client.Query{}, client.NewestFirst)
	if p.previous == nil {
		// The rows that the first frame shows come after one round trip.
		if err := p.page(ctx, oldest, limit); err != nil {
			return query.Partial, err
		}
	}
	if err := p.page(ctx, newest, client.PageSize); err != nil {
		return query.Partial, err
	}
	if !newest.ordered {
		// The oldest are on such a runtime's last page.
		err := p.read(ctx, newest, MaxLimit, nil)
		if newest.whole() {
			return query.Complete, err
		}
		return query.Gap, err
	}
	if newest.whole() {
		return query.Complete, nil
	}

	met := func() bool { return len(oldest.ids) > 0 && slices.Contains(newest.ids, oldest.ids[len(oldest.ids)-1]) }
	if err := p.read(ctx, oldest, limit, met); err != nil {
		return query.Partial, err
	}
	crossed := slices.ContainsFunc(newest.ids, func(id string) bool { return slices.Contains(oldest.ids, id) })
	if crossed || len(newest.ids) == 0 && !newest.Gap() && oldest.whole() {
		return query.Complete, nil
	}
	err := p.read(ctx, p.start(client.Query{AssignedToMe: true}, client.OldestFirst), MaxLimit, nil)
	if len(oldest.ids) >= limit {
		return query.OverLimit, err
	}
	return query.Gap, err
}

func (p *poll) start(apiQuery client.Query, order client.Order) *walk {
	apiQuery.Statuses, apiQuery.Order = client.OpenStatuses, order
	return &walk{ApprovalPager: p.api.Approvals(apiQuery)}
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
	if p.requests == 1 {
		p.revision = page.Revision
	}
	w.ordered = page.Order != ""
	room := limit - len(w.ids)
	if page.Order != client.OldestFirst {
		// Approvals of one millisecond then reach the inbox in the order they were made.
		slices.Reverse(page.Data)
	} else if len(page.Data) > room {
		page.Data, w.trimmed = page.Data[:room], true
	}
	before := len(p.entries)
	for _, entry := range loop.Map(page.Data, p.entryOf) {
		w.ids = append(w.ids, entry.ID)
		p.keep(entry)
	}
	if p.progress != nil && w.ordered && len(p.entries) > before {
		p.progress(query.Reading{Entries: p.known.annotate(p.entries[before:], p.api.Now())})
	}
	return nil
}

// entryOf makes an entry only if neither this poll nor the last has one that will do.
func (p *poll) entryOf(wire client.Approval) *approval.Entry {
	if kept := p.byID[wire.ID]; kept != nil {
		return kept
	}
	entry := p.previous[wire.ID]
	if entry == nil || !entry.MadeFrom(&wire) || p.memory.needsBody(entry) {
		return newEntry(wire)
	}
	return entry
}

func (p *poll) keep(entry *approval.Entry) {
	if p.byID[entry.ID] != nil {
		return
	}
	entry = p.memory.admit(entry)
	p.byID[entry.ID] = entry
	p.entries = append(p.entries, entry)
}
