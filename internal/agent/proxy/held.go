package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/agent"
)

// collectPatience is how long an answer or a result waits for a client that was told to come back for it.
const collectPatience = time.Hour

var (
	errCancelled   = errors.New("the MCP client cancelled the call")
	errUncollected = errors.New("the agent did not call again to collect the answer")
)

// stage is how far a held call has got.
type stage int

const (
	asking stage = iota
	// uncollected is approved, but every caller was told to call again, and none has yet.
	uncollected
	// approved goes to the server as soon as its turn comes.
	approved
	released
	ended
)

// heldCall is one request to a person, and all the identical calls that wait on it.
type heldCall struct {
	key        callKey
	isQuestion bool
	// call is the latest of them, with the arguments of the first.
	call    toolCall
	callers []*caller
	// task stands for the callers of a client that takes tasks.
	task *task

	ctx    context.Context
	cancel context.CancelCauseFunc
	stage  stage
	queuePosition
	approvalID string
	// collected ends the stage uncollected.
	collected context.CancelFunc
	// progress is the last that was sent. It may never go back.
	progress float64

	// These are set once the call is with the server.
	running  *run
	serverID identifier
	note     string
	// response is set if the call has ended while no caller was there.
	response *message
}

// holds are the calls that wait, or whose end their callers wait for.
type holds struct {
	held    map[callKey]*heldCall
	callers map[identifier]*caller
	// byProgressToken finds the call that the server reports progress of.
	byProgressToken map[identifier]*heldCall
	callOrder
}

func newHolds() holds {
	return holds{
		held: map[callKey]*heldCall{}, callers: map[identifier]*caller{},
		byProgressToken: map[identifier]*heldCall{}, callOrder: newCallOrder(),
	}
}

// hold opens a request for a call, or joins it to that of an identical one.
func (p *proxy) hold(call toolCall) {
	key := keyOf(call)
	if h := p.held[key]; h != nil {
		p.join(h, call)
		return
	}
	h := &heldCall{key: key, isQuestion: p.catalog.isQuestion(call.name)}
	h.ctx, h.cancel = context.WithCancelCause(p.session)
	p.held[key] = h
	p.join(h, call)
	draft, err := p.draft(h)
	switch {
	case err != nil:
		p.finish(h, p.ownResponse(h, agent.Outcome{Status: agent.StatusInvalid, Message: agent.Explain(err)}))
	case p.session.Err() != nil:
		p.finish(h, unanswered("", client.CallNotRun, context.Cause(p.session).Error()))
	default:
		p.enterQueue(h)
		p.waiting.Go(func() { p.ask(h, draft) })
	}
}

func (p *proxy) draft(h *heldCall) (draft client.NewRequest, err error) {
	if h.isQuestion {
		draft, err = parseQuestion(h.call.arguments)
	} else {
		draft.Call = p.catalog.describe(h.call)
		draft.Call.Server = p.serverName()
		draft.Session = p.sessionID
		draft.Asker = client.Asker{Reports: true, CarriesChange: p.catalog.canTellOfChange(h.call.name)}
		draft.Context = p.contextOf(h.call)
	}
	draft.Asker.CarriesNote = true
	return draft, err
}

// contextOf is what the reviewer reads beside the arguments, or nil. A call that answers its tool's request for
// more input has that input outside its arguments, and the tool acts on it all the same.
func (p *proxy) contextOf(call toolCall) json.RawMessage {
	shown := rawJSON(`{}`)
	if others := lastingParams(call).with("name", "").with("arguments", ""); len(others.get("@keys").Array()) > 0 {
		shown = shown.with("alsoSent", others)
	}
	if reason := p.catalog.holdsAllBecause(); reason != "" {
		shown = shown.with("heldBecause", toJSON(reason))
	}
	if shown == `{}` {
		return nil
	}
	return json.RawMessage(shown)
}

// ask sees a request through, in the background so that other messages keep moving. It takes the lock.
func (p *proxy) ask(h *heldCall, draft client.NewRequest) {
	ticket := p.openInOrder(h, draft)
	ticket.Wait(h.ctx)
	if ticket.Err == nil && ticket.Request.Status == client.Approved {
		p.awaitCaller(h, ticket)
		if !h.isQuestion {
			// A server that has stopped reading cannot act on an approval.
			p.toServer.flush(h.ctx)
		}
	}
	ticket.Take(h.ctx)
	if ticket.Approved() && !h.isQuestion {
		p.awaitTurn(h)
	}
	p.locked(func() {
		switch {
		case !ticket.Approved() || h.isQuestion:
			p.finish(h, p.ownResponse(h, ticket.Outcome()))
		case h.ctx.Err() != nil:
			cause := context.Cause(h.ctx)
			ticket.Report(client.CallNotRun, agent.Explain(cause))
			p.finish(h, unanswered("", client.CallNotRun, cause.Error()))
		default:
			p.release(h, ticket)
		}
	})
}

// awaitCaller keeps an approval until somebody is there to act on it. It takes the lock.
func (p *proxy) awaitCaller(h *heldCall, ticket *agent.Ticket) {
	keeping, collected := context.WithCancel(h.ctx)
	defer collected()
	p.locked(func() {
		h.approvalID = ticket.Request.ApprovalID
		h.collected = collected
		p.noteApproval(h, ticket.Request)
		if h.stage != uncollected {
			collected()
		}
	})
	limit := time.AfterFunc(collectPatience, func() { h.cancel(errUncollected) })
	defer limit.Stop()
	ticket.Keep(keeping)
}

// release sends an approved call to the server: the client's own bytes, or those that the reviewer put in their place.
// It goes under an id of signoff's, since its first caller may be gone before the server answers.
func (p *proxy) release(h *heldCall, ticket *agent.Ticket) {
	request := h.call.message
	request.id = p.ownID()
	if changed := ticket.Request.Arguments; changed != nil {
		request.params = request.params.with("arguments", toJSON(changed))
	}
	if !p.catalog.tools[h.call.name].runsAsTask() {
		request.params = request.params.with("task", "")
	}
	h.running = &run{report: ticket.Report, task: h.task}
	h.serverID = request.id
	h.note = approvalNote(ticket)
	if token := progressToken(request); token != "" {
		p.byProgressToken[token] = h
	}
	p.request(request, func(response message) {
		serverTaskID := p.responded(h.running, response)
		if serverTaskID != "" && h.task != nil {
			p.handOver(h.task, serverTaskID)
			return
		}
		if response.fate == client.CallNotRun {
			h.running = nil
			h.note = ""
		}
		p.finish(h, p.withNote(h, response, h.note))
	})
	p.leaveQueue(h, released)
}

// finish gives a call's end to whoever waits for it, or keeps it for the caller that was told to call again.
func (p *proxy) finish(h *heldCall, response message) {
	if h.stage == ended {
		return
	}
	p.leaveQueue(h, ended)
	switch {
	case h.task != nil:
		p.finishTask(h.task, response)
	case len(h.callers) == 0 && h.ctx.Err() == nil:
		h.response = &response
		p.after(collectPatience, func() { p.forget(h) })
		return
	}
	p.deliver(h, response)
}

func (p *proxy) deliver(h *heldCall, response message) {
	response = p.withNote(h, response, sharedNote(h, len(h.callers)))
	for _, c := range slices.Clone(h.callers) {
		p.answer(c, response)
	}
	p.forget(h)
}

// forget lets the next identical call open a request of its own.
func (p *proxy) forget(h *heldCall) {
	h.cancel(nil)
	h.response = nil
	if p.held[h.key] == h {
		delete(p.held, h.key)
	}
	maps.DeleteFunc(p.byProgressToken, func(_ identifier, owner *heldCall) bool { return owner == h })
}

// drop gives up a call that nobody wants any more.
func (p *proxy) drop(h *heldCall) {
	wasReleased := h.stage == released
	h.cancel(errCancelled)
	p.leaveQueue(h, ended)
	p.forget(h)
	if wasReleased {
		p.cancelAtServer(message{method: methodCancelled, params: rawJSON(`{}`).with("requestId", rawJSON(h.serverID))})
	}
}
