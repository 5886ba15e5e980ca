package store

import "signoff/client"

// maxChanges is where reading the list again costs less than reading each approval.
const maxChanges = 200

// noteChange gives an approval that is new or has changed the next revision.
func (tx *Tx) noteChange(approval *client.Approval) {
	tx.exec(`REPLACE INTO changes VALUES (NULL, ?, ?, ?, ?)`,
		approval.ID, approval.Provenance.RunID, approval.Status, approval.RequiredRole.Rank())
	tx.announced = true
}

// Revision grows with each change to an approval.
func (tx *Tx) Revision() int64 {
	revision, _ := one[int64](tx, `SELECT coalesce(max(revision), 0) FROM changes`)
	return revision
}

// ChangesSince lists the approvals up to a tier that changed after a revision. It is not whole if they are many.
func (tx *Tx) ChangesSince(revision int64, upTo client.Role) (changes []client.Change, whole bool) {
	const query = `SELECT approval_id, status FROM changes WHERE revision > ? AND tier <= ? ORDER BY revision`
	var change client.Change
	for range tx.rows(query, []any{revision, upTo.Rank()}, &change.ID, &change.Status) {
		if len(changes) == maxChanges {
			return nil, false
		}
		changes = append(changes, change)
	}
	return changes, true
}

// Instance is unique to this opening of the store. Revisions of two need not compare: a backup may have come between.
func (s *Store) Instance() string { return s.peers.name }
