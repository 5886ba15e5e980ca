package feed

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/crash"
	"signoff/internal/journal"
	"signoff/internal/lists"
	"signoff/internal/query"
)

// This file reads what findings need: history and conversations. On Kindgi these come out of the tenant's
// rate limit, so each is read once, within bounds, and never while a decision or a poll could want the turn.

const (
	// historyPages and rejectionPages bound the first read of history. Rejections are rare, so they reach further back.
	historyPages   = 3
	rejectionPages = 1
	// waitingPages bounds what a command reads to learn whether the same call waits again.
	waitingPages = 10
	// scanBytes ends any of those reads early.
	scanBytes = 16 << 20
	// departedPerRound is how many calls that left are read on their own in one round.
	departedPerRound = 3

	// On Kindgi so many conversations are read in one window. signoff's own runtime has no rate limit.
	conversationsPerWindow = 20
	conversationWindow     = 15 * time.Second
	conversationsPerRound  = 50

	// examineTime is the longest that a command waits for findings.
	examineTime = 5 * time.Second
)

// Focus is what Inspect has to know of the person at the Inbox.
type Focus struct {
	Viewer approval.Viewer
	Names  approval.Names
	// Batches is the viewer's decisions. Nothing is read while one is on its way.
	Batches []*journal.Batch
	// First is the ids of an open step's targets, whose conversations are read before the others.
	First []string
}

// quota counts the conversations that were read in the present window.
type quota struct {
	since time.Time
	used  int
}

// take grants up to so many reads.
func (q *quota) take(wanted int) int {
	if time.Since(q.since) >= conversationWindow {
		*q = quota{since: time.Now()}
	}
	granted := min(wanted, conversationsPerWindow-q.used)
	q.used += granted
	return granted
}

// Inspect does one short round of reading for the calls of the latest poll, and gives that poll's entries
// with their findings. With more, call it again at once. Rounds must not overlap.
func (f *Feed) Inspect(ctx context.Context, focus Focus) (entries []*approval.Entry, more bool) {
	last := f.last.Load()
	if last == nil || !focus.Viewer.Known {
		return nil, false
	}
	f.known.identify(focus.Viewer, focus.Names)
	f.known.learnOwn(focus.Batches, f.api.Now())
	sending := slices.ContainsFunc(focus.Batches, (*journal.Batch).OnItsWay)
	if !sending && f.mayRead() {
		more = f.inspectRound(ctx, last.Entries, focus)
	}
	return f.annotateLast().Entries, more
}

func (f *Feed) mayRead() bool { return !time.Now().Before(f.ContextAllowedAt()) }

// annotateLast brings the findings of the latest poll's entries up to date, and gives that poll's reading.
func (f *Feed) annotateLast() query.Reading {
	for {
		last := f.last.Load()
		next := *last
		next.Entries = f.known.annotate(last.Entries, f.api.Now())
		if f.last.CompareAndSwap(last, &next) {
			return next.Reading
		}
	}
}

func (f *Feed) inspectRound(ctx context.Context, entries []*approval.Entry, focus Focus) (more bool) {
	due, first := f.known.historyDue(entries)
	// What history shows is handed out before any conversation is waited for.
	if due && f.readHistory(ctx, entries, first) == nil {
		return true
	}
	// History goes by when a call was asked, so it can lack an old one that was only just decided.
	for _, id := range f.known.toReadBack(departedPerRound) {
		_, err := f.Entry(ctx, id)
		if !client.Transient(err) {
			f.known.giveUp(id)
		}
	}

	unchecked := f.known.unchecked(entries)
	rank := make(map[string]int, len(focus.First))
	for _, id := range focus.First {
		rank[id] = -1
	}
	slices.SortStableFunc(unchecked, func(a, b *approval.Entry) int {
		return cmp.Or(cmp.Compare(rank[a.ID], rank[b.ID]), a.CreatedAt.Compare(b.CreatedAt))
	})
	groups := byConversation(unchecked)
	// Each round goes over every entry, so a long list gets longer rounds.
	const mostRounds = 20
	granted := min(len(groups), max(conversationsPerRound, len(entries)/mostRounds))
	if !focus.Viewer.TellsChanges {
		granted = f.quota.take(granted)
	}
	err := f.checkConversations(ctx, groups[:granted])
	return err == nil && focus.Viewer.TellsChanges && granted < len(groups)
}

// readHistory reads the latest decisions. After the first time it stops at the first page that has a known one.
func (f *Feed) readHistory(ctx context.Context, entries []*approval.Entry, first bool) error {
	caughtUp := false
	// There can be any number of pages of what rules decide.
	apiQuery := client.Query{DecidedByPeople: f.known.listsByPeople()}
	learn := func(e *approval.Entry) bool {
		caughtUp = caughtUp || !first && f.known.isDecided(e.ID)
		f.known.learn(e)
		return !caughtUp
	}
	apiQuery.Statuses = []client.Status{client.Approved, client.Rejected}
	all, err := f.scan(ctx, apiQuery, historyPages, learn)
	if err == nil && first && !all {
		apiQuery.Statuses = []client.Status{client.Rejected}
		_, err = f.scan(ctx, apiQuery, rejectionPages, learn)
	}
	f.known.historyRead(entries, err)
	return err
}

// scan shows visit the newest approvals, and reports whether those were all.
// It ends after a page on which visit last said false.
func (f *Feed) scan(
	ctx context.Context, apiQuery client.Query, pages int, visit func(*approval.Entry) (goOn bool),
) (all bool, err error) {
	apiQuery.Order = client.NewestFirst
	search := f.Search(apiQuery, approval.Viewer{})
	bytes, goOn := 0, true
	withinBounds := func(int) bool { return goOn && search.pages < pages && bytes < scanBytes }
	_, err = search.readWhile(ctx, withinBounds, func(e *approval.Entry) bool {
		bytes += e.Size
		goOn = visit(e)
		return false
	})
	return err == nil && search.Done() && !search.Gap(), err
}

// Examine gives entries with their findings, for a command that shows them once.
// What it cannot read within a few seconds is named in their Unchecked.
func (f *Feed) Examine(
	ctx context.Context, entries []*approval.Entry, viewer approval.Viewer, names approval.Names,
) []*approval.Entry {
	ctx, cancel := context.WithTimeout(ctx, examineTime)
	defer cancel()
	most := len(entries)
	if !viewer.TellsChanges {
		most = conversationsPerRound
	}
	f.known.identify(viewer, names)
	examined, _ := f.examine(ctx, entries, most) // each entry says what it was not checked against
	return examined
}

// examine reads what waits, history and up to so many conversations, all at once.
func (f *Feed) examine(ctx context.Context, entries []*approval.Entry, conversations int) ([]*approval.Entry, error) {
	if !slices.ContainsFunc(entries, (*approval.Entry).IsCall) {
		return entries, nil
	}
	var waiting []*approval.Entry
	var allWaiting bool
	var waitingErr, historyErr error
	var reading sync.WaitGroup
	reading.Go(func() {
		defer crash.Guard()
		open := client.Query{Statuses: client.OpenStatuses}
		allWaiting, waitingErr = f.scan(ctx, open, waitingPages, func(e *approval.Entry) bool {
			waiting = append(waiting, e)
			return true
		})
	})
	reading.Go(crash.Guarded(func() { historyErr = f.readHistory(ctx, entries, true) }))
	groups := byConversation(f.known.unchecked(entries))
	err := f.checkConversations(ctx, groups[:min(len(groups), conversations)])
	reading.Wait()

	// The entries themselves may be older than what was read.
	waiting = lists.Distinct(slices.Concat(entries, waiting), func(e *approval.Entry) string { return e.ID })
	waiting = slices.DeleteFunc(waiting, func(e *approval.Entry) bool { return e.Status.Closed() })
	f.known.setWaiting(waiting, allWaiting)
	return f.known.annotate(entries, f.api.Now()), cmp.Or(err, waitingErr, historyErr)
}
