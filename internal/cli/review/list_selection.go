package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/query"
	"signoff/internal/span"
)

var orders = []client.Order{client.OldestFirst, client.NewestFirst}

func statusWords() []client.Status {
	return slices.Concat([]client.Status{"open", "closed", "all"}, client.OpenStatuses, client.ClosedStatuses)
}

// selection is what list's flags ask of every runtime.
type selection struct {
	query  client.Query
	filter query.Filter
	// period is set for each runtime, by its own clock.
	period span.Period
}

func (f *listFlags) selection(cmd *cobra.Command) (selection, error) {
	if err := cmdutil.RefuseEmpty(cmd, "decided-by", "org", "run"); err != nil {
		return selection{}, err
	}
	switch {
	case f.noDescendants && f.run == "":
		return selection{}, cmdutil.Misuse("--no-descendants needs --run: give the run's id")
	case len(f.waitTokens) > client.MaxWaitTokens:
		return selection{}, cmdutil.Misuse("--wait-token is given %d times: give it at most %d",
			len(f.waitTokens), client.MaxWaitTokens)
	}
	filter, err := f.filters.filter()
	if err != nil {
		return selection{}, err
	}
	if err := f.period.Check(cmd); err != nil {
		return selection{}, err
	}

	apiQuery := filter.Query()
	if filter.Assignment == query.Yours {
		filter.Assignment = query.Anyone // the query sees to it
	}
	apiQuery.RunOnly = f.noDescendants
	for _, token := range f.waitTokens {
		apiQuery.WaitTokens = append(apiQuery.WaitTokens, strings.TrimSpace(token))
	}
	if slices.Contains(apiQuery.WaitTokens, "") {
		return selection{}, cmdutil.Misuse("--wait-token is empty: give it a value, or leave it out")
	}
	var errs [4]error
	apiQuery.Order, errs[0] = cmdutil.OneOf("--order", f.order, orders)
	apiQuery.OrgID, errs[1] = wholeID("--org", f.org)
	apiQuery.RunID, errs[2] = wholeID("--run", f.run)
	apiQuery.Statuses, errs[3] = f.wantedStatuses(filter)
	return selection{query: apiQuery, filter: filter}, cmp.Or(errs[:]...)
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
	words := f.statuses
	if len(words) == 0 {
		words = []string{"open"}
		terms, _ := filter.HistoryTerms(time.Now()) // the filter has been checked
		switch {
		case terms.Outcome != "":
			words = []string{string(terms.Outcome)}
		case f.decidedBy != "" || f.period.IsSet() || terms.Any:
			words = []string{"closed"}
		}
	}
	var statuses []client.Status
	for _, word := range words {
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

func (s selection) hasOpen() bool {
	isOpen := func(status client.Status) bool { return !status.Closed() }
	return s.query.Statuses == nil || slices.ContainsFunc(s.query.Statuses, isOpen)
}

func (s selection) hasClosed() bool {
	return s.query.Statuses == nil || slices.ContainsFunc(s.query.Statuses, client.Status.Closed)
}

// holds checks what the API cannot, and what an old runtime ignores.
func (s selection) holds(e *approval.Entry) bool {
	hasToken := len(s.query.WaitTokens) == 0 || slices.Contains(s.query.WaitTokens, e.WaitTokenID)
	return hasToken && s.period.Holds(e.LatestAt())
}

// checkDeciders refuses a name that fits several people. It needs the viewer identified, unless there is no name.
// unknown is the error to give if nothing is found, for a name that nobody has but that a decision may record.
func checkDeciders(ctx context.Context, c *cmdutil.Connection, names []string) (unknown, err error) {
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" || query.MeansViewer(name) })
	if len(names) == 0 {
		return nil, nil
	}
	if err := c.ReadPeople(ctx); err != nil {
		return nil, err
	}
	for _, name := range names {
		matches, _ := c.Source.Names.FindPeople(name)
		switch {
		case len(matches) == 0 && client.Transient(c.Directory().RosterErr):
			return nil, c.Directory().RosterErr
		case len(matches) == 0:
			nobody := fmt.Errorf("nobody is called %q: `signoff reviewers` lists the names", name)
			unknown = cmdutil.Misuse("%w", unknownName{nobody})
		case len(matches) > 1:
			return nil, cmdutil.Misuse("%w", approval.Ambiguous(name, matches))
		}
	}
	return unknown, nil
}
