package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/inbox"
	"signoff/internal/safetext"
	"signoff/views"
)

// askToDecide shows what would be decided, and where, and asks.
func askToDecide(cmd *cobra.Command, shares []*share, report *outcomeReport) error {
	out := cmd.ErrOrStderr()
	for _, left := range report.outcomes {
		label := left.on.label(inbox.ShortID(left.ApprovalID), report.named)
		if left.Subject != "" {
			label = left.Subject + " (" + label + ")"
		}
		fmt.Fprintln(out, safetext.Line("Leaves out "+label+". "+left.Note))
	}
	if len(shares) == 1 && len(shares[0].entries) == 1 {
		return askAboutOne(cmd, shares[0], report)
	}

	total := 0
	var destinations []string
	for _, s := range shares {
		total += len(s.entries)
		if len(shares) == 1 {
			destinations = append(destinations, s.on.Title)
		} else {
			destinations = append(destinations, fmt.Sprintf("%s (%d)", s.on.Name, len(s.entries)))
			fmt.Fprintln(out, safetext.Line(inbox.Count(len(s.entries), "approval")+" on "+s.on.Title))
		}
		if err := printBatch(cmd, s, report.named); err != nil {
			return err
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, inbox.BatchEffect(report.verdict))
	return confirm(cmd, "On "+strings.Join(destinations, ", ")+": "+inbox.AskBatch(total, report.verdict))
}

func askAboutOne(cmd *cobra.Command, s *share, report *outcomeReport) error {
	out, entry := cmd.ErrOrStderr(), s.entries[0]
	subject := s.on.subject(entry)
	subject.Context = s.on.Feed.Context(cmd.Context(), entry, subject.Viewer, subject.Names)
	if err := printLayout(out, views.Brief(subject)); err != nil {
		return err
	}
	effect := inbox.Effect(entry, report.verdict)
	taken := inbox.TakenWarning(inbox.NewRow(s.on.Source, entry))
	if taken != "" {
		effect += "\n" + taken
	}
	if s.earlier.Unsettled() {
		effect += "\n" + inbox.MayHaveLanded(s.earlier)
	}
	fmt.Fprintf(out, "\n%s\n", safetext.Block(effect))
	return confirm(cmd, "On "+s.on.Title+": "+inbox.Ask(entry, report.verdict))
}

func printBatch(cmd *cobra.Command, s *share, named bool) error {
	out := cmd.ErrOrStderr()
	source := s.on.Source
	s.on.ReadHandOvers(cmd.Context(), s.entries)
	var rows []*inbox.Row
	for _, entry := range s.on.Feed.Examine(cmd.Context(), s.entries, source.Viewer, source.Names) {
		label := safetext.Line(s.on.label(inbox.ShortID(entry.ID), named)) + "  "
		fmt.Fprintln(out, label+views.Summary(entry, terminalWidth(out)-len(label)))
		rows = append(rows, inbox.NewRow(source, entry))
		if entry.HandedOver() {
			if err := printLayout(out, views.HandOverNote(s.on.subject(entry))); err != nil {
				return err
			}
		}
	}
	taken := inbox.TakenWarning(rows...)
	if taken != "" {
		fmt.Fprintln(out, safetext.Line(taken))
	}
	fmt.Fprintln(out)
	return printLayout(out, views.Digest(inbox.NewDigest(rows), time.Now()))
}
