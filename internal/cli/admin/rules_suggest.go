package admin

import (
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/local/store"
	"signoff/internal/rules"
	"signoff/internal/safetext"
	"signoff/internal/span"
)

func rulesSuggestCommand() *cobra.Command {
	var dates cmdutil.PeriodFlags
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Print rules for what people always approve",
		Long: fmt.Sprintf("Print narrow rules and built-in sets for what was approved at least %d times,\n"+
			"and never rejected or changed. "+
			"Nothing is written: copy those that you want into rules.toml.", rules.ManyTimes),
		Example: "  signoff rules suggest --since 30d > draft.toml",
		Args:    cobra.NoArgs,
	}
	dates.Register(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		set, _, err := readRules(cmd)
		if err != nil {
			return err
		}
		var suggestions []rules.Suggestion
		err = inHistory(cmd, dates, func(tx *store.Tx, during span.Period) {
			// A rule would pass over the tier that a call asked for. A refusal counts however old it is.
			isRoutine := func(call store.DecidedCall) bool {
				return !call.Refused() && call.Approval.RequiredRole == client.Standard
			}
			suggestions = set.Suggest(
				callsWhere(tx.DecidedCalls(during, client.Approved), isRoutine),
				callsWhere(tx.DecidedCalls(span.Period{}, client.Approved, client.Rejected), store.DecidedCall.Refused))
		})
		if err != nil {
			return err
		}
		return printSuggestions(cmd, suggestions)
	}
	return cmd
}

func callsWhere(calls iter.Seq[store.DecidedCall], wanted func(store.DecidedCall) bool) iter.Seq[rules.Call] {
	return func(yield func(rules.Call) bool) {
		for call := range calls {
			if wanted(call) && !yield(call.Call) {
				return
			}
		}
	}
}

func printSuggestions(cmd *cobra.Command, suggestions []rules.Suggestion) error {
	if len(suggestions) == 0 {
		cmdutil.StderrLog(cmd)(fmt.Sprintf("Nothing to suggest: a rule needs %d approvals of like calls, and no rejection.",
			rules.ManyTimes))
	}
	for _, suggestion := range suggestions {
		if suggestion.Set != "" {
			// As a comment, it leaves the output fit to be appended: use only counts at the top of a file.
			const format = "\n# The built-in set %s would have allowed %d approved calls, and no rejected one.\n" +
				"# `signoff rules sets` says what it covers. To turn it on, put this at the top of the file:\n# %s\n"
			fmt.Fprintf(cmd.OutOrStdout(), format,
				suggestion.Set, suggestion.Approvals, rules.UseLine([]string{suggestion.Set}))
			continue
		}
		note := fmt.Sprintf("Approved %d times, and never rejected.", suggestion.Approvals)
		if len(suggestion.Open) > 0 {
			note += " Allows any " + strings.Join(suggestion.Open, ", ") + "."
		}
		// The empty line first lets the text be appended to a file whose last line has no end.
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "\n# %s\n%s", safetext.Line(note), suggestion.Rule); err != nil {
			return err
		}
	}
	return nil
}
