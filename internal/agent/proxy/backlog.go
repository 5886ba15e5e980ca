package proxy

import (
	"context"

	"signoff/client"
)

// backlog is a call that has to wait for the list of tools or for the rules, and all that the client sent after it.
type backlog struct {
	deferred []deferred
	// received counts the messages that have joined it.
	received int
	// emptied is called once nothing is deferred, if the session's end waits for that.
	emptied func()
}

type deferred struct {
	message
	number int
}

// enqueue routes a request or a notification of the client's, after those before it.
func (p *proxy) enqueue(m message) {
	p.received++
	p.deferred = append(p.deferred, deferred{m, p.received})
	p.resume()
}

// resume routes what is deferred, up to a call that still has to wait.
func (p *proxy) resume() {
	for len(p.deferred) > 0 {
		next := p.deferred[0]
		if methodOf(next.message) == methodCall && next.isRequest() {
			ready := p.prepare(next)
			if !ready {
				return
			}
		}
		p.deferred[0] = deferred{}
		p.deferred = p.deferred[1:]
		p.route(next.message)
	}
	if p.emptied != nil {
		p.emptied()
	}
}

// prepare starts whatever a call has to wait for. That calls resume when it is done.
func (p *proxy) prepare(next deferred) (ready bool) {
	if p.retryListAfter > 0 && next.number > p.retryListAfter {
		p.catalog.fresh = false
	}
	if !p.catalog.fresh {
		p.listTools(next.params)
		return false
	}
	return p.screened(next)
}

// drainBacklog gives the last calls of a client that has left the chance to go out. It takes the lock.
func (p *proxy) drainBacklog(ctx context.Context) {
	ctx, stop := context.WithTimeout(ctx, listPatience)
	defer stop()
	p.locked(func() {
		p.emptied = stop
		p.resume()
	})
	<-ctx.Done()
}

// dropBacklog answers the requests that the session has ended before.
func (p *proxy) dropBacklog() {
	for _, m := range p.deferred {
		if m.isRequest() {
			p.tell(unanswered(m.id, client.CallNotRun, "the session ended first"))
		}
	}
	p.deferred = nil
}
