package client

import (
	"bytes"
	"context"
	"net/http"
)

// MaxFactText is the most code points in a reviewer's wording of a fact.
const MaxFactText = 2000

// TakesFactText asks the runtime's own description of its API, since one that does not know factText
// ignores it, and keeps the agent's words.
func (c *Client) TakesFactText(ctx context.Context) (bool, error) {
	description, err := c.exchange(ctx, call{method: http.MethodGet, path: "/v1/openapi.json"})
	if err != nil && AsError(err).Status == http.StatusNotFound {
		return false, nil
	}
	return bytes.Contains(description, []byte(`"factText"`)), err
}
