package tui

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"signoff/internal/decide"
	"signoff/internal/inbox"
	"signoff/views"
)

const (
	// trackGap keeps a fast batch from taking all the time between two keys.
	trackGap    = 15 * time.Millisecond
	keptEntries = 2000
)

// writes joins the decision engine to the screen.
type writes struct {
	m *model
	// engine is nil until the viewer is known. It is atomic because the exit may not wait for Update.
	engine atomic.Pointer[decide.Engine]
	drafts *drafts

	batches []*inbox.Batch
	// told holds true for the batches in the status lines, and false for those that were cleared from it.
	told map[string]bool
	// entries is what was decided since the start, since the journal keeps no arguments.
	entries            map[string]*inbox.Entry
	startedAt          time.Time
	settling, counting bool
}

func newWrites(m *model) *writes {
	failed := func(err error) {
		m.send(apply(func() { m.flash(views.Bad, "Your draft could not be saved: "+err.Error()) }))
	}
	return &writes{m: m, drafts: newDrafts(failed), told: map[string]bool{}, entries: map[string]*inbox.Entry{}, startedAt: time.Now()}
}

func (w *writes) identify(viewer inbox.Viewer, names inbox.Names) {
	if !viewer.Known {
		return
	}
	if engine := w.engine.Load(); engine != nil {
		engine.Identify(viewer, names)
		return
	}
	dir := w.m.JournalDir(viewer)
	engine := decide.Open(w.m.ctx, w.m.API, dir, viewer)
	engine.Identify(viewer, names)
	w.engine.Store(engine)
	w.drafts.keepIn(decide.DraftsIn(dir))
	go func() {
		for {
			select {
			case <-engine.Changed():
				w.m.send(apply(w.track))
				time.Sleep(trackGap)
			case <-w.m.ctx.Done():
				return
			}
		}
	}()
	w.settle()
}

// settle reads what other processes journalled, and then what became of decisions that are not known.
func (w *writes) settle() {
	engine := w.engine.Load()
	if engine == nil || w.settling {
		return
	}
	w.settling = true
	stillOpen := map[string]bool{}
	for _, row := range w.m.inbox.All() {
		if row.Attempt.Unsettled() && w.m.inbox.Listed(row) {
			stillOpen[row.ID] = true
		}
	}
	background(w.m, func(ctx context.Context) (struct{}, error) {
		err := engine.Refresh()
		engine.Settle(ctx, stillOpen)
		return struct{}{}, err
	}, func(_ struct{}, err error) {
		if w.settling = false; err != nil {
			w.m.flash(views.Bad, "No decision can be sent, as signoff cannot "+err.Error())
		}
	})
}

// refresh reads the journal now, so that a step does not offer what another process has claimed.
func (w *writes) refresh() {
	if engine := w.engine.Load(); engine != nil && engine.Refresh() == nil {
		w.track()
	}
}

func (w *writes) learn(entry *inbox.Entry) {
	if engine := w.engine.Load(); engine != nil {
		engine.Learn(entry.Approval)
	}
}

func (w *writes) track() {
	m, engine := w.m, w.engine.Load()
	w.batches = engine.Batches()
	m.inbox.Track(w.batches)
	limited := false
	for _, batch := range w.batches {
		if _, known := w.told[batch.ID]; batch.Live || !known && (batch.Interrupted || batch.Unsettled() || batch.StartedAt.After(w.startedAt)) {
			w.told[batch.ID] = true
		}
		if batch.Interrupted && !batch.Troubled() {
			w.acknowledge(batch)
		}
		limited = limited || batch.Live && batch.Count(inbox.Limited) > 0
	}
	if len(w.told) > 2*len(w.batches) {
		told := map[string]bool{}
		for _, batch := range w.batches {
			if shown, known := w.told[batch.ID]; known {
				told[batch.ID] = shown
			}
		}
		w.told = told
	}
	if limited && !w.counting {
		w.counting = true
		m.after(time.Second/2, func() {
			w.counting = false
			w.track()
		})
	}
	m.tellFollowers()
}

// start hands a confirmed plan to the engine. With an error, nothing was sent.
func (w *writes) start(plan decide.Plan) (batchID string, err error) {
	offering := slices.DeleteFunc(slices.Clone(w.batches), func(b *inbox.Batch) bool { return !w.told[b.ID] || !w.m.offers(b) })
	if batchID, err = w.engine.Load().Start(plan); err != nil {
		return "", err
	}
	if len(w.entries) > keptEntries {
		clear(w.entries)
	}
	for _, target := range plan.Targets {
		w.entries[target.ID] = target.Entry
	}
	w.track()
	// A batch whose failures have all been taken up again asks for nothing more.
	for _, batch := range offering {
		if !w.m.offers(batch) && !batch.Unsettled() {
			w.told[batch.ID] = false
			w.acknowledge(batch)
		}
	}
	return batchID, nil
}

// stop stops one batch, or every one that runs.
func (w *writes) stop(batchID string) {
	stopped := false
	for _, batch := range w.batches {
		if batch.Remaining() > 0 && (batchID == "" || batchID == batch.ID) {
			stopped = true
			if err := w.engine.Load().Stop(batch.ID); err != nil {
				w.m.flash(views.Bad, "The batch goes on, as signoff could not "+err.Error())
			}
		}
	}
	if !stopped {
		w.m.flash(views.Dim, "No batch is running.")
	}
}

// inFlight is the ids of the batches that this process still works on.
func (w *writes) inFlight() (ids []string) {
	for _, batch := range w.batches {
		if batch.Live && !batch.Elsewhere {
			ids = append(ids, batch.ID)
		}
	}
	return ids
}

func (w *writes) acknowledge(batch *inbox.Batch) {
	_ = w.engine.Load().Acknowledge(batch.ID) // if this is lost, the next start tells it once more
}

// close ends all sending, and gives the batches that are left unsettled or cut short.
func (w *writes) close() []*inbox.Batch {
	engine := w.engine.Load()
	if engine == nil {
		return nil
	}
	engine.Close()
	return slices.DeleteFunc(engine.Batches(), func(b *inbox.Batch) bool {
		return b.Elsewhere || !b.Unsettled() && (!b.Interrupted || b.StartedAt.Before(w.startedAt) || !b.Troubled())
	})
}
