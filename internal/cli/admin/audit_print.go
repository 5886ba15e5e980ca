package admin

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/lists"
	"signoff/internal/local/store"
	"signoff/internal/safetext"
)

// trail hands over the events of an audit trail, until visit fails.
type trail func(visit func(event json.RawMessage) error) error

// printJSON writes one event a line as it reads. After an error the array is left open, so it cannot pass for whole.
func (events trail) printJSON(out io.Writer) error {
	buffered := bufio.NewWriter(out)
	separator := ""
	fmt.Fprint(buffered, "[")
	err := events(func(event json.RawMessage) error {
		_, err := fmt.Fprintf(buffered, "%s\n%s", separator, safetext.JSON(event))
		separator = ","
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprint(buffered, "\n]\n")
	return buffered.Flush()
}

func (events trail) printTable(out io.Writer) error {
	rows, err := events.rows(func(event store.Event) []string {
		cells := eventCells(event, approval.ShortID(event.ApprovalID))
		if words := shownFindings(event); words != "" {
			detail := &cells[len(cells)-1]
			*detail = strings.TrimSpace("▲ " + words + "  " + *detail)
		}
		return lists.Map(cells, func(cell string) string { return cmp.Or(cell, "-") })
	})
	if err != nil {
		return err
	}
	heading := []string{"TIME", "EVENT", "OUTCOME", "AGENT", "APPROVAL", "WHO", "ABOUT", "DETAIL"}
	return cmdutil.PrintTable(out, heading, rows)
}

func (events trail) printCSV(out io.Writer) error {
	rows, err := events.rows(func(event store.Event) []string {
		return append(eventCells(event, event.ApprovalID), shownFindings(event))
	})
	if err != nil {
		return err
	}
	heading := []string{"time", "event", "outcome", "agent", "approval", "who", "about", "detail", "findings"}
	return cmdutil.PrintCSV(out, heading, rows)
}

func (events trail) rows(cells func(store.Event) []string) ([][]string, error) {
	var rows [][]string
	err := events(func(encoded json.RawMessage) error {
		var event store.Event
		err := json.Unmarshal(encoded, &event)
		rows = append(rows, cells(event))
		return err
	})
	return rows, err
}

func eventCells(event store.Event, shortID string) []string {
	return []string{
		cmdutil.Stamp(event.At), string(event.Kind), event.Outcome, event.Agent, shortID,
		cmp.Or(event.ActorName, decidingRule(event)), event.About, eventDetail(event),
	}
}

func shownFindings(event store.Event) string {
	if event.Review == nil {
		return ""
	}
	return cmdutil.WordsOf(event.Review.Findings)
}

func decidingRule(event store.Event) string {
	if event.Kind != store.EventDecided {
		return ""
	}
	return event.Rule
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
	case store.EventStanding:
		if s := event.Standing; s != nil && s.Rule != "" {
			return approval.ShortID(s.ID) + ", always, " + cmdutil.StandingCalls(s)
		} else if s != nil {
			const format = "%s, until %s, uses: %d, %s"
			return fmt.Sprintf(format, approval.ShortID(s.ID), cmdutil.Stamp(s.ExpiresAt), s.Uses, cmdutil.StandingCalls(s))
		}
	case store.EventToken:
		return event.TokenID
	}
	return event.Rationale
}

func startOf(text string) string {
	const most = 200
	start := safetext.MaskedStart("", text, most)
	if !strings.HasSuffix(start, "…") {
		return start
	}
	return start + " (--json has the rest)"
}
