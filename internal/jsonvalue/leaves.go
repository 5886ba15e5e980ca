package jsonvalue

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Leaf is a value that holds no others, and its place in the JSON around it.
type Leaf struct {
	Value
	// Path leads to it, as in flights[0].date.
	Path string
	// Raw is its exact JSON, which starts at Offset.
	Raw    string
	Offset int
}

// Leaves gives the strings, numbers and literals of valid JSON, in the order of the text.
func Leaves(text string) []Leaf {
	r := leafReader{text: text, decoder: json.NewDecoder(strings.NewReader(text))}
	r.decoder.UseNumber()
	r.read("")
	return r.leaves
}

type leafReader struct {
	text    string
	decoder *json.Decoder
	leaves  []Leaf
}

func (r *leafReader) read(path string) {
	before := r.decoder.InputOffset()
	token, err := r.decoder.Token()
	if err != nil {
		return
	}
	if _, opens := token.(json.Delim); !opens {
		end := int(r.decoder.InputOffset())
		raw := strings.TrimLeft(r.text[before:end], " \t\r\n,:")
		r.leaves = append(r.leaves, Leaf{Value: Parse(raw), Path: path, Raw: raw, Offset: end - len(raw)})
		return
	}
	for i := 0; r.decoder.More(); i++ {
		if token == json.Delim('[') {
			r.read(fmt.Sprintf("%s[%d]", path, i))
			continue
		}
		key, err := r.decoder.Token()
		if err != nil {
			return
		}
		r.read(strings.TrimPrefix(fmt.Sprint(path, ".", key), "."))
	}
	_, _ = r.decoder.Token() // the closing bracket
}

// With gives the leaf's JSON for another text, which has to be of the same type. The same text keeps its bytes.
func (l Leaf) With(text string) (raw string, err error) {
	if text == l.Text {
		return l.Raw, nil
	}
	if l.Type == String {
		return Quote(text), nil
	}
	text = strings.TrimSpace(text)
	switch {
	case l.Type == Number && (!json.Valid([]byte(text)) || Parse(text).Type != Number):
		return "", errors.New("must be a number, such as 300 or 2.5")
	case l.Type == Literal && text != "true" && text != "false":
		return "", errors.New("must be true or false")
	}
	return text, nil
}

// Replace gives the text that the leaf is from, with other JSON in the leaf's place. No other byte changes.
func (l Leaf) Replace(text, raw string) string {
	return text[:l.Offset] + raw + text[l.Offset+len(l.Raw):]
}
