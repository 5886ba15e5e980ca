package cmdutil

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

// PrintJSON writes an indented value whose hidden characters are escaped.
func PrintJSON[T any](out io.Writer, value T) error {
	text, err := formatJSON(value, "")
	if err != nil {
		return err
	}
	_, err = out.Write(append(text, '\n'))
	return err
}

// PrintJSONLine is PrintJSON on one line, for a program that reads the values as they come.
func PrintJSONLine(out io.Writer, value json.RawMessage) error {
	encoded, err := jsonvalue.Encode(value)
	if err != nil {
		return err
	}
	_, err = out.Write(append(safetext.JSON(encoded), '\n'))
	return err
}

// formatJSON starts each line after the first with prefix.
func formatJSON[T any](value T, prefix string) ([]byte, error) {
	encoded, err := jsonvalue.Encode(value)
	if err != nil {
		return nil, err
	}
	text := safetext.JSON(encoded)
	if swellsWhenIndented(text) {
		return text, nil
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, text, prefix, "  ")
	return indented.Bytes(), err
}

// swellsWhenIndented is true of large JSON that nests deeply. Indented, 2 MiB of it can take gigabytes.
func swellsWhenIndented(text []byte) bool {
	const small = 8 << 10
	if len(text) <= small {
		return false
	}
	for value := range jsonvalue.ParseBytes(text).Walk() {
		if value.Type == jsonvalue.Nested {
			return true
		}
	}
	return false
}

// PrintJSONArray is PrintJSON for an array that may be larger than memory: it makes each element in its turn.
// After an error the array is left open, so that no reader takes it for whole.
func PrintJSONArray[T any](out io.Writer, items []T, element func(T) (json.RawMessage, error)) error {
	if len(items) == 0 {
		return PrintJSON(out, []T{})
	}
	buffered := bufio.NewWriter(out)
	before := "[\n  "
	for _, item := range items {
		value, err := element(item)
		if err != nil {
			return err
		}
		text, err := formatJSON(value, "  ")
		if err != nil {
			return err
		}
		_, _ = buffered.WriteString(before) // a failed write fails the later ones too
		if _, err := buffered.Write(text); err != nil {
			return err
		}
		before = ",\n  "
	}
	_, _ = buffered.WriteString("\n]\n")
	return buffered.Flush()
}

// StderrLog prints lines for the person who runs a command whose stdout belongs to a program.
func StderrLog(cmd *cobra.Command) func(string) {
	return func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), safetext.Line(line)) }
}

// Warn prints a line about the command's result, apart from the result itself.
func Warn(cmd *cobra.Command, text string) {
	fmt.Fprintln(cmd.ErrOrStderr(), "signoff:", safetext.Block(text))
}

// StandingCalls says which calls a standing approval or an added rule covers.
func StandingCalls(standing *client.Standing) string {
	if standing.Rule != "" {
		return standing.RuleAt + ": " + approval.RuleOnOneLine(standing.Rule)
	}
	scope := standing.StandingScope
	return approval.StandingCalls(scope, standing.ArgumentsStart) + " (" + approval.StandingPlace(scope) + ")"
}

// WordsOf lists the kinds of some findings.
func WordsOf(findings []inspect.Finding) string {
	return strings.Join(AsStrings(inspect.WordsOf(findings)), ", ")
}
