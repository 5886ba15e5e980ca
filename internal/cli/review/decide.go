package review

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/decide"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/internal/lists"
	"signoff/internal/login"
	"signoff/internal/wording"
)

// sendOn is the Inbox's word for client.Escalate.
const sendOn client.Verdict = "send-on"

var verdictWords = []client.Verdict{client.Approve, client.Reject, sendOn, client.Escalate, client.Withdraw}

type decideFlags struct {
	logins           cmdutil.LoginFlags
	rationale        string
	yes, again, json bool
}

// DecideCommand is `signoff decide`.
func DecideCommand() *cobra.Command {
	var f decideFlags
	cmd := &cobra.Command{
		Use:   "decide approve|reject|send-on|withdraw ID...",
		Short: "Show approvals, ask, and record a decision on them",
		Long: `Show approvals, ask, and record a decision on them.

Several ids make a batch; send-on (or escalate) and withdraw take one. ID is an id, NAME/ID as list prints it,
a console link, or (except with --yes) a unique start of an id. Each outcome is printed as it comes.

Exit codes: 0 all recorded, 1 some refused or unsent, 2 misuse, 3 some not known.`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: cmdutil.CompleteFirstWith(verdictWords),
		RunE:              f.run,
	}
	f.logins.RegisterSeveral(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.rationale, "message", "m", "", "the rationale; on a rejection the agent reads it")
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&f.again, "again", false,
		"with --yes: decide one approval even though an earlier attempt may have landed")
	flags.BoolVar(&f.json, "json", false, "print the outcomes as one JSON array")
	return cmd
}

func (f *decideFlags) parse(args []string) (client.Verdict, []login.Reference, error) {
	verdict, err := cmdutil.OneOf("the decision", args[0], verdictWords)
	if err != nil {
		return "", nil, err
	}
	if err := decide.CheckRationale(f.rationale); err != nil {
		return "", nil, cmdutil.Misuse("%w", err)
	}
	references, err := parseReferences(args[1:])
	switch {
	case err != nil:
		return "", nil, err
	case len(references) > 1 && !approval.Batchable(verdict):
		return "", nil, cmdutil.Misuse("%s takes one approval at a time: run it for each", verdict)
	case f.yes && slices.ContainsFunc(references, func(r login.Reference) bool { return r.Prefix }):
		return "", nil, cmdutil.Misuse("with --yes nobody sees what the start of an id matches: give whole ids")
	}
	if verdict == sendOn {
		verdict = client.Escalate
	}
	return verdict, references, cmdutil.RequireAsking(f.yes)
}

// share is the part of the decision that goes to one runtime.
type share = deployment.Share[*cmdutil.Connection]

func (f *decideFlags) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	verdict, references, err := f.parse(args)
	if err != nil {
		return err
	}
	all, err := f.logins.ConnectAll(references...)
	if err != nil {
		return err
	}
	defer all.Close()
	places, doubts, err := locate(ctx, all, references)
	if err != nil {
		return err
	}
	if len(doubts) > 0 && f.yes {
		return errors.New("nothing was sent: " + mayHaveItToo(doubts))
	}

	report := &outcomeReport{cmd: cmd, verdict: verdict, json: f.json, named: needNames(all, references)}
	read, err := readPlaces(ctx, all, places, report)
	if err != nil {
		return err
	}
	// Without --yes, the question tells of an earlier attempt.
	planner := deployment.Planner{Verdict: verdict, InBatch: len(places) > 1, Again: f.again || !f.yes}
	for _, a := range read {
		a.from.OpenEngine(ctx)
		defer a.from.Engine().Close()
		if err := f.sift(&planner, a.from, a.value, report); err != nil {
			return err
		}
	}
	shares := deployment.Shares(planner, all)
	if len(doubts) > 0 {
		cmdutil.Warn(cmd, mayHaveItToo(doubts))
		report.code = cmdutil.ExitFailed
	}
	if len(shares) > 0 && !f.yes {
		if err := askToDecide(cmd, shares, planner.Warnings(), report); err != nil {
			return err
		}
	}
	if err := f.send(shares, report); err != nil {
		return err
	}
	return report.finish()
}

// readPlaces reads the approvals from their runtimes. One that does not exist stops everything, since it shows
// a mistake in the command. Where only a runtime fails, its approvals are reported as unsent and the others go on.
func readPlaces(
	ctx context.Context, all cmdutil.Connections, places []place, report *outcomeReport,
) ([]answer[[]*approval.Entry], error) {
	ids := map[*cmdutil.Connection][]string{}
	for _, p := range places {
		ids[p.on] = append(ids[p.on], p.id)
	}
	involved := lists.Filter(all, func(c *cmdutil.Connection) bool { return ids[c] != nil })
	answers := askEach(ctx, involved, func(ctx context.Context, c *cmdutil.Connection) ([]*approval.Entry, error) {
		return c.Entries(ctx, ids[c])
	})

	var read []answer[[]*approval.Entry]
	for _, a := range answers {
		switch {
		case a.err == nil:
			read = append(read, a)
		case len(all) == 1:
			return nil, cmdutil.Explained(a.err)
		case client.AsError(a.err).Code == client.CodeApprovalNotFound:
			return nil, errors.New(a.from.Failure(a.err))
		default:
			for _, id := range ids[a.from] {
				report.add(a.from, journal.Item{ApprovalID: id, Result: unsent(client.Explain(a.err))}, "")
			}
		}
	}
	return read, nil
}

// sift makes targets of the entries that may be sent, and puts the others in the report.
func (f *decideFlags) sift(
	planner *deployment.Planner, c *cmdutil.Connection, entries []*approval.Entry, report *outcomeReport,
) error {
	rows, err := c.WithAttempts(entries)
	for _, row := range rows {
		target := deployment.Target{Row: row}
		if !f.yes {
			target.Shown.Entry = row.Entry
		}
		if obstacle := planner.Obstacle(target); obstacle.Blocks() {
			report.add(c, itemOf(row, resultOf(row, planner.Verdict, obstacle)), "")
		} else {
			planner.Targets = append(planner.Targets, target)
		}
	}
	return err
}

func itemOf(row *inbox.Row, result journal.Result) journal.Item {
	return journal.Item{ApprovalID: row.ID, Phrase: row.Phrase(), RunID: row.Provenance.RunID, Result: result}
}

func unsent(why string) journal.Result { return journal.Result{Outcome: journal.Unsent, Note: why} }

// resultOf is the outcome for an approval that is not sent.
func resultOf(row *inbox.Row, verdict client.Verdict, obstacle approval.Obstacle) journal.Result {
	switch {
	case row.Source.Viewer.Made(row.Decision) && row.Decision.Verdict == verdict:
		return journal.Result{
			Outcome: journal.Recorded, Closed: true, NextID: row.EscalatedTo,
			Note: "An earlier attempt of yours recorded it, so nothing was sent.",
		}
	case obstacle.Reason == approval.MayHaveBeenSent:
		note := "Nothing was sent now. " + obstacle.String() + " With --yes, that also needs --again."
		return journal.Result{Outcome: journal.NotKnown, Note: note}
	}
	return obstacle.Refusal()
}

// send runs the batches side by side, so that a slow runtime holds up no other.
func (f *decideFlags) send(shares []share, report *outcomeReport) error {
	// A reader that goes away must not kill a batch half way. The journal holds the outcomes.
	signal.Ignore(syscall.SIGPIPE)
	var following sync.WaitGroup
	defer following.Wait()
	for _, s := range shares {
		batchID, err := s.On.Engine().Start(s.Plan(f.rationale))
		switch {
		case err == nil:
			following.Go(func() { report.follow(s, batchID) })
		case !report.named:
			return fmt.Errorf("nothing was sent: %w", err)
		default:
			for _, row := range s.Rows() {
				report.add(s.On, itemOf(row, unsent(wording.Capital(err.Error())+".")), "")
			}
		}
	}
	return nil
}
