package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"
)

// AuditQuery picks events of the audit trail. A zero field does not filter.
type AuditQuery struct {
	Since, Until time.Time
	Agent, Batch string
	// Approval is an id or a unique start of one, and stands for its whole escalation chain.
	Approval string
}

func (q AuditQuery) values() url.Values {
	values := url.Values{}
	for name, text := range map[string]string{"agent": q.Agent, "batch": q.Batch, "approval": q.Approval} {
		if text != "" {
			values.Set(name, text)
		}
	}
	for name, at := range map[string]time.Time{"since": q.Since, "until": q.Until} {
		if !at.IsZero() {
			values.Set(name, at.UTC().Format(time.RFC3339Nano))
		}
	}
	return values
}

// Audit hands over the events of signoff's own runtime, oldest first, until visit fails. It takes a tenant admin.
// It holds one page at a time, since a trail can be larger than memory.
func (c *Client) Audit(ctx context.Context, query AuditQuery, visit func(event json.RawMessage) error) error {
	values := query.values()
	for {
		page, err := get[Page[json.RawMessage]](ctx, c, "/signoff/v1/audit", values)
		if err != nil {
			return err
		}
		leadsNowhere := page.NextCursor == "" || page.NextCursor == values.Get("cursor")
		if page.Data == nil || page.HasMore && leadsNowhere {
			return notTheAPI(http.StatusOK, "JSON that is not an audit trail")
		}
		for _, event := range page.Data {
			if err := visit(event); err != nil {
				return err
			}
		}
		if !page.HasMore {
			return nil
		}
		values.Set("cursor", page.NextCursor)
	}
}
