package store

import (
	"database/sql"
	"slices"
	"time"

	"signoff/client"
)

// shareMessages is the part of the step to format 3 that SQL cannot do. Until then each conversation had copies.
func (tx *Tx) shareMessages() {
	askedAt := map[string]int64{}
	var id string
	var micros int64
	const asked = `SELECT conversation_id, min(created_at) FROM approvals WHERE conversation_id NOT NULL GROUP BY 1`
	for range tx.rows(asked, nil, &id, &micros) {
		askedAt[id] = micros
	}

	for _, id := range column[string](tx, `SELECT id FROM conversations ORDER BY rowid`) {
		conversation, err := tx.Conversation(id)
		if err != nil {
			tx.check(err)
			return
		}
		const copies = `SELECT doc FROM copied_messages WHERE conversation_id = ? ORDER BY sequence`
		messages := documents[client.Message](tx, copies, id)
		latest := removeStamps(messages, fromMicros(askedAt[id]).Add(-time.Millisecond))
		passages := tx.doc(tx.addPassages(conversation.AgentID, messages))
		tx.exec(`UPDATE conversations SET passages = ?, latest = ? WHERE id = ?`, passages, latest, id)
	}
	tx.script(`DROP TABLE copied_messages`)
}

// removeStamps takes off the time that the runtime gave to messages without one, which made each copy differ.
// It does so only if reading them with the latest that it returns gives the same times back.
func removeStamps(messages []client.Message, stamp time.Time) (latest sql.NullInt64) {
	wouldChange := func(m client.Message) bool { return !noLaterThan(stamp, m.CreatedAt).Equal(m.CreatedAt) }
	if slices.ContainsFunc(messages, wouldChange) {
		return latest
	}
	for i, message := range messages {
		if message.CreatedAt.Equal(stamp) {
			messages[i].CreatedAt = time.Time{}
		}
	}
	return sql.NullInt64{Int64: stamp.UnixMicro(), Valid: true}
}
