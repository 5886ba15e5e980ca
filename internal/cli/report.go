package cli

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/decide"
	"signoff/internal/inbox"
	"signoff/internal/safetext"
)

// outcomeReport prints outcomes as they come, or all at once as JSON.
type outcomeReport struct {
	out      io.Writer
	verdict  client.Verdict
	json     bool
	outcomes []reported
	printed  int
}

type reported struct {
	inbox.Item
	Verdict client.Verdict `json:"decision"`
	BatchID string         `json:"batchId,omitempty"`
}

func (r *outcomeReport) add(item inbox.Item, batchID string) {
	r.outcomes = append(r.outcomes, reported{item, r.verdict, batchID})
}

func (r *outcomeReport) print() {
	for ; !r.json && r.printed < len(r.outcomes); r.printed++ {
		item := r.outcomes[r.printed]
		fmt.Fprintf(r.out, "%s\t%s\t%s\t%s\n", item.Word(r.verdict), safetext.Line(item.ApprovalID), safetext.Line(item.Subject), safetext.Line(item.Note))
	}
}

// follow prints each item once its run's fate is known too, and returns when the batch has ended.
func (r *outcomeReport) follow(cmd *cobra.Command, engine *decide.Engine, batchID string) {
	var waitingUntil time.Time
	interrupted := cmd.Context().Done()
	for next := 0; ; {
		batches := engine.Batches()
		batch := batches[slices.IndexFunc(batches, func(b *inbox.Batch) bool { return b.ID == batchID })]
		for ; next < len(batch.Items) && !batch.Items[next].Outcome.Pending() && !batch.Items[next].Resuming; next++ {
			if len(batch.Items) == 1 {
				r.add(batch.Items[next], "")
			} else {
				r.add(batch.Items[next], batchID)
			}
		}
		if r.print(); !batch.Live {
			if len(batch.Items) > 1 {
				fmt.Fprintf(cmd.ErrOrStderr(), "Batch %s: %s.\n", batchID, batch.Summary())
			}
			return
		}
		if at := slices.IndexFunc(batch.Items, func(i inbox.Item) bool { return i.Until.After(waitingUntil) }); at >= 0 {
			waitingUntil = batch.Items[at].Until
			fmt.Fprintf(cmd.ErrOrStderr(), "Rate-limited: waiting %v. Ctrl+C stops.\n", time.Until(waitingUntil).Round(time.Second))
		}
		select {
		case <-engine.Changed():
		case <-interrupted:
			engine.Close()
		}
	}
}

func (r *outcomeReport) finish() error {
	if r.print(); r.json {
		if err := printJSON(r.out, r.outcomes); err != nil {
			return err
		}
	}
	code := exitDone
	for _, item := range r.outcomes {
		if item.Outcome == inbox.NotKnown {
			return exitWith(exitNotKnown)
		} else if item.Outcome != inbox.Recorded {
			code = exitFailed
		}
	}
	return exitWith(code)
}
