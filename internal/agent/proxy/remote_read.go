package proxy

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"time"

	"signoff/internal/loop"
)

const (
	eventStream = "text/event-stream"
	// maxReconnects is how often in a row a stream is opened again without any progress.
	maxReconnects = 5
	// reconnectStep is added to the wait before each of them, unless the server has named a wait.
	reconnectStep = time.Second
)

var (
	errEndedEarly = errors.New("the server's answer ended early")
	errUnreadable = errors.New("the server's answer could not be read")
)

// stream is all that the server sends for one request, or unasked. It can span several HTTP responses.
type stream struct {
	// id and method are the request's, if there is one.
	id     identifier
	method string
	cancel context.CancelFunc
	done   chan struct{}

	// The rest belongs to the goroutine that reads.
	answered    bool
	lastEventID string
	retry       time.Duration
}

// readResponse reads the answer to a request. Before MCP 2026-07-28, a server may close a stream of numbered events
// at any time, and expects its client to come back for the rest.
func (c *remoteConnection) readResponse(ctx context.Context, s *stream, response *http.Response) error {
	version, _ := c.session()
	if s.method == methodInitialize {
		c.mu.Lock()
		c.sessionID = response.Header.Get(sessionHeader)
		c.mu.Unlock()
	}
	err := c.readBody(s, response)
	if s.lastEventID == "" || version == "" && s.method != methodInitialize {
		return err
	}
	return c.reconnect(ctx, s, err)
}

// listen reads the stream on which a server speaks unasked. It need not offer one, and some say so with a 404.
func (c *remoteConnection) listen(ctx context.Context, s *stream) {
	if err := c.get(ctx, s); errors.Is(err, errEndedEarly) {
		c.stopIfSessionEnded(c.reconnect(ctx, s, err))
	}
}

// reconnect goes on with a stream that ended with err, for as long as that can help. It gives the last error.
func (c *remoteConnection) reconnect(ctx context.Context, s *stream, err error) error {
	for try := 1; try <= maxReconnects && !s.answered && !turnedAway(err) && !errors.Is(err, errUnreadable); try++ {
		wait := time.Duration(try) * reconnectStep
		if errors.Is(err, errEndedEarly) {
			wait = cmp.Or(s.retry, wait)
		}
		loop.Sleep(ctx, wait) // once ctx has ended, each try fails at once
		before := s.lastEventID
		err = c.get(ctx, s)
		// It is usual for the server's own stream to bring nothing.
		if s.lastEventID != before || s.id == "" && errors.Is(err, errEndedEarly) {
			try = 0
		}
	}
	return err
}

func (c *remoteConnection) get(ctx context.Context, s *stream) error {
	response, err := c.send(ctx, http.MethodGet, message{}, s.lastEventID)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return c.readBody(s, response)
}

// readBody passes on the messages in a body. Its error says why there are no more.
func (c *remoteConnection) readBody(s *stream, response *http.Response) error {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // a bad one is no known one
	if mediaType == eventStream {
		return c.readEvents(s, bufio.NewReader(response.Body))
	}
	if mediaType != "application/json" || s.id == "" {
		return fmt.Errorf("%w: its content type is %q", errUnreadable, mediaType)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return errEndedEarly
	}
	return cmp.Or(c.deliver(s, body), errUnreadable)
}

// readEvents reads server-sent events: lines of "field: value", with a blank one after each event.
func (c *remoteConnection) readEvents(s *stream, lines *bufio.Reader) error {
	var data []byte
	id, kind := s.lastEventID, ""
	for {
		line, err := readAnyLine(lines)
		if errors.Is(err, errTooLong) || len(data) > maxMessageBytes {
			return fmt.Errorf("%w: %w", errUnreadable, errTooLong)
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			data = append(append(data, value...), '\n')
		case "event":
			kind = string(value)
		case "id":
			id = string(value)
		case "retry":
			ms, _ := strconv.ParseUint(string(value), 10, 32) // without a number, the usual wait applies
			s.retry = time.Duration(ms) * time.Millisecond
		}
		// Some servers leave out the blank line after their last event.
		if len(line) == 0 && err == nil || err != nil && json.Valid(data) {
			s.lastEventID = id
			if len(bytes.TrimSpace(data)) > 0 && (kind == "" || kind == "message") {
				if err := c.deliver(s, data); err != nil {
					return err
				}
			}
			data, kind = nil, ""
		}
		if err != nil {
			return errEndedEarly
		}
	}
}

func (c *remoteConnection) deliver(s *stream, data []byte) error {
	messages, err := decodeAll(data)
	if err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	for _, m := range messages {
		if m.isResponse() && m.id == s.id {
			s.answered = true
			// Read to its end, a stream leaves its connection for the next request. But not every server ends it.
			time.AfterFunc(stopPatience, s.cancel)
			if s.method == methodInitialize {
				c.mu.Lock()
				c.version = m.result.get("protocolVersion").Str
				c.mu.Unlock()
			}
		}
		c.receive(c.hideIn(m))
	}
	return nil
}
