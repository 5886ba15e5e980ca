package proxy

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sdkConnection adapts a connection of the SDK.
type sdkConnection struct {
	sdk     mcp.Connection
	receive func(message)
	drained chan struct{}

	mu sync.Mutex
	// open is the requests that have no response yet, each with what gives it up.
	open map[identifier]context.CancelFunc
	// subscriptions are the open requests that get no response until they are cancelled.
	subscriptions []identifier
	// idle is closed once open is empty, if close waits for that.
	idle chan struct{}
}

func connectSDK(transport mcp.Transport, receive func(message)) (*sdkConnection, error) {
	sdk, err := transport.Connect(context.Background())
	if err != nil {
		return nil, err
	}
	return &sdkConnection{
		sdk: sdk, receive: receive, drained: make(chan struct{}), open: map[identifier]context.CancelFunc{},
	}, nil
}

func (c *sdkConnection) read(stopped func(error)) {
	defer close(c.drained)
	for {
		received, err := c.sdk.Read(context.Background())
		if err != nil {
			stopped(err)
			return
		}
		c.deliver(fromSDK(received))
	}
}

func (c *sdkConnection) deliver(m message) {
	c.receive(m)
	if m.isResponse() {
		c.closeRequest(m.id)
	}
}

func (c *sdkConnection) write(m message) error {
	if m.method == methodCancelled {
		defer c.giveUp(cancelledID(m))
	}
	return c.sdk.Write(c.contextFor(m), toSDK(m))
}

// contextFor gives a request a context that ends if it is cancelled.
func (c *sdkConnection) contextFor(m message) context.Context {
	if !m.isRequest() {
		return context.Background()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if m.method == "subscriptions/listen" {
		c.subscriptions = append(c.subscriptions, m.id)
	}
	var ctx context.Context
	ctx, c.open[m.id] = context.WithCancel(context.Background())
	return ctx
}

// closeRequest returns nil for a request that was not open.
func (c *sdkConnection) closeRequest(id identifier) context.CancelFunc {
	c.mu.Lock()
	defer c.mu.Unlock()
	cancel := c.open[id]
	delete(c.open, id)
	if c.idle != nil && len(c.open) == 0 {
		close(c.idle)
		c.idle = nil
	}
	return cancel
}

func (c *sdkConnection) giveUp(id identifier) {
	cancel := c.closeRequest(id)
	if cancel != nil {
		cancel()
	}
}

func (c *sdkConnection) close() {
	idle := make(chan struct{})
	c.mu.Lock()
	for _, id := range c.subscriptions {
		delete(c.open, id)
	}
	busy := len(c.open) > 0
	c.idle = idle
	c.mu.Unlock()
	if busy {
		waitFor(idle, answerPatience)
	}
	_ = c.sdk.Close() // how it ends changes nothing now
	<-c.drained
}

// The SDK reads a numeric id as a float64. One that would not survive that travels as a string with this prefix.
const numberPrefix = `"signoff-number-`

func portableID(id identifier) identifier {
	_, err := strconv.ParseInt(string(id), 10, 53)
	if err == nil || id == "" || id[0] == '"' {
		return id
	}
	return numberPrefix + id + `"`
}

func toSDK(m message) jsonrpc.Message {
	m.id = portableID(m.id)
	if m.method == methodCancelled {
		m.params = m.params.with("requestId", rawJSON(portableID(cancelledID(m))))
	}
	id, _ := jsonrpc.MakeID(rawJSON(m.id).get("@this").Value()) // it is a string, a number or absent
	if !m.isResponse() {
		return &jsonrpc.Request{ID: id, Method: m.method, Params: []byte(m.params)}
	}
	response := &jsonrpc.Response{ID: id, Result: []byte(m.result)}
	if m.failure != "" {
		response.Error = wireError(m.failure)
	}
	return response
}

func wireError(failure rawJSON) *jsonrpc.Error {
	return &jsonrpc.Error{
		Code: failure.get("code").Int(), Message: failure.get("message").Str, Data: []byte(failure.get("data").Raw),
	}
}

func fromSDK(received jsonrpc.Message) message {
	// What the SDK has decoded, it can encode.
	encoded, _ := jsonrpc.EncodeMessage(received)
	value, _ := compact(encoded)
	m, _ := decode(value)
	if number, wrapped := strings.CutPrefix(string(m.id), numberPrefix); wrapped {
		m.id = identifier(strings.TrimSuffix(number, `"`))
	}
	return m
}
