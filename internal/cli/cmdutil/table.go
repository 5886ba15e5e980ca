package cmdutil

import (
	"bytes"
	"encoding/csv"
	"io"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/width"

	"signoff/internal/lists"
	"signoff/internal/loop"
	"signoff/internal/safetext"
)

const columnGap = 2

// Table writes one safe line a row: in columns under a heading on a terminal,
// and tab-separated with no heading in a pipe.
type Table struct {
	out io.Writer
	// widths are the columns' so far. They only grow, so that later rows line up with earlier ones where they can.
	widths []int
}

// NewTable makes a table to which rows can be added later.
func NewTable(out io.Writer) *Table { return &Table{out: out} }

// PrintTable writes a whole Table.
func PrintTable(out io.Writer, heading []string, rows [][]string) error {
	return NewTable(out).Print(heading, rows)
}

// Print adds rows. Only the first call writes the heading.
func (t *Table) Print(heading []string, rows [][]string) error {
	aligned := IsTerminal(t.out)
	if aligned && t.widths == nil {
		t.widths = make([]int, len(heading))
		rows = append([][]string{heading}, rows...)
	}
	safe := loop.Map(rows, func(row []string) []string { return lists.Map(row, safetext.Line) })
	for i := 0; aligned && i < len(safe); i++ {
		for column, cell := range safe[i] {
			t.widths[column] = max(t.widths[column], ansi.StringWidth(cell))
		}
	}
	var text bytes.Buffer
	for _, row := range safe {
		for column, cell := range row {
			text.WriteString(cell)
			switch {
			case column == len(row)-1:
				text.WriteByte('\n')
			case aligned:
				text.WriteString(strings.Repeat(" ", t.widths[column]-ansi.StringWidth(cell)+columnGap))
			default:
				text.WriteByte('\t')
			}
		}
	}
	_, err := text.WriteTo(t.out)
	return err
}

// PrintCSV writes a heading and rows for a spreadsheet.
func PrintCSV(out io.Writer, heading []string, rows [][]string) error {
	records := [][]string{heading}
	for _, row := range rows {
		records = append(records, lists.Map(row, asSpreadsheetText))
	}
	return csv.NewWriter(out).WriteAll(records)
}

// asSpreadsheetText makes a cell safe, and puts an apostrophe before one that a spreadsheet would take for a formula.
func asSpreadsheetText(cell string) string {
	cell = safetext.Block(cell)
	// Some trim a cell first, and some take the full-width signs too.
	start := width.Narrow.String(strings.TrimLeftFunc(cell, unicode.IsSpace))
	if strings.IndexAny(start, "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}
