package local

import (
	"encoding/base64"
	"strconv"
	"strings"

	"signoff/client"
	"signoff/internal/local/store"
)

const defaultPageSize = 25

// limit is never an error, as in Kindgi.
func (c *call) limit() int {
	limit, err := strconv.Atoi(c.URL.Query().Get("limit"))
	if err != nil || limit < 1 {
		return defaultPageSize
	}
	return min(limit, client.PageSize)
}

// cursor names a position in one kind of walk. It holds no secret, so it outlives a restart.
func cursor(walk string, position int64) string {
	return base64.RawURLEncoding.EncodeToString([]byte(walk + ":" + strconv.FormatInt(position, 10)))
}

// position reads the request's cursor, and is 0 without one.
func (c *call) position(walk string) (int64, error) {
	encoded := c.URL.Query().Get("cursor")
	if encoded == "" {
		return 0, nil
	}
	decoded, _ := base64.RawURLEncoding.DecodeString(encoded) // a broken one fails the comparison below
	position, err := strconv.ParseInt(strings.TrimPrefix(string(decoded), walk+":"), 10, 64)
	if err != nil || position <= 0 || cursor(walk, position) != encoded {
		return 0, store.BadInput("cursor is not one that this list gave out in this order: start from the first page")
	}
	return position, nil
}

// paginate cuts a page from a list that is short enough to read whole.
func paginate[T any](c *call, items []T) (client.Page[T], error) {
	skipped, err := c.position("offset")
	if err != nil {
		return client.Page[T]{}, err
	}
	page := client.Page[T]{Data: items[min(skipped, int64(len(items))):]}
	if limit := c.limit(); len(page.Data) > limit {
		page.Data = page.Data[:limit]
		page.HasMore = true
		page.NextCursor = cursor("offset", skipped+int64(limit))
	}
	return page, nil
}
