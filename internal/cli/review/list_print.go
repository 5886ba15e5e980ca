package review

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/deployment"
	"signoff/internal/inspect"
	"signoff/internal/lists"
	"signoff/internal/loop"
	"signoff/internal/wording"
	"signoff/views"
)

// pipedSummaryWidth is how much of what is asked a line holds in a pipe or in CSV.
const pipedSummaryWidth = 200

// column is one field of list's output.
type column struct {
	heading string
	text    func(listed) string
}

func (f *listFlags) print(
	cmd *cobra.Command, all cmdutil.Connections, found []listed, wanted deployment.Request,
) error {
	out, several := cmd.OutOrStdout(), len(all) > 1
	switch {
	case f.json.wanted():
		return cmdutil.PrintJSONArray(out, found, func(l listed) (json.RawMessage, error) {
			return f.json.record(cmd.Context(), l.on, l.Entry, several)
		})
	case f.csv:
		heading, rows := tabulate(found, csvColumns(several))
		return cmdutil.PrintCSV(out, heading, rows)
	case len(found) == 0:
		titles := wording.Join(all, ", ", func(c *cmdutil.Connection) string { return c.Title })
		cmdutil.StderrLog(cmd)("No such approvals on " + titles + ".")
		return nil
	}
	heading, rows := tabulate(found, columnsFor(out, found, several, wanted))
	return cmdutil.PrintTable(out, heading, rows)
}

// arrivalPrinter is print for --watch, which adds to what it has printed.
func (f *listFlags) arrivalPrinter(cmd *cobra.Command, several bool, wanted deployment.Request) func([]listed) error {
	out := cmd.OutOrStdout()
	table := cmdutil.NewTable(out)
	return func(found []listed) error {
		if len(found) == 0 {
			return nil
		}
		if !f.json.wanted() {
			return table.Print(tabulate(found, columnsFor(out, found, several, wanted)))
		}
		for _, l := range found {
			record, err := f.json.record(cmd.Context(), l.on, l.Entry, several)
			if err != nil {
				// Only a very large approval is read again. The others must still be heard of.
				cmdutil.Warn(cmd, l.ID+" has arrived, but could not be read. "+l.on.Failure(err))
				continue
			}
			if err := cmdutil.PrintJSONLine(out, record); err != nil {
				return err
			}
		}
		return nil
	}
}

func columnsFor(out io.Writer, found []listed, several bool, wanted deployment.Request) []column {
	if cmdutil.IsTerminal(out) {
		return terminalColumns(found, several, wanted, cmdutil.TerminalWidth(out))
	}
	return pipeColumns(several, wanted)
}

func tabulate(found []listed, columns []column) (heading []string, rows [][]string) {
	heading = lists.Map(columns, func(c column) string { return c.heading })
	return heading, loop.Map(found, func(l listed) []string {
		return lists.Map(columns, func(c column) string { return c.text(l) })
	})
}

// pipeColumns keeps its order for good, since scripts cut by number.
func pipeColumns(several bool, wanted deployment.Request) []column {
	columns := []column{
		{"ID", func(l listed) string { return l.on.Label(l.ID, several) }},
		{"STATUS", listed.status},
		{"TIER", listed.tier},
		{"AGE", func(l listed) string { return wording.Span(l.Now.Sub(l.FirstAsked())) }},
		{"PROJECT", listed.project},
		{"AGENT", listed.agent},
		{"ASSIGNED", listed.assignee},
		{"ASKS", listed.summary},
	}
	if hasClosed(wanted) {
		columns = append(columns,
			column{"DECIDED BY", listed.decider}, column{"CLOSED", listed.closedAt},
			column{"RATIONALE", listed.rationale}, column{"TROUBLE", listed.trouble})
	}
	return columns
}

// terminalColumns shortens the id, and makes room for the decision where all are closed.
func terminalColumns(found []listed, several bool, wanted deployment.Request, width int) []column {
	const othersWidth, leastSummaryWidth = 80, 40
	summaryWidth := max(width-othersWidth, leastSummaryWidth)
	if hasClosed(wanted) {
		summaryWidth = leastSummaryWidth
	}
	entries := lists.Map(found, func(l listed) *approval.Entry { return l.Entry })
	// In so few cells, each line has to show what tells it from the others.
	summaries := map[*approval.Entry]string{}
	for i, summary := range views.Summaries(entries, summaryWidth) {
		summaries[entries[i]] = summary
	}

	var columns []column
	for _, c := range pipeColumns(several, wanted) {
		switch c.heading {
		case "ID":
			c.text = func(l listed) string { return l.on.Label(approval.ShortID(l.ID), several) }
		case "ASKS":
			c.text = func(l listed) string { return l.findingWords() + summaries[l.Entry] }
		case "STATUS":
			c.text = listed.statusInWords
		}
		if hasOpen(wanted) || !slices.Contains([]string{"TIER", "AGE", "ASSIGNED"}, c.heading) {
			columns = append(columns, c)
		}
	}
	return columns
}

func csvColumns(several bool) []column {
	columns := []column{
		{"id", func(l listed) string { return l.ID }},
		{"status", listed.status},
		{"tier", listed.tier},
		{"asked_at", func(l listed) string { return cmdutil.Stamp(l.CreatedAt) }},
		{"project", listed.project},
		{"agent", listed.agent},
		{"assigned", listed.assignee},
		{"asks", listed.summary},
		{"decided_by", listed.decider},
		{"closed_at", listed.closedAt},
		{"rationale", listed.rationale},
		{"trouble", listed.trouble},
	}
	if several {
		columns = append(columns, column{"deployment", func(l listed) string { return l.on.Name }})
	}
	return append(columns, column{"findings", func(l listed) string { return cmdutil.WordsOf(l.Findings()) }})
}

// findingWords leads a line on a terminal, as it does a row in the Inbox.
func (l listed) findingWords() string {
	return wording.Join(inspect.WordsOf(l.Findings()), "", func(word inspect.Word) string {
		return "▲ " + string(word) + "  "
	})
}

func (l listed) status() string   { return string(l.Status) }
func (l listed) tier() string     { return string(l.RequiredRole) }
func (l listed) project() string  { return l.Names.Project(l.ProjectID) }
func (l listed) agent() string    { return l.Agent }
func (l listed) assignee() string { return l.Viewer.Assignee(l.Approval) }
func (l listed) summary() string  { return views.KeyedSummary(l.Entry, pipedSummaryWidth) }

// statusInWords is the status for a person, to whom "pending" would not tell what has happened to it.
func (l listed) statusInWords() string {
	taker := l.Viewer.Taker(l.Approval)
	switch {
	case taker != "":
		return "taken by " + taker
	case l.HandedOver():
		return l.status() + ", sent on"
	}
	return l.status()
}

func (l listed) decider() string {
	if l.Decision == nil {
		return ""
	}
	// With no viewer, their own decisions have their name too.
	return approval.DecidedBy(l.Approval, approval.Viewer{}, l.Names)
}

func (l listed) closedAt() string {
	if !l.Status.Closed() {
		return ""
	}
	return cmdutil.Stamp(l.ClosedAt())
}

func (l listed) rationale() string {
	if l.Decision == nil {
		return approval.HowLeft(l.Approval)
	}
	return l.Decision.Rationale
}

// trouble keeps an approved call that failed, or never ran, from reading as done.
func (l listed) trouble() string {
	fate := approval.FateOf(l.Approval)
	if !fate.Trouble {
		return ""
	}
	return fate.Note
}
