package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

// printJSON writes an indented value whose hidden characters are escaped.
func printJSON[T any](out io.Writer, value T) error {
	buffered := bufio.NewWriter(out)
	if err := writeJSON(buffered, value, 0); err != nil {
		return err
	}
	_ = buffered.WriteByte('\n') // a failed write fails the later ones too
	return buffered.Flush()
}

// writeJSON indents as json.Indent does, starting at some depth, but holds none of the result:
// indented, an approval full of small or deeply nested values is many times its size.
func writeJSON[T any](out *bufio.Writer, value T, depth int) error {
	encoded, err := jsonvalue.Encode(value)
	if err != nil {
		return err
	}
	var inString, escaped bool
	var previous byte
	for _, c := range safetext.JSON(encoded) {
		opened, closes := previous == '{' || previous == '[', c == '}' || c == ']'
		switch {
		case inString:
		case opened && closes:
		case opened:
			depth++
			writeLineStart(out, depth)
		case closes:
			depth--
			writeLineStart(out, depth)
		case previous == ',':
			writeLineStart(out, depth)
		case previous == ':':
			_ = out.WriteByte(' ')
		}
		if err := out.WriteByte(c); err != nil {
			return err
		}
		if c == '"' && !escaped {
			inString = !inString
		}
		previous, escaped = c, c == '\\' && !escaped
	}
	return nil
}

// writeLineStart leaves a failure to the next write, which fails too.
func writeLineStart(out *bufio.Writer, depth int) {
	_ = out.WriteByte('\n')
	for range depth {
		_, _ = out.WriteString("  ")
	}
}

// printJSONArray is printJSON for an array that may be larger than memory: it makes each element in its turn.
// After an error the array is left open, so that no reader takes it for whole.
func printJSONArray[T any](out io.Writer, items []T, element func(T) (json.RawMessage, error)) error {
	if len(items) == 0 {
		return printJSON(out, []T{})
	}
	buffered := bufio.NewWriter(out)
	before := "[\n  "
	for _, item := range items {
		value, err := element(item)
		if err != nil {
			return err
		}
		_, _ = buffered.WriteString(before) // a failed write fails the later ones too
		if err := writeJSON(buffered, value, 1); err != nil {
			return err
		}
		before = ",\n  "
	}
	_, _ = buffered.WriteString("\n]\n")
	return buffered.Flush()
}

// stderrLog prints lines for the person who runs a command whose stdout belongs to a program.
func stderrLog(cmd *cobra.Command) func(string) {
	return func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), safetext.Line(line)) }
}

// warn prints a line about the command's result, apart from the result itself.
func warn(cmd *cobra.Command, text string) {
	fmt.Fprintln(cmd.ErrOrStderr(), "signoff:", safetext.Block(text))
}
