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

// ApproveFact is Complete for a fact that is kept in the reviewer's own words. It is sent once.
func (c *Client) ApproveFact(ctx context.Context, id, rationale, factText, key string) (*Completion, error) {
	body := struct {
		Verdict   Verdict `json:"decision"`
		Rationale string  `json:"rationale,omitempty"`
		FactText  string  `json:"factText"`
	}{Approve, rationale, factText}
	return c.decide(ctx, id, Approve, call{path: approvalPath(id) + "/complete", body: body, idempotencyKey: key})
}
