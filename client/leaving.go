package client

import (
	"context"
	"net/http"
)

// Why an asker leaves a request, where it knows more than that it stopped waiting.
const (
	// The call was answered in the agent's own window: with yes, with no, or it is not known how.
	BecauseAllowedAtHost  = "allowed-at-host"
	BecauseRefusedAtHost  = "refused-at-host"
	BecauseAnsweredAtHost = "answered-at-host"
	// BecauseLeftToHost is a call that the agent's own window goes on asking about.
	BecauseLeftToHost = "left-to-host"
	// BecauseMovedOn is a call whose model no longer waits for it.
	BecauseMovedOn = "agent-moved-on"
	// BecauseUnusable is an approval that the asker could not carry out as it was given.
	BecauseUnusable = "answer-unusable"
)

// LeavingReasons lists them.
var LeavingReasons = []string{
	BecauseAllowedAtHost, BecauseRefusedAtHost, BecauseAnsweredAtHost, BecauseLeftToHost, BecauseMovedOn, BecauseUnusable,
}

// Leaving is why an asker gives a request up. It can be the cause with which a wait ends.
type Leaving struct {
	Because string `json:"because,omitempty"`
	// Message is the asker's own account, for the audit trail.
	Message string `json:"message,omitempty"`
}

func (l Leaving) Error() string { return l.Message }

// AnsweredAtHost reports whether a reason for leaving is an answer in the agent's own window.
func AnsweredAtHost(because string) bool {
	return because == BecauseAllowedAtHost || because == BecauseRefusedAtHost || because == BecauseAnsweredAtHost
}

// Leave withdraws a request that still waits, and reads how it stands then.
// Given a reason, it also gives up an answer that came first and has not been taken.
func (c *Client) Leave(ctx context.Context, id string, why Leaving) (*Request, error) {
	return c.request(ctx, id, call{method: http.MethodPost, path: requestPath(id) + "/cancel", body: why})
}
