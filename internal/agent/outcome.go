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
	// Choice is set if the answer is one of the question's choices.
	Choice string `json:"choice,omitempty"`
	// Stop is set when nobody decided, and asking again would not help.
	Stop       bool   `json:"stop,omitempty"`
	Message    string `json:"message"`
	DecidedBy  string `json:"decidedBy,omitempty"`
	ApprovalID string `json:"approvalId,omitempty"`
}

// Outcome words how the ticket ended.
func (t *Ticket) Outcome() Outcome {
	outcome := t.Decision()
	if t.draft.Call != nil && !t.Approved() {
		outcome.Message = "The tool did not run. " + outcome.Message
	}
	return outcome
}

// Decision is the Outcome without what became of the call, so it can be had before the answer is taken.
func (t *Ticket) Decision() Outcome {
	const stop = " Stop: do not go ahead, and do not ask again."
	request := t.Request
	outcome := Outcome{Status: request.Status, DecidedBy: request.DeciderName, ApprovalID: request.ApprovalID}
	if request.Rule != nil {
		outcome.DecidedBy = request.Rule.Name
	}
	if t.draft.Call == nil {
		outcome.Answer = t.Note()
		outcome.Choice = request.Choice
	} else {
		outcome.Rationale = t.Note()
	}
	switch {
	case Invalid(t.Err):
		outcome.Status = StatusInvalid
		outcome.Message = "Nobody was asked. " + Explain(t.Err)
	case t.Err != nil:
		outcome.Status = StatusFailed
		outcome.Stop = true
		outcome.Message = Explain(t.Err) + stop
	case request.Arguments != nil:
		outcome.Message = Ending(request) + " Only these were approved, in place of yours: " + string(request.Arguments)
	case outcome.Choice != "" && request.Status == client.Approved:
		outcome.Message = Ending(request) + " Go ahead with that choice."
	case len(t.draft.Choices) > 0 && request.Status == client.Approved:
		outcome.Message = Ending(request) + " They picked none of your choices: go by their answer."
	case request.Status == client.Approved:
		outcome.Message = Ending(request) + " Go ahead."
	case request.Status == client.Rejected:
		outcome.Message = Ending(request) + " Do not go ahead."
	default:
		outcome.Stop = true
		outcome.Message = Ending(request) + stop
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
