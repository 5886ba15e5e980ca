package local

import (
	"encoding/json"
	"net/http"
	"time"

	"signoff/client"
	"signoff/internal/local/store"
)

// auditPageBytes ends a page of the trail. A count would not bound it, as an event can hold a whole request.
const auditPageBytes = 1 << 20

// AuditorHandler takes every request to be a tenant admin's, but puts nobody on the roster, as OwnerHandler would.
// It is for use in process only.
func (r *Runtime) AuditorHandler() http.Handler {
	return r.routes(func(*store.Tx, *http.Request) (store.Caller, error) { return store.Caller{TenantAdmin: true}, nil })
}

func listEvents(tx *store.Tx, c *call) (client.Page[json.RawMessage], error) {
	page := client.Page[json.RawMessage]{Data: []json.RawMessage{}}
	filter, err := eventFilter(tx, c)
	if err != nil {
		return page, err
	}
	size := 0
	var last int64
	for event := range tx.Events(filter) {
		if size >= auditPageBytes {
			page.HasMore = true
			page.NextCursor = cursor("audit", last)
			break
		}
		encoded := tx.JSON(event)
		page.Data = append(page.Data, encoded)
		size += len(encoded)
		last = event.Position
	}
	return page, nil
}

func eventFilter(tx *store.Tx, c *call) (store.EventFilter, error) {
	query := c.URL.Query()
	after, err := c.position("audit")
	if err != nil {
		return store.EventFilter{}, err
	}
	filter := store.EventFilter{After: after, Agent: query.Get("agent"), Batch: query.Get("batch")}
	for name, into := range map[string]*time.Time{"since": &filter.Since, "until": &filter.Until} {
		if !query.Has(name) {
			continue
		}
		*into, err = time.Parse(time.RFC3339, query.Get(name))
		if err != nil {
			return filter, store.BadInput("%s must be an RFC 3339 time with a zone", name)
		}
	}
	if !query.Has("approval") {
		return filter, nil
	}
	prefix := query.Get("approval")
	ids := tx.ApprovalIDs(prefix)
	switch len(ids) {
	case 0:
		return filter, store.Refuse(http.StatusNotFound, client.CodeApprovalNotFound, nil,
			"no approval's id starts with %.80q", prefix)
	case 1:
		filter.ApprovalID = ids[0]
		return filter, nil
	}
	return filter, store.BadInput("several approvals' ids start with %.80q: give more of it", prefix)
}
