package proxy

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// outboxSize bounds what waits for a server that has stopped reading. Past it, the client waits too.
const outboxSize = 256

// outbox is the server's messages, in order. They are written apart from reading the client,
// so that a server that is slow to read cannot hide that the client has cancelled or left.
// Each entry makes its message when its turn comes, or gives nil to send nothing.
type outbox chan func() jsonrpc.Message

func (o outbox) add(ctx context.Context, entry func() jsonrpc.Message) error {
	select {
	case o <- entry:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (o outbox) send(ctx context.Context, message jsonrpc.Message) error {
	return o.add(ctx, func() jsonrpc.Message { return message })
}

// flush waits until what is in the outbox has been written, or ctx ends.
func (o outbox) flush(ctx context.Context) {
	ctx, reached := context.WithCancel(ctx)
	defer reached()
	if o.add(ctx, func() jsonrpc.Message { reached(); return nil }) == nil {
		<-ctx.Done()
	}
}

// deliver gives every entry its turn until the outbox is closed, since a held call waits for its own.
func (o outbox) deliver(write func(jsonrpc.Message)) {
	for entry := range o {
		if message := entry(); message != nil {
			write(message)
		}
	}
}
