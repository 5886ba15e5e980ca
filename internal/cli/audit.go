package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"signoff/internal/local/store"
	"signoff/internal/safetext"
)

type auditFlags struct {
	since, until, agent, approval, batch string
	json                                 bool
}

func auditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Print the embedded runtime's audit trail",
		Long: "Print every request, decision, deadline and tool call, " +
			"and every change to the roster and the tokens, oldest first.",
		Example: `  signoff audit --since 7d --agent deploy-bot
  signoff audit --approval 3f2a --json`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.since, "since", "",
		"from this `time`: 2026-10-12, \"2026-10-12 08:00\", today, or an age such as 7d")
	flags.StringVar(&f.until, "until", "", "before this `time`, or to the end of this day")
	flags.StringVar(&f.agent, "agent", "", "only this agent's")
	flags.StringVar(&f.approval, "approval", "",
		"only this approval and its escalations, by `id` or a unique start of it")
	flags.StringVar(&f.batch, "batch", "", "only the decisions of the batch with this `id`")
	flags.BoolVar(&f.json, "json", false, "print a JSON array, with each request's whole subject")
	return cmd
}

func (f *auditFlags) run(cmd *cobra.Command, _ []string) (err error) {
	if err := refuseEmpty(cmd, "since", "until", "agent", "approval", "batch"); err != nil {
		return err
	}
	filter := store.EventFilter{Agent: strings.TrimSpace(f.agent), Batch: strings.TrimSpace(f.batch)}
	filter.Since, _, err = parseMoment("--since", f.since, time.Now())
	if err != nil {
		return err
	}
	_, filter.Until, err = parseMoment("--until", f.until, time.Now())
	if err != nil {
		return err
	}
	if !filter.Until.IsZero() && !filter.Since.Before(filter.Until) {
		return misuse("--since is not before --until, so nothing could match")
	}
	return inExistingStore(cmd, (*store.Store).View, func(tx *store.Tx) error {
		if prefix := strings.TrimSpace(f.approval); prefix != "" {
			ids := tx.ApprovalIDs(prefix)
			if len(ids) == 0 {
				return fmt.Errorf("no approval's id starts with %q", prefix)
			}
			if len(ids) > 1 {
				return misuse("several approvals' ids start with %q: give more of it", prefix)
			}
			filter.ApprovalID = ids[0]
		}
		if f.json {
			return printEventsJSON(cmd.OutOrStdout(), tx, filter)
		}
		var rows [][]string
		tx.Events(filter, func(event store.Event) bool {
			rows = append(rows, eventRow(event))
			return true
		})
		headings := []string{"TIME", "EVENT", "OUTCOME", "AGENT", "APPROVAL", "WHO", "ABOUT", "DETAIL"}
		return printTable(cmd.OutOrStdout(), headings, rows)
	})
}

// printEventsJSON writes one event a line as it reads, since a trail can be larger than memory.
func printEventsJSON(out io.Writer, tx *store.Tx, filter store.EventFilter) (err error) {
	buffered := bufio.NewWriter(out)
	separator := ""
	fmt.Fprint(buffered, "[")
	tx.Events(filter, func(event store.Event) bool {
		_, err = fmt.Fprintf(buffered, "%s\n%s", separator, safetext.JSON(tx.JSON(event)))
		separator = ","
		return err == nil
	})
	fmt.Fprint(buffered, "\n]\n")
	return buffered.Flush()
}

func eventRow(event store.Event) []string {
	cells := []string{
		stamp(event.At), string(event.Kind), event.Outcome, event.Agent, fmt.Sprintf("%.8s", event.ApprovalID),
		event.ActorName, event.About, eventDetail(event),
	}
	for i, cell := range cells {
		cells[i] = cmp.Or(cell, "-")
	}
	return cells
}

// eventDetail gives a person's rationale whole, and only the start of an agent's text.
func eventDetail(event store.Event) string {
	switch event.Kind {
	case store.EventAsked:
		subject := gjson.ParseBytes(event.SubjectRef)
		return startOf(cmp.Or(subject.Get("arguments").Raw, subject.Get("context").Raw))
	case store.EventDecided:
		if event.Arguments != nil {
			return strings.TrimSpace("Changed to " + startOf(string(event.Arguments)) + " " + event.Rationale)
		}
	case store.EventDeadline:
		return fmt.Sprintf("no %s reviewer decided in time", event.Role)
	case store.EventWithdrawn:
		return cmp.Or(event.Rationale, "The agent stopped waiting")
	case store.EventToolCall:
		return cmp.Or(startOf(event.Message), fmt.Sprintf("%d ms", event.DurationMs))
	case store.EventRoster:
		return string(event.Role)
	case store.EventToken:
		return event.TokenID
	}
	return event.Rationale
}

func startOf(text string) string {
	const most = 200
	clipped := safetext.Clip(text, most)
	if clipped == text {
		return text
	}
	return clipped + " (--json has the rest)"
}
