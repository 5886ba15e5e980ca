package store

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"signoff/client"
)

// maxPageBytes cuts a page of huge approvals short, so that neither side holds many at once.
const maxPageBytes = 4 << 20

// Filter picks approvals. Apart from UpTo and Limit, a zero field does not filter.
type Filter struct {
	UpTo, Role            client.Role
	Statuses              []client.Status
	ProjectID             string
	AssignedTo, DecidedBy string // reviewers' ids
	DecidedByPeople       bool
	RunID                 string
	WithDescendants       bool
	WaitTokens            []string
	CreatedAfter          time.Time

	OldestFirst bool
	// After is the position that the previous page ended on.
	After int64
	Limit int
}

// Approvals reads one page, as the API serves it. next is 0 if that is all.
func (tx *Tx) Approvals(filter Filter) (page []json.RawMessage, next int64) {
	query, args := filter.sql()
	page = make([]json.RawMessage, 0, filter.Limit)
	var position, last int64
	var doc []byte
	size := 0
	for range tx.rows(query, args, &position, &doc) {
		doc := tx.unpack(doc)
		if len(page) == filter.Limit || len(page) > 0 && size+len(doc) > maxPageBytes {
			next = last
			break
		}
		page = append(page, doc)
		size += len(doc)
		last = position
	}
	return page, next
}

// conditions builds a WHERE clause.
type conditions struct {
	clauses []string
	args    []any
}

func (c *conditions) add(wanted bool, clause string, args ...any) {
	if wanted {
		c.clauses = append(c.clauses, clause)
		c.args = append(c.args, args...)
	}
}

func (c *conditions) String() string {
	return strings.Join(append([]string{"TRUE"}, c.clauses...), " AND ")
}

func addOneOf[T any](c *conditions, column string, values []T) {
	if len(values) > 0 {
		c.add(true, column+" IN (?"+strings.Repeat(", ?", len(values)-1)+")")
		for _, value := range values {
			c.args = append(c.args, value)
		}
	}
}

const runAndDescendants = `run_id IN (
	WITH RECURSIVE family (id) AS (SELECT ? UNION SELECT runs.id FROM runs JOIN family ON runs.parent_id = family.id)
	SELECT id FROM family)`

func (f Filter) sql() (query string, args []any) {
	var where conditions
	// With every status and tier spelled out, SQLite reads at most a page of keys for each pair of them.
	// So a filter that matches little costs no more than one that matches much.
	if len(f.Statuses) == 0 {
		f.Statuses = slices.Concat(client.OpenStatuses, client.ClosedStatuses)
	}
	addOneOf(&where, "status", f.Statuses)
	addOneOf(&where, "tier", f.tiers())
	addOneOf(&where, "wait_token", f.WaitTokens)
	where.add(f.ProjectID != "", "project_id = ?", f.ProjectID)
	where.add(f.AssignedTo != "", "assigned_to = ?", f.AssignedTo)
	where.add(f.DecidedBy != "", "decided_by = ?", f.DecidedBy)
	// A rule has no row there, and a reviewer keeps theirs for good.
	where.add(f.DecidedByPeople, "decided_by IN (SELECT id FROM reviewers)")
	where.add(f.RunID != "" && !f.WithDescendants, "run_id = ?", f.RunID)
	where.add(f.RunID != "" && f.WithDescendants, runAndDescendants, f.RunID)
	where.add(!f.CreatedAfter.IsZero(), "created_at > ?", f.CreatedAfter.UnixMicro())
	beyond, order := "created_at < ?", "DESC"
	if f.OldestFirst {
		beyond, order = "created_at > ?", "ASC"
	}
	where.add(f.After != 0, beyond, f.After)
	// The inner query sorts keys only, so that no doc is read that the page does not hold.
	sorted := " ORDER BY created_at " + order
	keys := "SELECT created_at FROM approvals INDEXED BY " + f.index() + " WHERE " + where.String() + sorted
	query = "SELECT created_at, doc FROM approvals WHERE created_at IN (" + keys + " LIMIT ? + 1)" + sorted
	return query, append(where.args, f.Limit)
}

// tiers holds only 0, which is no approval's, if the filter allows none.
func (f Filter) tiers() (ranks []int) {
	for _, role := range client.Roles[:f.UpTo.Rank()] {
		if f.Role == "" || f.Role == role {
			ranks = append(ranks, role.Rank())
		}
	}
	if ranks == nil {
		return []int{0}
	}
	return ranks
}

// index is chosen here, since SQLite has no statistics to choose by.
func (f Filter) index() string {
	switch {
	case len(f.WaitTokens) > 0:
		return "approvals_wait"
	case f.RunID != "":
		return "approvals_run"
	case f.AssignedTo != "":
		return "approvals_assigned"
	case (f.DecidedBy != "" || f.DecidedByPeople) && f.ProjectID != "":
		return "approvals_decided_in"
	case f.DecidedBy != "" || f.DecidedByPeople:
		return "approvals_decided"
	case f.ProjectID != "":
		return "approvals_project"
	}
	return "approvals_all"
}
