package client

import (
	"context"
	"encoding/json"
)

// Screening asks whether rules restrict calls that an agent would otherwise run without asking.
type Screening struct {
	Project string `json:"project,omitempty"`
	Server  string `json:"server,omitempty"`
	// Tool and Arguments are one such call. They can be left out.
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Setting
}

// Restrictions is what the deny and ask rules make of a Screening.
type Restrictions struct {
	// Tools are patterns, with * and ?. No such rule applies to a tool that matches none of them.
	Tools []string `json:"tools,omitempty"`
	// Applies is true if one applies to the call, which must then be asked about.
	Applies bool `json:"applies,omitempty"`
}

// Screen opens and records nothing.
func (c *Client) Screen(ctx context.Context, screening Screening) (*Restrictions, error) {
	return post[Restrictions](ctx, c, "/signoff/v1/screenings", screening)
}
