package approval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"signoff/client"
	"signoff/internal/jsonvalue"
)

// NoRewording is said of a runtime that does not take a reviewer's wording of a fact.
const NoRewording = "This runtime keeps a fact only in the agent's words. To have it changed, reject it and say how."

// Rewordable reports whether the entry is a fact of the kind for which later Kindgi runtimes take factText.
func (e *Entry) Rewordable() bool { return e.Kind == Fact && e.SubjectKind == client.KindFact }

// Changeable is the JSON that a change replaces: a call's arguments, or an object with a fact's text.
func (e *Entry) Changeable() string {
	if !e.Rewordable() {
		return e.Details.Text
	}
	return `{"fact":` + jsonvalue.Quote(e.Text) + `}`
}

// Reworded is the text in a change of a fact.
func Reworded(change string) string { return jsonvalue.Parse(change).Get("fact").Text }

// WhyNoChange says why a call's arguments or a fact's text cannot be changed before it is approved, or "".
func WhyNoChange(e *Entry, viewer Viewer) string {
	switch {
	case e.Rewordable() && e.HasBody():
	case e.Rewordable():
		return "Its text has not been read yet."
	case e.Kind == Fact:
		return NoRewording
	case !viewer.AllowsEdits:
		return "This runtime approves a call only as it was asked. To have it changed, reject it and say how."
	case !e.IsCall():
		return "Only a tool call has arguments to change."
	case !e.Extras.Asker.CarriesChange:
		return "The program that asks cannot run a changed call. To have it changed, reject it and say how."
	case !e.HasBody():
		return "Its arguments have not been read yet."
	}
	return ""
}

// ReadChange checks edited arguments, and gives the bytes to run: the text less its whitespace between tokens.
func ReadChange(text string) (json.RawMessage, error) {
	line, err := jsonvalue.Validate([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("line %d is not valid JSON: %w", line, err)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return nil, err
	}
	value := jsonvalue.ParseBytes(compact.Bytes())
	if value.Type != jsonvalue.Object {
		return nil, errors.New("they must be one JSON object, in { }")
	}
	var deceit Entry
	deceit.flagDeceit(value)
	if deceit.RepeatedKey {
		return nil, errors.New("an object has one key twice, and programs differ on which counts: keep one")
	}
	return compact.Bytes(), nil
}

// CheckChange says why the entry's asker could not run changed arguments. They are nil if nothing was changed.
func (e *Entry) CheckChange(change json.RawMessage) error {
	if change == nil {
		return nil
	}
	if !e.Rewordable() {
		return e.Extras.Asker.CheckChange(json.RawMessage(e.Details.Text), change)
	}
	text := Reworded(string(change))
	if strings.TrimSpace(text) == "" {
		return errors.New("a fact needs some text. To keep none, reject it")
	}
	if length := utf8.RuneCountInString(text); length > client.MaxFactText {
		return fmt.Errorf("a fact has at most %d characters, and this has %d", client.MaxFactText, length)
	}
	return nil
}
