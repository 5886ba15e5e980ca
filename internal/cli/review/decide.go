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
	"signoff/internal/journal"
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
		Args: cobra.MinimumNArgs(2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return cmdutil.AsStrings(verdictWords), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: f.run,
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

// share is the part of a decision that goes to one runtime, where it is one batch.
type share struct {
	on      *cmdutil.Connection
	entries []*approval.Entry
	// earlier is an attempt on the only entry that may have landed.
	earlier journal.Attempt
	// reviews holds, by id, what the question showed.
	reviews map[string]*client.Review
}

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
	shares, err := readShares(ctx, all, places, report)
	if err != nil {
		return err
	}
	for _, s := range shares {
		s.on.OpenEngine(ctx)
		defer s.on.Engine().Close()
		if err := f.sift(s, len(places) > 1, report); err != nil {
			return err
		}
	}
	shares = slices.DeleteFunc(shares, func(s *share) bool { return len(s.entries) == 0 })
	if len(doubts) > 0 {
		cmdutil.Warn(cmd, mayHaveItToo(doubts))
		report.code = cmdutil.ExitFailed
	}
	if len(shares) > 0 && !f.yes {
		if err := askToDecide(cmd, shares, report); err != nil {
			return err
		}
	}
	if err := f.send(shares, report); err != nil {
		return err
	}
	return report.finish()
}

// readShares reads the approvals from their runtimes. One that does not exist stops everything, since it shows
// a mistake in the command. Where only a runtime fails, its approvals are reported as unsent and the others go on.
func readShares(ctx context.Context, all cmdutil.Connections, places []place, report *outcomeReport) ([]*share, error) {
	ids := map[*cmdutil.Connection][]string{}
	for _, p := range places {
		ids[p.on] = append(ids[p.on], p.id)
	}
	involved := slices.DeleteFunc(slices.Clone(all), func(c *cmdutil.Connection) bool { return ids[c] == nil })
	answers := askEach(ctx, involved, func(ctx context.Context, c *cmdutil.Connection) (*share, error) {
		entries, err := readEntries(ctx, c, ids[c])
		return &share{on: c, entries: entries, reviews: map[string]*client.Review{}}, err
	})

	var shares []*share
	for _, a := range answers {
		switch {
		case a.err == nil:
			shares = append(shares, a.value)
		case len(all) == 1:
			return nil, cmdutil.Explained(a.err)
		case client.AsError(a.err).Code == client.CodeApprovalNotFound:
			return nil, errors.New(a.from.Failure(a.err))
		default:
			for _, id := range ids[a.from] {
				report.addUnsent(a.from, journal.Item{ApprovalID: id}, client.Explain(a.err))
			}
		}
	}
	return shares, nil
}

// sift keeps the entries that may be sent, and puts the others in the report.
func (f *decideFlags) sift(s *share, inBatch bool, report *outcomeReport) error {
	engine := s.on.Engine()
	if err := engine.Refresh(); err != nil {
		return err
	}
	for _, entry := range s.entries {
		engine.Learn(entry.Approval)
	}
	attempts := journal.Attempts(engine.Batches())

	var sendable []*approval.Entry
	for _, entry := range s.entries {
		proposal := approval.Proposal{
			Viewer: s.on.Source.Viewer, Verdict: report.verdict, Entry: entry, Names: s.on.Source.Names,
			Attempt: attempts.On(entry.Approval), InBatch: inBatch, Again: f.again || !f.yes,
		}
		if !f.yes {
			proposal.Shown = entry
		}
		obstacle := proposal.Check()
		if !obstacle.Blocks() {
			sendable = append(sendable, entry)
			s.earlier = proposal.Attempt
			continue
		}
		item := itemOf(entry)
		item.Result = resultOf(proposal, obstacle)
		report.add(s.on, item, "")
	}
	s.entries = sendable
	return nil
}

func itemOf(entry *approval.Entry) journal.Item {
	return journal.Item{ApprovalID: entry.ID, Subject: entry.Phrase(), RunID: entry.Provenance.RunID}
}

// resultOf is the outcome of a proposal that is not sent.
func resultOf(proposal approval.Proposal, obstacle approval.Obstacle) journal.Result {
	decision := proposal.Entry.Decision
	switch {
	case proposal.Viewer.Made(decision) && decision.Verdict == proposal.Verdict:
		return journal.Result{
			Outcome: journal.Recorded, Closed: true, NextID: proposal.Entry.EscalatedTo,
			Note: "An earlier attempt of yours recorded it, so nothing was sent.",
		}
	case obstacle.Reason == approval.MayHaveBeenSent:
		note := "Nothing was sent now. " + obstacle.String() + " With --yes, that also needs --again."
		return journal.Result{Outcome: journal.NotKnown, Note: note}
	}
	return journal.Result{Outcome: journal.Refused, Note: obstacle.String(), Closed: obstacle.Reason == approval.NoLongerWaiting}
}

// send runs the batches side by side, so that a slow runtime holds up no other.
func (f *decideFlags) send(shares []*share, report *outcomeReport) error {
	// A reader that goes away must not kill a batch half way. The journal holds the outcomes.
	signal.Ignore(syscall.SIGPIPE)
	var following sync.WaitGroup
	defer following.Wait()
	for _, s := range shares {
		plan := decide.Plan{Verdict: report.verdict, Rationale: f.rationale, Again: s.earlier.Unsettled()}
		for _, entry := range s.entries {
			plan.Targets = append(plan.Targets, decide.Target{Entry: entry, Review: s.reviews[entry.ID]})
		}
		batchID, err := s.on.Engine().Start(plan)
		switch {
		case err == nil:
			following.Go(func() { report.follow(s, batchID) })
		case !report.named:
			return fmt.Errorf("nothing was sent: %w", err)
		default:
			for _, entry := range s.entries {
				report.addUnsent(s.on, itemOf(entry), wording.Capital(err.Error())+".")
			}
		}
	}
	return nil
}
