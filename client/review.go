package client

import "time"

// FindingWord names a kind of finding.
type FindingWord string

// Finding is a fact about a call, with its evidence. It reads as Word, Evidence, how long ago At was, and then Quote.
// Its strings may hold remote text.
type Finding struct {
	Word     FindingWord `json:"finding"`
	Evidence string      `json:"evidence"`
	At       time.Time   `json:"at,omitzero"`
	// Quote is the part of the call, the error or the rationale that the finding rests on.
	Quote string `json:"quote,omitempty"`
	// ApprovalID names the other approval that it speaks of, if there is one.
	ApprovalID string `json:"approvalId,omitempty"`
}

// Review is what a reviewer was shown beside a call when they decided it. It needs FeatureReviews.
type Review struct {
	Findings []Finding `json:"findings,omitempty"`
	// Unchecked says, in whole sentences, what had not been checked.
	Unchecked []string `json:"unchecked,omitempty"`
}
