package proxy

import (
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/loop"
)

// batchPatience is how long after one of a batch's approvals the next is waited for.
// The rest of the batch may be other agents' calls, which never come here.
const batchPatience = 2 * time.Second

// callOrder keeps the order in which the agent asked, for the reviewer's list and for calls that are approved together.
type callOrder struct {
	// queue is the calls that have neither gone to the server nor ended, oldest first.
	queue []*heldCall
	// lastOpened is closed once the newest request has been sent.
	lastOpened chan struct{}
	// outage is closed when a request could not be sent, so that those behind it do not wait out the runtime in turn.
	outage chan struct{}
	// arriving is the batches of which more approvals may come.
	arriving map[string]*partialBatch
}

type partialBatch struct {
	missing int
	limit   *time.Timer
}

// queuePosition is what one call waits on in the queue.
type queuePosition struct {
	previousOpened, opened, outage chan struct{}
	batch                          string
	// moved signals that the calls ahead have changed.
	moved chan struct{}
}

func newCallOrder() callOrder {
	order := callOrder{lastOpened: make(chan struct{}), outage: make(chan struct{}), arriving: map[string]*partialBatch{}}
	close(order.lastOpened)
	return order
}

func (p *proxy) enterQueue(h *heldCall) {
	h.queuePosition = queuePosition{
		previousOpened: p.lastOpened, opened: make(chan struct{}), outage: p.outage, moved: make(chan struct{}, 1),
	}
	p.lastOpened = h.opened
	if !h.isQuestion {
		p.queue = append(p.queue, h)
	}
}

// openInOrder sends a request after the one before it. It takes the lock.
func (p *proxy) openInOrder(h *heldCall, draft client.NewRequest) *agent.Ticket {
	select {
	case <-h.previousOpened:
	case <-h.outage:
	}
	defer close(h.opened)
	ticket := p.gate.Open(h.ctx, draft)
	p.locked(func() {
		h.approvalID = ticket.Request.ApprovalID
		if ticket.Request.Rule != nil && ticket.Request.Status == client.Approved && h.stage == asking {
			h.stage = approved
		}
		if ticket.Err != nil && !agent.Invalid(ticket.Err) && h.ctx.Err() == nil {
			close(p.outage)
			p.outage = make(chan struct{})
		}
	})
	return ticket
}

// noteApproval moves a call on, and counts it towards its batch.
func (p *proxy) noteApproval(h *heldCall, request *client.Request) {
	if h.stage == ended {
		return
	}
	h.stage = approved
	if len(h.callers) == 0 && h.task == nil {
		h.stage = uncollected
	}
	_, marker := client.SplitMarker(request.Answer)
	h.batch = marker.Batch
	if marker.Size > 1 {
		p.countArrival(marker)
	}
	p.wakeNext()
}

func (p *proxy) countArrival(marker client.Marker) {
	batch := p.arriving[marker.Batch]
	if batch == nil {
		batch = &partialBatch{missing: marker.Size}
		batch.limit = p.after(batchPatience, func() {
			delete(p.arriving, marker.Batch)
			p.wakeNext()
		})
		p.arriving[marker.Batch] = batch
	}
	batch.missing--
	batch.limit.Reset(batchPatience)
	if batch.missing == 0 {
		batch.limit.Stop()
		delete(p.arriving, marker.Batch)
	}
}

// next is the call whose turn it is, if any: the oldest that is approved,
// unless an older one may yet be approved in the same batch.
func (p *proxy) next() *heldCall {
	olderAsking := false
	for _, h := range p.queue {
		if h.stage == approved && olderAsking && p.arriving[h.batch] != nil {
			return nil
		}
		if h.stage == approved {
			return h
		}
		olderAsking = olderAsking || h.stage == asking
	}
	return nil
}

func (p *proxy) wakeNext() {
	if h := p.next(); h != nil {
		loop.Signal(h.moved)
	}
}

// awaitTurn returns when h may go to the server, or has been given up. It takes the lock.
func (p *proxy) awaitTurn(h *heldCall) {
	for h.ctx.Err() == nil {
		var next *heldCall
		p.locked(func() { next = p.next() })
		if next == h {
			return
		}
		select {
		case <-h.moved:
		case <-h.ctx.Done():
		}
	}
}

func (p *proxy) leaveQueue(h *heldCall, reached stage) {
	h.stage = reached
	p.queue = slices.DeleteFunc(p.queue, func(other *heldCall) bool { return other == h })
	p.wakeNext()
}
