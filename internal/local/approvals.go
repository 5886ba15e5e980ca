package local

import (
	"encoding/json"

	"signoff/client"
	"signoff/internal/local/store"
)

func listApprovals(tx *store.Tx, c *call) (page client.Page[json.RawMessage], err error) {
	query, err := parseListQuery(c, tx.Tenant)
	if err != nil {
		return page, err
	}
	page.Data = []json.RawMessage{}
	page.Order = query.order
	page.DecidedBy = query.values.Get("decidedBy")
	page.Revision = c.revision(tx).String()
	if query.matchesNothing {
		return page, nil
	}
	var next int64
	page.Data, next = tx.Approvals(query.filter)
	if next != 0 {
		page.HasMore = true
		page.NextCursor = cursor(string(query.order), next)
	}
	return page, nil
}

func getApproval(tx *store.Tx, c *call) (*client.Approval, error) {
	return tx.ApprovalUpTo(c.caller.ReadsUpTo(), c.id())
}
