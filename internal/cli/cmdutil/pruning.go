package cmdutil

import (
	"context"
	"fmt"
	"time"

	"signoff/internal/config"
	"signoff/internal/local/store"
	"signoff/internal/loop"
	"signoff/internal/wording"
)

// pruneCheck is how often a process that stays up looks whether a prune is due.
const pruneCheck = time.Hour

// PruneByConfig prunes a store in the background as the config file says, until stop. It reads the file each time,
// so that taking the key out ends it. Only processes that stay up call it: a hook must not wait for a prune.
func PruneByConfig(ctx context.Context, s *store.Store, onFailure func(error)) (stop func()) {
	return loop.Start(ctx, func(ctx context.Context) {
		for {
			if err := pruneIfDue(ctx, s); err != nil && ctx.Err() == nil {
				onFailure(err)
			}
			if !loop.Sleep(ctx, pruneCheck) {
				return
			}
		}
	})
}

func pruneIfDue(ctx context.Context, s *store.Store) error {
	settings, err := config.Load()
	if err != nil {
		return fmt.Errorf("nothing is pruned until the config file is fixed: %w", err)
	}
	if settings.PruneAfter == 0 {
		return nil
	}
	removed, err := s.PruneIfDue(ctx, settings.PruneAfter, "pruneAfter")
	if err != nil {
		return UnfinishedPrune(removed, err)
	}
	return nil
}

// DescribePruned words what a prune removes.
func DescribePruned(p store.Pruned) string {
	others := ""
	if p.Sessions > 0 {
		others = wording.Count(p.Sessions, "session") + ", "
	}
	if p.Edits > 0 {
		others += "the lines of files that came with " + wording.Count(p.Edits, "edit") + ", "
	}
	return fmt.Sprintf("%s%s and %s that rules decided, from before %s",
		others, wording.Count(p.Conversations, "conversation"), wording.Count(p.Calls, "call"), Stamp(p.Before))
}

// UnfinishedPrune words a prune that failed, with what it had removed by then.
func UnfinishedPrune(removed store.Pruned, cause error) error {
	if removed.Conversations+removed.Edits+removed.Calls+removed.Sessions == 0 {
		return fmt.Errorf("the prune did not finish: %w. Run `signoff prune` again", cause)
	}
	return fmt.Errorf("the prune did not finish: %w. It removed %s, but their bytes may still be in the file. "+
		"Run `signoff prune` again", cause, DescribePruned(removed))
}
