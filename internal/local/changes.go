package local

import (
	"fmt"
	"hash/crc32"

	"signoff/client"
	"signoff/internal/local/store"
)

// revision is a state of the store, as one caller sees it.
type revision struct {
	// view holds what must be equal for two revisions to compare: the opening of the store, and the caller's rights.
	view   string
	serial int64
	// rest sums up what can change without a change to any approval: the rules and the sessions.
	rest uint32
}

func (c *call) revision(tx *store.Tx) revision {
	upTo := c.caller.ReadsUpTo()
	return revision{
		view:   fmt.Sprintf("%s-%d%d", c.runtime.Store.Instance(), c.caller.Reviewer.Role.Rank(), upTo.Rank()),
		serial: tx.Revision(),
		rest:   crc32.ChecksumIEEE(fmt.Appendln(nil, tx.CountStanding(upTo), tx.RulesProblem(), tx.SessionsRevision(upTo))),
	}
}

func (r revision) String() string { return fmt.Sprintf("%d.%d.%s", r.serial, r.rest, r.view) }

// parseRevision gives a revision without a view, which compares with no other, for text that is not one.
func parseRevision(text string) (r revision) {
	_, _ = fmt.Sscanf(text, "%d.%d.%s", &r.serial, &r.rest, &r.view)
	return r
}

// awaitChanges holds its answer until the revision moves on or the wait is over.
func awaitChanges(c *call) (reply, error) {
	wait, err := c.requestedWait()
	if err != nil {
		return reply{}, err
	}
	var changes client.Changes
	var problem string
	filesChanged := func() bool {
		latest := c.runtime.Store.LoadRules()
		return latest != problem || c.runtime.Store.CheckFile() != nil
	}
	err = c.await(&awaited{runID: store.AnyRun, wait: wait, recheck: filesChanged}, func() (done bool, err error) {
		problem = c.runtime.Store.LoadRules()
		changes, err = view(c, listChanges)
		return changes.Revision != c.URL.Query().Get("after"), err
	})
	return replyOK(changes, err)
}

func listChanges(tx *store.Tx, c *call) (client.Changes, error) {
	// The token or the roster may have changed during the wait.
	if err := c.authorize(tx); err != nil {
		return client.Changes{}, err
	}
	known := parseRevision(c.URL.Query().Get("after"))
	current := c.revision(tx)
	upTo := c.caller.ReadsUpTo()
	changes := client.Changes{Revision: current.String(), Rules: client.RulesState{
		Problem: tx.RulesProblem(), Standing: tx.CountStanding(upTo),
		Allowed: tx.CountRuled(client.Approved, upTo), Denied: tx.CountRuled(client.Rejected, upTo),
	}}
	whole := false
	if known.view == current.view && known.serial <= current.serial {
		changes.Approvals, whole = tx.ChangesSince(known.serial, upTo)
	}
	changes.All = !whole
	return changes, nil
}
