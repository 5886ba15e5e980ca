package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"signoff/client"
	"signoff/internal/jsonvalue"
)

// rawJSON is a JSON value as it was sent, with its digits, key order and repeated keys. It is empty if there is none.
type rawJSON string

func toJSON[T any](value T) rawJSON {
	encoded, _ := jsonvalue.Encode(value) // nothing here has a type that fails to encode
	return rawJSON(encoded)
}

func (r rawJSON) MarshalJSON() ([]byte, error) { return []byte(r), nil }

func (r rawJSON) get(path string) gjson.Result { return gjson.Get(string(r), path) }

// with sets the value at a path, or removes it if value is empty. JSON of another shape stays as it is.
func (r rawJSON) with(path string, value rawJSON) rawJSON {
	var edited string
	var err error
	if value == "" {
		edited, err = sjson.Delete(string(r), path)
	} else {
		edited, err = sjson.SetRaw(string(r), path, string(value))
	}
	if err != nil {
		return r
	}
	return rawJSON(edited)
}

// identifier is a request's id or a progress token, as JSON text: a float64 would lose the digits of a large one.
type identifier string

// identify spells equal values alike, since a peer may send one back with other escapes.
func identify(value gjson.Result) identifier {
	switch {
	case value.Type == gjson.String:
		return identifier(toJSON(value.Str))
	case value.Type != gjson.Number:
		return ""
	case strings.ContainsAny(value.Raw, ".eE") && value.Num == float64(int64(value.Num)):
		return identifier(strconv.FormatInt(int64(value.Num), 10))
	}
	return identifier(value.Raw)
}

// message is a JSON-RPC request, notification or response.
type message struct {
	id                      identifier
	method                  string
	params, result, failure rawJSON

	// inputSchema goes with a tool call, for a transport that copies some arguments into headers.
	inputSchema rawJSON
	// fate is set on a failure that signoff made up, because the server's own answer will never come.
	fate client.CallStatus
}

func (m message) isRequest() bool  { return m.method != "" && m.id != "" }
func (m message) isResponse() bool { return m.method == "" }

func errorResponse(id identifier, code int, text string) message {
	return message{id: id, failure: rawJSON("{}").with("code", toJSON(code)).with("message", toJSON(text))}
}

var errNotJSONRPC = errors.New("it is not a JSON-RPC 2.0 message")

// compact checks a line, and drops the whitespace between its tokens. Some readers take a CR for the end of a line,
// and would find a message inside another.
func compact(line []byte) (gjson.Result, error) {
	var compacted bytes.Buffer
	if err := json.Compact(&compacted, line); err != nil {
		return gjson.Result{}, err
	}
	return gjson.Parse(compacted.String()), nil
}

// decode keeps one of each field that JSON-RPC has, so that whoever reads the message next sees what signoff saw.
// With an error, the message still has any id that it could read.
func decode(value gjson.Result) (message, error) {
	var m message
	var version, id gjson.Result
	value.ForEach(func(key, field gjson.Result) bool {
		switch key.Str {
		case "jsonrpc":
			version = field
		case "id":
			id = field
		case "method":
			m.method = field.Str
		case "params":
			m.params = rawJSON(field.Raw)
		case "result":
			m.result = rawJSON(field.Raw)
		case "error":
			if field.Type != gjson.Null {
				m.failure = rawJSON(field.Raw)
			}
		}
		return true
	})
	m.id = identify(id)
	badID := m.id == "" && (id.Type != gjson.Null || m.isResponse())
	if version.Str != "2.0" || badID || m.isResponse() && m.result == "" && m.failure == "" {
		return m, errNotJSONRPC
	}
	return m, nil
}

func (m message) encode() []byte {
	encoded := make([]byte, 0, 128+len(m.params)+len(m.result))
	encoded = append(encoded, `{"jsonrpc":"2.0"`...)
	add := func(key string, value rawJSON) {
		if value != "" {
			encoded = append(append(encoded, `,"`+key+`":`...), value...)
		}
	}
	add("id", rawJSON(m.id))
	switch {
	case !m.isResponse():
		add("method", toJSON(m.method))
		add("params", m.params)
	case m.failure != "":
		add("error", m.failure)
	default:
		add("result", m.result)
	}
	return append(encoded, '}')
}
