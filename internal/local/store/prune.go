package store

import (
	"context"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"signoff/internal/loop"
)

const (
	// A prune holds the write lock for pruneTurn at a time. Its pause is longer than SQLite's between two tries for it.
	pruneTurn  = 250 * time.Millisecond
	prunePause = 120 * time.Millisecond
	// pruneInterval is how often a store is pruned by itself.
	pruneInterval = 24 * time.Hour
)

// Pruned is what a prune removed, or would remove.
type Pruned struct {
	Before        time.Time `json:"before"`
	Conversations int       `json:"conversations"`
	// Calls is those that a rule or a standing approval decided.
	Calls int `json:"calls"`
	// Edits is the requests that lose the lines of their files.
	Edits    int `json:"edits,omitempty"`
	Sessions int `json:"sessions,omitempty"`
}

func (p Pruned) String() string {
	text := fmt.Sprintf("conversations: %d, calls that rules decided: %d", p.Conversations, p.Calls)
	if p.Edits > 0 {
		text += fmt.Sprintf(", edits' lines of files: %d", p.Edits)
	}
	if p.Sessions > 0 {
		text += fmt.Sprintf(", sessions: %d", p.Sessions)
	}
	return text
}

// prunable is the ids of what can go. All of it is closed for good, so the list stays true while a prune works on it.
type prunable struct {
	conversations, edits, calls []string
	// sessions is only a count, since one may report again meanwhile.
	sessions int
}

// oldSession is true of a session that was last reported before ?1, or had left the list by ?2.
const oldSession = `(heard_at < ?1 OR ends_at <= ?2)`

// inUse is true of an approval that is open, or that anything has happened to since ?1.
const inUse = `(open OR EXISTS (SELECT 1 FROM events WHERE events.chain_id = approvals.chain_id AND at >= ?1))`

func (s *Store) findPrunable(ctx context.Context, before time.Time) (old prunable, err error) {
	const conversations = `
		SELECT conversation_id FROM approvals JOIN conversations ON conversations.id = conversation_id
		WHERE passages NOT NULL GROUP BY 1 HAVING NOT max(created_at >= ?1 OR ` + inUse + `)`
	// A lease that still runs is the wait for a call's result.
	const calls = `
		SELECT approvals.id, doc FROM approvals JOIN requests ON requests.id = run_id
		WHERE created_at < ?1 AND decided_by = ?2 AND lease_ends IS NULL AND NOT ` + inUse
	const edits = `SELECT id FROM approvals WHERE created_at < ?1 AND has_excerpts AND NOT ` + inUse
	err = s.View(ctx, func(tx *Tx) error {
		old.conversations = column[string](tx, conversations, before.UnixMicro())
		old.edits = column[string](tx, edits, before.UnixMicro())
		const sessions = `SELECT count(*) FROM sessions WHERE ` + oldSession
		old.sessions, _ = one[int](tx, sessions, before.UnixMicro(), tx.Now.UnixMicro())
		var id string
		var doc []byte
		for range tx.rows(calls, []any{before.UnixMicro(), noReviewer}, &id, &doc) {
			// A key must go on finding its answer, or the same call would be judged a second time.
			if !gjson.GetBytes(tx.unpack(doc), "signoff.durable").Bool() {
				old.calls = append(old.calls, id)
			}
			if ctx.Err() != nil {
				break
			}
		}
		return ctx.Err()
	})
	return old, err
}

// Prunable counts what Prune would remove.
func (s *Store) Prunable(ctx context.Context, before time.Time) (Pruned, error) {
	old, err := s.findPrunable(ctx, before)
	return Pruned{
		Before: before.UTC(), Conversations: len(old.conversations), Edits: len(old.edits), Calls: len(old.calls),
		Sessions: old.sessions,
	}, err
}

// Prune removes the conversations, files' lines and calls that rules decided, of requests that ended before a time.
// It says what it removed after an error too, and the next prune finishes the work. by is who the audit trail names.
func (s *Store) Prune(ctx context.Context, before time.Time, by string) (Pruned, error) {
	progress := pruneProgress{removed: Pruned{Before: before.UTC()}}
	var err error
	progress.left, err = s.findPrunable(ctx, before)
	for err == nil && !progress.done() {
		next := progress
		err = s.Update(ctx, func(tx *Tx) error {
			tx.pruneSome(&next, by)
			return nil
		})
		if err == nil {
			progress = next
		}
		if err == nil && !progress.done() {
			loop.Sleep(ctx, prunePause)
			err = ctx.Err()
		}
	}
	if err == nil {
		err = s.finishPrune(ctx)
	}
	return progress.removed, err
}

// PruneIfDue is Prune for what is older than an age, unless a prune has finished within a day.
func (s *Store) PruneIfDue(ctx context.Context, age time.Duration, by string) (Pruned, error) {
	now := s.clock.now()
	due := false
	err := s.Peek(ctx, func(tx *Tx) error {
		const query = `SELECT unfinished > 0 OR finished_at NOT BETWEEN ? AND ? FROM pruning`
		due, _ = one[bool](tx, query, now.Add(-pruneInterval).UnixMicro(), now.UnixMicro())
		return nil
	})
	if err != nil || !due {
		return Pruned{}, err
	}
	return s.Prune(ctx, now.Add(-age), by)
}

// pruneProgress is how far a prune has come.
type pruneProgress struct {
	left    prunable
	removed Pruned
	// event is the position of its audit event, or 0.
	event int64
}

func (p pruneProgress) done() bool {
	return len(p.left.conversations)+len(p.left.edits)+len(p.left.calls)+p.left.sessions == 0
}

// pruneSome works for one turn. It brings the audit event up to date, so that this is true wherever the prune stops.
func (tx *Tx) pruneSome(p *pruneProgress, by string) {
	if p.event == 0 {
		// The event comes first, so that no position in the trail is ever used twice.
		tx.record(Event{})
		p.event, _ = one[int64](tx, `SELECT max(id) FROM events`)
	}
	if p.left.sessions > 0 {
		const remove = `DELETE FROM sessions WHERE ` + oldSession
		p.removed.Sessions = int(tx.exec(remove, p.removed.Before.UnixMicro(), tx.Now.UnixMicro()))
		p.left.sessions, tx.announced = 0, true
	}
	for start := time.Now(); !p.done() && time.Since(start) < pruneTurn; {
		if ids := p.left.conversations; len(ids) > 0 {
			p.removed.Conversations += tx.removeConversation(ids[0])
			p.left.conversations = ids[1:]
		} else if ids := p.left.edits; len(ids) > 0 {
			p.removed.Edits += tx.removeExcerpts(ids[0])
			p.left.edits = ids[1:]
		} else {
			p.removed.Calls += tx.removeCall(p.left.calls[0])
			p.left.calls = p.left.calls[1:]
		}
	}
	event := Event{
		At: tx.Now, Kind: EventPrune, Outcome: "removed", ActorName: by, About: p.removed.String(),
		Rationale: "From before " + p.removed.Before.Format(time.RFC3339), Pruned: &p.removed,
	}
	tx.exec(`UPDATE events SET at = ?, doc = ? WHERE id = ?`, tx.Now.UnixMicro(), tx.packed(event), p.event)
	tx.exec(`UPDATE pruning SET unfinished = unfinished + 1`)
}

// removeConversation keeps the record that there was one. It counts 0 if another prune was quicker.
func (tx *Tx) removeConversation(id string) (count int) {
	conversation := document[Conversation](tx, `SELECT doc FROM conversations WHERE id = ? AND passages NOT NULL`, id)
	if conversation == nil {
		return 0
	}
	conversation.RemovedAt = tx.Now
	return int(tx.exec(`UPDATE conversations SET passages = NULL, doc = ? WHERE id = ?`, tx.packed(conversation), id))
}

// removeCall counts 0 if another prune was quicker.
func (tx *Tx) removeCall(approvalID string) (count int) {
	runID, found := one[string](tx, `DELETE FROM approvals WHERE id = ? RETURNING run_id`, approvalID)
	if !found {
		return 0
	}
	tx.exec(`DELETE FROM events WHERE chain_id = ?`, approvalID)
	tx.exec(`DELETE FROM changes WHERE approval_id = ?`, approvalID)
	tx.exec(`DELETE FROM requests WHERE id = ?`, runID)
	tx.exec(`DELETE FROM runs WHERE id = ?`, runID)
	tx.exec(`DELETE FROM journal WHERE run_id = ?`, runID)
	return 1
}

// finishPrune deletes what nothing refers to any more, and overwrites all that this prune or an earlier one removed.
func (s *Store) finishPrune(ctx context.Context) error {
	var turns int
	err := s.Update(ctx, func(tx *Tx) error {
		turns, _ = one[int](tx, `SELECT unfinished FROM pruning`)
		if turns > 0 {
			tx.removeUnusedMessages()
			tx.removeOrphanedReplays()
			tx.removeReplayedExcerpts()
			tx.emptyUnusedTools()
		}
		return nil
	})
	if err == nil && turns > 0 {
		err = s.rewrite(ctx, lockWait)
	}
	if err != nil {
		return err
	}
	return s.Update(ctx, func(tx *Tx) error {
		// A higher count is the work of another prune, which is not overwritten yet.
		tx.exec(`UPDATE pruning SET unfinished = 0, finished_at = ? WHERE unfinished = ?`, tx.Now.UnixMicro(), turns)
		return nil
	})
}

// removeUnusedMessages runs under the write lock, so no new request can come to use one meanwhile.
func (tx *Tx) removeUnusedMessages() {
	tx.exec(`DELETE FROM passages WHERE id NOT IN (SELECT value FROM conversations, json_each(conversations.passages))`)
	tx.exec(`DELETE FROM messages WHERE id NOT IN (SELECT value FROM passages, json_each(passages.messages))`)
}
