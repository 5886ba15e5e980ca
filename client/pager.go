package client

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"signoff/internal/jsonvalue"
)

const (
	// PageSize is the API's largest page, which also gives the widest window past hidden rows.
	PageSize = 100
	// pageBytes is the size that a walk aims at, by asking for fewer items where they are large.
	pageBytes = 8 << 20
	// listingBytes is the size past which a Listing is cut.
	listingBytes = 16 << 20
	// maxPages ends a walk through a runtime that hands out fresh cursors for ever.
	maxPages = 2000
	// maxRestarts bounds how often a dead cursor sends a walk back to page one.
	maxRestarts = 2
)

// Page is one page of a list. Order and DecidedBy echo the filters that a runtime honoured.
type Page[T any] struct {
	Data       []T    `json:"data"`
	HasMore    bool   `json:"hasMore"`
	NextCursor string `json:"nextCursor,omitempty"`
	Order      Order  `json:"order,omitempty"`
	DecidedBy  string `json:"decidedBy,omitempty"`
	// Revision comes from signoff's own runtime. Changes says what has happened since.
	Revision string `json:"signoffRevision,omitempty"`

	bytes int
}

func (p *Page[T]) keepWire(data []byte) {
	p.bytes = len(data)
	items, _ := jsonvalue.ParseBytes(data).Get("data").List(len(p.Data))
	for i, item := range items {
		if keeper, keeps := any(&p.Data[i]).(wireKeeper); keeps {
			keeper.keepWire([]byte(item.Text))
		}
	}
}

// Transient reports whether a read failed in a way that is worth another try.
func Transient(err error) bool {
	lasting := []int{http.StatusForbidden, http.StatusNotFound, http.StatusGone, http.StatusNotImplemented}
	return err != nil && !slices.Contains(lasting, AsError(err).Status) && !errors.Is(err, ErrTooLarge)
}

// pager walks a list, giving each item once. It is not safe for concurrent use.
type pager[T any] struct {
	client *Client
	path   string
	query  url.Values
	key    func(T) string

	limit           int
	cursor          string
	usedCursors     map[string]bool
	given           map[string]bool
	pages, restarts int
	// gap is true if the walk ended though the runtime has more: it gave no usable cursor.
	done, gap bool
}

func newPager[T any](c *Client, path string, query url.Values, key func(T) string) *pager[T] {
	return &pager[T]{
		client: c, path: path, query: query, key: key,
		limit: PageSize, usedCursors: map[string]bool{}, given: map[string]bool{},
	}
}

// Next reads one page, which may be empty with more to come. After an error it can be called again.
func (p *pager[T]) Next(ctx context.Context) (*Page[T], error) {
	query := url.Values{"limit": {strconv.Itoa(p.limit)}}
	maps.Copy(query, p.query)
	if p.cursor != "" {
		query.Set("cursor", p.cursor)
	}
	page, err := get[Page[T]](ctx, p.client, p.path, query)
	if p.cursor != "" && AsError(err).Code == CodeBadInput && p.restarts < maxRestarts {
		// Sealed cursors expire, and die when the server restarts.
		p.restarts++
		p.cursor = ""
		clear(p.usedCursors)
		return p.Next(ctx)
	}
	if errors.Is(err, ErrTooLarge) && p.limit > 1 {
		p.limit = max(p.limit/16, 1)
		return p.Next(ctx)
	}
	if err != nil {
		return nil, err
	}
	if page.Data == nil {
		return nil, notTheAPI(http.StatusOK, "JSON that is not a list")
	}

	itemBytes := page.bytes / max(len(page.Data), 1)
	p.limit = min(max(pageBytes/itemBytes, 1), PageSize)

	fresh := page.Data[:0]
	for _, item := range page.Data {
		key := p.key(item)
		if key == "" {
			return nil, notTheAPI(http.StatusOK, "a list of things without ids")
		}
		if !p.given[key] {
			p.given[key] = true
			fresh = append(fresh, item)
		}
	}
	page.Data = fresh

	p.pages++
	p.gap = page.HasMore && (page.NextCursor == "" || p.usedCursors[page.NextCursor] || p.pages >= maxPages)
	p.done = p.gap || !page.HasMore
	p.cursor = page.NextCursor
	p.usedCursors[p.cursor] = true
	return page, nil
}

// Listing is what a bounded walk found.
type Listing[T any] struct {
	Items []T
	// Cut is true when the runtime holds more than was read.
	Cut bool
}

// collect reads up to pageLimit pages.
func (p *pager[T]) collect(ctx context.Context, pageLimit int) (Listing[T], error) {
	var found Listing[T]
	for bytes := 0; !p.done && p.pages < pageLimit && bytes < listingBytes; {
		page, err := p.Next(ctx)
		if err != nil {
			return Listing[T]{}, err
		}
		found.Items = append(found.Items, page.Data...)
		bytes += page.bytes
	}
	found.Cut = p.gap || !p.done
	return found, nil
}
