package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/wording"
	"signoff/views"
)

type listFlags struct {
	logins  cmdutil.LoginFlags
	filters filterFlags

	statuses, waitTokens []string
	order, org, run      string
	noDescendants        bool
	decidedBy            string
	period               cmdutil.PeriodFlags
	json                 jsonFlags
	csv, watch           bool
	pollText             string
}

// ListCommand is `signoff list`.
func ListCommand() *cobra.Command {
	var f listFlags
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List approvals: the open ones, oldest first",
		Long: `List approvals: the open ones, oldest first.

In a pipe each approval is one line of tab-separated fields: id, status, tier, age, project,
agent, assignee and what is asked. With closed ones: then who decided, when, why,
and what went wrong with the call.

With several runtimes the id is NAME/ID, which show and decide take. If the list is cut, stderr says so.

With --watch it keeps running, and prints one line for each new approval, once.
It keeps trying while a runtime is away, and says so on stderr. With --json each line is one object.`,
		Example: `  signoff list --tool shop.refund --search 'cents<5000'
  signoff list --watch --yours
  signoff list --profile prod --decided-by ben --status approved --since yesterday --until yesterday --csv`,
		Args: cobra.NoArgs,
		RunE: f.list,
	}
	f.logins.RegisterSeveral(cmd)
	f.filters.register(cmd)
	f.period.Register(cmd)
	f.json.register(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.statuses, "status", nil,
		"statuses, or open, closed or all (default open, or closed when asked about a decider, an outcome or a time)")
	flags.StringVar(&f.decidedBy, "decided-by", "", "only those decided by this `person`: me, a name, an email or an id")
	flags.StringVar(&f.order, "order", "asc", "asc for the oldest first, desc for the newest")
	flags.StringVar(&f.org, "org", "", "only the projects of the org with this id")
	flags.StringVar(&f.run, "run", "", "only the run with this id, and the runs inside it")
	flags.BoolVar(&f.noDescendants, "no-descendants", false, "with --run: leave out the runs inside it")
	flags.StringArrayVar(&f.waitTokens, "wait-token", nil, "only those with this wait token `id`; repeat it for several")
	flags.BoolVar(&f.csv, "csv", false, "print CSV with a heading, for a spreadsheet")
	flags.BoolVar(&f.watch, "watch", false, "keep running, and print each new approval once")
	flags.StringVar(&f.pollText, "poll", "", "with --watch: "+pollHelp)
	cmd.MarkFlagsMutuallyExclusive("project", "org")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	cmd.MarkFlagsMutuallyExclusive("findings", "csv")
	cmdutil.CompleteWith(cmd, "status", statusWords())
	cmdutil.CompleteWith(cmd, "order", orders)
	return cmd
}

// listed is an approval, with the runtime that it is on.
type listed struct {
	views.ApprovalState
	on *cmdutil.Connection
}

func (f *listFlags) list(cmd *cobra.Command, _ []string) error {
	wanted, err := f.request(cmd)
	if err != nil {
		return err
	}
	interval, err := f.watchInterval(cmd, wanted)
	if err != nil {
		return err
	}
	all, err := f.logins.ConnectAll()
	if err != nil {
		return err
	}
	defer all.Close()
	if f.watch {
		return f.watchAll(cmd, all, wanted, interval)
	}
	answers := askEach(cmd.Context(), all, func(ctx context.Context, c *cmdutil.Connection) (deployment.Found, error) {
		found, err := c.Find(ctx, wanted, f.filters.limit)
		if err == nil && f.json.findings {
			found.Items = c.Examine(ctx, found.Items)
		}
		return found, explainedName(err)
	})
	if len(all) == 1 && answers[0].err != nil {
		return cmdutil.Explained(answers[0].err)
	}

	found, isCut := merge(answers, wanted.Query.Order, f.filters.limit)
	notes, code := caveats(answers)
	if isCut {
		notes = append(notes, fmt.Sprintf(
			"there may be more than these %d: raise --limit, or narrow the list with a filter", len(found)))
	}
	if hasOpen(wanted) {
		notes = append(notes, findOtherStores(&f.logins, all).waiting(cmd.Context())...)
	}
	// An empty list is printed only if it is true.
	if len(found) > 0 || code == cmdutil.ExitDone {
		err = f.print(cmd, all, found, wanted)
	}
	for _, note := range notes {
		cmdutil.Warn(cmd, note)
	}
	if err != nil {
		return cmdutil.Explained(err)
	}
	return cmdutil.ExitWith(code)
}

// identity is the same for one approval that two logins see: they can be to one tenant at one address.
type identity struct{ address, tenant, id string }

func identityOf(c *cmdutil.Connection, entry *approval.Entry) identity {
	if c.Embedded {
		return identity{address: c.Name, id: entry.ID} // all stores share one Key
	}
	return identity{address: c.Key, tenant: entry.TenantID, id: entry.ID}
}

// merge puts the runtimes' approvals in one order, up to the limit.
func merge(answers []answer[deployment.Found], order client.Order, limit int) (found []listed, isCut bool) {
	for _, a := range answers {
		if a.err != nil {
			continue
		}
		isCut = isCut || a.value.Cut
		for _, entry := range a.value.Items {
			found = append(found, listed{stateOn(a.from, entry), a.from})
		}
	}
	found = lists.Distinct(found, func(l listed) identity { return identityOf(l.on, l.Entry) })
	// Each runtime has its own clock, so it is the ages that compare.
	askedAt := func(l listed) time.Time { return l.FirstAsked().Add(-l.on.Source.Skew) }
	slices.SortStableFunc(found, func(a, b listed) int {
		if order == client.NewestFirst {
			a, b = b, a
		}
		return askedAt(a).Compare(askedAt(b))
	})
	return found[:min(len(found), limit)], isCut || len(found) > limit
}

// caveats says what the list leaves out, and gives the exit code for that.
func caveats(answers []answer[deployment.Found]) (notes []string, code int) {
	oneKnewTheNames := slices.ContainsFunc(answers, func(a answer[deployment.Found]) bool { return a.err == nil })
	for _, a := range answers {
		if a.err != nil {
			name, _ := errors.AsType[deployment.NameError](a.err)
			if !name.Unknown || !oneKnewTheNames {
				notes = append(notes, a.from.Failure(a.err))
				code = max(code, cmdutil.ExitCode(a.err))
			}
			continue
		}
		source := a.from.Source
		reach, handOvers := source.Viewer.Reach(source.Names), handOverCaveat(source, a.value.Items)
		for _, note := range []string{reach, handOvers, a.value.Unchecked} {
			switch {
			case note == "":
			case len(answers) > 1:
				notes = append(notes, a.from.Name+": "+note)
			default:
				notes = append(notes, note)
			}
		}
	}
	return notes, code
}

func handOverCaveat(source *inbox.Source, entries []*approval.Entry) string {
	unread := len(source.UnreadHandOvers(entries))
	if unread == 0 {
		return ""
	}
	const format = "for %s, the age counts only from being sent on: `signoff show ID` gives the whole wait"
	return fmt.Sprintf(format, wording.Count(unread, "approval"))
}
