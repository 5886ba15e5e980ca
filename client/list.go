package client

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"signoff/internal/wording"
)

// Order is the direction of a list, by creation time.
type Order string

// The two directions.
const (
	OldestFirst Order = "asc"
	NewestFirst Order = "desc"
)

// MaxWaitTokens is how many WaitTokens one query may have.
const MaxWaitTokens = 50

// Query holds the filters of the approvals list. A zero field does not filter.
type Query struct {
	Statuses     []Status
	Order        Order
	Role         Role
	ProjectID    string
	OrgID        string // ignored beside a ProjectID, since the API takes one scope
	RunID        string // with the runs inside it
	RunOnly      bool   // leaves out the runs inside it
	WaitTokens   []string
	AssignedToMe bool
	DecidedByMe  bool
	// DecidedByPeople leaves out what rules decided. It needs FeatureReviews.
	DecidedByPeople bool
}

func (q Query) values(statuses []Status) url.Values {
	values := url.Values{}
	set := func(name, value string) {
		if value != "" {
			values.Set(name, value)
		}
	}
	set("status", wording.Join(statuses, ",", func(status Status) string { return string(status) }))
	set("order", string(q.Order))
	set("requiredRole", string(q.Role))
	if q.ProjectID != "" {
		set("scopeKind", "project")
		set("scopeId", q.ProjectID)
	} else if q.OrgID != "" {
		set("scopeKind", "org")
		set("scopeId", q.OrgID)
	}
	set("runId", q.RunID)
	if q.RunID != "" && !q.RunOnly {
		set("includeDescendants", "true")
	}
	for _, token := range q.WaitTokens {
		values.Add("waitTokenId", token)
	}
	if q.AssignedToMe {
		set("assignedTo", "me")
	}
	if q.DecidedByMe {
		set("decidedBy", "me")
	} else if q.DecidedByPeople {
		set("decidedBy", "people")
	}
	return values
}

// ApprovalPager walks the approvals list. On a runtime before 0.1.6 it walks one status after another.
// Such a runtime also ignores some filters, so check each page's Order and DecidedBy.
type ApprovalPager struct {
	client *Client
	query  Query
	walks  []*pager[Approval]
	gap    bool
}

// Approvals starts a walk. It makes no request yet.
func (c *Client) Approvals(query Query) *ApprovalPager {
	pager := &ApprovalPager{client: c, query: query}
	pager.plan(c.oneStatusOnly.Load())
	return pager
}

func (p *ApprovalPager) plan(oneByOne bool) {
	groups := [][]Status{p.query.Statuses}
	if oneByOne && len(p.query.Statuses) > 1 {
		groups = slices.Collect(slices.Chunk(p.query.Statuses, 1))
	}
	p.walks = nil
	for _, statuses := range groups {
		walk := newPager(p.client, "/v1/approvals", p.query.values(statuses), func(a Approval) string { return a.ID })
		if p.listsOpen() {
			walk.limit = cmp.Or(int(p.client.openPageSize.Load()), PageSize)
		}
		p.walks = append(p.walks, walk)
	}
}

// listsOpen reports whether this is the list that is read again and again.
func (p *ApprovalPager) listsOpen() bool { return slices.Equal(p.query.Statuses, OpenStatuses) }

// Done reports whether there is no page left to ask for.
func (p *ApprovalPager) Done() bool { return len(p.walks) == 0 }

// Gap reports whether the runtime has more that it gave no way to reach.
func (p *ApprovalPager) Gap() bool { return p.gap }

// Next reads one page. It must not be called once Done.
func (p *ApprovalPager) Next(ctx context.Context) (*Page[Approval], error) {
	walk := p.walks[0]
	page, err := walk.Next(ctx)
	if AsError(err).Code == CodeBadInput && walk.pages == 0 && strings.Contains(walk.query.Get("status"), ",") {
		p.plan(true)
		return p.Next(ctx)
	}
	if err != nil {
		return nil, err
	}
	if p.listsOpen() {
		p.client.openPageSize.Store(int64(walk.limit))
	}
	// Set on every page, so that an upgrade of the runtime is noticed too.
	p.client.oneStatusOnly.Store(page.Order == "" && (len(p.walks) > 1 || p.client.oneStatusOnly.Load()))
	if walk.done && page.Order == OldestFirst && len(page.Data) == 0 && !walk.gap {
		walk.gap = p.cutSilently(ctx, walk)
	}
	if walk.done {
		p.gap = p.gap || walk.gap
		p.walks = p.walks[1:]
	}
	return page, nil
}

// cutSilently looks from the other end. Oldest first, a runtime that meets a whole window
// of hidden approvals answers with an empty page and claims that there are no more.
func (p *ApprovalPager) cutSilently(ctx context.Context, walk *pager[Approval]) bool {
	query := maps.Clone(walk.query)
	query.Set("order", string(NewestFirst))
	newest := newPager(p.client, walk.path, query, walk.key)
	page, err := newest.Next(ctx)
	return err != nil || len(page.Data) == 0 && newest.gap || len(page.Data) > 0 && !walk.given[page.Data[0].ID]
}
