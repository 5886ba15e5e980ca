package cli

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/inbox"
	"signoff/internal/safetext"
)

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
	inbox.Item
	Verdict    client.Verdict `json:"decision"`
	BatchID    string         `json:"batchId,omitempty"`
	Deployment string         `json:"deployment,omitempty"`

	on *connection
}

func (r *outcomeReport) add(on *connection, item inbox.Item, batchID string) {
	record := outcome{Item: item, Verdict: r.verdict, BatchID: batchID, on: on}
	if r.named {
		record.Deployment = on.Name
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outcomes = append(r.outcomes, record)
}

func (r *outcomeReport) addUnsent(on *connection, item inbox.Item, why string) {
	item.Result = inbox.Result{Outcome: inbox.Unsent, Note: why}
	r.add(on, item, "")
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
			safetext.Line(o.on.label(o.ApprovalID, r.named)), safetext.Line(o.Subject), safetext.Line(o.Note))
	}
	r.printed = len(r.outcomes)
}

// follow reports each item once its run's fate is known too, and returns when the batch has ended.
func (r *outcomeReport) follow(s *share, batchID string) {
	engine := s.on.Engine()
	log := stderrLog(r.cmd)
	where := ""
	if r.named {
		where = " on " + s.on.Name
	}
	// A decision on its own carries no batch's id.
	markedAs := ""
	if len(s.entries) > 1 {
		markedAs = batchID
	}
	var waitingUntil time.Time
	reported := 0
	for {
		batches := engine.Batches()
		batch := batches[slices.IndexFunc(batches, func(b *inbox.Batch) bool { return b.ID == batchID })]
		for _, item := range batch.Items[reported:] {
			if item.Outcome.Pending() || item.Resuming {
				break
			}
			r.add(s.on, item, markedAs)
			reported++
		}
		r.printNew()
		if !batch.Live {
			if markedAs != "" {
				log(fmt.Sprintf("Batch %s%s: %s.", batchID, where, batch.Summary()))
			}
			return
		}
		limited := slices.IndexFunc(batch.Items, func(item inbox.Item) bool { return item.Until.After(waitingUntil) })
		if limited >= 0 {
			waitingUntil = batch.Items[limited].Until
			log(fmt.Sprintf("Rate-limited%s: waiting %v. Ctrl+C stops.", where, time.Until(waitingUntil).Round(time.Second)))
		}
		select {
		case <-engine.Changed():
		case <-r.cmd.Context().Done():
			engine.Close()
		}
	}
}

// finish prints what is left, and gives the command's result.
func (r *outcomeReport) finish() error {
	r.printNew()
	code := r.code
	for _, o := range r.outcomes {
		if o.Outcome == inbox.NotKnown {
			code = exitNotKnown
		} else if o.Outcome != inbox.Recorded {
			code = max(code, exitFailed)
		}
	}
	if r.json {
		if err := printJSON(r.cmd.OutOrStdout(), r.outcomes); err != nil {
			return &exitError{code: max(code, exitFailed), cause: err}
		}
	}
	return exitWith(code)
}
