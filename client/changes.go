package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// CodeStoreReplaced answers every call to a runtime whose file is no longer the one that it opened.
const CodeStoreReplaced = "store-replaced"

// MaxChangesWait is the longest that the runtime holds an answer of Changes.
const MaxChangesWait = 25 * time.Second

// Changes is what has happened since a revision. It holds no approval's body.
type Changes struct {
	// Revision is opaque. It equals the one asked about if nothing has happened.
	Revision string `json:"revision"`
	// Approvals lists each approval that the caller may read and that is new or has changed.
	Approvals []Change `json:"approvals,omitempty"`
	// All is true if the changes cannot be listed, so that everything has to be read again.
	All   bool       `json:"all,omitempty"`
	Rules RulesState `json:"rules,omitzero"`
}

// Change is an approval that is new or has changed. Its subject never changes.
type Change struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
}

// RulesState is how the runtime's rules are doing.
type RulesState struct {
	// Problem is set while the rules file is broken. Nothing is allowed then, and its last good denials stand.
	Problem string `json:"problem,omitempty"`
	// Allowed and Denied count the calls that rules and standing approvals decided in the last 24 hours.
	Allowed int `json:"allowed,omitempty"`
	Denied  int `json:"denied,omitempty"`
	// Standing counts the standing approvals in force.
	Standing int `json:"standing,omitempty"`
}

// Changes waits up to wait for the runtime to move on from a revision. It needs FeatureChanges.
// An empty revision is answered at once, with All. Get a revision before the read that it stands for.
func (c *Client) Changes(ctx context.Context, revision string, wait time.Duration) (*Changes, error) {
	query := url.Values{"after": {revision}, "waitMs": {strconv.FormatInt(wait.Milliseconds(), 10)}}
	spec := call{method: http.MethodGet, path: "/signoff/v1/changes", query: query, timeout: wait + ReadTimeout}
	changes, err := send[Changes](ctx, c, spec)
	if err == nil && changes.Revision == "" {
		return nil, notTheAPI(http.StatusOK, "JSON without a revision")
	}
	return changes, err
}
