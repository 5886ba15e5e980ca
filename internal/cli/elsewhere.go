package cli

import (
	"context"
	"fmt"
	"slices"

	"signoff/client"
	"signoff/internal/inbox"
	"signoff/internal/login"
)

// waitingElsewhere gives a sentence for each store on this machine that is not among the opened runtimes and
// has an agent waiting in it. That is where an agent asks when its client drops SIGNOFF_URL or XDG_DATA_HOME.
func (f *loginFlags) waitingElsewhere(ctx context.Context, opened connections) []string {
	var sentences []string
	for _, store := range login.Stores(f.Request) {
		if slices.ContainsFunc(opened, func(c *connection) bool { return c.name == store.Name }) {
			continue
		}
		waits, err := anythingWaitsIn(ctx, store)
		if err != nil {
			sentences = append(sentences, fmt.Sprintf("An agent may be waiting in %s, which cannot be read: %v.",
				store.Store, err))
		}
		if waits {
			sentences = append(sentences, fmt.Sprintf("An agent is waiting in %s. To see it, run: %s",
				store.Store, inboxCommandFor(store.Store)))
		}
	}
	return sentences
}

func anythingWaitsIn(ctx context.Context, store login.Login) (bool, error) {
	c := open(store)
	defer c.close()
	if c.err != nil {
		return false, c.err
	}
	waiting, err := c.feed.Search(client.Query{Statuses: client.OpenStatuses}, inbox.Viewer{}).More(ctx)
	return len(waiting) > 0, err
}
