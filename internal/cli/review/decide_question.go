package review

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/inspect"
	"signoff/internal/lists"
	"signoff/internal/safetext"
	"signoff/internal/wording"
	"signoff/views"
)

// askToDecide shows what would be decided, and where, and asks.
func askToDecide(cmd *cobra.Command, shares []share, warnings []string, report *outcomeReport) error {
	out := cmd.ErrOrStderr()
	for _, left := range report.outcomes {
		label := left.on.Label(approval.ShortID(left.ApprovalID), report.named)
		if left.Phrase != "" {
			label = left.Phrase + " (" + label + ")"
		}
		fmt.Fprintln(out, safetext.Line("Leaves out "+label+". "+left.Note))
	}
	if len(shares) == 1 && len(shares[0].Targets) == 1 {
		return askAboutOne(cmd, shares[0], warnings)
	}
	return askAboutBatch(cmd, shares, warnings)
}

func askAboutOne(cmd *cobra.Command, s share, warnings []string) error {
	out := cmd.ErrOrStderr()
	target := &s.Targets[0]
	state := inFull(cmd.Context(), s.On, target.Entry)
	if err := cmdutil.PrintLayout(out, views.Brief(state)); err != nil {
		return err
	}
	target.Shown.Findings, target.Shown.Unchecked = state.Findings(), state.Unchecked()
	fmt.Fprintln(out)
	printEffect(out, approval.Effect(state.Entry, s.Verdict), warnings)
	if state.WithContext(state.Context).Flagged() {
		fmt.Fprintln(out, flagReminder("It is", state.Findings()))
	}
	return cmdutil.Confirm(cmd, "On "+s.On.Title+": "+approval.Ask(state.Entry, s.Verdict))
}

func askAboutBatch(cmd *cobra.Command, shares []share, warnings []string) error {
	out := cmd.ErrOrStderr()
	verdict, count := shares[0].Verdict, 0
	var flagged []inbox.Target
	var destinations []string
	examineShares(cmd.Context(), shares)
	for _, s := range shares {
		c, rows := s.On, s.Rows()
		if len(shares) == 1 {
			destinations = append(destinations, c.Title)
		} else {
			destinations = append(destinations, fmt.Sprintf("%s (%d)", c.Name, len(rows)))
			fmt.Fprintln(out, safetext.Line(wording.Count(len(rows), "approval")+" on "+c.Title))
		}
		digest := inbox.NewDigest(rows)
		findings := digest.FindingsByRow()
		for i, row := range rows {
			s.Targets[i].Shown.Findings, s.Targets[i].Shown.Unchecked = findings[row], row.Unchecked
		}
		if err := cmdutil.PrintLayout(out, views.Digest(digest, time.Now())); err != nil {
			return err
		}
		fmt.Fprintln(out)
		if err := printHandOvers(out, c, rows); err != nil {
			return err
		}
		count += len(rows)
		flagged = append(flagged, digest.Flagged...)
	}

	printEffect(out, approval.BatchEffect(verdict), warnings)
	if len(flagged) > 0 {
		var findings []inspect.Finding
		for _, target := range flagged {
			findings = append(findings, target.Findings...)
		}
		fmt.Fprintln(out, flagReminder(fmt.Sprintf("%d of %d", len(flagged), count), findings))
	}
	return cmdutil.Confirm(cmd, "On "+strings.Join(destinations, ", ")+": "+approval.AskBatch(count, verdict))
}

// examineShares gives the targets their findings and hand-overs, reading the runtimes side by side.
func examineShares(ctx context.Context, shares []share) {
	var examining sync.WaitGroup
	for _, s := range shares {
		examining.Go(func() {
			entries := lists.Map(s.Targets, func(target deployment.Target) *approval.Entry { return target.Entry })
			s.On.ReadHandOvers(ctx, entries)
			for i, examined := range s.On.Examine(ctx, entries) {
				s.Targets[i].Entry = examined
			}
		})
	}
	examining.Wait()
}

func printEffect(out io.Writer, effect string, warnings []string) {
	fmt.Fprintln(out, safetext.Block(effect))
	for _, warning := range warnings {
		fmt.Fprintln(out, safetext.Line(warning))
	}
}

// printHandOvers says who sent on each of the rows that was sent on, and why.
func printHandOvers(out io.Writer, c *cmdutil.Connection, rows []*inbox.Row) error {
	for _, row := range rows {
		if !row.HandedOver() {
			continue
		}
		label := safetext.Line(approval.ShortID(row.ID)) + "  "
		fmt.Fprintln(out, label+views.Summary(row.Entry, cmdutil.TerminalWidth(out)-len(label)))
		if err := cmdutil.PrintLayout(out, views.HandOverNote(stateOn(c, row.Entry))); err != nil {
			return err
		}
		fmt.Fprintln(out)
	}
	return nil
}

// flagReminder goes next to the question, since long arguments or a long batch scroll the findings out of sight.
func flagReminder(howMany string, findings []inspect.Finding) string {
	reminder := "▲ " + howMany + " flagged above"
	if len(findings) > 0 {
		reminder += ": " + cmdutil.WordsOf(findings)
	}
	return reminder + "."
}
