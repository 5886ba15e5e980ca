package cli

import (
	"context"
	"fmt"
	"slices"

	"signoff/internal/inbox"
	"signoff/internal/local/store"
	"signoff/internal/login"
)

// waitingElsewhere gives a sentence for each store on this machine that is not among the opened runtimes and
// has an agent waiting in it. That is where an agent asks when its client drops SIGNOFF_URL or XDG_DATA_HOME.
func (f *loginFlags) waitingElsewhere(ctx context.Context, opened connections) []string {
	var sentences []string
	for _, other := range login.Stores(f.Request) {
		if slices.ContainsFunc(opened, func(c *connection) bool { return c.name == other.Name }) {
			continue
		}
		waiting, err := store.CountOpen(ctx, other.Store)
		if err != nil {
			sentences = append(sentences, fmt.Sprintf("An agent may be waiting out of sight, as %v.", err))
		}
		if waiting > 0 {
			sentences = append(sentences, fmt.Sprintf("Not shown: %s waiting in %s. To look, run: %s",
				inbox.Count(waiting, "approval"), other.Store, inboxCommandFor(other.Store)))
		}
	}
	return sentences
}
