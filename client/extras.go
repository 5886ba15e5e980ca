package client

import (
	"encoding/json"
	"slices"
	"time"
)

// Feature is something that signoff's own runtime offers a reviewer, and Kindgi does not.
type Feature string

// The features, each with the methods that it makes usable.
const (
	// FeatureChanges is Changes.
	FeatureChanges Feature = "changes"
	// FeatureEdit is ApproveWith changed arguments.
	FeatureEdit Feature = "edit"
	// FeatureStanding is ApproveWith a standing approval, and the other methods for those.
	FeatureStanding Feature = "standing"
	// FeatureTake is TakeApproval and GiveBack.
	FeatureTake Feature = "take"
	// FeatureReviews is a Review with a decision, and a Query for what people decided.
	FeatureReviews Feature = "reviews"
)

// Features is what a runtime says of itself in Whoami. Kindgi says nothing.
type Features []Feature

// Has reports whether the runtime offers the feature.
func (f Features) Has(feature Feature) bool { return slices.Contains(f, feature) }

// Extras is what signoff's own runtime adds to an approval. It is zero on Kindgi.
type Extras struct {
	Asker Asker `json:"asker,omitzero"`
	// Durable is true if the request outlives its asker, who may come for the answer much later.
	Durable   bool `json:"durable,omitempty"`
	AlwaysAsk bool `json:"alwaysAsk,omitempty"`
	// ConversationCut is true if the conversation that is served is only a part of the agent's.
	ConversationCut bool `json:"conversationCut,omitempty"`

	// Files is what the asker found in the files that its call edits.
	Files *FileReading `json:"files,omitempty"`

	Taken *Taken `json:"taken,omitempty"`

	// HeldBy is the rule that sent the call to a person.
	HeldBy *Rule `json:"heldBy,omitempty"`
	// Unallowed says which part of the call no rule allowed, where some rule came close.
	Unallowed string `json:"unallowed,omitempty"`
	// RulesFile is the one that judged the call, if an approval may add a rule to it.
	RulesFile string `json:"rulesFile,omitempty"`
	// DecidedBy is the rule or standing approval that decided. The Decision then names no person.
	DecidedBy *Rule `json:"decidedBy,omitempty"`
	// Arguments is what was approved, if the reviewer changed the call. The subject keeps what was asked.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Mode is the one that the reviewer picked with a plan, if any.
	Mode Mode `json:"mode,omitempty"`
	// Review is nil if the decision came with none, as from a rule or a script.
	Review *Review `json:"review,omitempty"`

	Delivery Delivery `json:"delivery,omitempty"`
	// MissedBecause is why the asker gave the answer up, if it said. It is one of LeavingReasons.
	MissedBecause string `json:"missedBecause,omitempty"`
	// Result is how an approved call ended, once that is known.
	Result *CallResult `json:"result,omitempty"`
}

// Delivery is how far an approval or a rejection has got on its way to the asker.
type Delivery string

// Only DeliveryTaken proves that the asker acts on the answer.
const (
	// DeliveryAwaited is an answer that the asker has not come for yet.
	DeliveryAwaited Delivery = "awaited"
	// DeliverySent went out to an asker of a kind that never confirms.
	DeliverySent  Delivery = "sent"
	DeliveryTaken Delivery = "taken"
	// DeliveryMissed is final: the asker left without the answer, and cannot have it any more.
	DeliveryMissed Delivery = "missed"
)

// CallResult is how an approved call ended. Message is the agent's text.
type CallResult struct {
	Status  CallStatus `json:"status"`
	Message string     `json:"message,omitempty"`
	At      time.Time  `json:"at"`
}

// Rule names a rule or a standing approval.
type Rule struct {
	// Name fits in a sentence after "by", such as "the rule at rules.toml:12".
	Name string `json:"name"`
	// Reason says why it applied.
	Reason     string `json:"reason,omitempty"`
	StandingID string `json:"standingId,omitempty"`
}
