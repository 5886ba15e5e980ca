package local

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"signoff/client"
	"signoff/internal/local/store"
)

// revision is a state of the store, as one caller sees it.
type revision struct {
	// view holds what must be equal for two revisions to compare: the opening of the store, and the caller's rights.
	view   string
	serial int64
}

func (c *call) revision(tx *store.Tx) revision {
	view := fmt.Sprintf("%s-%d%d", c.runtime.Store.Instance(), c.caller.Reviewer.Role.Rank(), c.caller.ReadsUpTo().Rank())
	return revision{view: view, serial: tx.Revision()}
}

func (r revision) String() string { return fmt.Sprintf("%s.%d", r.view, r.serial) }

// parseRevision gives a revision that compares with no other for text that is not one.
func parseRevision(text string) revision {
	view, digits, _ := strings.Cut(text, ".")
	serial, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return revision{}
	}
	return revision{view: view, serial: serial}
}

// awaitChanges holds its answer until the revision moves on or the wait is over.
func awaitChanges(c *call) (reply, error) {
	wait, err := c.requestedWait()
	if err != nil {
		return reply{}, err
	}
	var changes client.Changes
	err = c.await(store.AnyRun, wait, func() (done bool, err error) {
		changes, err = view(c, listChanges)
		return changes.Revision != c.URL.Query().Get("after"), err
	})
	if err != nil {
		return reply{}, err
	}
	return replyWith(http.StatusOK, changes)
}

func listChanges(tx *store.Tx, c *call) (client.Changes, error) {
	// The token or the roster may have changed during the wait.
	if err := c.authorize(tx); err != nil {
		return client.Changes{}, err
	}
	known := parseRevision(c.URL.Query().Get("after"))
	current := c.revision(tx)
	changes := client.Changes{Revision: current.String()}
	whole := false
	if known.view == current.view && known.serial <= current.serial {
		changes.Approvals, whole = tx.ChangesSince(known.serial, c.caller.ReadsUpTo())
	}
	changes.All = !whole
	return changes, nil
}
