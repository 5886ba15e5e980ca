package proxy

import (
	"context"
	"math"

	"signoff/internal/loop"
)

// outboxSize is how much may wait for a peer that has stopped reading, before the other peer is made to wait too.
const outboxSize = 256

// outbox runs the writes to one peer in order, apart from everything else.
// So a peer that is slow to read cannot hide that the other has cancelled or left.
type outbox struct{ *loop.Queue[func()] }

func newOutbox() *outbox {
	o := &outbox{}
	o.Queue = loop.NewQueue[func()](math.MaxInt, func(context.Context) { o.Take(1)[0]() })
	return o
}

// flush waits until what is in the outbox now has been written, or ctx ends.
func (o *outbox) flush(ctx context.Context) {
	ctx, reached := context.WithCancel(ctx)
	o.Add(reached)
	<-ctx.Done()
}

// waitForRoom is how a reader slows down to the pace of the peer that it feeds.
func (o *outbox) waitForRoom(ctx context.Context) {
	if o.Len() >= outboxSize {
		o.flush(ctx)
	}
}
