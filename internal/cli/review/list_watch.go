package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/deployment"
	"signoff/internal/gc"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/loop"
	"signoff/internal/query"
)

// notWithWatch are list's flags about closed approvals, and those that a poll of all that is open cannot follow.
var notWithWatch = []string{"status", "decided-by", "since", "until", "order", "org", "run", "wait-token", "csv"}

// watch is one run of `list --watch`. It polls as the Inbox does, and prints each approval that passes the filter once.
type watch struct {
	cmd   *cobra.Command
	inbox *inbox.Inbox
	// withFindings is true if what is printed, or whether it is, depends on findings.
	withFindings bool
	print        func([]listed) error
	// end stops the watch with the command's error.
	end context.CancelCauseFunc

	runtimes map[*inbox.Source]*watchedRuntime
	printed  map[identity]bool
	// waitsElsewhere is true while something waits in a store that is not watched.
	waitsElsewhere bool
}

// watchedRuntime remembers what stderr was told of a runtime, so that it is not said again at every poll.
type watchedRuntime struct {
	*cmdutil.Connection
	answered bool
	problem  string
	caveats  []string
}

// watchInterval checks the flags that go with --watch. It gives zero for each runtime's own interval.
func (f *listFlags) watchInterval(cmd *cobra.Command, wanted deployment.Request) (time.Duration, error) {
	clash := slices.IndexFunc(notWithWatch, cmd.Flags().Changed)
	switch {
	case !f.watch && cmd.Flags().Changed("poll"):
		return 0, cmdutil.Misuse("--poll needs --watch: add that, or leave --poll out")
	case !f.watch:
		return 0, nil
	case clash >= 0:
		return 0, cmdutil.Misuse("--%s does not work with --watch: leave one of them out", notWithWatch[clash])
	case hasClosed(wanted):
		return 0, cmdutil.Misuse("this search is for closed approvals, and --watch prints open ones: leave one of them out")
	}
	return parsePoll(f.pollText)
}

// watchAll runs until it is interrupted, or until trying again cannot help.
func (f *listFlags) watchAll(
	cmd *cobra.Command, all cmdutil.Connections, wanted deployment.Request, interval time.Duration,
) error {
	ctx, end := context.WithCancelCause(cmd.Context())
	defer end(nil)
	filter, err := withProjectChecked(ctx, all, wanted.Filter)
	if err != nil {
		return err
	}
	_, byFindings := filter.WithoutFindings()
	w := &watch{
		cmd: cmd, inbox: inbox.New(), withFindings: byFindings || f.json.findings, end: end,
		print:    f.arrivalPrinter(cmd, len(all) > 1, wanted),
		runtimes: map[*inbox.Source]*watchedRuntime{}, printed: map[identity]bool{},
	}
	w.inbox.SetFilter(filter)

	stopSaving := loop.Start(ctx, gc.SaveMemory)
	defer stopSaving()

	steps := make(chan func())
	on := loop.Loop{Context: ctx, Post: func(step func()) {
		select {
		case steps <- step:
		case <-ctx.Done():
		}
	}}
	for _, c := range all {
		if c.Err != nil {
			cmdutil.Warn(cmd, c.Failure(c.Err))
			continue
		}
		c.Poll = cmp.Or(interval, defaultPoll(c))
		w.runtimes[c.Source] = &watchedRuntime{Connection: c}
		c.Watch(on, w.inbox, f.filters.limit, w.observe)
	}
	others := findOtherStores(&f.logins, all)
	w.tellElsewhere(others.waiting(ctx))
	looks := time.Tick(cmp.Or(interval, remotePoll))
	for ctx.Err() == nil {
		select {
		case step := <-steps:
			step()
		case <-looks:
			w.tellElsewhere(others.waiting(ctx))
		case <-ctx.Done():
		}
	}
	if cmd.Context().Err() != nil {
		return nil // an interruption is how a watch is meant to end
	}
	return cmdutil.Explained(context.Cause(ctx))
}

// withProjectChecked refuses a project that no runtime has. One that is away looks the name up when it is back.
func withProjectChecked(ctx context.Context, all cmdutil.Connections, filter query.Filter) (query.Filter, error) {
	answers := askEach(ctx, all, func(ctx context.Context, c *cmdutil.Connection) (string, error) {
		return c.FindProject(ctx, filter.Project)
	})
	mayHaveIt := func(a answer[string]) bool {
		_, isWrongName := errors.AsType[deployment.NameError](a.err)
		return !isWrongName
	}
	if !slices.ContainsFunc(answers, mayHaveIt) {
		return filter, explainedName(answers[0].err)
	}
	if len(all) == 1 && answers[0].err == nil {
		filter.Project, filter.ProjectID = "", answers[0].value
	}
	return filter, nil
}

func (w *watch) observe(event deployment.Event) {
	live, runtime := event.From, w.runtimes[event.From.Source]
	if w.cmd.Context().Err() != nil {
		return
	}
	if refusesLogin(event.Err) {
		w.giveUp(live)
		return
	}
	fresh := live.Freshness()
	w.tellProblem(runtime, cmp.Or(fresh.Problem, live.Directory().Problem))
	// Waiting for the whole list puts the oldest first, and waiting for the names keeps ids out of the lines.
	if fresh.ReadAt.IsZero() || !live.KnowsNames() {
		return
	}
	if !runtime.answered {
		runtime.answered = true
		cmdutil.Warn(w.cmd, "watching "+runtime.Title)
	}
	w.tellCaveats(runtime, live)
	if err := w.print(w.arrivals(live.Context(), runtime.Connection)); err != nil {
		w.end(err)
	}
}

// refusesLogin goes by the runtime's own answer, which has a code. A gateway may say 403 while the runtime is down.
func refusesLogin(err error) bool {
	answer := client.AsError(err)
	return answer.Code != "" && (answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden)
}

// giveUp stops polling a runtime that refuses the login. That does not pass by itself, so a script has to hear of it.
func (w *watch) giveUp(live *deployment.Live) {
	refusal := live.Name + ": " + live.Freshness().Problem
	live.Retire()
	delete(w.runtimes, live.Source)
	if len(w.runtimes) == 0 {
		w.end(&cmdutil.ExitError{Code: cmdutil.ExitFailed, Cause: errors.New(refusal)})
		return
	}
	cmdutil.Warn(w.cmd, refusal+" It is no longer watched.")
}

// tellProblem speaks when a runtime goes away and when it is back. One that fails in changing ways is still away.
func (w *watch) tellProblem(runtime *watchedRuntime, problem string) {
	switch {
	case problem != "" && runtime.problem == "":
		cmdutil.Warn(w.cmd, fmt.Sprintf("%s cannot be read, and the watch keeps trying. %s", runtime.Name, problem))
	case problem == "" && runtime.problem != "":
		cmdutil.Warn(w.cmd, runtime.Name+" answers again.")
	}
	runtime.problem = problem
}

// tellCaveats says what the watch cannot see, when that begins.
func (w *watch) tellCaveats(runtime *watchedRuntime, live *deployment.Live) {
	source, filter := runtime.Source, w.inbox.Filter()
	caveats := []string{source.Viewer.Reach(source.Names)}
	if _, passes := source.Narrow(filter); !passes {
		caveats = append(caveats, fmt.Sprintf("You can read no project called %q there.", filter.Project))
	}
	if !source.Covers(filter) {
		caveats = append(caveats, fmt.Sprintf(
			"Not all that is open was read. Raise --limit from %d, or narrow the watch with --project or --tier.", live.Limit()))
	}
	for _, caveat := range caveats {
		if caveat != "" && !slices.Contains(runtime.caveats, caveat) {
			cmdutil.Warn(w.cmd, runtime.Name+": "+caveat)
		}
	}
	runtime.caveats = caveats
}

// tellElsewhere speaks when something starts to wait in another store, and not at each change of the count.
func (w *watch) tellElsewhere(sentences []string) {
	if !w.waitsElsewhere {
		for _, sentence := range sentences {
			cmdutil.Warn(w.cmd, sentence)
		}
	}
	w.waitsElsewhere = len(sentences) > 0
}

// arrivals gives what passes the filter and has not been printed, oldest first, and counts it as printed.
func (w *watch) arrivals(ctx context.Context, c *cmdutil.Connection) []listed {
	entries := w.unprinted(c)
	if len(entries) == 0 {
		return nil
	}
	if w.withFindings {
		w.inbox.Annotate(c.Source, c.Examine(ctx, entries))
		entries = w.unprinted(c)
	}
	c.ReadHandOvers(ctx, entries)
	found := make([]listed, len(entries))
	for i, entry := range entries {
		found[i] = listed{stateOn(c, entry), c}
		w.printed[identityOf(c, entry)] = true
	}
	slices.SortStableFunc(found, func(a, b listed) int { return a.FirstAsked().Compare(b.FirstAsked()) })
	return found
}

// unprinted matches afresh each time, since an approval can come to pass the filter, as when it gets a finding.
func (w *watch) unprinted(c *cmdutil.Connection) []*approval.Entry {
	filter, passes := c.Source.Narrow(w.inbox.Filter())
	if !passes {
		return nil
	}
	matches := filter.Matcher(c.Source.Viewer, c.Source.Names, c.API.Now())
	isNew := func(row *inbox.Row) bool {
		return row.Source == c.Source && !row.Gone() && !w.printed[identityOf(c, row.Entry)] && matches(row.Entry)
	}
	return inbox.EntriesOf(lists.Filter(w.inbox.All(), isNew))
}
