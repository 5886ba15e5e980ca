package client

import (
	"context"
	"time"
)

// CodeTakenByAnother refuses to take, or to give back, an approval that another reviewer has taken.
const CodeTakenByAnother = "taken-by-another"

// Taken says who is dealing with an approval. It is assigned to them, and the others can still decide it.
type Taken struct {
	// By is the reviewer as an actor, and Name what they were called then.
	By   string    `json:"by"`
	Name string    `json:"name,omitempty"`
	At   time.Time `json:"at"`
	// From is the roster row that it was assigned to before, and that gets it back.
	From string `json:"from,omitempty"`
}

// TakeApproval assigns an open approval to the caller. It needs FeatureTake, and is safe to repeat.
func (c *Client) TakeApproval(ctx context.Context, id string) (*Approval, error) {
	return post[Approval](ctx, c, ownApprovalPath(id)+"/take", struct{}{})
}

// GiveBack undoes the caller's TakeApproval. It is safe to repeat.
func (c *Client) GiveBack(ctx context.Context, id string) (*Approval, error) {
	return post[Approval](ctx, c, ownApprovalPath(id)+"/give-back", struct{}{})
}
