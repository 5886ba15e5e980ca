package proxy

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"signoff/client"
	"signoff/internal/agent"
)

const (
	// noticePatience bounds the POST of a notification or a response, which later messages wait for.
	noticePatience = 10 * time.Second
	// headStart is how long an approved call has the server to itself. Calls travel on connections of their own,
	// and one that is sent later could otherwise arrive first.
	headStart = 50 * time.Millisecond

	// streamID is that of the request that stands for the server's own stream. See listen.
	streamID identifier = ownIDPrefix + `stream"`
)

// Remote is a server that speaks Streamable HTTP.
type Remote struct {
	URL    *url.URL
	Header http.Header
	Log    func(string)
}

// names leaves out the path and the query, which often hold a key.
func (r Remote) names() (fallback, host string) { return "", r.URL.Host }

type remoteConnection struct {
	*sdkConnection
	Remote
	carrier *carrier
	// handshakeID is that of the client's initialize.
	handshakeID atomic.Value
	closed      atomic.Bool
}

func (r Remote) start(receive func(message), stopped func(error)) (connection, error) {
	c := &remoteConnection{Remote: r, carrier: &carrier{header: r.Header}}
	transport := &mcp.StreamableClientTransport{Endpoint: r.URL.String(), HTTPClient: &http.Client{Transport: c.carrier}}
	var err error
	c.sdkConnection, err = connectSDK(transport, func(m message) {
		if m.id == streamID {
			time.AfterFunc(time.Second, c.listen)
			return
		}
		receive(c.inspect(m))
	})
	if err != nil {
		return nil, err
	}
	go c.read(func(cause error) { stopped(errors.New(c.explain(cause))) })
	return c, nil
}

func (c *remoteConnection) inspect(m message) message {
	if m.isResponse() && c.handshakeID.Load() == m.id {
		c.carrier.version.Store(new(m.result.get("protocolVersion").Str))
	}
	// The SDK makes up an error without a code when a response's stream ends early.
	if m.failure != "" && m.fate == "" && m.failure.get("code").Int() == 0 {
		return unanswered(m.id, client.CallCancelled, c.hide(m.failure.get("message").Str))
	}
	m.failure = rawJSON(c.hide(string(m.failure)))
	if m.result.get("isError").Bool() {
		m.result = rawJSON(c.hide(string(m.result)))
	}
	return m
}

// hide keeps a header that the server quotes in an error from the model, the log and the audit trail.
func (c *remoteConnection) hide(text string) string {
	for _, values := range c.Header {
		for _, value := range values {
			// The token comes after a scheme such as Bearer, if there is one.
			text = client.HideToken(text, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	return text
}

// write never fails: one request that does not get through is answered with an error, and the session goes on.
func (c *remoteConnection) write(m message) error {
	if m.isRequest() {
		c.post(m)
		return nil
	}
	if m.method == methodCancelled {
		defer c.giveUp(cancelledID(m))
		// From MCP 2026-07-28 on there is no handshake, and closing its response is what cancels a request.
		if c.carrier.version.Load() == nil {
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), noticePatience)
	defer cancel()
	if err := c.sdk.Write(ctx, toSDK(m)); err != nil {
		c.Log("A message may not have reached the server: " + c.explain(err))
	}
	if m.method == methodReady {
		go c.listen()
	}
	return nil
}

// post sends a request, once. It returns when that has left, since the response can take as long as the tool does.
func (c *remoteConnection) post(m message) {
	if m.method == "initialize" {
		c.handshakeID.Store(m.id)
	}
	var connected atomic.Bool
	written := make(chan struct{})
	done := make(chan struct{})
	markWritten := sync.OnceFunc(func() { close(written) })
	ctx := httptrace.WithClientTrace(withHeaders(c.contextFor(m), m), &httptrace.ClientTrace{
		GotConn:      func(httptrace.GotConnInfo) { connected.Store(true) },
		WroteRequest: func(httptrace.WroteRequestInfo) { markWritten() },
	})
	go func() {
		err := c.sdk.Write(ctx, toSDK(m))
		markWritten()
		close(done)
		if err != nil && ctx.Err() == nil {
			c.deliver(c.failureOf(m, err, connected.Load()))
		}
	}()
	<-written
	if m.method == methodCall && strings.HasPrefix(string(m.id), ownIDPrefix) {
		waitFor(done, headStart)
	}
}

func (c *remoteConnection) failureOf(m message, err error, connected bool) message {
	refused, _ := errors.AsType[*statusError](err)
	if refused != nil && refused.failure != "" {
		return message{id: m.id, failure: refused.failure}
	}
	cause := c.explain(err)
	// Many clients try this first, and older servers refuse it.
	if m.method != "server/discover" {
		c.Log("A request to the server failed: " + cause)
	}
	turnedAway := refused != nil && agent.TurnedAway(refused.status)
	if !connected || turnedAway || errors.Is(err, mcp.ErrSessionMissing) {
		return unanswered(m.id, client.CallNotRun, cause)
	}
	return unanswered(m.id, client.CallCancelled, cause)
}

// explain words a failure without the URL.
func (c *remoteConnection) explain(err error) string {
	if errors.Is(err, mcp.ErrSessionMissing) {
		return "the server has ended the session, so the client must connect again"
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return c.hide(strings.ReplaceAll(err.Error(), c.URL.String(), c.URL.Host))
}

// listen opens the stream on which a server speaks unasked. The SDK opens it only for its own client, so this is
// a request that the carrier turns into that GET. The SDK reads and resumes it, and answers the request when it ends.
func (c *remoteConnection) listen() {
	if !c.closed.Load() {
		ctx := context.WithValue(context.Background(), streamKey{}, true)
		// A server need not offer the stream.
		_ = c.sdk.Write(ctx, toSDK(message{id: streamID, method: "ping"}))
	}
}

func (c *remoteConnection) close() {
	c.closed.Store(true)
	c.sdkConnection.close()
}
