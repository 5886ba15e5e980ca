package client

import (
	"context"
	"encoding/json"
	"net/url"
	"time"
)

const standingPath = "/signoff/v1/standing"

// The life of a standing approval.
const (
	DefaultStandingLife = time.Hour
	MaxStandingLife     = 7 * 24 * time.Hour
)

// Approving is an approval with more to it than Kindgi's API can carry.
type Approving struct {
	Rationale string `json:"rationale,omitempty"`
	// Arguments replaces the call's. It needs FeatureEdit, and an asker that carries a change.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// FactText is for Kindgi, and goes by ApproveFact.
	FactText string `json:"-"`
	// Standing also approves calls like this one. It needs FeatureStanding, and cannot go with Arguments.
	Standing *NewStanding `json:"standing,omitempty"`
	Review   *Review      `json:"signoffReview,omitempty"`
}

// NewStanding picks one of an approval's StandingOffers.
type NewStanding struct {
	// Commands is the offer's.
	Commands []string `json:"commands,omitempty"`
	// LifeMs is DefaultStandingLife if zero.
	LifeMs int64 `json:"lifeMs,omitempty"`
}

// StandingScope is the calls that a standing approval covers.
type StandingScope struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Project string `json:"project"`
	Server  string `json:"server,omitempty"`
	Tool    string `json:"tool"`
	// Commands is what each command of a shell line must start with.
	// Without it, the arguments must be those of the approval that the scope came from.
	Commands []string `json:"commands,omitempty"`
	// Folder is the one folder in which it holds, and Repo the repository throughout which it does. At most one is set.
	Folder string `json:"folder,omitempty"`
	Repo   string `json:"repo,omitempty"`
	// OutsideSandbox is true if it lets calls leave their host's sandbox.
	OutsideSandbox bool `json:"outsideSandbox,omitempty"`
	// UpTo is the highest tier that is covered.
	UpTo Role `json:"upTo"`
}

// StandingOffer is a standing approval that could be made from an approval.
type StandingOffer struct {
	StandingScope
	// Waiting holds the ids of the other open approvals that it covers, oldest first.
	// Making it does not decide them.
	Waiting []string `json:"waiting,omitempty"`
}

// StandingOffers lists the offers for one approval, narrowest first.
type StandingOffers struct {
	Offers []StandingOffer `json:"offers"`
	// WhyNone is a sentence for the reviewer, set if there is no offer.
	WhyNone string `json:"whyNone,omitempty"`
}

// Standing is a standing approval.
type Standing struct {
	ID string `json:"id"`
	StandingScope
	// ApprovalID is the approval that it was made with.
	ApprovalID string `json:"approvalId"`
	// ArgumentsStart is the start of that approval's arguments, for a scope without Commands.
	ArgumentsStart string `json:"argumentsStart,omitempty"`
	// MakerID is a user's id.
	MakerID   string    `json:"makerId"`
	MakerName string    `json:"makerName"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt"`
	Uses      int       `json:"uses"`
	// Ended is empty while it is in force, and then revoked, expired or maker-left.
	Ended string `json:"ended,omitempty"`
}

func ownApprovalPath(id string) string { return "/signoff/v1/approvals/" + url.PathEscape(id) }

// ApproveWith is Complete for an Approving, with the same answers and refusals. It is sent once.
func (c *Client) ApproveWith(ctx context.Context, id string, with Approving, key string) (*Completion, error) {
	return c.decide(ctx, id, Approve, call{path: ownApprovalPath(id) + "/approve", body: with, idempotencyKey: key})
}

// StandingOffers reads what "and calls like it" could mean for an open approval.
func (c *Client) StandingOffers(ctx context.Context, approvalID string) (*StandingOffers, error) {
	return get[StandingOffers](ctx, c, ownApprovalPath(approvalID)+"/standing-offers", nil)
}

// Standing reads the standing approvals in force, oldest first.
func (c *Client) Standing(ctx context.Context) (Listing[Standing], error) {
	return newPager(c, standingPath, nil, func(s Standing) string { return s.ID }).collect(ctx, directoryPages)
}

// RevokeStanding ends a standing approval. Any reviewer may, and it is safe to repeat.
func (c *Client) RevokeStanding(ctx context.Context, id string) (*Standing, error) {
	return post[Standing](ctx, c, standingPath+"/"+url.PathEscape(id)+"/revoke", struct{}{})
}
