package client

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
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
	// FactText is for Kindgi, and goes by Complete.
	FactText string `json:"-"`
	// Standing also approves calls like this one. It needs FeatureStanding, and cannot go with Arguments.
	Standing *NewStanding `json:"standing,omitempty"`
	// Mode is how the agent goes on after its plan. It needs an asker that sets one.
	Mode   Mode    `json:"mode,omitempty"`
	Review *Review `json:"signoffReview,omitempty"`
}

// NewStanding picks one of an approval's StandingOffers.
type NewStanding struct {
	// Cover is the offer's.
	Cover
	// LifeMs is DefaultStandingLife if zero.
	LifeMs int64 `json:"lifeMs,omitempty"`
	// Rule is the offer's. With it, that rule is added to the rules file, and LifeMs does not count.
	Rule string `json:"rule,omitempty"`
}

// Cover says which calls are like one that was approved. The zero value is those with the very same arguments.
type Cover struct {
	// Each command of a shell line must start with one of Commands, be one of Exactly, or be allowed by a rule.
	Commands []string `json:"commands,omitempty"`
	Exactly  []string `json:"exactly,omitempty"`
	// Line is one whole shell line.
	Line string `json:"line,omitempty"`
	// Edits is those inside the repository, apart from protected paths.
	Edits bool `json:"edits,omitempty"`
	// Reads is a folder in which anything but credentials may be read.
	Reads string `json:"reads,omitempty"`
	// Site is a host that may be fetched from.
	Site string `json:"site,omitempty"`
	// WholeTool is the tool with any arguments.
	WholeTool bool `json:"wholeTool,omitempty"`
}

// Equal takes an empty list for a missing one.
func (c Cover) Equal(other Cover) bool {
	return slices.Equal(c.Commands, other.Commands) && slices.Equal(c.Exactly, other.Exactly) && c.Line == other.Line &&
		c.Edits == other.Edits && c.Reads == other.Reads && c.Site == other.Site && c.WholeTool == other.WholeTool
}

// IsOneCall reports whether only the very same arguments are covered.
func (c Cover) IsOneCall() bool { return c.Equal(Cover{}) }

// ListsCommands reports whether shell lines are covered command by command.
func (c Cover) ListsCommands() bool { return len(c.Commands)+len(c.Exactly) > 0 }

// NamesTool is false for a cover that holds for each tool with which a host edits, reads or fetches.
func (c Cover) NamesTool() bool { return !c.Edits && c.Reads == "" && c.Site == "" }

// StandingScope is the calls that a standing approval covers.
type StandingScope struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Project string `json:"project"`
	Server  string `json:"server,omitempty"`
	Tool    string `json:"tool"`
	Cover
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
	// Rule is the keys of the rule that would make it last. It is empty where no such rule can be added.
	// A rule holds for each session, so WaitingForRule can be more than Waiting.
	Rule           string   `json:"rule,omitempty"`
	WaitingForRule []string `json:"waitingForRule,omitempty"`
}

// StandingOffers lists the offers for one approval, narrowest first.
type StandingOffers struct {
	Offers []StandingOffer `json:"offers"`
	// Recurring is the index of the narrowest offer that later calls are likely to fall in.
	Recurring int `json:"recurring,omitempty"`
	// WhyNone is a sentence for the reviewer, set if there is no offer, or none that is likely to recur.
	WhyNone string `json:"whyNone,omitempty"`
	// Set names a built-in rule set that is off, and that would allow the call.
	Set string `json:"set,omitempty"`
}

// Standing is a standing approval, or a rule that was added with an approval.
// Such a rule has that approval's id, and no scope, uses or end.
type Standing struct {
	ID string `json:"id"`
	StandingScope
	// ApprovalID is the approval that it was made with.
	ApprovalID string `json:"approvalId"`
	// Rule is the keys of a rule as they are now, and RuleAt its file and line.
	Rule   string `json:"rule,omitempty"`
	RuleAt string `json:"ruleAt,omitempty"`
	// ArgumentsStart is the start of that approval's arguments, for a scope of one call.
	ArgumentsStart string `json:"argumentsStart,omitempty"`
	// MakerID is a user's id.
	MakerID   string    `json:"makerId"`
	MakerName string    `json:"makerName"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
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

// Standing reads the standing approvals in force, oldest first, and then the rules that were added.
func (c *Client) Standing(ctx context.Context) (Listing[Standing], error) {
	return newPager(c, standingPath, nil, func(s Standing) string { return s.ID }).collect(ctx, directoryPages)
}

// RevokeStanding ends a standing approval, or removes a rule that was added. It is safe to repeat.
func (c *Client) RevokeStanding(ctx context.Context, id string) (*Standing, error) {
	return post[Standing](ctx, c, standingPath+"/"+url.PathEscape(id)+"/revoke", struct{}{})
}
