package review

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/cli/cmdutil"
	"signoff/internal/config"
	"signoff/internal/gc"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/internal/loop"
	"signoff/internal/safetext"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/tui"
	"signoff/views"
)

const (
	remotePoll   = 15 * time.Second
	embeddedPoll = 2 * time.Second
)

// run shows the Inbox, starting on the first of the places if there is one.
func (f *inboxFlags) run(
	cmd *cobra.Command, all cmdutil.Connections, places []place, settings config.Config, options tui.Options,
) error {
	if err := requireScreen(); err != nil {
		return err
	}
	if err := applySettings(settings, &options); err != nil {
		return err
	}
	for _, c := range all {
		if c.Err != nil {
			options.Unopened = append(options.Unopened, c.Failure(c.Err))
			continue
		}
		c.Poll = cmp.Or(f.poll, defaultPoll(c))
		options.Deployments = append(options.Deployments, c.Deployment)
		if len(places) > 0 && places[0].on == c {
			options.Open = inbox.Key{Source: c.Source, ID: places[0].id}
		}
	}
	// Each of several runtimes looks the name up for itself, so that a slow one holds up no other.
	if len(all) == 1 {
		id, err := all[0].FindProject(cmd.Context(), options.Filter.Project)
		if err != nil {
			return cmdutil.Explained(explainedName(err))
		}
		options.Filter.Project, options.Filter.ProjectID = "", id
	}
	stopSaving := loop.Start(cmd.Context(), gc.SaveMemory)
	defer stopSaving()

	stopPruning := pruneBehindInbox(cmd.Context(), all)
	unfinished, err := tui.Run(cmd.Context(), options, os.Stdin, os.Stdout)
	report, code := reportUnfinished(unfinished, len(all) > 1)
	report += stopPruning()
	if report != "" {
		// A terminal that takes no output must not keep the process alive.
		loop.Within(time.Second, func() { fmt.Print(report) })
	}
	if err != nil {
		return &cmdutil.ExitError{Code: max(code, cmdutil.ExitFailed), Cause: err}
	}
	return cmdutil.ExitWith(code)
}

func requireScreen() error {
	const instead = "`signoff list`, `signoff show` and `signoff decide` work without one"
	if !cmdutil.IsTerminal(os.Stdin) || !cmdutil.IsTerminal(os.Stdout) {
		return cmdutil.Misuse("the Inbox needs a terminal, and there is none: over SSH, use ssh -t. %s", instead)
	}
	if os.Getenv("TERM") == "dumb" {
		return cmdutil.Misuse("the Inbox needs a terminal that can move its cursor, and TERM is dumb. %s", instead)
	}
	return nil
}

// applySettings checks and applies the parts of the config file that only the Inbox uses.
func applySettings(settings config.Config, options *tui.Options) error {
	for _, profile := range settings.Profiles {
		if err := views.CheckColour(profile.Colour); err != nil {
			return fmt.Errorf("%s, profile %q: %w", settings.Path, profile.Name, err)
		}
	}
	table, err := keymap.Remapped(keymap.Groups, settings.Keys)
	if err != nil {
		return fmt.Errorf(`%s, under "keys": %w`, settings.Path, err)
	}
	keymap.Groups = table
	options.Quiet = options.Quiet || settings.Quiet
	options.Searches = settings.Searches
	options.TakeBack = *cmp.Or(settings.TakeBack, new(tui.DefaultTakeBack))
	return nil
}

func defaultPoll(c *cmdutil.Connection) time.Duration {
	if c.Embedded {
		return embeddedPoll
	}
	return remotePoll
}

func reportUnfinished(unfinished []tui.Unfinished, several bool) (text string, code int) {
	var report strings.Builder
	code = cmdutil.ExitDone
	for _, batch := range unfinished {
		if len(batch.Items) > 1 {
			fmt.Fprintf(&report, "Batch %s on %s: %s.\n", batch.ID, safetext.Line(batch.Source.Title), batch.Summary())
		}
		if unsent := batch.Count(journal.Unsent); unsent > 0 && batch.Interrupted {
			what := wording.Count(unsent, "decision")
			if len(batch.Items) == 1 {
				what = "your decision on " + safetext.Line(batch.Items[0].Phrase)
			}
			fmt.Fprintf(&report, "Not sent: %s. Nothing is sent by itself: at the next start, %s offers it again.\n",
				what, keymap.Key(keymap.Retry))
		}
		for _, item := range batch.Items {
			if item.Outcome != journal.NotKnown {
				continue
			}
			code = cmdutil.ExitNotKnown
			id := item.ApprovalID
			if several {
				id = batch.Source.Name + "/" + id
			}
			fmt.Fprintf(&report, "Not known: whether %s (%s) was %s. The next start reads what became of it.\n",
				safetext.Line(item.Phrase), safetext.Line(id), batch.Verdict.Past())
		}
	}
	return report.String(), code
}

// pruneBehindInbox is PruneByConfig for the store that the Inbox has open, if any.
// The screen is taken, so a failure waits for stop, which gives it as a line to print.
func pruneBehindInbox(ctx context.Context, all cmdutil.Connections) (stop func() string) {
	at := slices.IndexFunc(all, func(c *cmdutil.Connection) bool { return c.Store != nil })
	if at < 0 {
		return func() string { return "" }
	}
	failure := ""
	stopPruning := cmdutil.PruneByConfig(ctx, all[at].Store, func(err error) {
		failure = "signoff: " + safetext.Line(err.Error()) + "\n"
	})
	return func() string {
		stopPruning()
		return failure
	}
}
