// Package client speaks Kindgi's approvals API: wire types, paging and errors. It knows no terminal.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"signoff/internal/jsonvalue"
)

const (
	// MaxResponseBytes caps one answer.
	MaxResponseBytes = 64 << 20
	// ReadTimeout bounds every call but a decision.
	ReadTimeout = 30 * time.Second
)

// Client talks to one runtime with one token. It is safe for concurrent use.
type Client struct {
	baseURL string
	token   string
	http    *http.Client
	// These are taken out of all that the runtime sends back.
	secretInFailures, secretInAnswers secret

	busyUntil atomic.Int64
	// skew is how far the runtime's clock is ahead of this machine's, in nanoseconds.
	skew atomic.Int64
	// oneStatusOnly remembers a runtime before 0.1.6, which refuses a list of statuses.
	oneStatusOnly atomic.Bool
	// openPageSize remembers how many open approvals made a page of a good size, or is 0.
	openPageSize atomic.Int64
}

// New makes a client. A nil transport means the network, with Go's usual proxy and CA settings.
func New(baseURL, token string, transport http.RoundTripper) *Client {
	if transport == nil {
		transport = networkTransport()
	}
	c := &Client{
		baseURL: strings.TrimRight(baseURL, "/"),
		token:   token,
		http: &http.Client{
			Transport: transport,
			// A redirect could carry the token elsewhere, and a 307 would send a decision twice.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	c.secretInFailures, c.secretInAnswers = secretsOf(token)
	return c
}

// BusyUntil is when the runtime's latest Retry-After runs out.
func (c *Client) BusyUntil() time.Time { return time.UnixMilli(c.busyUntil.Load()) }

type call struct {
	method, path   string
	query          url.Values
	body           any // any JSON value; nil for none
	idempotencyKey string
	timeout        time.Duration // ReadTimeout when zero
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (*T, error) {
	return send[T](ctx, c, call{method: http.MethodGet, path: path, query: query})
}

func post[T, B any](ctx context.Context, c *Client, path string, body B) (*T, error) {
	return send[T](ctx, c, call{method: http.MethodPost, path: path, body: body})
}

func send[T any](ctx context.Context, c *Client, spec call) (*T, error) {
	data, err := c.exchange(ctx, spec)
	if err != nil {
		return nil, err
	}
	var answer T
	if err := json.Unmarshal(data, &answer); err != nil {
		return nil, notTheAPI(http.StatusOK, describeBody(data))
	}
	if keeper, ok := any(&answer).(wireKeeper); ok {
		keeper.keepWire(data)
	}
	return &answer, nil
}

// exchange makes one request and returns the body of a 2xx answer.
// It is the one way in for what a runtime sends, so it is where an echo of the token is hidden.
func (c *Client) exchange(ctx context.Context, spec call) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(spec.timeout, ReadTimeout))
	defer cancel()
	// Only a connection that was sought and never had proves that nothing left.
	var sought, connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { sought.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request, err := c.newRequest(ctx, spec)
	if err != nil {
		return nil, &NetworkError{Err: err, NeverLeft: true, secret: c.secretInFailures}
	}
	sent := time.Now()
	response, err := c.http.Do(request)
	if err != nil {
		return nil, &NetworkError{Err: err, NeverLeft: sought.Load() && !connected.Load(), secret: c.secretInFailures}
	}
	defer response.Body.Close()
	// An error may be a gateway's, with a clock of its own.
	if response.StatusCode < http.StatusMultipleChoices {
		c.learnClock(response, sent)
	}

	body, err := c.readBody(response)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		return c.secretInAnswers.hide(body), nil
	}
	refusal := parseError(response, body, c.secretInFailures)
	refusal.RetryAfter = retryAfter(response, c.Now())
	if refusal.RetryAfter > 0 {
		c.busyUntil.Store(time.Now().Add(refusal.RetryAfter).UnixMilli())
	}
	return nil, refusal
}

func (c *Client) readBody(response *http.Response) ([]byte, error) {
	if response.ContentLength > MaxResponseBytes {
		return nil, ErrTooLarge
	}
	var body bytes.Buffer
	body.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
	if _, err := body.ReadFrom(io.LimitReader(response.Body, MaxResponseBytes+1)); err != nil {
		return nil, &NetworkError{Err: err, secret: c.secretInFailures}
	}
	if body.Len() > MaxResponseBytes {
		return nil, ErrTooLarge
	}
	return body.Bytes(), nil
}

func (c *Client) newRequest(ctx context.Context, spec call) (*http.Request, error) {
	address := c.baseURL + spec.path
	if len(spec.query) > 0 {
		address += "?" + spec.query.Encode()
	}
	var body []byte
	if spec.body != nil {
		encoded, err := jsonvalue.Encode(spec.body)
		if err != nil {
			return nil, fmt.Errorf("encode the request: %w", err)
		}
		body = slices.Concat(encoded, []byte("\n"))
	}
	request, err := http.NewRequestWithContext(ctx, spec.method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "signoff")
	request.Header.Set("Authorization", "Bearer "+c.token)
	if spec.body != nil {
		request.Header.Set("Content-Type", "application/json")
		// With GetBody and an Idempotency-Key, net/http silently repeats a POST whose connection died.
		request.GetBody = nil
	}
	if spec.idempotencyKey != "" {
		request.Header.Set("Idempotency-Key", spec.idempotencyKey)
	}
	return request, nil
}
