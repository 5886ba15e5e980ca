package admin

import (
	"fmt"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/local/store"
	"signoff/internal/rules"
	"signoff/internal/safetext"
	"signoff/internal/span"
	"signoff/internal/wording"
)

func rulesReplayCommand() *cobra.Command {
	var dates cmdutil.PeriodFlags
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Run the rules against what people decided",
		Long: "Say how many prompts the rules would have saved, and list every call that they would have allowed\n" +
			"and a person rejected or changed. Exit 1 if there is one.",
		Example: "  signoff rules replay --rules draft.toml --since 30d",
		Args:    cobra.NoArgs,
	}
	dates.Register(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		set, err := readRulesToTry(cmd)
		if err != nil {
			return err
		}
		var result replay
		err = inHistory(cmd, dates, func(tx *store.Tx, during span.Period) {
			for call := range tx.DecidedCalls(during, client.Approved, client.Rejected) {
				result.add(call, set.Judge(call.Call))
			}
		})
		if err != nil {
			return err
		}
		return result.print(cmd)
	}
	return cmd
}

// replay counts how the rules and the people differ.
type replay struct {
	calls, allowed, denied, deniedButApproved int
	// wrong has a row for each call that the rules allow and a person refused.
	wrong [][]string
}

func (r *replay) add(call store.DecidedCall, ruling rules.Ruling) {
	const longestArguments = 200
	r.calls++
	switch ruling.Verdict {
	case rules.Deny:
		r.denied++
		if !call.Refused() {
			r.deniedButApproved++
		}
	case rules.Allow:
		r.allowed++
		if !call.Refused() {
			return
		}
		outcome := "rejected"
		if call.Approval.Status == client.Approved {
			outcome = "changed"
		}
		r.wrong = append(r.wrong, []string{
			call.Approval.ID, cmdutil.Stamp(call.Approval.DecidedAt), outcome, ruling.Rule,
			call.Tool + " " + safetext.MaskedStart("", string(call.Arguments), longestArguments),
		})
	}
}

func (r *replay) print(cmd *cobra.Command) error {
	out := cmd.OutOrStdout()
	if r.calls == 0 {
		_, err := fmt.Fprintln(out, "No person decided a call in that time, so the rules were not tried.")
		return err
	}
	summary := fmt.Sprintf("The rules would have saved %d of %s: %d allowed and %d denied.\n",
		r.allowed+r.denied, wording.Count(r.calls, "prompt"), r.allowed, r.denied)
	if r.deniedButApproved > 0 {
		summary += fmt.Sprintf("They would have denied %s that a person approved.\n",
			wording.Count(r.deniedButApproved, "call"))
	}
	if len(r.wrong) == 0 {
		_, err := fmt.Fprintln(out, summary+"They would have allowed nothing that a person rejected.")
		return err
	}
	fmt.Fprintf(out, "%sThey would have allowed %s that a person rejected or changed:\n",
		summary, wording.Count(len(r.wrong), "call"))
	if err := cmdutil.PrintTable(out, []string{"APPROVAL", "TIME", "OUTCOME", "ALLOWED BY", "CALL"}, r.wrong); err != nil {
		return err
	}
	return cmdutil.ExitWith(cmdutil.ExitFailed)
}
