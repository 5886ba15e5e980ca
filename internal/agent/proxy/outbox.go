package proxy

import (
	"context"
	"sync"
)

// outboxSize is how much may wait for a peer that has stopped reading, before the other peer is made to wait too.
const outboxSize = 256

// outbox runs the writes to one peer in order, apart from everything else.
// So a peer that is slow to read cannot hide that the other has cancelled or left.
type outbox struct {
	mu      sync.Mutex
	writes  []func()
	running bool
}

// add never blocks.
func (o *outbox) add(write func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.writes = append(o.writes, write)
	if !o.running {
		o.running = true
		go o.run()
	}
}

func (o *outbox) run() {
	for write := o.next(); write != nil; write = o.next() {
		write()
	}
}

func (o *outbox) next() func() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.writes) == 0 {
		o.running = false
		return nil
	}
	write := o.writes[0]
	o.writes[0] = nil
	o.writes = o.writes[1:]
	return write
}

// flush waits until what is in the outbox now has been written, or ctx ends.
func (o *outbox) flush(ctx context.Context) {
	reached := make(chan struct{})
	o.add(func() { close(reached) })
	select {
	case <-reached:
	case <-ctx.Done():
	}
}

// waitForRoom is how a reader slows down to the pace of the peer that it feeds.
func (o *outbox) waitForRoom(ctx context.Context) {
	o.mu.Lock()
	full := len(o.writes) >= outboxSize
	o.mu.Unlock()
	if full {
		o.flush(ctx)
	}
}
