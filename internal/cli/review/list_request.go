package review

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/deployment"
	"signoff/internal/lists"
	"signoff/internal/query"
)

var orders = []client.Order{client.OldestFirst, client.NewestFirst}

func statusWords() []client.Status {
	return slices.Concat([]client.Status{"open", "closed", "all"}, client.OpenStatuses, client.ClosedStatuses)
}

// request is what list's flags ask of every runtime.
func (f *listFlags) request(cmd *cobra.Command) (deployment.Request, error) {
	if err := cmdutil.RefuseEmpty(cmd, "decided-by", "org", "run"); err != nil {
		return deployment.Request{}, err
	}
	switch {
	case f.noDescendants && f.run == "":
		return deployment.Request{}, cmdutil.Misuse("--no-descendants needs --run: give the run's id")
	case len(f.waitTokens) > client.MaxWaitTokens:
		return deployment.Request{}, cmdutil.Misuse("--wait-token is given %d times: give it at most %d",
			len(f.waitTokens), client.MaxWaitTokens)
	}
	filter, err := f.filters.filter()
	if err != nil {
		return deployment.Request{}, err
	}
	if err := f.period.Check(cmd); err != nil {
		return deployment.Request{}, err
	}
	filter.Decider = strings.TrimSpace(f.decidedBy)
	filter.Since, filter.Until = f.period.Given()

	apiQuery := client.Query{RunOnly: f.noDescendants, WaitTokens: lists.Map(f.waitTokens, strings.TrimSpace)}
	if slices.Contains(apiQuery.WaitTokens, "") {
		return deployment.Request{}, cmdutil.Misuse("--wait-token is empty: give it a value, or leave it out")
	}
	var errs [4]error
	apiQuery.Order, errs[0] = cmdutil.OneOf("--order", f.order, orders)
	apiQuery.OrgID, errs[1] = wholeID("--org", f.org)
	apiQuery.RunID, errs[2] = wholeID("--run", f.run)
	apiQuery.Statuses, errs[3] = f.wantedStatuses(filter)
	return deployment.Request{Filter: filter, Query: apiQuery}, cmp.Or(errs[:]...)
}

func wholeID(flag, given string) (string, error) {
	if given == "" {
		return "", nil
	}
	id, err := uuid.Parse(strings.TrimSpace(given))
	if err != nil {
		return "", cmdutil.Misuse("%s cannot be %q: give its whole id", flag, given)
	}
	return id.String(), nil
}

// wantedStatuses gives nil for all of them.
func (f *listFlags) wantedStatuses(filter query.Filter) ([]client.Status, error) {
	if len(f.statuses) == 0 {
		terms, _ := filter.HistoryTerms(time.Now()) // the filter has been checked
		return terms.Statuses(client.OpenStatuses), nil
	}
	var statuses []client.Status
	for _, word := range f.statuses {
		status, err := cmdutil.OneOf("--status", word, statusWords())
		if err != nil {
			return nil, err
		}
		switch status {
		case "all":
			return nil, nil
		case "open":
			statuses = append(statuses, client.OpenStatuses...)
		case "closed":
			statuses = append(statuses, client.ClosedStatuses...)
		default:
			statuses = append(statuses, status)
		}
	}
	slices.Sort(statuses)
	return slices.Compact(statuses), nil
}

func hasOpen(wanted deployment.Request) bool {
	isOpen := func(status client.Status) bool { return !status.Closed() }
	return wanted.Query.Statuses == nil || slices.ContainsFunc(wanted.Query.Statuses, isOpen)
}

func hasClosed(wanted deployment.Request) bool {
	return wanted.Query.Statuses == nil || slices.ContainsFunc(wanted.Query.Statuses, client.Status.Closed)
}
