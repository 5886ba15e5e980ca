package proxy

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	versionHeader = "Mcp-Protocol-Version"
	sessionHeader = "Mcp-Session-Id"
	// maxRefusalBytes bounds what is read of an answer that is not a success.
	maxRefusalBytes = 64 << 10
)

var errSessionEnded = errors.New("the server has ended the session, so the client must connect again")

// httpClient follows no redirect: one could carry the headers elsewhere, and a 307 would send a call twice.
var httpClient = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// statusError is an answer that is not a success.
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

// send makes one HTTP request, and gives the response if it is a success. Only a POST carries m.
func (c *remoteConnection) send(
	ctx context.Context, method string, m message, lastEventID string,
) (*http.Response, error) {
	var body []byte
	if method == http.MethodPost {
		body = m.encode()
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// With GetBody, net/http may repeat a POST whose connection died.
	request.GetBody = nil
	request.Header = c.headerFor(method, m, lastEventID)
	response, err := httpClient.Do(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound && request.Header.Get(sessionHeader) != "" {
		return nil, errSessionEnded
	}
	body, _ = io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // the status says enough without it
	refusal := &statusError{status: response.StatusCode}
	value, _ := compact(body)
	if value.Get("error.code").Type == gjson.Number && value.Get("jsonrpc").Exists() {
		refusal.failure = rawJSON(value.Get("error").Raw)
	}
	return nil, refusal
}

// sendOnly is for a request whose response has nothing to read.
func (c *remoteConnection) sendOnly(ctx context.Context, method string, m message) error {
	response, err := c.send(ctx, method, m, "")
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func (c *remoteConnection) headerFor(method string, m message, lastEventID string) http.Header {
	header := http.Header{"Accept": {eventStream}}
	if method == http.MethodPost {
		header.Set("Accept", "application/json, "+eventStream)
		header.Set("Content-Type", "application/json")
	}
	version, sessionID := c.session()
	for name, value := range map[string]string{
		versionHeader: version, sessionHeader: sessionID, "Last-Event-ID": lastEventID,
	} {
		if value != "" {
			header.Set(name, value)
		}
	}
	if stateless(m.params) {
		mirrorRequest(header, m)
	}
	maps.Copy(header, c.Header)
	return header
}

// mirrorRequest adds the headers in which MCP 2026-07-28 repeats a part of a request, for gateways to route by.
func mirrorRequest(header http.Header, m message) {
	header.Set(versionHeader, m.params.get(metaPath(versionKey)).Str)
	header.Set("Mcp-Method", m.method)
	switch {
	case m.method == methodCall || m.method == "prompts/get":
		header.Set("Mcp-Name", headerValue(m.params.get("name").Str))
	case m.method == "resources/read":
		header.Set("Mcp-Name", headerValue(m.params.get("uri").Str))
	case strings.HasPrefix(m.method, "tasks/"):
		header.Set("Mcp-Name", headerValue(m.params.get("taskId").Str))
	}
	mirrorArguments(header, m.inputSchema.get("properties"), m.params.get("arguments"))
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
