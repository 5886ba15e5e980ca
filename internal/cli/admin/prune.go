package admin

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/cli/cmdutil"
	"signoff/internal/config"
	"signoff/internal/span"
)

type pruneFlags struct {
	before string
	dryRun bool
}

// PruneCommand is `signoff prune`.
func PruneCommand() *cobra.Command {
	var f pruneFlags
	cmd := &cobra.Command{
		Use:   "prune --before TIME",
		Short: "Remove old conversations, and old calls that rules decided, from this machine's store",
		Long: `Remove old conversations, and old calls that rules decided, from this machine's store. This cannot be undone.

The lines of files that came with old edits go too.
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
	runtime, err := openExisting()
	if err != nil {
		return err
	}
	defer runtime.Close()
	out := cmd.OutOrStdout()
	if f.dryRun {
		old, err := runtime.Store.Prunable(cmd.Context(), before)
		if err == nil {
			_, err = fmt.Fprintf(out, "Would remove %s. Nothing was removed.\n", cmdutil.DescribePruned(old))
		}
		return err
	}
	sizeBefore := runtime.Store.Size()
	removed, err := runtime.Store.Prune(cmd.Context(), before, "signoff prune")
	if err != nil {
		return cmdutil.UnfinishedPrune(removed, err)
	}
	_, err = fmt.Fprintf(out, "Removed %s. The store went from %s to %s.\n",
		cmdutil.DescribePruned(removed), megabytes(sizeBefore), megabytes(runtime.Store.Size()))
	return err
}

func (f *pruneFlags) cutOff(cmd *cobra.Command, now time.Time) (time.Time, error) {
	if err := cmdutil.RefuseEmpty(cmd, "before"); err != nil {
		return time.Time{}, err
	}
	if f.before == "" {
		settings, err := config.Load()
		if err == nil && settings.PruneAfter == 0 {
			err = cmdutil.Misuse("say how old a record must be to go, as in --before 90d")
		}
		return now.Add(-settings.PruneAfter), err
	}
	// Someone who means three months would lose nearly everything.
	if regexp.MustCompile(`(?i)^[\d.\s]+m\b`).MatchString(f.before) {
		return time.Time{}, cmdutil.Misuse(
			"--before %s could be minutes or months: write 3min for the one, or 90d for the other", strings.TrimSpace(f.before))
	}
	moment, err := span.ParseMoment(f.before, now)
	if err != nil {
		return time.Time{}, cmdutil.Misuse("--before cannot be %q: %w", f.before, err)
	}
	if moment.Since.After(now) {
		return time.Time{}, cmdutil.Misuse(
			"--before %s is in the future: to remove all that can go, write --before now", f.before)
	}
	return moment.Since, nil
}

func megabytes(size int64) string { return fmt.Sprintf("%.1f MB", float64(size)/1e6) }
