package proxy

import (
	"slices"
	"time"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

const (
	progressInterval = 5 * time.Second
	// progressStep is tiny, to leave the numbers free for the tool's own once it runs.
	progressStep = 1e-6
)

// callKey is equal for identical calls.
type callKey struct {
	digest inspect.Identity
	asTask bool
}

// lastingParams leaves out what a client makes afresh for each try.
func lastingParams(call toolCall) rawJSON { return call.params.with("_meta", "").with("task", "") }

// keyOf leaves out the order of keys, which a model may not repeat.
func keyOf(call toolCall) callKey {
	params := lastingParams(call).with("arguments", call.arguments)
	return callKey{digest: inspect.IdentifyStrictly(jsonvalue.Parse(string(params))), asTask: wantsTask(call.params)}
}

// caller is one tools/call request that waits for a held call.
type caller struct {
	id, token identifier
	held      *heldCall
}

func progressToken(request message) identifier {
	return identify(request.params.get("_meta.progressToken"))
}

// join makes a call wait on h, or gives it what h has waiting for it.
func (p *proxy) join(h *heldCall, call toolCall) {
	if h.stage < released {
		// The keys may be in another order, and what runs must be what the reviewer sees.
		if h.call.arguments != "" && h.call.arguments != call.arguments {
			call.arguments = h.call.arguments
			call.params = call.params.with("arguments", call.arguments)
		}
		h.call = call
	}
	if h.key.asTask {
		p.joinAsTask(h, call)
		return
	}
	c := &caller{id: call.id, token: progressToken(call.message), held: h}
	p.callers[c.id] = c
	h.callers = append(h.callers, c)
	if h.response != nil {
		p.deliver(h, *h.response)
		return
	}
	if h.stage == uncollected {
		h.stage = approved
		h.collected()
	}
	p.keepAlive(c)
	if p.config.Hold > 0 {
		p.after(p.config.Hold, func() {
			if p.callers[c.id] == c {
				p.answer(c, p.ownResponse(h, stillWaiting(h)))
			}
		})
	}
}

func (p *proxy) answer(c *caller, response message) {
	p.detach(c)
	response.id = c.id
	p.tell(response)
}

func (p *proxy) detach(c *caller) {
	delete(p.callers, c.id)
	c.held.callers = slices.DeleteFunc(c.held.callers, func(other *caller) bool { return other == c })
}

// cancelCaller gives up the call only when its last caller does.
func (p *proxy) cancelCaller(c *caller) {
	p.detach(c)
	p.leaveBatch(c.id)
	if len(c.held.callers) == 0 {
		p.drop(c.held)
	}
}

// keepAlive sends progress while a caller waits for a person, so that its client does not time the call out.
func (p *proxy) keepAlive(c *caller) {
	if c.token == "" || p.callers[c.id] != c || c.held.stage >= released {
		return
	}
	c.held.progress += progressStep
	params := rawJSON(`{"message":"Waiting for a person to decide"}`).with("progress", toJSON(c.held.progress))
	p.tell(message{method: methodProgress, params: params.with("progressToken", rawJSON(c.token))})
	p.after(progressInterval, func() { p.keepAlive(c) })
}

// relayProgress passes a tool's progress to each of its callers. Progress must grow, so a 0 is lifted past the wait's.
func (p *proxy) relayProgress(m message) {
	h := p.byProgressToken[identify(m.params.get("progressToken"))]
	if h == nil || h.task != nil {
		p.tell(renameTasks(m, p.ownTaskID))
		return
	}
	if progress := m.params.get("progress").Num; progress > h.progress {
		h.progress = progress
	} else {
		h.progress += progressStep
		m.params = m.params.with("progress", toJSON(h.progress))
	}
	for _, c := range h.callers {
		if c.token != "" {
			m.params = m.params.with("progressToken", rawJSON(c.token))
			p.tell(m)
		}
	}
}
