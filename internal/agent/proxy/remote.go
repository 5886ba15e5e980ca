package proxy

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/loop"
)

const (
	// noticePatience bounds the POST of a notification or a response, which later messages wait for.
	noticePatience = 10 * time.Second
	// headStart is how long an approved call has the server to itself. Calls travel on connections of their own,
	// and one that is sent later could otherwise arrive first.
	headStart = 50 * time.Millisecond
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
	Remote
	receive func(message)
	stopped func(error)
	// ctx ends when the connection is closed, and every stream with it.
	ctx context.Context
	end context.CancelFunc

	mu sync.Mutex
	// version and sessionID are from the handshake. From MCP 2026-07-28 on there is none, and both stay empty.
	version, sessionID string
	open               []*stream
}

//nolint:unparam // other servers can fail to start
func (r Remote) start(receive func(message), stopped func(error)) (connection, error) {
	c := &remoteConnection{Remote: r, receive: receive, stopped: stopped}
	c.ctx, c.end = context.WithCancel(context.Background())
	return c, nil
}

func (c *remoteConnection) session() (version, id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.version, c.sessionID
}

// write never fails: one request that does not get through is answered with an error, and the session goes on.
func (c *remoteConnection) write(m message) error {
	if m.isRequest() {
		c.post(m)
		return nil
	}
	if m.method == methodCancelled {
		defer c.closeStreamOf(cancelledID(m))
		// From MCP 2026-07-28 on, closing its stream is all that cancels a request.
		if version, _ := c.session(); version == "" {
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(c.ctx, noticePatience)
	defer cancel()
	if err := c.sendOnly(ctx, http.MethodPost, m); err != nil {
		c.Log("A message may not have reached the server: " + c.explain(err))
		c.stopIfSessionEnded(err)
	}
	if m.method == methodReady {
		c.openStream(message{}, c.listen)
	}
	return nil
}

// post sends a request, once. It returns when that has left, since the response can take as long as the tool does.
func (c *remoteConnection) post(m message) {
	var connected atomic.Bool
	written, markWritten := context.WithCancel(c.ctx)
	accepted, markAccepted := context.WithCancel(c.ctx)
	trace := &httptrace.ClientTrace{
		GotConn:      func(httptrace.GotConnInfo) { connected.Store(true) },
		WroteRequest: func(httptrace.WroteRequestInfo) { markWritten() },
	}
	c.openStream(m, func(ctx context.Context, s *stream) {
		response, err := c.send(httptrace.WithClientTrace(ctx, trace), http.MethodPost, m, "")
		markWritten()
		markAccepted()
		fate := client.CallCancelled
		if err == nil {
			defer response.Body.Close()
			err = c.readResponse(ctx, s, response)
		} else if !connected.Load() || turnedAway(err) {
			fate = client.CallNotRun
		}
		if !s.answered && ctx.Err() == nil {
			c.receive(c.failureOf(m, err, fate))
			c.stopIfSessionEnded(err)
		}
	})
	<-written.Done()
	if m.method == methodCall && strings.HasPrefix(string(m.id), ownIDPrefix) {
		loop.WaitFor(accepted.Done(), headStart)
	}
}

func turnedAway(err error) bool {
	refused, _ := errors.AsType[*statusError](err)
	return refused != nil && agent.TurnedAway(refused.status) || errors.Is(err, errSessionEnded)
}

func (c *remoteConnection) failureOf(m message, err error, fate client.CallStatus) message {
	if refused, _ := errors.AsType[*statusError](err); refused != nil && refused.failure != "" {
		return c.hideIn(message{id: m.id, failure: refused.failure})
	}
	cause := c.explain(err)
	// Many clients try this first, and older servers refuse it.
	if m.method != methodDiscover {
		c.Log("A request to the server failed: " + cause)
	}
	return unanswered(m.id, fate, cause)
}

func (c *remoteConnection) stopIfSessionEnded(err error) {
	if errors.Is(err, errSessionEnded) {
		c.stopped(errSessionEnded)
	}
}

// explain words a failure without the URL.
func (c *remoteConnection) explain(err error) string {
	return c.hide(strings.ReplaceAll(client.WithoutURL(err).Error(), c.URL.String(), c.URL.Host))
}

// hideIn keeps a header that the server quotes in an error from the model, the log and the audit trail.
func (c *remoteConnection) hideIn(m message) message {
	m.failure = rawJSON(c.hide(string(m.failure)))
	if m.result.get("isError").Bool() {
		m.result = rawJSON(c.hide(string(m.result)))
	}
	return m
}

func (c *remoteConnection) hide(text string) string {
	for _, values := range c.Header {
		for _, value := range values {
			// The token comes after a scheme such as Bearer, if there is one.
			text = client.HideToken(text, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	return text
}

// openStream runs read in the background, until it returns, the request is cancelled or the connection is closed.
func (c *remoteConnection) openStream(request message, read func(context.Context, *stream)) {
	ctx, cancel := context.WithCancel(c.ctx)
	s := &stream{id: request.id, method: request.method, cancel: cancel, done: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open = append(c.open, s)
	go func() {
		defer close(s.done)
		defer cancel()
		read(ctx, s)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.open = slices.DeleteFunc(c.open, func(other *stream) bool { return other == s })
	}()
}

func (c *remoteConnection) openStreams() []*stream {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.open)
}

func (c *remoteConnection) closeStreamOf(id identifier) {
	for _, s := range c.openStreams() {
		if s.id == id && id != "" {
			s.cancel()
		}
	}
}

func (c *remoteConnection) close() {
	limit := time.Now().Add(answerPatience)
	for _, s := range c.openStreams() {
		// The server's own stream and a subscription have no answer to wait for.
		if s.id != "" && s.method != methodSubscribe {
			loop.WaitFor(s.done, time.Until(limit))
		}
	}
	c.end()
	for _, s := range c.openStreams() {
		<-s.done
	}
	if _, id := c.session(); id != "" {
		ctx, cancel := context.WithTimeout(context.Background(), answerPatience)
		defer cancel()
		_ = c.sendOnly(ctx, http.MethodDelete, message{}) // a server need not let its clients end a session
	}
}
