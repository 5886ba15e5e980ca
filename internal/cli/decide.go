package cli

import (
	"fmt"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/decide"
	"signoff/internal/inbox"
	"signoff/internal/login"
	"signoff/internal/safetext"
	"signoff/views"
)

var verdicts = []client.Verdict{client.Approve, client.Reject, client.Escalate, client.Withdraw}

type decideFlags struct {
	loginFlags
	rationale        string
	yes, again, json bool
}

func decideCommand() *cobra.Command {
	var flags decideFlags
	cmd := &cobra.Command{
		Use:   "decide approve|reject|escalate|withdraw ID...",
		Short: "Show approvals, ask, and record a decision on them",
		Long: `Show approvals, ask, and record a decision on them.

Several ids make a batch; escalate and withdraw take one. ID is an id, a console link,
or (except with --yes) a unique start of an id. Each outcome is printed as it comes.

Exit codes: 0 all recorded, 1 some refused or unsent, 2 misuse, 3 some not known.`,
		Args: cobra.MinimumNArgs(2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return asStrings(verdicts), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: flags.run,
	}
	flags.register(cmd)
	cmd.Flags().StringVarP(&flags.rationale, "message", "m", "", "the rationale; on a rejection the agent reads it")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&flags.again, "again", false, "with --yes: decide one approval even though an earlier attempt may have landed")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print the outcomes as one JSON array")
	return cmd
}

func (f *decideFlags) parse(args []string) (client.Verdict, []login.Reference, error) {
	verdict, err := oneOf("the decision", args[0], verdicts)
	if err != nil {
		return "", nil, err
	}
	if err := decide.CheckRationale(f.rationale); err != nil {
		return "", nil, misuse("%w", err)
	}
	references, err := parseReferences(args[1:])
	switch {
	case err != nil:
	case len(references) > 1 && verdict != client.Approve && verdict != client.Reject:
		err = misuse("%s takes one approval at a time: run it for each", verdict)
	case f.yes && slices.ContainsFunc(references, func(r login.Reference) bool { return r.Prefix }):
		err = misuse("with --yes nobody sees what the start of an id matches: give whole ids")
	default:
		err = requireAsking(f.yes)
	}
	return verdict, references, err
}

func (f *decideFlags) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	verdict, references, err := f.parse(args)
	if err != nil {
		return err
	}
	c, err := f.connect(references...)
	if err != nil {
		return err
	}
	defer c.close()
	awaitSetting := c.setting(ctx)
	entries, err := c.entries(ctx, references)
	if err != nil {
		return err
	}
	setting, err := awaitSetting()
	if err != nil {
		return err
	}

	engine := decide.Open(ctx, c.api, c.journalDir(setting.Viewer), setting.Viewer)
	defer engine.Close()
	engine.Identify(setting.Viewer, setting.Names)
	if err := engine.Refresh(); err != nil {
		return err
	}
	for _, entry := range entries {
		engine.Learn(entry.Approval)
	}
	report := outcomeReport{out: cmd.OutOrStdout(), verdict: verdict, json: f.json}
	rows := f.sift(entries, inbox.Attempts(engine.Batches()), setting, &report)
	if len(rows) == 0 {
		return report.finish()
	}
	if !f.yes {
		if err := f.ask(cmd, c, rows, setting, report); err != nil {
			return err
		}
	}

	plan := decide.Plan{Verdict: verdict, Rationale: f.rationale, Again: rows[0].Attempt.Unsettled()}
	for _, row := range rows {
		plan.Targets = append(plan.Targets, decide.Target{Entry: row.Entry})
	}
	// A reader that goes away must not kill a batch half way. The journal holds the outcomes.
	signal.Ignore(syscall.SIGPIPE)
	batchID, err := engine.Start(plan)
	if err != nil {
		return fmt.Errorf("nothing was sent: %w", err)
	}
	report.follow(cmd, engine, batchID)
	return report.finish()
}

// sift gives the rows that can be sent, and puts the others in the report.
func (f *decideFlags) sift(entries []*inbox.Entry, attempts map[string]inbox.Attempt, s views.Setting, report *outcomeReport) []*inbox.Row {
	var rows []*inbox.Row
	for _, entry := range entries {
		row := &inbox.Row{Entry: entry, Attempt: attempts[entry.ID]}
		if entry.Status.Closed() {
			row.Gone = inbox.HowClosed(entry.Approval, s.Viewer, s.Names)
		}
		result := inbox.Result{Outcome: inbox.Refused, Note: row.WhyNot(s.Viewer, report.verdict), Closed: row.Gone != ""}
		switch alone := len(entries) == 1; {
		case s.Viewer.Made(entry.Decision) && entry.Decision.Verdict == report.verdict:
			result = inbox.Result{Outcome: inbox.Recorded, Closed: true, NextID: entry.EscalatedTo, Note: "An earlier attempt of yours recorded it, so nothing was sent."}
		case result.Note != "":
		case row.Attempt.Unsettled() && (!alone || f.yes && !f.again):
			result.Outcome = inbox.NotKnown
			result.Note = "An earlier attempt may have landed, so nothing was sent. Look at it, then decide it alone; --yes also needs --again."
		case entry.Kind == inbox.Question && !alone:
			result.Note = "It is a question, so nothing was sent. Answer it alone."
		default:
			rows = append(rows, row)
			continue
		}
		report.add(inbox.Item{ApprovalID: entry.ID, Subject: entry.Phrase(), RunID: entry.Provenance.RunID, Result: result}, "")
	}
	return rows
}

func (f *decideFlags) ask(cmd *cobra.Command, c *connection, rows []*inbox.Row, s views.Setting, report outcomeReport) error {
	out, first := cmd.ErrOrStderr(), rows[0]
	for _, left := range report.outcomes {
		fmt.Fprintln(out, safetext.Line("Leaves out "+left.Subject+" ("+inbox.ShortID(left.ApprovalID)+"). "+left.Note))
	}
	subject := views.Subject{Setting: s, Entry: first.Entry}
	question, effect := inbox.Ask(first.Entry, report.verdict), inbox.Effect(first.Entry, report.verdict)
	if len(rows) == 1 && first.Kind == inbox.SessionGate {
		subject.Context = c.feed.Context(cmd.Context(), first.Entry, s.Viewer, s.Names)
	}
	layout := views.Brief(subject)
	if len(rows) > 1 {
		entries := make([]*inbox.Entry, len(rows))
		for i, row := range rows {
			entries[i] = row.Entry
			fmt.Fprintln(out, safetext.Line(inbox.ShortID(row.ID))+"  "+views.Summary(row.Entry, terminalWidth(out)-10))
		}
		fmt.Fprintln(out)
		layout = views.Digest(inbox.NewDigest(entries, s.Names))
		question, effect = inbox.AskBatch(len(rows), report.verdict), inbox.BatchEffect(report.verdict)
	}
	if err := printLayout(out, layout); err != nil {
		return err
	}
	if first.Attempt.Unsettled() {
		effect += "\n" + inbox.MayHaveLanded(first.Attempt)
	}
	fmt.Fprintf(out, "\n%s\n", safetext.Block(effect))
	return confirm(cmd, "On "+c.title+": "+question)
}
