package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"text/tabwriter"

	"signoff/internal/safetext"
)

// printJSON writes an indented value whose hidden characters are escaped.
func printJSON[T any](out io.Writer, value T) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := out.Write(safetext.JSON(encoded.Bytes()))
	return err
}

// printTable writes one safe line a row: in columns under a heading on a terminal,
// and tab-separated with no heading in a pipe.
func printTable(out io.Writer, heading []string, rows [][]string) error {
	var table bytes.Buffer
	aligned := isTerminal(out)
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
