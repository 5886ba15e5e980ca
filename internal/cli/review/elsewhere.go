package review

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"signoff/internal/cli/cmdutil"
	"signoff/internal/local/store"
	"signoff/internal/login"
	"signoff/internal/wording"
)

// otherStores is the stores on this machine that are not among the opened runtimes.
// An agent asks in one of them when its client drops SIGNOFF_URL or XDG_DATA_HOME.
type otherStores []*otherStore

type otherStore struct {
	path string
	// emptyAt is when it was last found empty.
	emptyAt time.Time
}

func findOtherStores(logins *cmdutil.LoginFlags, opened cmdutil.Connections) otherStores {
	var others otherStores
	for _, known := range login.Stores(logins.Request) {
		if !slices.ContainsFunc(opened, func(c *cmdutil.Connection) bool { return c.Name == known.Name }) {
			others = append(others, &otherStore{path: known.Store})
		}
	}
	return others
}

// waiting gives a sentence for each store in which something waits. Calls must not overlap.
func (others otherStores) waiting(ctx context.Context) []string {
	var sentences []string
	for _, other := range others {
		if !other.writtenSince(other.emptyAt) {
			continue
		}
		now := time.Now()
		count, err := store.CountOpen(ctx, other.path)
		switch {
		case err != nil:
			sentences = append(sentences, fmt.Sprintf("An agent may be waiting out of sight, as %v.", err))
		case count > 0:
			sentences = append(sentences, fmt.Sprintf("Not shown: %s waiting in %s. To look, run: %s",
				wording.Count(count, "approval"), other.path, cmdutil.InboxCommandFor(other.path)))
		default:
			other.emptyAt = now
		}
	}
	return sentences
}

// writtenSince spares an idle Inbox the opening of a store that nobody uses.
func (s *otherStore) writtenSince(at time.Time) bool {
	// Some file systems round a file's time down by this much.
	const coarseness = 2 * time.Second
	return slices.ContainsFunc([]string{s.path, s.path + "-wal"}, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.ModTime().After(at.Add(-coarseness))
	})
}
