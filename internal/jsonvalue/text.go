package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Encode is json.Marshal without the escapes for HTML, which would alter the bytes of a raw value.
func Encode[T any](value T) (json.RawMessage, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(encoded.Bytes(), []byte("\n")), err
}

// Quote writes a text as a JSON string.
func Quote(text string) string {
	encoded, _ := Encode(text) // a string always encodes
	return string(encoded)
}

// Validate says why text is not JSON, and on which line.
func Validate(text []byte) (line int, err error) {
	err = json.Unmarshal(text, new(json.RawMessage))
	syntax, found := errors.AsType[*json.SyntaxError](err)
	if !found {
		return 0, err
	}
	// The offset is just past the byte that is wrong.
	return 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n")), err
}
