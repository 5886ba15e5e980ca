// Package jsonvalue reads JSON that is under review. Unlike a map, it keeps digits, key order and repeated keys.
// It builds no tree, so a value costs no more memory than its text.
package jsonvalue

import (
	"encoding/json"
	"iter"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// Type is the JSON type of a Value.
type Type uint8

// The types. Absent is the zero Value's.
const (
	Absent Type = iota
	String
	Number
	// Literal is true, false or null.
	Literal
	Object
	Array
	// Nested is an object or array past maxDepth, kept as its JSON text.
	Nested
)

// maxDepth bounds the work and the indentation that nesting can cause.
const maxDepth = 24

// Value is one JSON value, and the key that it has in its object.
type Value struct {
	Key string
	// Text is a string's content, and the exact JSON of any other type.
	Text string
	Type Type

	depth uint8
}

// Parse reads valid JSON. Empty text gives an Absent value.
func Parse(text string) Value { return fromResult(gjson.Parse(text), 0) }

// ParseBytes is Parse without a copy of the data, which must never change afterwards.
func ParseBytes(data []byte) Value { return Parse(unsafe.String(unsafe.SliceData(data), len(data))) }

// OfString makes a string value.
func OfString(text string) Value { return Value{Type: String, Text: text} }

func fromResult(result gjson.Result, depth uint8) Value {
	value := Value{Text: result.Raw, depth: depth}
	switch {
	case !result.Exists():
		value.Type = Absent
	case result.Type == gjson.String:
		value.Type, value.Text = String, unquote(result)
	case result.Type == gjson.Number:
		value.Type = Number
	case result.Type != gjson.JSON:
		value.Type = Literal
	case depth == maxDepth:
		value.Type = Nested
	case result.IsObject():
		value.Type = Object
	default:
		value.Type = Array
	}
	return value
}

// unquote leaves \u escapes to encoding/json, since gjson swallows the character after a lone surrogate.
func unquote(result gjson.Result) string {
	if !strings.Contains(result.Raw, `\u`) {
		return result.Str
	}
	var text string
	_ = json.Unmarshal([]byte(result.Raw), &text) // the JSON was validated when it was read
	return text
}

// Container reports whether the value has Items in place of a text of its own.
func (v Value) Container() bool { return v.Type == Object || v.Type == Array }

// Empty reports whether the value has no Items.
func (v Value) Empty() bool {
	if !v.Container() {
		return true
	}
	inside := strings.TrimLeft(v.Text[1:], " \t\r\n")
	return inside == "" || inside[0] == '}' || inside[0] == ']'
}

// Items reads the members of an object or an array from its text, afresh each time.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.Container() {
			return
		}
		gjson.Result{Type: gjson.JSON, Raw: v.Text}.ForEach(func(key, result gjson.Result) bool {
			item := fromResult(result, v.depth+1)
			item.Key = unquote(key)
			return yield(item)
		})
	}
}

// List gives the first Items, and whether they are all.
func (v Value) List(most int) (items []Value, all bool) {
	// Most objects have a few members, and then only the copy is allocated.
	var few [8]Value
	listed := few[:0]
	for item := range v.Items() {
		if len(listed) == most {
			return append(items, listed...), false
		}
		listed = append(listed, item)
	}
	return append(items, listed...), true
}

// HasItem reports whether one of the Items passes a test.
func (v Value) HasItem(passes func(Value) bool) bool {
	for item := range v.Items() {
		if passes(item) {
			return true
		}
	}
	return false
}

// Len counts the Items.
func (v Value) Len() int {
	count := 0
	for range v.Items() {
		count++
	}
	return count
}

// Walk gives the value and everything in it, in the order of the text.
func (v Value) Walk() iter.Seq[Value] {
	return func(yield func(Value) bool) { v.walk(yield) }
}

func (v Value) walk(yield func(Value) bool) bool {
	if !yield(v) {
		return false
	}
	if !v.Container() {
		return true
	}
	for item := range v.Items() {
		if !item.walk(yield) {
			return false
		}
	}
	return true
}

// Get returns an object's member. Of a repeated key it is the last, as in the runtime's JavaScript.
func (v Value) Get(key string) Value {
	var found Value
	if v.Type != Object {
		return found
	}
	for item := range v.Items() {
		if item.Key == key {
			found = item
		}
	}
	return found
}

// Repeats gives the keys that an object holds more than once, or nil.
func (v Value) Repeats() map[string]bool {
	if v.Type != Object {
		return nil
	}
	var repeats map[string]bool
	seen := map[string]bool{}
	for item := range v.Items() {
		if seen[item.Key] {
			if repeats == nil {
				repeats = map[string]bool{}
			}
			repeats[item.Key] = true
		}
		seen[item.Key] = true
	}
	return repeats
}

// Shown is the value on one line. A string is quoted where it would otherwise read as another type,
// or hide where it starts and ends, so that no type rests on colour alone.
func (v Value) Shown() string {
	if v.Type == String && v.NeedsQuotes() {
		return `"` + v.Text + `"`
	}
	return v.Text
}

// NeedsQuotes reports whether a string would be misread without them.
func (v Value) NeedsQuotes() bool {
	text := v.Text
	return text == "" || strings.TrimSpace(text) != text || strings.ContainsAny(text[:1], `"[{`) || gjson.Valid(text)
}
