package local

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/local/store"
)

const maxWaitTokenLength = 512

// listQuery is the query string of GET /v1/approvals, understood.
type listQuery struct {
	values url.Values
	caller store.Caller

	filter store.Filter
	order  client.Order
	// matchesNothing is another org, or "me" for someone who is not on the roster.
	matchesNothing bool
}

func parseListQuery(c *call, tenant store.Tenant) (*listQuery, error) {
	q := &listQuery{values: c.URL.Query(), caller: c.caller, filter: store.Filter{Limit: c.limit()}}
	return q, cmp.Or(
		q.readStatuses(), q.readTier(), q.readRun(), q.readWaitTokens(), q.readCreatedAfter(),
		q.readScope(tenant), q.readOrder(c), q.readMe("assignedTo", &q.filter.AssignedTo), q.readDecider(),
	)
}

func (q *listQuery) readStatuses() error {
	for name := range strings.SplitSeq(strings.Join(q.values["status"], ","), ",") {
		status := client.Status(strings.TrimSpace(name))
		switch {
		case status == "" || slices.Contains(q.filter.Statuses, status):
		case status.Closed() || slices.Contains(client.OpenStatuses, status):
			q.filter.Statuses = append(q.filter.Statuses, status)
		default:
			return store.BadInput("status must be some of %v", slices.Concat(client.OpenStatuses, client.ClosedStatuses))
		}
	}
	return nil
}

// readTier gives a tenant admin on the roster their own tier, unless they ask for another.
func (q *listQuery) readTier() error {
	role := client.Role(q.values.Get("requiredRole"))
	q.filter.Role = role
	q.filter.UpTo = cmp.Or(role, q.caller.Reviewer.Role, q.caller.ReadsUpTo())
	if role != "" && role.Rank() == 0 {
		return store.BadInput("requiredRole must be standard, senior or admin")
	}
	return only(role.Rank() <= q.caller.ReadsUpTo().Rank(), "requiredRole is above the caller's tier")
}

func (q *listQuery) readScope(tenant store.Tenant) error {
	kind, text := q.values.Get("scopeKind"), q.values.Get("scopeId")
	id, err := uuid.Parse(text)
	switch {
	case (kind == "" || kind == "tenant") && text == "":
	case kind == "project" && err == nil:
		q.filter.ProjectID = id.String()
	case kind == "org" && err == nil:
		q.matchesNothing = q.matchesNothing || id.String() != tenant.OrgID
	default:
		return store.Refuse(http.StatusBadRequest, "scope-invalid", nil,
			"scopeKind must be project or org with a UUID as scopeId, or tenant with none")
	}
	return nil
}

func (q *listQuery) readRun() error {
	if q.values.Has("runId") {
		id, err := uuid.Parse(q.values.Get("runId"))
		if err != nil {
			return store.BadInput("runId must be a UUID")
		}
		q.filter.RunID = id.String()
	}
	descendants := q.values.Get("includeDescendants")
	q.filter.WithDescendants = descendants == "true" && q.filter.RunID != ""
	if q.values.Has("includeDescendants") && descendants != "false" && !q.filter.WithDescendants {
		return store.BadInput("includeDescendants must be false, or true with a runId")
	}
	return nil
}

func (q *listQuery) readWaitTokens() error {
	q.filter.WaitTokens = q.values["waitTokenId"]
	misfit := func(token string) bool { return token == "" || len(token) > maxWaitTokenLength }
	if len(q.filter.WaitTokens) > client.MaxWaitTokens || slices.ContainsFunc(q.filter.WaitTokens, misfit) {
		return store.BadInput("waitTokenId may come up to %d times, each of 1 to %d characters",
			client.MaxWaitTokens, maxWaitTokenLength)
	}
	return nil
}

func (q *listQuery) readCreatedAfter() (err error) {
	if !q.values.Has("createdAfter") {
		return nil
	}
	q.filter.CreatedAfter, err = time.Parse(time.RFC3339, q.values.Get("createdAfter"))
	if err != nil {
		return store.BadInput("createdAfter must be a time with a zone, such as 2026-10-12T08:00:00Z")
	}
	return nil
}

func (q *listQuery) readOrder(c *call) (err error) {
	q.order = client.NewestFirst
	if q.values.Has("order") {
		q.order = client.Order(q.values.Get("order"))
	}
	if q.order != client.OldestFirst && q.order != client.NewestFirst {
		return store.BadInput("order must be asc or desc")
	}
	q.filter.OldestFirst = q.order == client.OldestFirst
	q.filter.After, err = c.position(string(q.order))
	return err
}

func (q *listQuery) readDecider() error {
	if q.values.Get("decidedBy") == "people" {
		q.filter.DecidedByPeople = true
		return nil
	}
	return q.readMe("decidedBy", &q.filter.DecidedBy)
}

func (q *listQuery) readMe(name string, reviewerID *string) error {
	if !q.values.Has(name) {
		return nil
	}
	if q.values.Get(name) != "me" {
		return store.BadInput("%s must be me", name)
	}
	*reviewerID = q.caller.Reviewer.ID
	q.matchesNothing = q.matchesNothing || *reviewerID == ""
	return nil
}
