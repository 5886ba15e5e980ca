package setup

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"signoff/internal/wording"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

const whitespace = " \t\r\n"

// document is a settings file: JSON that may hold comments. An edit leaves every other byte as it is.
type document string

// plain has spaces in place of comments and trailing commas, so a position in it is one in the document too.
func (d document) plain() string { return string(pretty.Spec([]byte(d))) }

// get finds a value by the keys and indexes that lead to it. Its Index is where it starts.
func (d document) get(path ...string) gjson.Result {
	plain := d.plain()
	if len(path) == 0 {
		root := gjson.Parse(plain)
		root.Raw = strings.TrimRight(root.Raw, whitespace)
		return root
	}
	return gjson.Get(plain, wording.Join(path, ".", gjson.Escape))
}

// add puts a value at the end of the object or, with no key, of the array at path. It is indented like the document.
func (d document) add(path []string, key string, value json.RawMessage) (document, error) {
	container := d.get(path...)
	closing := container.Index + len(container.Raw) - 1
	// With a digit in place of the bracket, plain keeps a trailing comma.
	before := strings.TrimRight((d[:closing] + "0").plain()[:closing], whitespace)
	comma := ","
	if strings.ContainsAny(before[len(before)-1:], "{[,") {
		comma = ""
	}

	unit := d.indentUnit()
	margin := strings.Repeat(unit, len(path))
	item := bytes.NewBufferString("\n" + margin + unit)
	if key != "" {
		item.WriteString(strconv.Quote(key) + ": ")
	}
	if err := json.Indent(item, value, margin+unit, unit); err != nil {
		return "", err
	}
	// The item goes after any comment on what was last.
	end := len(strings.TrimRight(string(d[:closing]), whitespace))
	if !strings.Contains(string(d[end:closing]), "\n") {
		item.WriteString("\n" + margin)
	}
	text := item.String()
	if strings.Contains(string(d), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return d[:len(before)] + document(comma) + d[len(before):end] + document(text) + d[end:], nil
}

func (d document) indentUnit() string {
	for line := range strings.Lines(string(d)) {
		text := strings.TrimLeft(line, " \t")
		if text != line && strings.HasPrefix(text, `"`) {
			return strings.TrimSuffix(line, text)
		}
	}
	return "  "
}

// remove takes out the value at path, with its key and one comma.
func (d document) remove(path []string) document {
	plain := d.plain()
	value := d.get(path...)
	start, end := value.Index, value.Index+len(value.Raw)
	if parent := d.get(path[:len(path)-1]...); parent.IsObject() {
		parent.ForEach(func(key, member gjson.Result) bool {
			start = key.Index
			return member.Index != value.Index
		})
	}
	previous := len(strings.TrimRight(plain[:start], whitespace)) - 1
	next := len(plain) - len(strings.TrimLeft(plain[end:], whitespace))
	before, after := d[:start], d[end:]
	if plain[next] == ',' {
		after = d[end:next] + d[next+1:]
	} else if plain[previous] == ',' {
		before = d[:previous] + d[previous+1:start]
	}
	// Its line goes too, unless more follows on it: that could end up in a comment on the line above.
	if strings.IndexAny(string(after), "\r\n") == 0 {
		before = document(strings.TrimRight(string(before), whitespace))
	}
	return before + after
}
