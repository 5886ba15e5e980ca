package local

import (
	"encoding/json"

	"signoff/client"
	"signoff/internal/local/store"
)

func listApprovals(tx *store.Tx, c *call) (client.Page[json.RawMessage], error) {
	query, err := parseListQuery(c, tx.Tenant)
	if err != nil {
		return client.Page[json.RawMessage]{}, err
	}
	page := client.Page[json.RawMessage]{Data: []json.RawMessage{}, Order: query.order, DecidedBy: query.values.Get("decidedBy")}
	if query.matchesNothing {
		return page, nil
	}
	var next int64
	if page.Data, next = tx.Approvals(query.filter); next != 0 {
		page.HasMore, page.NextCursor = true, cursor(string(query.order), next)
	}
	return page, nil
}

func getApproval(tx *store.Tx, c *call) (*client.Approval, error) {
	return tx.ApprovalUpTo(c.caller.ReadsUpTo(), c.id())
}

func complete(tx *store.Tx, c *call) (*client.Completion, error) {
	// Raw fields tell null from absent.
	body, err := decode[struct {
		Verdict   client.Verdict  `json:"decision"`
		Rationale json.RawMessage `json:"rationale"`
		Value     json.RawMessage `json:"value"`
	}](c)
	if err != nil {
		return nil, err
	}
	var rationale string
	if body.Rationale != nil && (body.Rationale[0] != '"' || json.Unmarshal(body.Rationale, &rationale) != nil) {
		return nil, store.BadInput("rationale must be a string, or left out")
	}
	if body.Value != nil {
		return nil, store.BadInput("value must be left out: a run here resumes with the decision and its rationale only")
	}
	return tx.Decide(c.caller, c.id(), body.Verdict, rationale)
}
