package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"

	"signoff/internal/safetext"
)

// printJSON writes an indented value whose hidden characters are escaped.
func printJSON[T any](out io.Writer, value T) error {
	encoded, err := encodeJSON(value, "")
	if err != nil {
		return err
	}
	_, err = out.Write(encoded)
	return err
}

// encodeJSON starts every line but the first with the prefix, and ends the last.
func encodeJSON[T any](value T, prefix string) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	err := encoder.Encode(value)
	return safetext.JSON(encoded.Bytes()), err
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
		encoded, err := encodeJSON(value, "  ")
		if err != nil {
			return err
		}
		_, _ = buffered.WriteString(before) // a failed write fails the later ones too
		if _, err := buffered.Write(bytes.TrimSpace(encoded)); err != nil {
			return err
		}
		before = ",\n  "
	}
	_, _ = buffered.WriteString("\n]\n")
	return buffered.Flush()
}
