package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

const sessionsPath = "/signoff/v1/sessions"

// FeatureSessions is Sessions.
const FeatureSessions Feature = "sessions"

const (
	// SessionLease is how long a report holds. After that the session's state is SessionUnknown.
	SessionLease = 90 * time.Second
	// MaxSessionText bounds each of a session's texts, in characters.
	MaxSessionText = 64_000
)

// SessionState is what a coding agent is doing.
type SessionState string

// The states.
const (
	// SessionIdle has been given no task yet.
	SessionIdle    SessionState = "idle"
	SessionWorking SessionState = "working"
	// SessionWaiting has a prompt or a question up in its own window.
	SessionWaiting SessionState = "waiting"
	// SessionFinished has ended its turn, well or not.
	SessionFinished SessionState = "finished"
	SessionGone     SessionState = "gone"
	SessionUnknown  SessionState = "unknown"
)

// SessionStates has those that need a person first.
var SessionStates = []SessionState{
	SessionWaiting, SessionFinished, SessionWorking, SessionIdle, SessionUnknown, SessionGone,
}

// Session is one run of a coding agent. Its ID is the Session of its requests.
type Session struct {
	ID      string `json:"id"`
	Host    string `json:"host,omitempty"`
	Project string `json:"project,omitempty"`
	// Role is the lowest tier that may see it.
	Role  Role  `json:"requiredRole,omitempty"`
	Place Place `json:"place,omitzero"`
	Pane  Pane  `json:"pane,omitzero"`

	State SessionState `json:"state"`
	// Note says more about the state: what it waits for, or how its turn was cut short.
	Note string `json:"note,omitempty"`
	// Task is the user's latest words, and Message the agent's. A report without one keeps the earlier.
	Task    string `json:"task,omitempty"`
	Message string `json:"message,omitempty"`
	// FinishedAt changes when a turn ends, unless the user interrupted it. It is by the agent's clock.
	FinishedAt time.Time `json:"finishedAt,omitzero"`

	// The runtime sets Agent, and Since, which is when it learned of the state.
	Agent string    `json:"agentId,omitempty"`
	Since time.Time `json:"since,omitzero"`
}

// Pane is a place in tmux.
type Pane struct {
	// Machine is a host name. Server is tmux's socket and process id.
	Machine string `json:"machine"`
	Server  string `json:"server"`
	ID      string `json:"id"`
}

// Sessions is those that the caller may see, the latest to change first.
type Sessions struct {
	// Revision is opaque. If it is the one asked about, nothing has changed and Items is left out.
	Revision string    `json:"revision"`
	Items    []Session `json:"data,omitempty"`
	// Cut is true if there are more.
	Cut bool `json:"hasMore,omitempty"`
}

// Find gives the zero Session if the list has no such.
func (s Sessions) Find(agent, id string) Session {
	for _, session := range s.Items {
		if session.Agent == agent && session.ID == id {
			return session
		}
	}
	return Session{}
}

// ReportSession says how one of the agent's own sessions stands. It is safe to repeat.
func (c *Client) ReportSession(ctx context.Context, session Session) error {
	_, err := post[struct{}](ctx, c, sessionsPath, session)
	return err
}

// Sessions lists them, unless they are still at a revision. Changes tells when to ask again.
func (c *Client) Sessions(ctx context.Context, revision string) (*Sessions, error) {
	sessions, err := get[Sessions](ctx, c, sessionsPath, url.Values{"after": {revision}})
	if err == nil && sessions.Revision == "" {
		return nil, notTheAPI(http.StatusOK, "JSON without a revision")
	}
	return sessions, err
}
