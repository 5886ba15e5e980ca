package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/inbox"
	"signoff/internal/jsonvalue"
	"signoff/internal/local/store"
	"signoff/internal/rules"
	"signoff/internal/safetext"
	"signoff/internal/span"
)

// decidedCall is a call that a person approved or rejected.
type decidedCall struct {
	rules.Call
	approval *client.Approval
}

// refused is also true if the person approved other arguments than those that were asked for.
func (d decidedCall) refused() bool {
	return d.approval.Status == client.Rejected || d.approval.Extras.Arguments != nil
}

// history reads what people decided, a page at a time and oldest first. It keeps its first error.
type history struct {
	tx  *store.Tx
	err error
}

func (h *history) calls(during span.Period, statuses ...client.Status) iter.Seq[decidedCall] {
	const pageSize = 200
	projects := map[string]string{}
	for _, project := range h.tx.Projects() {
		projects[project.ID] = project.Name
	}
	return func(yield func(decidedCall) bool) {
		filter := store.Filter{UpTo: client.Admin, Statuses: statuses, OldestFirst: true, Limit: pageSize}
		for {
			page, next := h.tx.Approvals(filter)
			for _, document := range page {
				approval := &client.Approval{}
				h.err = cmp.Or(h.err, json.Unmarshal(document, approval))
				byPerson := approval.SubjectKind == client.KindToolCall && approval.Extras.DecidedBy == nil
				if byPerson && during.Holds(approval.DecidedAt) && !yield(callOf(approval, projects)) {
					return
				}
			}
			if next == 0 {
				return
			}
			filter.After = next
		}
	}
}

func callOf(approval *client.Approval, projects map[string]string) decidedCall {
	subject := jsonvalue.ParseBytes(approval.SubjectRef)
	return decidedCall{approval: approval, Call: rules.Call{
		Agent: subject.Get("agentId").Text, Server: subject.Get("server").Text, Project: projects[approval.ProjectID],
		Tool: subject.Get("toolId").Text, Arguments: json.RawMessage(subject.Get("arguments").Text),
		AlwaysAsk: approval.Extras.AlwaysAsk,
	}}
}

func inHistory(cmd *cobra.Command, dates periodFlags, read func(*history, span.Period)) error {
	if err := dates.check(cmd); err != nil {
		return err
	}
	return inExistingStore(cmd, (*store.Store).View, func(tx *store.Tx) error {
		during, err := dates.at(tx.Now)
		if err != nil {
			return err
		}
		h := &history{tx: tx}
		read(h, during)
		return h.err
	})
}

func rulesReplayCommand() *cobra.Command {
	var dates periodFlags
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Run the rules against what people decided",
		Long: "Say how many prompts the rules would have saved, and list every call that they would have allowed\n" +
			"and a person rejected or changed. Exit 1 if there is one.",
		Example: "  signoff rules replay --rules draft.toml --since 30d",
		Args:    cobra.NoArgs,
	}
	dates.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		set, err := readRulesToTry(cmd)
		if err != nil {
			return err
		}
		var result replay
		err = inHistory(cmd, dates, func(h *history, during span.Period) {
			for call := range h.calls(during, client.Approved, client.Rejected) {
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

func (r *replay) add(call decidedCall, ruling rules.Ruling) {
	const longestArguments = 200
	r.calls++
	switch ruling.Verdict {
	case rules.Deny:
		r.denied++
		if !call.refused() {
			r.deniedButApproved++
		}
	case rules.Allow:
		r.allowed++
		if !call.refused() {
			return
		}
		outcome := "rejected"
		if call.approval.Status == client.Approved {
			outcome = "changed"
		}
		r.wrong = append(r.wrong, []string{
			call.approval.ID, stamp(call.approval.DecidedAt), outcome, ruling.Rule,
			call.Tool + " " + safetext.Clip(string(call.Arguments), longestArguments),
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
		r.allowed+r.denied, inbox.Count(r.calls, "prompt"), r.allowed, r.denied)
	if r.deniedButApproved > 0 {
		summary += fmt.Sprintf("They would have denied %s that a person approved.\n",
			inbox.Count(r.deniedButApproved, "call"))
	}
	if len(r.wrong) == 0 {
		_, err := fmt.Fprintln(out, summary+"They would have allowed nothing that a person rejected.")
		return err
	}
	fmt.Fprintf(out, "%sThey would have allowed %s that a person rejected or changed:\n",
		summary, inbox.Count(len(r.wrong), "call"))
	if err := printTable(out, []string{"APPROVAL", "TIME", "OUTCOME", "ALLOWED BY", "CALL"}, r.wrong); err != nil {
		return err
	}
	return exitWith(exitFailed)
}

func rulesSuggestCommand() *cobra.Command {
	var dates periodFlags
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Print rules for what people always approve",
		Long: fmt.Sprintf("Print narrow rules for what was approved at least %d times and never rejected or changed.\n"+
			"Nothing is written: read them, and copy those that you want into rules.toml.", rules.ManyTimes),
		Example: "  signoff rules suggest --since 30d > draft.toml",
		Args:    cobra.NoArgs,
	}
	dates.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		set, _, err := readRules(cmd)
		if err != nil {
			return err
		}
		var suggestions []rules.Suggestion
		err = inHistory(cmd, dates, func(h *history, during span.Period) {
			// A rule would pass over the tier that a call asked for. A refusal counts however old it is.
			isRoutine := func(call decidedCall) bool { return !call.refused() && call.approval.RequiredRole == client.Standard }
			suggestions = set.Suggest(
				callsWhere(h.calls(during, client.Approved), isRoutine),
				callsWhere(h.calls(span.Period{}, client.Approved, client.Rejected), decidedCall.refused))
		})
		if err != nil {
			return err
		}
		return printSuggestions(cmd, suggestions)
	}
	return cmd
}

func callsWhere(calls iter.Seq[decidedCall], wanted func(decidedCall) bool) iter.Seq[rules.Call] {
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
		stderrLog(cmd)(fmt.Sprintf("Nothing to suggest: a rule needs %d approvals of like calls, and no rejection.",
			rules.ManyTimes))
	}
	for _, suggestion := range suggestions {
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
