package tui

import (
	"slices"
	"strings"
	"time"

	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/internal/lists"
	"signoff/views"
)

// sentBatch is a batch with the deployment that it went to.
type sentBatch struct {
	*journal.Batch
	on *deployment.Live
}

// batchKey identifies a batch across its readings.
type batchKey struct {
	on *deployment.Live
	id string
}

func (b sentBatch) key() batchKey { return batchKey{b.on, b.ID} }

// running reports whether it waits to be sent, or has several items and is not through them yet.
func (b sentBatch) running() bool { return b.Waits() || b.Remaining() > 0 && len(b.Items) > 1 }

// named gives a single decision the name of what it acts on, which the journal does not keep.
func (b sentBatch) named() *journal.Batch {
	entry := b.on.Decided(b.Items[0].ApprovalID)
	if len(b.Items) > 1 || entry == nil {
		return b.Batch
	}
	batch, item := *b.Batch, b.Items[0]
	item.Phrase = strings.Replace(item.Phrase, entry.Phrase(), entry.Name(), 1)
	batch.Items = []journal.Item{item}
	return &batch
}

// offers reports whether the row's latest attempt is in this batch, and can safely be tried again.
func (b sentBatch) offers(row *inbox.Row) bool {
	attempt := row.Attempt
	return row.Source == b.on.Source && !row.Gone() && attempt.Item != nil && attempt.Batch.ID == b.ID && attempt.Offered()
}

func (b sentBatch) offersRetry(in *inbox.Inbox) bool {
	return b.Remaining() == 0 && slices.ContainsFunc(b.Items, func(item journal.Item) bool {
		row := in.Row(inbox.Key{Source: b.on.Source, ID: item.ApprovalID})
		return row != nil && b.offers(row)
	})
}

// attention is how far a batch has been brought to the person's notice.
type attention uint8

const (
	// unannounced is a batch that had ended, and been seen, before this start.
	unannounced attention = iota
	onShow
	dismissed
)

// batchNote is what the log knows of a batch beyond the journal.
type batchNote struct {
	attention attention
	// step numbers the step that sent it, which may have sent one to another deployment too. It is 0 if not known.
	step int
	// confirmed is that step, for as long as the batch can be taken back.
	confirmed *step
	// troubled counts its items that went wrong. A call can fail long after its approval.
	troubled int
	// endedAt is when it was first seen to be over.
	endedAt time.Time
}

// batchLog is every deployment's batches, oldest first, and which of them the status lines still tell of.
type batchLog struct {
	batches []sentBatch
	notes   map[batchKey]batchNote
	steps   int
}

func (l *batchLog) track(deployments []*deployment.Live) {
	l.batches = nil
	notes := map[batchKey]batchNote{}
	for _, d := range deployments {
		for _, batch := range d.Batches() {
			sent := sentBatch{batch, d}
			note, known := l.notes[sent.key()]
			news := batch.Interrupted || batch.Unsettled() || d.StartedHere(batch)
			troubled := lists.Count(batch.Items, func(item journal.Item) bool { return item.Troubled() })
			if batch.Live || note.attention == unannounced && news || known && troubled > note.troubled {
				note.attention = onShow
			}
			note.troubled = troubled
			if !batch.Live {
				note.confirmed = nil
			}
			if !batch.Live && note.endedAt.IsZero() {
				note.endedAt = time.Now()
			}
			if batch.Interrupted && !batch.Troubled() {
				d.Engine().Acknowledge(batch.ID)
			}
			notes[sent.key()] = note
			l.batches = append(l.batches, sent)
		}
	}
	l.notes = notes
	slices.SortStableFunc(l.batches, func(a, b sentBatch) int { return a.StartedAt.Compare(b.StartedAt) })
}

func (l *batchLog) onShow(batch sentBatch) bool { return l.notes[batch.key()].attention == onShow }

// joinStep notes that one step sent these batches.
func (l *batchLog) joinStep(confirmed *step, keys []batchKey) {
	l.steps++
	for _, key := range keys {
		note := l.notes[key]
		note.step = l.steps
		note.confirmed = confirmed
		l.notes[key] = note
	}
}

func (l *batchLog) sameStep(a, b sentBatch) bool {
	step := l.notes[a.key()].step
	return a.key() == b.key() || step != 0 && step == l.notes[b.key()].step
}

// where gives the batches that keep accepts.
func (l *batchLog) where(keep func(sentBatch) bool) []sentBatch { return lists.Filter(l.batches, keep) }

// dismiss clears the finished batches from the status lines, and reports whether there were any.
func (l *batchLog) dismiss() bool {
	finished := l.where(func(batch sentBatch) bool { return l.onShow(batch) && !batch.Live })
	for _, batch := range finished {
		l.dismissOne(batch)
	}
	return slices.ContainsFunc(finished, func(batch sentBatch) bool { return !l.lapsed(batch) })
}

// lapsed reports whether a batch went well, and has been told of for long enough.
func (l *batchLog) lapsed(batch sentBatch) bool {
	return !batch.Live && !batch.Troubled() && time.Since(l.notes[batch.key()].endedAt) > successLife
}

func (l *batchLog) dismissOne(batch sentBatch) {
	note := l.notes[batch.key()]
	note.attention = dismissed
	l.notes[batch.key()] = note
	batch.on.Engine().Acknowledge(batch.ID)
}

// stop ends each of the batches that still runs after its current decision.
func (l *batchLog) stop(batches []sentBatch) action {
	running := lists.Filter(batches, func(batch sentBatch) bool { return batch.Remaining() > 0 })
	if len(running) == 0 {
		return say(views.Dim, "No batch is running.")
	}
	for _, batch := range running {
		batch.on.Engine().Stop(batch.ID)
	}
	return nil
}

// inFlight is the batches that this process still works on.
func (l *batchLog) inFlight() []sentBatch {
	return l.where(func(batch sentBatch) bool { return batch.Live && !batch.Elsewhere })
}
