package review

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/inbox"
	"signoff/internal/inspect"
	"signoff/internal/safetext"
	"signoff/internal/wording"
	"signoff/views"
)

// askToDecide shows what would be decided, and where, and asks.
func askToDecide(cmd *cobra.Command, shares []*share, report *outcomeReport) error {
	out := cmd.ErrOrStderr()
	for _, left := range report.outcomes {
		label := left.on.Label(approval.ShortID(left.ApprovalID), report.named)
		if left.Subject != "" {
			label = left.Subject + " (" + label + ")"
		}
		fmt.Fprintln(out, safetext.Line("Leaves out "+label+". "+left.Note))
	}
	if len(shares) == 1 && len(shares[0].entries) == 1 {
		return askAboutOne(cmd, shares[0], report.verdict)
	}
	return askAboutBatch(cmd, shares, report.verdict)
}

func askAboutOne(cmd *cobra.Command, s *share, verdict client.Verdict) error {
	out := cmd.ErrOrStderr()
	subject := inFull(cmd.Context(), s.on, s.entries[0])
	if err := cmdutil.PrintLayout(out, views.Brief(subject)); err != nil {
		return err
	}
	s.reviews[subject.ID] = approval.NewReview(subject.Findings(), subject.Unchecked())
	effect := approval.Effect(subject.Entry, verdict)
	taken := inbox.TakenWarning(inbox.NewRow(s.on.Source, subject.Entry))
	if taken != "" {
		effect += "\n" + taken
	}
	if s.earlier.Unsettled() {
		effect += "\n" + approval.MayHaveLanded(s.earlier)
	}
	fmt.Fprintf(out, "\n%s\n", safetext.Block(effect))
	if subject.WithContext(subject.Context).Flagged() {
		fmt.Fprintln(out, flagReminder("It is", subject.Findings()))
	}
	return cmdutil.Confirm(cmd, "On "+s.on.Title+": "+approval.Ask(subject.Entry, verdict))
}

func askAboutBatch(cmd *cobra.Command, shares []*share, verdict client.Verdict) error {
	out := cmd.ErrOrStderr()
	var targets []*inbox.Row
	var flagged []inbox.Target
	var destinations []string
	for i, rows := range examineShares(cmd.Context(), shares) {
		c := shares[i].on
		if len(shares) == 1 {
			destinations = append(destinations, c.Title)
		} else {
			destinations = append(destinations, fmt.Sprintf("%s (%d)", c.Name, len(rows)))
			fmt.Fprintln(out, safetext.Line(wording.Count(len(rows), "approval")+" on "+c.Title))
		}
		digest := inbox.NewDigest(rows)
		for _, group := range digest.Groups {
			for _, target := range group.Targets {
				shares[i].reviews[target.Row.ID] = approval.NewReview(target.Findings, target.Row.Unchecked)
			}
		}
		if err := cmdutil.PrintLayout(out, views.Digest(digest, time.Now())); err != nil {
			return err
		}
		fmt.Fprintln(out)
		if err := printHandOvers(out, c, rows); err != nil {
			return err
		}
		targets = append(targets, rows...)
		flagged = append(flagged, digest.Flagged...)
	}

	fmt.Fprintln(out, approval.BatchEffect(verdict))
	if taken := inbox.TakenWarning(targets...); taken != "" {
		fmt.Fprintln(out, safetext.Line(taken))
	}
	if len(flagged) > 0 {
		var findings []inspect.Finding
		for _, target := range flagged {
			findings = append(findings, target.Findings...)
		}
		fmt.Fprintln(out, flagReminder(fmt.Sprintf("%d of %d", len(flagged), len(targets)), findings))
	}
	return cmdutil.Confirm(cmd, "On "+strings.Join(destinations, ", ")+": "+approval.AskBatch(len(targets), verdict))
}

// examineShares examines the shares side by side, and gives the rows of each.
func examineShares(ctx context.Context, shares []*share) [][]*inbox.Row {
	rows := make([][]*inbox.Row, len(shares))
	var examining sync.WaitGroup
	for i, s := range shares {
		examining.Go(func() {
			s.on.ReadHandOvers(ctx, s.entries)
			for _, entry := range examine(ctx, s.on, s.entries) {
				rows[i] = append(rows[i], inbox.NewRow(s.on.Source, entry))
			}
		})
	}
	examining.Wait()
	return rows
}

// printHandOvers says who sent on each of the rows that was sent on, and why.
func printHandOvers(out io.Writer, c *cmdutil.Connection, rows []*inbox.Row) error {
	for _, row := range rows {
		if !row.HandedOver() {
			continue
		}
		label := safetext.Line(approval.ShortID(row.ID)) + "  "
		fmt.Fprintln(out, label+views.Summary(row.Entry, cmdutil.TerminalWidth(out)-len(label)))
		if err := cmdutil.PrintLayout(out, views.HandOverNote(subjectOn(c, row.Entry))); err != nil {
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
