package client

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// DecisionTimeout is long because the run resumes inside the call.
const DecisionTimeout = 5 * time.Minute

func approvalPath(id string) string { return "/v1/approvals/" + url.PathEscape(id) }

// Approval reads one approval.
func (c *Client) Approval(ctx context.Context, id string) (*Approval, error) {
	approval, err := get[Approval](ctx, c, approvalPath(id), nil)
	switch {
	case err != nil:
		return nil, err
	case approval.ID == "" || approval.Status == "":
		return nil, notTheAPI(http.StatusOK, "JSON that is not an approval")
	case !strings.EqualFold(approval.ID, id):
		return nil, notTheAPI(http.StatusOK, "about another approval")
	}
	return approval, nil
}

// Deciding is a decision, as Kindgi's API takes it.
type Deciding struct {
	Verdict   Verdict `json:"decision"`
	Rationale string  `json:"rationale,omitempty"`
	// FactText keeps an approved fact in the reviewer's own words.
	FactText string `json:"factText,omitempty"`
	// Review is what the reviewer was shown.
	Review *Review `json:"signoffReview,omitempty"`
}

// Complete sends a decision, once: neither this package nor net/http repeats it.
func (c *Client) Complete(ctx context.Context, id string, d Deciding, key string) (*Completion, error) {
	return c.decide(ctx, id, d.Verdict, call{path: approvalPath(id) + "/complete", body: d, idempotencyKey: key})
}

// decide posts a decision, and checks that the answer is about it.
func (c *Client) decide(ctx context.Context, id string, verdict Verdict, spec call) (*Completion, error) {
	spec.method = http.MethodPost
	spec.timeout = DecisionTimeout
	done, err := send[Completion](ctx, c, spec)
	// A gateway's own 200, or one that it kept from another call, must not pass for a recorded decision.
	switch {
	case err != nil:
		return nil, err
	case done.Approval.ID == "":
		return nil, notTheAPI(http.StatusOK, "JSON that is not a decision")
	case !strings.EqualFold(done.Approval.ID, id), !strings.EqualFold(cmp.Or(done.Decision.ApprovalID, id), id):
		return nil, notTheAPI(http.StatusOK, "about another approval")
	case cmp.Or(done.Decision.Verdict, verdict) != verdict:
		return nil, notTheAPI(http.StatusOK, "about another decision")
	}
	return done, nil
}

// AuditBundle has the runtime sign a closed approval, and returns the envelope untouched.
func (c *Client) AuditBundle(ctx context.Context, id string) (json.RawMessage, error) {
	envelope, err := post[json.RawMessage](ctx, c, approvalPath(id)+"/audit-bundle", struct{}{})
	if err != nil {
		return nil, err
	}
	return *envelope, nil
}
