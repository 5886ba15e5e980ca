package review

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/journal"
	"signoff/internal/safetext"
)

// fatePatience is how long decide waits to hear how the calls that it approved have ended.
const fatePatience = 2 * time.Second

// outcomeReport prints outcomes as they come, or all at once as JSON. Several batches can be followed at once.
type outcomeReport struct {
	cmd     *cobra.Command
	verdict client.Verdict
	json    bool
	// named is true if each outcome says which deployment it is from.
	named bool
	// code is the exit code, unless an outcome calls for a worse one.
	code int

	mu       sync.Mutex
	outcomes []outcome
	printed  int
}

// outcome is one record of `decide --json`.
type outcome struct {
	journal.Item
	Verdict    client.Verdict `json:"decision"`
	BatchID    string         `json:"batchId,omitempty"`
	Deployment string         `json:"deployment,omitempty"`

	on *cmdutil.Connection
}

func (r *outcomeReport) add(on *cmdutil.Connection, item journal.Item, batchID string) {
	record := outcome{Item: item, Verdict: r.verdict, BatchID: batchID, on: on}
	if r.named {
		record.Deployment = on.Name
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outcomes = append(r.outcomes, record)
}

// printNew prints a line for each outcome that has none yet.
func (r *outcomeReport) printNew() {
	if r.json {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, o := range r.outcomes[r.printed:] {
		fmt.Fprintf(r.cmd.OutOrStdout(), "%s\t%s\t%s\t%s\n", o.Word(r.verdict),
			safetext.Line(o.on.Label(o.ApprovalID, r.named)), safetext.Line(o.Phrase), safetext.Line(o.Note))
	}
	r.printed = len(r.outcomes)
}

// follow reports the outcomes of a batch as they come, and returns once it has ended.
func (r *outcomeReport) follow(s share, batchID string) {
	engine, ctx := s.On.Engine(), r.cmd.Context()
	current := func() *journal.Batch {
		batches := engine.Batches()
		return batches[slices.IndexFunc(batches, func(b *journal.Batch) bool { return b.ID == batchID })]
	}
	where := ""
	if r.named {
		where = " on " + s.On.Name
	}

	var waitingUntil time.Time
	reported := 0
	isBatch := len(s.Targets) > 1
	for batch := current(); batch.Live; batch = current() {
		// A decision on its own waits for its call's fate, below.
		for isBatch && reported < len(batch.Items) && hasEnded(batch.Items[reported]) {
			r.add(s.On, batch.Items[reported], batchID)
			reported++
		}
		r.printNew()
		limited := slices.IndexFunc(batch.Items, func(item journal.Item) bool { return item.Until.After(waitingUntil) })
		if limited >= 0 {
			waitingUntil = batch.Items[limited].Until
			wait := time.Until(waitingUntil).Round(time.Second)
			cmdutil.StderrLog(r.cmd)(fmt.Sprintf("Rate-limited%s: waiting %v. Ctrl+C stops.", where, wait))
		}
		select {
		case <-engine.Changed():
		case <-ctx.Done():
			engine.Close()
		}
	}

	briefly, cancel := context.WithTimeout(ctx, fatePatience)
	defer cancel()
	engine.AwaitFates(briefly, batchID)
	batch := current()
	if !isBatch {
		r.add(s.On, batch.Items[0], "")
		r.printNew()
		return
	}
	r.revise(s.On, batch.Items[:reported])
	for _, item := range batch.Items[reported:] {
		r.add(s.On, item, batchID)
	}
	r.printNew()
	cmdutil.StderrLog(r.cmd)(fmt.Sprintf("Batch %s%s: %s.", batchID, where, batch.Summary()))
}

func hasEnded(item journal.Item) bool { return !item.Outcome.Pending() && !item.Resuming }

// revise brings outcomes that were reported up to date. Stdout keeps its one line an approval,
// so a printed line that no longer holds is corrected on stderr.
func (r *outcomeReport) revise(on *cmdutil.Connection, items []journal.Item) {
	latest := map[string]journal.Result{}
	for _, item := range items {
		latest[item.ApprovalID] = item.Result
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, earlier := range r.outcomes {
		result, found := latest[earlier.ApprovalID]
		if !found || earlier.on != on {
			continue
		}
		r.outcomes[i].Result = result
		if !r.json && (result.RunTrouble || earlier.RunTrouble) && result.Note != earlier.Note {
			label := on.Label(earlier.ApprovalID, r.named)
			cmdutil.StderrLog(r.cmd)("Since then, " + earlier.Phrase + " (" + label + "): " + result.Note)
		}
	}
}

// finish prints what is left, and gives the command's result.
func (r *outcomeReport) finish() error {
	r.printNew()
	code := r.code
	for i, o := range r.outcomes {
		r.outcomes[i].Follow = "" // it is the journal's own bookkeeping
		if o.Outcome == journal.NotKnown {
			code = cmdutil.ExitNotKnown
		} else if o.Outcome != journal.Recorded {
			code = max(code, cmdutil.ExitFailed)
		}
	}
	if r.json {
		if err := cmdutil.PrintJSON(r.cmd.OutOrStdout(), r.outcomes); err != nil {
			return &cmdutil.ExitError{Code: max(code, cmdutil.ExitFailed), Cause: err}
		}
	}
	return cmdutil.ExitWith(code)
}
