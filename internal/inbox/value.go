package inbox

import (
	"encoding/json"
	"strings"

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

// Value is JSON with its digits, key order and repeated keys intact.
type Value struct {
	Key string
	// Text is a string's content, and the exact JSON of any other type.
	Text  string
	Items []Value
	Type  Type
}

// ParseValue reads valid JSON. Empty text gives an Absent value.
func ParseValue(text string) Value { return toValue(gjson.Parse(text), 0) }

func toValue(result gjson.Result, depth int) Value {
	value := Value{Text: result.Raw}
	switch {
	case !result.Exists():
	case result.Type == gjson.String:
		value.Type, value.Text = String, unquote(result)
	case result.Type == gjson.Number:
		value.Type = Number
	case result.Type != gjson.JSON:
		value.Type = Literal
	case depth == maxDepth:
		value.Type = Nested
	default:
		if value.Type = Array; result.IsObject() {
			value.Type = Object
		}
		result.ForEach(func(key, item gjson.Result) bool {
			child := toValue(item, depth+1)
			child.Key = unquote(key)
			value.Items = append(value.Items, child)
			return true
		})
	}
	return value
}

// unquote leaves \u escapes to encoding/json, since gjson swallows the character after a lone surrogate.
func unquote(result gjson.Result) string {
	text := result.Str
	if strings.Contains(result.Raw, `\u`) {
		_ = json.Unmarshal([]byte(result.Raw), &text) // the JSON was validated when it was read
	}
	return text
}

// Get returns an object's member. Of a repeated key it is the last, as in the runtime's JavaScript.
func (v Value) Get(key string) Value {
	for i := len(v.Items) - 1; i >= 0 && v.Type == Object; i-- {
		if v.Items[i].Key == key {
			return v.Items[i]
		}
	}
	return Value{}
}

// Container reports whether the value has Items in place of a text of its own.
func (v Value) Container() bool { return v.Type == Object || v.Type == Array }

// Repeats gives the keys that an object holds more than once.
func (v Value) Repeats() map[string]bool {
	if v.Type != Object || len(v.Items) < 2 {
		return nil
	}
	var repeats map[string]bool
	seen := make(map[string]struct{}, len(v.Items))
	for _, item := range v.Items {
		if _, again := seen[item.Key]; again {
			if repeats == nil {
				repeats = map[string]bool{}
			}
			repeats[item.Key] = true
		}
		seen[item.Key] = struct{}{}
	}
	return repeats
}

// walk visits the value and everything in it.
func (v Value) walk(visit func(Value)) {
	visit(v)
	for _, item := range v.Items {
		item.walk(visit)
	}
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
	const longestLookalike = 64
	text := v.Text
	return text == "" || strings.TrimSpace(text) != text || strings.ContainsAny(text[:1], `"[{`) ||
		len(text) <= longestLookalike && gjson.Valid(text)
}
