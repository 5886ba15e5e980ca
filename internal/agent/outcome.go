package agent

import "signoff/client"

// The statuses of a request that never closed.
const (
	StatusInvalid client.Status = "invalid"
	StatusFailed  client.Status = "failed"
)

// Outcome is what a model is told of its request.
type Outcome struct {
	Status client.Status `json:"status"`
	// What the reviewer typed is a question's answer, or a call's rationale.
	Answer    string `json:"answer,omitempty"`
	Rationale string `json:"rationale,omitempty"`
	// Stop is set when nobody decided, and asking again would not help.
	Stop       bool   `json:"stop,omitempty"`
	Message    string `json:"message"`
	DecidedBy  string `json:"decidedBy,omitempty"`
	ApprovalID string `json:"approvalId,omitempty"`
}

// Outcome words how the ticket ended.
func (t *Ticket) Outcome() Outcome {
	const stop = " Stop: do not go ahead, and do not ask again."
	request := t.Request
	outcome := Outcome{Status: request.Status, DecidedBy: request.DeciderName, ApprovalID: request.ApprovalID}
	if t.draft.Call == nil {
		outcome.Answer = request.Answer
	} else {
		outcome.Rationale = request.Answer
	}
	switch {
	case Invalid(t.Err):
		outcome.Status = StatusInvalid
		outcome.Message = "Nobody was asked. " + Explain(t.Err)
	case t.Err != nil:
		outcome.Status = StatusFailed
		outcome.Stop = true
		outcome.Message = Explain(t.Err) + stop
	case request.Status == client.Approved:
		outcome.Message = Ending(request) + " Go ahead."
	case request.Status == client.Rejected:
		outcome.Message = Ending(request) + " Do not go ahead."
	default:
		outcome.Stop = true
		outcome.Message = Ending(request) + stop
	}
	if t.draft.Call != nil && !t.Approved() {
		outcome.Message = "The tool did not run. " + outcome.Message
	}
	return outcome
}

// Text is the outcome as prose, for a front that can carry only that.
func (o Outcome) Text() string {
	if words := o.Answer + o.Rationale; words != "" {
		return o.Message + " The reason given: " + words
	}
	return o.Message
}
