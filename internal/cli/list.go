package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/inbox"
	"signoff/views"
)

type listFlags struct {
	filterFlags
	statuses                   []string
	decidedBy, order, org, run string
	json                       bool
}

func statusWords() []client.Status {
	return slices.Concat([]client.Status{"open", "closed", "all"}, client.OpenStatuses, client.ClosedStatuses)
}

var orders = []client.Order{client.OldestFirst, client.NewestFirst}

func listCommand() *cobra.Command {
	var logins loginFlags
	var flags listFlags
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List approvals: the open ones, oldest first",
		Long: `List approvals: the open ones, oldest first.

In a pipe each approval is one line of tab-separated fields: id, status, tier, age, project,
agent, assignee and what is asked. If the list is cut, stderr says so.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.list(cmd, &logins) },
	}
	logins.register(cmd)
	flags.register(cmd)
	cmd.Flags().StringSliceVar(&flags.statuses, "status", nil, "statuses, or open, closed or all (default open)")
	cmd.Flags().StringVar(&flags.decidedBy, "decided-by", "", "me: only those you decided")
	cmd.Flags().StringVar(&flags.order, "order", "asc", "asc for the oldest first, desc for the newest")
	cmd.Flags().StringVar(&flags.org, "org", "", "only the projects of the org with this id")
	cmd.Flags().StringVar(&flags.run, "run", "", "only the run with this id, and the runs inside it")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print an array of approvals as the runtime sent them")
	cmd.MarkFlagsMutuallyExclusive("project", "org")
	completeWith(cmd, "status", statusWords())
	completeWith(cmd, "order", orders)
	return cmd
}

// narrow adds list's own flags to a query.
func (f *listFlags) narrow(query client.Query) (_ client.Query, err error) {
	if query.Order, err = oneOf("--order", f.order, orders); err != nil {
		return query, err
	}
	if query.DecidedByMe = f.decidedBy != ""; query.DecidedByMe {
		if _, err := oneOf("--decided-by", f.decidedBy, []string{"me"}); err != nil {
			return query, err
		}
	}
	for _, id := range []struct {
		flag, given string
		into        *string
	}{{"--org", f.org, &query.OrgID}, {"--run", f.run, &query.RunID}} {
		if parsed, err := uuid.Parse(strings.TrimSpace(id.given)); err == nil {
			*id.into = parsed.String()
		} else if id.given != "" {
			return query, misuse("%s cannot be %q: give its whole id", id.flag, id.given)
		}
	}
	if len(f.statuses) == 0 {
		if f.statuses = []string{"open"}; query.DecidedByMe {
			f.statuses = []string{"closed"}
		}
	}
	for _, given := range f.statuses {
		switch status, err := oneOf("--status", given, statusWords()); {
		case err != nil:
			return query, err
		case status == "all":
			query.Statuses = nil
			return query, nil
		case status == "open":
			query.Statuses = append(query.Statuses, client.OpenStatuses...)
		case status == "closed":
			query.Statuses = append(query.Statuses, client.ClosedStatuses...)
		default:
			query.Statuses = append(query.Statuses, status)
		}
	}
	query.Statuses = slices.Compact(slices.Sorted(slices.Values(query.Statuses)))
	return query, nil
}

func (f *listFlags) list(cmd *cobra.Command, logins *loginFlags) error {
	ctx := cmd.Context()
	filter, err := f.filter()
	if err != nil {
		return err
	}
	query, err := f.narrow(filter.Query())
	if err != nil {
		return err
	}
	c, err := logins.connect()
	if err != nil {
		return err
	}
	defer c.close()
	awaitSetting := c.setting(ctx)
	if query.ProjectID, err = f.findProject(ctx, c); err != nil {
		return err
	}
	// The list waits for the viewer and the names only if a filter goes by them.
	var setting views.Setting
	if query.AssignedToMe || query.DecidedByMe || filter.Search != "" {
		if setting, err = awaitSetting(); err != nil {
			return err
		}
	}
	if filter.Assignment == inbox.Yours {
		filter.Assignment = inbox.Anyone // the search sees to it
	}
	found, err := c.feed.Search(query, setting.Viewer).Collect(ctx, f.limit, filter.Matcher(setting.Viewer, setting.Names))
	if err != nil {
		return explained(err)
	}
	if found.Cut && len(found.Items) == 0 {
		return errors.New("none could be read, but the runtime holds more than it let signoff reach: narrow the list with --project or --tier")
	}
	if found.Cut {
		defer fmt.Fprintf(cmd.ErrOrStderr(), "signoff: there may be more than these %d: raise --limit, or narrow the list with a filter\n", len(found.Items))
	}
	if f.json {
		wire := make([]json.RawMessage, len(found.Items))
		for i, entry := range found.Items {
			wire[i] = entry.Wire
		}
		return printJSON(cmd.OutOrStdout(), wire)
	}
	if len(found.Items) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "No such approvals on %s.\n", c.title)
		return nil
	}
	if setting, err = awaitSetting(); err != nil {
		return err
	}
	return printApprovals(cmd, found.Items, setting)
}

func printApprovals(cmd *cobra.Command, entries []*inbox.Entry, s views.Setting) error {
	out := cmd.OutOrStdout()
	summaryWidth, id := 200, func(id string) string { return id }
	if isTerminal(out) {
		summaryWidth, id = max(terminalWidth(out)-80, 40), inbox.ShortID
	}
	rows := make([][]string, len(entries))
	for i, e := range entries {
		rows[i] = []string{
			id(e.ID), string(e.Status), string(e.RequiredRole), inbox.Span(s.Now.Sub(e.CreatedAt)),
			s.Names.Project(e.ProjectID), e.Agent, s.Viewer.Assignee(e.Approval), views.Summary(e, summaryWidth),
		}
	}
	return printTable(out, []string{"ID", "STATUS", "TIER", "AGE", "PROJECT", "AGENT", "ASSIGNED", "ASKS"}, rows)
}
