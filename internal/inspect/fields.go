package inspect

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unique"

	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

// The bounds on what is kept of one call.
const (
	maxFields     = 256
	maxFieldBytes = 16 << 10
	maxPathRunes  = 120
	// minKeptBytes is kept of a text even when the others have used up maxFieldBytes.
	minKeptBytes = 64
)

// Field is one value of a call, with a path such as "lines[].cents". The items of a list share a path.
type Field struct {
	Path  string
	Value jsonvalue.Value
	// Derived is true for what is not an argument itself, such as the length of a list, at "lines (items)".
	Derived bool
	// Cut is true if Value holds only the start of a text, and then a digest that tells it from others.
	Cut bool
}

// Flatten lists the first values in a call, and reports whether there are more.
// The fields are copies, so they do not keep the arguments in memory.
func Flatten(arguments jsonvalue.Value) (fields []Field, more bool) {
	f := flattener{bytesLeft: maxFieldBytes}
	if arguments.Type != jsonvalue.Absent && (arguments.Type != jsonvalue.Object || !arguments.Empty()) {
		f.add("", arguments)
	}
	return f.fields, f.more
}

type flattener struct {
	fields    []Field
	bytesLeft int
	more      bool
}

func (f *flattener) add(path string, value jsonvalue.Value) {
	if len(f.fields) >= maxFields {
		f.more = true
		return
	}
	if value.Empty() {
		f.keep(path, value)
	}
	count, itemPath := 0, path+"[]"
	for item := range value.Items() {
		if value.Type == jsonvalue.Object {
			itemPath = childPath(path, item.Key)
		}
		f.add(itemPath, item)
		if f.more {
			return
		}
		count++
	}
	if value.Type == jsonvalue.Array {
		length := jsonvalue.Value{Type: jsonvalue.Number, Text: strconv.Itoa(count)}
		f.fields = append(f.fields, Field{Path: path + " (items)", Value: length, Derived: true})
	}
}

func childPath(path, key string) string {
	if path != "" {
		key = path + "." + key
	}
	return safetext.Clip(key, maxPathRunes)
}

func (f *flattener) keep(path string, value jsonvalue.Value) {
	field := Field{Path: path, Value: value}
	if path == "" {
		field.Path = "(value)"
	}
	if room := max(f.bytesLeft/2, minKeptBytes); len(value.Text) > room {
		digest := sha256.Sum256([]byte(value.Text))
		field.Value.Text = fmt.Sprintf("%s… (%x)", strings.ToValidUTF8(value.Text[:room], ""), digest[:6])
		field.Cut = true
	}
	// Calls of one tool have the same paths, so one copy serves them all.
	field.Path = unique.Make(field.Path).Value()
	field.Value.Key = unique.Make(brief(value.Key)).Value()
	field.Value.Text = strings.Clone(field.Value.Text)
	f.bytesLeft -= len(field.Value.Text)
	f.fields = append(f.fields, field)
}

// Amount reads a number, or money as models write it, such as "$1,200.50".
func Amount(value jsonvalue.Value) (float64, bool) {
	const longestAmount, largest = 32, 1e300
	if value.Type != jsonvalue.Number && (value.Type != jsonvalue.String || len(value.Text) > longestAmount) {
		return 0, false
	}
	text := strings.TrimFunc(value.Text, func(r rune) bool { return unicode.Is(unicode.Sc, r) || r == ' ' })
	if text == "" || !strings.ContainsRune("0123456789+-.", rune(text[0])) {
		return 0, false
	}
	amount, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	isAmount := value.Type == jsonvalue.Number || err == nil && !math.IsNaN(amount) && !math.IsInf(amount, 0)
	return min(max(amount, -largest), largest), isAmount
}

// destination is the host of a URL or the domain of an email address, or "".
func destination(value jsonvalue.Value) string {
	text := strings.TrimSuffix(value.Text, ">") // as in "Ada <ada@example.com>"
	if _, address, named := strings.Cut(text, " <"); named && text != value.Text {
		text = address
	}
	if value.Type != jsonvalue.String || strings.ContainsAny(text, " \n") {
		return ""
	}
	if _, rest, isURL := strings.Cut(text, "://"); isURL {
		if end := strings.IndexAny(rest, "/?#\\"); end >= 0 {
			rest = rest[:end]
		}
		return strings.ToLower(rest[strings.LastIndexByte(rest, '@')+1:])
	}
	// What follows the @ of a package's version is no domain.
	domain := text[strings.LastIndexByte(text, '@')+1:]
	if domain != text && strings.Contains(domain, ".") && strings.ContainsFunc(domain[len(domain)-1:], isNotDigit) {
		return strings.ToLower(domain)
	}
	return ""
}

func isNotDigit(r rune) bool { return r < '0' || r > '9' }
