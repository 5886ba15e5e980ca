package cmdutil

import (
	"bytes"
	"encoding/csv"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/text/width"

	"signoff/internal/safetext"
)

// PrintTable writes one safe line a row: in columns under a heading on a terminal,
// and tab-separated with no heading in a pipe.
func PrintTable(out io.Writer, heading []string, rows [][]string) error {
	var table bytes.Buffer
	aligned := IsTerminal(out)
	if aligned {
		rows = append([][]string{heading}, rows...)
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = safetext.Line(cell)
		}
		table.WriteString(strings.Join(cells, "\t") + "\n")
	}
	if !aligned {
		_, err := table.WriteTo(out)
		return err
	}
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := table.WriteTo(columns); err != nil {
		return err
	}
	return columns.Flush()
}

// PrintCSV writes a heading and rows for a spreadsheet.
func PrintCSV(out io.Writer, heading []string, rows [][]string) error {
	records := [][]string{heading}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = asSpreadsheetText(safetext.Block(cell))
		}
		records = append(records, cells)
	}
	return csv.NewWriter(out).WriteAll(records)
}

// asSpreadsheetText puts an apostrophe before a cell that a spreadsheet would take for a formula.
func asSpreadsheetText(cell string) string {
	// Some trim a cell first, and some take the full-width signs too.
	start := width.Narrow.String(strings.TrimLeftFunc(cell, unicode.IsSpace))
	if strings.IndexAny(start, "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}
