package proxy

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// Keys of a request's context.
type (
	streamKey  struct{}
	headersKey struct{}
)

const (
	versionHeader = "Mcp-Protocol-Version"
	sessionHeader = "Mcp-Session-Id"
	// maxRefusalBytes bounds what is read of an answer that is not a success.
	maxRefusalBytes = 64 << 10
)

// carrier makes the HTTP requests of the SDK's transport, and adds what the SDK's own client would.
type carrier struct {
	header http.Header
	// version is the one that the handshake agreed on.
	version atomic.Pointer[string]
}

// statusError is an answer that is not a success. As an error it fails one request, and not the SDK's connection.
type statusError struct {
	status int
	// failure is the JSON-RPC error in its body, if any.
	failure rawJSON
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("the server answered %d %s", e.status, http.StatusText(e.status))
	switch {
	case e.status == http.StatusUnauthorized || e.status == http.StatusForbidden:
		return text + " (check --server-header)"
	case e.status < http.StatusBadRequest:
		return text + " (signoff follows no redirect: give --server-url the final address)"
	}
	return text
}

func (c *carrier) RoundTrip(original *http.Request) (*http.Response, error) {
	request := c.prepare(original)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	isStream := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	sessionEnded := response.StatusCode == http.StatusNotFound && request.Header.Get(sessionHeader) != ""
	switch {
	case request.Method != original.Method && (response.StatusCode != http.StatusOK || !isStream):
		return nil, errors.Join(errors.New("the server has no stream of its own"), response.Body.Close())
	case response.StatusCode < http.StatusMultipleChoices || sessionEnded:
		return response, nil
	}
	// A redirect ends here too: it could carry the headers elsewhere, and a 307 would send a call twice.
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // the status says enough without it
	refusal := &statusError{status: response.StatusCode}
	value, _ := compact(body)
	if value.Get("error.code").Type == gjson.Number && value.Get("jsonrpc").Exists() {
		refusal.failure = rawJSON(value.Get("error").Raw)
	}
	return nil, refusal
}

func (c *carrier) prepare(original *http.Request) *http.Request {
	request := original.Clone(original.Context())
	// With GetBody, net/http may repeat a POST whose connection died.
	request.GetBody = nil
	maps.Copy(request.Header, c.header)
	own, _ := request.Context().Value(headersKey{}).(http.Header)
	maps.Copy(request.Header, own)
	if version := c.version.Load(); version != nil && *version != "" && request.Header.Get(versionHeader) == "" {
		request.Header.Set(versionHeader, *version)
	}
	if request.Context().Value(streamKey{}) != nil {
		request.Method = http.MethodGet
		request.Body = http.NoBody
		request.ContentLength = 0
		request.Header.Del("Content-Type")
		request.Header.Set("Accept", "text/event-stream")
	}
	return request
}

// withHeaders adds the headers in which MCP 2026-07-28 repeats a part of a request, for gateways to route by.
func withHeaders(ctx context.Context, m message) context.Context {
	if !stateless(m.params) {
		return ctx
	}
	header := http.Header{}
	if strings.HasPrefix(m.method, "tasks/") {
		header.Set("Mcp-Name", headerValue(m.params.get("taskId").Str))
	}
	mirrorArguments(header, m.inputSchema.get("properties"), m.params.get("arguments"))
	return context.WithValue(ctx, headersKey{}, header)
}

// mirrorArguments copies the arguments that the tool's schema marks with x-mcp-header.
func mirrorArguments(header http.Header, properties, arguments gjson.Result) {
	properties.ForEach(func(name, schema gjson.Result) bool {
		value := arguments.Get(gjson.Escape(name.Str))
		if value.IsObject() {
			mirrorArguments(header, schema.Get("properties"), value)
		} else if suffix := schema.Get("x-mcp-header").Str; suffix != "" && value.Type != gjson.Null {
			header.Set("Mcp-Param-"+suffix, headerValue(value.String()))
		}
		return true
	})
}

// headerValue wraps text that a header cannot hold as it is.
func headerValue(text string) string {
	const opening, closing = "=?base64?", "?="
	printable := !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	looksWrapped := strings.HasPrefix(text, opening) && strings.HasSuffix(text, closing)
	if printable && !looksWrapped && text == strings.TrimSpace(text) {
		return text
	}
	return opening + base64.StdEncoding.EncodeToString([]byte(text)) + closing
}
