// Package proxy stands between an MCP client and a server, and holds tool calls until a person approves them.
// It relays JSON-RPC messages instead of decoding them, so whatever it does not hold arrives as it was sent.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"signoff/internal/agent"
)

// stopPatience is how long each step of stopping the server may take.
const stopPatience = 2 * time.Second

// Config says what to stand in front of.
type Config struct {
	Gate *agent.Gate
	// Server is connected to more than once: see probe.
	Server mcp.Transport
	// Patterns name the tools to hold, with * and ?. None holds every tool.
	Patterns []string
	Version  string
}

type proxy struct {
	asker          *agent.Gate
	catalog        *catalog
	client, server mcp.Connection
	outbox         outbox
	inFlight       inFlight

	// gate orders a held call's release against its cancellation: only one of them finds it in held.
	gate    sync.Mutex
	held    map[jsonrpc.ID]context.CancelFunc
	waiting sync.WaitGroup
}

// Run relays until either side leaves or ctx ends. Calls that are still held then are withdrawn, and never run.
func Run(ctx context.Context, client mcp.Transport, config Config) (err error) {
	p := &proxy{asker: config.Gate, outbox: make(outbox, outboxSize), held: map[jsonrpc.ID]context.CancelFunc{}}
	if p.catalog, err = probe(ctx, config.Server, config.Version, config.Patterns); err != nil {
		return err
	}
	if p.client, err = client.Connect(ctx); err != nil {
		return err
	}
	defer p.client.Close()
	if p.server, err = config.Server.Connect(ctx); err != nil {
		return fmt.Errorf("the server did not start: %w", err)
	}
	return p.relay(ctx)
}

var errClientLeft = errors.New("the client left")

func (p *proxy) relay(ctx context.Context) error {
	session, end := context.WithCancelCause(ctx)
	var pumps, writing sync.WaitGroup
	pumps.Go(func() {
		if err := pump(session, p.client, p.fromClient); errors.Is(err, io.EOF) {
			end(errClientLeft)
		} else {
			end(fmt.Errorf("the client's message could not be passed on: %w", err))
		}
	})
	// The server's side outlasts the session, for the client's last messages and their answers.
	lasting := context.WithoutCancel(ctx)
	serverFailed := func(err error) {
		if err != nil {
			end(fmt.Errorf("the server stopped, or its message could not be passed on: %w", err))
		}
	}
	pumps.Go(func() { serverFailed(pump(lasting, p.server, p.fromServer)) })
	writing.Go(func() {
		p.outbox.deliver(func(message jsonrpc.Message) { serverFailed(p.server.Write(lasting, message)) })
	})
	<-session.Done()
	flushing, stop := context.WithTimeout(lasting, stopPatience)
	defer stop()
	p.outbox.flush(flushing)
	_ = p.server.Close() // how it exits changes nothing now
	pumps.Wait()
	p.waiting.Wait()
	close(p.outbox)
	writing.Wait()
	for _, call := range p.inFlight.takeAll() {
		p.abandon(call)
	}
	if cause := context.Cause(session); ctx.Err() == nil && !errors.Is(cause, errClientLeft) {
		return cause
	}
	return nil
}

func pump(ctx context.Context, from mcp.Connection, handle func(context.Context, jsonrpc.Message) error) error {
	for {
		message, err := from.Read(ctx)
		if err == nil {
			err = handle(ctx, message)
		}
		if err != nil {
			return err
		}
	}
}
