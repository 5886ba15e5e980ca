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

// Complete sends a decision, once: neither this package nor net/http repeats it.
func (c *Client) Complete(
	ctx context.Context, id string, verdict Verdict, rationale, idempotencyKey string,
) (*Completion, error) {
	return c.CompleteReviewed(ctx, id, verdict, rationale, nil, idempotencyKey)
}

// CompleteReviewed is Complete with what the reviewer was shown, which may be nil.
func (c *Client) CompleteReviewed(
	ctx context.Context, id string, verdict Verdict, rationale string, review *Review, idempotencyKey string,
) (*Completion, error) {
	body := struct {
		Verdict   Verdict `json:"decision"`
		Rationale string  `json:"rationale,omitempty"`
		Review    *Review `json:"signoffReview,omitempty"`
	}{verdict, rationale, review}
	spec := call{path: approvalPath(id) + "/complete", body: body, idempotencyKey: idempotencyKey}
	return c.decide(ctx, id, verdict, spec)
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
