package hook

import (
	"bytes"
	"encoding/json"
	"index/suffixarray"
	"slices"
	"strings"
	"sync"

	"signoff/internal/jsonvalue"
	"signoff/internal/lazy"
	"signoff/internal/secret"
)

// masker hides the secrets of a conversation. One that the held call has stays,
// or it would look as if the agent had made it up.
type masker struct {
	// held is indexed, since both it and the number of secrets can be large.
	held func() *suffixarray.Index
}

func newMasker(held string) masker {
	return masker{sync.OnceValue(func() *suffixarray.Index { return suffixarray.New([]byte(held)) })}
}

// text masks a value with its key, or a text with none.
func (m masker) text(key, text string) string {
	isHeld := func(span secret.Span) bool { return m.held().Lookup([]byte(text[span.Start:span.End]), 1) != nil }
	return secret.Hide(text, slices.DeleteFunc(secret.FindInValue(key, text), isHeld))
}

// output masks what was said or printed. It takes out colours, which can part a secret from its name or join its start.
func (m masker) output(text string) string {
	if strings.Contains(text, "\x1b[") {
		text = colours().ReplaceAllString(text, "")
	}
	return m.text("", text)
}

// colours also finds the code that clears the rest of a line, which grep puts after each colour.
var colours = lazy.Regexp(`\x1b\[[\d;:]*[mK]`)

// arguments gives nil for arguments that are too long, or that spell a secret in a way that it cannot replace.
func (m masker) arguments(arguments json.RawMessage) json.RawMessage {
	if len(arguments) > maxPartBytes {
		return nil
	}
	result := arguments
	for value := range jsonvalue.Parse(string(arguments)).Walk() {
		if value.Type != jsonvalue.String {
			continue
		}
		masked := m.text(value.Key, value.Text)
		if masked == value.Text {
			continue
		}
		written := []byte(jsonvalue.Quote(value.Text))
		result = bytes.ReplaceAll(result, written, []byte(jsonvalue.Quote(masked)))
		if !bytes.Contains(arguments, written) || !json.Valid(result) {
			return nil
		}
	}
	return result
}
