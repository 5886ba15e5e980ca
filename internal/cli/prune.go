package cli

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/config"
	"signoff/internal/crash"
	"signoff/internal/inbox"
	"signoff/internal/local"
	"signoff/internal/local/store"
	"signoff/internal/loop"
	"signoff/internal/safetext"
	"signoff/internal/span"
)

// pruneCheck is how often a process that stays up looks whether a prune is due.
const pruneCheck = time.Hour

type pruneFlags struct {
	before string
	dryRun bool
}

func pruneCommand() *cobra.Command {
	var f pruneFlags
	cmd := &cobra.Command{
		Use:   "prune --before TIME",
		Short: "Remove old conversations, and old calls that rules decided, from this machine's store",
		Long: `Remove old conversations, and old calls that rules decided, from this machine's store. This cannot be undone.

What is open stays, and so does every decision of a person. The audit trail records the prune.
With "pruneAfter" in the config file, the Inbox and signoff serve do this once a day.`,
		Example: "  signoff prune --before 90d --dry-run\n  signoff prune --before 90d",
		Args:    cobra.NoArgs,
		RunE:    f.run,
	}
	cmd.Flags().StringVar(&f.before, "before", "",
		"remove what ended before this `time`: an age such as 90d, or 2026-10-12 (default: the config file's pruneAfter)")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "say what would be removed, and remove nothing")
	return cmd
}

func (f *pruneFlags) run(cmd *cobra.Command, _ []string) error {
	before, err := f.cutOff(cmd, time.Now())
	if err != nil {
		return err
	}
	if err := requireStore(); err != nil {
		return err
	}
	runtime, err := openEmbedded(local.Options{})
	if err != nil {
		return err
	}
	defer runtime.Close()
	out := cmd.OutOrStdout()
	if f.dryRun {
		old, err := runtime.Store.Prunable(cmd.Context(), before)
		if err == nil {
			_, err = fmt.Fprintf(out, "Would remove %s. Nothing was removed.\n", describePruned(old))
		}
		return err
	}
	sizeBefore := runtime.Store.Size()
	removed, err := runtime.Store.Prune(cmd.Context(), before, "signoff prune")
	if err != nil {
		return unfinishedPrune(removed, err)
	}
	_, err = fmt.Fprintf(out, "Removed %s. The store went from %s to %s.\n",
		describePruned(removed), megabytes(sizeBefore), megabytes(runtime.Store.Size()))
	return err
}

func (f *pruneFlags) cutOff(cmd *cobra.Command, now time.Time) (time.Time, error) {
	if err := refuseEmpty(cmd, "before"); err != nil {
		return time.Time{}, err
	}
	if f.before == "" {
		settings, err := config.Load()
		if err == nil && settings.PruneAfter == 0 {
			err = misuse("say how old a record must be to go, as in --before 90d")
		}
		return now.Add(-settings.PruneAfter), err
	}
	// Someone who means three months would lose nearly everything.
	if regexp.MustCompile(`(?i)^[\d.\s]+m\b`).MatchString(f.before) {
		return time.Time{}, misuse("--before %s could be minutes or months: write 3min for the one, or 90d for the other",
			strings.TrimSpace(f.before))
	}
	moment, err := span.ParseMoment(f.before, now)
	if err != nil {
		return time.Time{}, misuse("--before cannot be %q: %w", f.before, err)
	}
	if moment.Since.After(now) {
		return time.Time{}, misuse("--before %s is in the future: to remove all that can go, write --before now", f.before)
	}
	return moment.Since, nil
}

func describePruned(p store.Pruned) string {
	return fmt.Sprintf("%s and %s that rules decided, from before %s",
		inbox.Count(p.Conversations, "conversation"), inbox.Count(p.Calls, "call"), stamp(p.Before))
}

func unfinishedPrune(removed store.Pruned, cause error) error {
	if removed.Conversations+removed.Calls == 0 {
		return fmt.Errorf("the prune did not finish: %w. Run `signoff prune` again", cause)
	}
	return fmt.Errorf("the prune did not finish: %w. It removed %s, but their bytes may still be in the file. "+
		"Run `signoff prune` again", cause, describePruned(removed))
}

func megabytes(size int64) string { return fmt.Sprintf("%.1f MB", float64(size)/1e6) }

// pruneByConfig prunes a store in the background as the config file says, until stop. It reads the file each time,
// so that taking the key out ends it. Only processes that stay up call it: a hook must not wait for a prune.
func pruneByConfig(ctx context.Context, s *store.Store, onFailure func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(func() {
		defer crash.Guard()
		for {
			if err := pruneIfDue(ctx, s); err != nil && ctx.Err() == nil {
				onFailure(err)
			}
			if !loop.Sleep(ctx, pruneCheck) {
				return
			}
		}
	})
	return func() {
		cancel()
		working.Wait()
	}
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
		return unfinishedPrune(removed, err)
	}
	return nil
}

// pruneBehindInbox is pruneByConfig for the store that the Inbox has open, if any.
// The screen is taken, so a failure waits for stop, which gives it as a line to print.
func (all connections) pruneBehindInbox(ctx context.Context) (stop func() string) {
	at := slices.IndexFunc(all, func(c *connection) bool { return c.store != nil })
	if at < 0 {
		return func() string { return "" }
	}
	failure := ""
	stopPruning := pruneByConfig(ctx, all[at].store, func(err error) {
		failure = "signoff: " + safetext.Line(err.Error()) + "\n"
	})
	return func() string {
		stopPruning()
		return failure
	}
}
