package local

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"signoff/client"
	"signoff/internal/local/store"
)

// The limits of a request's body.
const (
	MaxBodyBytes = 2 << 20
	MaxNesting   = 128
)

func readBody(w http.ResponseWriter, request *http.Request) ([]byte, error) {
	if request.ContentLength > MaxBodyBytes {
		return nil, errTooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, cmp.Or[io.ReadCloser](request.Body, http.NoBody), MaxBodyBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, errTooLarge
	}
	if err != nil {
		return nil, store.BadInput("The body could not be read: %v", err)
	}
	if !utf8.Valid(body) {
		return nil, store.BadInput("The body is not UTF-8")
	}
	if nestsTooDeep(body) {
		return nil, store.BadInput("The JSON nests deeper than %d levels: flatten it", MaxNesting)
	}
	return body, nil
}

var errTooLarge = &client.Error{
	Status: http.StatusRequestEntityTooLarge, Code: "request-too-large",
	Message: fmt.Sprintf("The request is larger than %d MiB: send less", MaxBodyBytes>>20),
	Details: fmt.Appendf(nil, `{"maxBytes":%d}`, MaxBodyBytes),
}

func nestsTooDeep(body []byte) bool {
	depth, inString := 0, false
	for i := 0; i < len(body) && depth <= MaxNesting; i++ {
		switch c := body[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case !inString && (c == '{' || c == '['):
			depth++
		case !inString && (c == '}' || c == ']'):
			depth--
		}
	}
	return depth > MaxNesting
}

// decode reads the body as T. No body is an empty object. Kindgi's routes pass over unknown fields, as Kindgi does.
// signoff's own refuse them: a misspelt field must not lower a tier or drop a context unnoticed.
func decode[T any](c *call) (value T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(c.body, []byte("\ufeff"))))
	if strings.HasPrefix(c.Pattern, "POST /signoff/") {
		decoder.DisallowUnknownFields()
	}
	err = decoder.Decode(&value)
	if errors.Is(err, io.EOF) {
		return value, nil
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return value, store.BadInput("%s cannot be a JSON %.40s", cmp.Or(mismatch.Field, "The body"), mismatch.Value)
	}
	if err != nil {
		// encoding/json has no type for this error.
		name, unknown := strings.CutPrefix(err.Error(), "json: unknown field ")
		if unknown {
			return value, store.BadInput("The field %.80s is not known here: check its spelling and its place", name)
		}
		return value, store.BadInput("The body is not JSON: %v", err)
	}
	_, err = decoder.Token()
	if !errors.Is(err, io.EOF) {
		return value, store.BadInput("The body is not JSON: there is more after its first value")
	}
	return value, nil
}
