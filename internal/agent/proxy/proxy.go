// Package proxy is the MCP front of the gate. It stands between a client and a server, holds tool calls until a
// person approves them, and adds the tool escalate_to_human.
// It relays JSON-RPC messages instead of decoding them, so whatever it does not hold arrives as it was sent.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/google/uuid"

	"signoff/internal/agent"
)

const (
	// answerPatience is how long the server has for its last answers.
	answerPatience = 2 * time.Second
	// stopPatience is how long each other step of stopping may take.
	stopPatience = time.Second
)

// Config says what to stand in front of.
type Config struct {
	Gate *agent.Gate
	// Server is nil for a session that offers only escalate_to_human.
	Server Server
	// ServerName is what reviewers and rules call the server. By default it is the name that the server gives.
	ServerName string
	// Patterns name the tools to hold, with * and ?. None holds every tool.
	Patterns []string
	// Hold is how long a call waits before its caller is told to call again. Zero sets no limit.
	Hold    time.Duration
	Version string
}

// Server is an MCP server that can be reached: a Command or a Remote.
type Server interface {
	// start connects. It gives receive each of the server's messages, and stopped the reason for its end.
	start(receive func(message), stopped func(error)) (connection, error)
	// names gives a name for a server that has none of its own, and the host that it works on, if that is known.
	names() (fallback, host string)
}

type connection interface {
	// write fails only if the message did not arrive.
	write(message) error
	// close waits a moment for the server's last messages, and returns once they have been received.
	close()
}

type proxy struct {
	config Config
	gate   *agent.Gate
	server connection
	out    io.Writer
	// sessionID tells the runtime which requests come from one run of the agent.
	sessionID string

	session            context.Context
	end                context.CancelCauseFunc
	toClient, toServer *outbox
	waiting            sync.WaitGroup

	// mu guards the rest. Nothing blocks while it is held, and methods expect it unless they say otherwise.
	mu      sync.Mutex
	catalog catalog
	// listing limits signoff's own read of the server's tools, within the client's session. It is nil while none runs.
	listing *time.Timer
	// retryListAfter is the number of the last message that came before a listing failed, or zero.
	retryListAfter int
	lastID         int
	answerBatches  map[identifier]*answerBatch
	// inFlight has what to do with the response to each request that is with the server.
	inFlight map[identifier]func(message)
	backlog
	screen
	holds
	tasks
}

// Run relays until either side leaves or ctx ends. Calls that are still held then are withdrawn, and never run.
func Run(ctx context.Context, in io.Reader, out io.Writer, config Config) error {
	p := &proxy{
		config: config, gate: config.Gate, out: out, sessionID: uuid.NewString(),
		toClient: newOutbox(), toServer: newOutbox(),
		catalog: newCatalog(config), holds: newHolds(), tasks: newTasks(),
		answerBatches: map[identifier]*answerBatch{}, inFlight: map[identifier]func(message){},
	}
	if config.Server == nil {
		p.config.Server = &builtin{version: config.Version}
	}
	p.session, p.end = context.WithCancelCause(ctx)
	defer p.end(nil)
	var err error
	p.locked(func() { p.server, err = p.config.Server.start(p.receive, p.serverStopped) })
	if err != nil {
		return fmt.Errorf("the server did not start: %w", err)
	}
	go p.readClient(in)
	<-p.session.Done()
	p.stop(ctx)
	if cause := context.Cause(p.session); ctx.Err() == nil && !errors.Is(cause, errClientLeft) {
		return cause
	}
	return nil
}

func (p *proxy) locked(work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	work()
}

// receive takes the lock.
func (p *proxy) receive(m message) {
	p.locked(func() { p.fromServer(m) })
	p.toClient.waitForRoom(p.session)
}

func (p *proxy) serverStopped(cause error) { p.end(fmt.Errorf("the server stopped: %w", cause)) }

// stop gives the client's last messages and their answers a moment to pass. It takes the lock.
func (p *proxy) stop(ctx context.Context) {
	if errors.Is(context.Cause(p.session), errClientLeft) {
		p.drainBacklog(ctx)
	}
	p.locked(p.dropBacklog)
	flushWithin(p.toServer, stopPatience)
	p.server.close()
	flushWithin(p.toServer, stopPatience)
	p.waiting.Wait()
	p.locked(p.abandonAll)
	// A client that has stopped reading can keep signoff waiting, but not past a signal.
	p.toClient.flush(ctx)
	flushWithin(p.toClient, stopPatience)
}

func flushWithin(o *outbox, patience time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	o.flush(ctx)
}

// after runs work under the lock once the time has passed.
func (p *proxy) after(wait time.Duration, work func()) *time.Timer {
	return time.AfterFunc(wait, func() { p.locked(work) })
}
