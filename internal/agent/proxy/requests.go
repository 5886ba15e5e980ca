package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"signoff/client"
)

// toolCall is a tools/call request, with the parts that the reviewer sees.
type toolCall struct {
	*jsonrpc.Request
	name      string
	arguments json.RawMessage
}

// parseCall refuses params that two JSON parsers could read differently. With a second "name",
// or a "Name", the server might run another tool than the one that was checked here.
func parseCall(request *jsonrpc.Request) (toolCall, error) {
	call := toolCall{Request: request, arguments: json.RawMessage(`{}`)}
	seen, ambiguous := map[string]bool{}, false
	gjson.ParseBytes(request.Params).ForEach(func(key, value gjson.Result) bool {
		for _, field := range []string{"name", "arguments"} {
			if strings.EqualFold(key.Str, field) {
				ambiguous, seen[field] = ambiguous || seen[field] || key.Str != field, true
			}
		}
		if key.Str == "name" {
			call.name = value.Str
		} else if key.Str == "arguments" && value.Type != gjson.Null {
			call.arguments = json.RawMessage(value.Raw)
		}
		return true
	})
	if ambiguous || call.name == "" {
		return call, errors.New(`params must hold one "name", which is a string, and at most one "arguments"`)
	}
	return call, nil
}

func (p *proxy) fromClient(ctx context.Context, message jsonrpc.Message) error {
	request, isRequest := message.(*jsonrpc.Request)
	if !isRequest {
		return p.outbox.send(ctx, message)
	}
	switch strings.ToLower(strings.TrimSpace(request.Method)) {
	case "tools/call":
		return p.call(ctx, request)
	case "notifications/cancelled":
		return p.cancel(ctx, request)
	case "initialize", "server/discover":
		p.inFlight.add(request.ID, sent{edit: p.addInstructions})
	case "tools/list":
		firstPage := gjson.GetBytes(request.Params, "cursor").Str == ""
		p.inFlight.add(request.ID, sent{edit: func(result object) error { return p.readTools(result, firstPage) }})
	}
	return p.outbox.send(ctx, request)
}

func (p *proxy) call(ctx context.Context, request *jsonrpc.Request) error {
	// Without an id nobody waits for a result, yet a lax server might run it.
	if !request.IsCall() {
		return nil
	}
	call, err := parseCall(request)
	switch {
	case err != nil:
		return p.refuse(ctx, request, jsonrpc.CodeInvalidParams, err.Error())
	case call.name == ToolName && p.catalog.addsQuestionTool():
		return p.hold(ctx, call, p.answerQuestion)
	case p.catalog.holds(call.name):
		return p.hold(ctx, call, p.runIfApproved)
	}
	p.track(call, "")
	return p.outbox.send(ctx, request)
}

func (p *proxy) refuse(ctx context.Context, request *jsonrpc.Request, code int64, message string) error {
	return p.client.Write(ctx, &jsonrpc.Response{ID: request.ID, Error: &jsonrpc.Error{Code: code, Message: message}})
}

// hold waits in the background, so that other messages keep moving.
func (p *proxy) hold(ctx context.Context, call toolCall, wait func(context.Context, toolCall)) error {
	p.gate.Lock()
	defer p.gate.Unlock()
	if p.held[call.ID] != nil {
		return p.refuse(ctx, call.Request, jsonrpc.CodeInvalidRequest, "a call with this id is waiting already")
	}
	ctx, cancel := context.WithCancel(ctx)
	p.held[call.ID] = cancel
	p.waiting.Go(func() {
		defer cancel()
		wait(ctx, call)
	})
	return nil
}

// release ends a hold and runs then, unless the call was cancelled first. then must not block.
func (p *proxy) release(ctx context.Context, call toolCall, then func()) (released bool) {
	p.gate.Lock()
	defer p.gate.Unlock()
	if ctx.Err() != nil {
		return false
	}
	delete(p.held, call.ID)
	then()
	return true
}

// run sends on the client's own bytes. The call can be cancelled until its turn in the outbox comes.
func (p *proxy) run(ctx context.Context, call toolCall, requestID string) (ran bool) {
	released := make(chan bool, 1)
	return p.outbox.add(ctx, func() jsonrpc.Message {
		wanted := p.release(ctx, call, func() { p.track(call, requestID) })
		if released <- wanted; !wanted {
			return nil
		}
		return call.Request
	}) == nil && <-released
}

func (p *proxy) cancel(ctx context.Context, notice *jsonrpc.Request) error {
	id, _ := jsonrpc.MakeID(gjson.GetBytes(notice.Params, "requestId").Value()) // a malformed id matches nothing
	p.gate.Lock()
	cancel := p.held[id]
	if delete(p.held, id); cancel != nil {
		cancel()
	}
	p.gate.Unlock()
	if cancel != nil {
		return nil
	}
	p.abandon(p.inFlight.take(id))
	return p.outbox.send(ctx, notice)
}

func (p *proxy) keepAlive(ctx context.Context, call toolCall) (stop func()) {
	token := gjson.GetBytes(call.Params, "_meta.progressToken")
	if token.Type == gjson.Null {
		return func() {}
	}
	return KeepAlive(json.RawMessage(token.Raw), func(progress *mcp.ProgressNotificationParams) {
		if params, err := json.Marshal(progress); err == nil {
			_ = p.client.Write(ctx, &jsonrpc.Request{Method: "notifications/progress", Params: params}) // a client that left ends the session
		}
	})
}

func (p *proxy) answerQuestion(ctx context.Context, call toolCall) {
	stop := p.keepAlive(ctx, call)
	result := escalate(ctx, p.asker, call.arguments)
	stop()
	p.answer(ctx, call, result)
}

func (p *proxy) runIfApproved(ctx context.Context, call toolCall) {
	stop := p.keepAlive(ctx, call)
	ticket := p.asker.Ask(ctx, client.NewRequest{Call: p.catalog.describe(call.name, call.arguments)})
	stop()
	if ticket.Approved() && p.run(ctx, call, ticket.Request.ID) {
		return
	}
	ticket.Report(client.CallNotRun, "")
	p.answer(ctx, call, resultOf(ticket.Outcome(), true))
}

// answer ends a hold by replying in the server's place.
func (p *proxy) answer(ctx context.Context, call toolCall, result *mcp.CallToolResult) {
	encoded, err := json.Marshal(result)
	// A request that carries its protocol version is of 2026-07-28 or later, where a result names its type.
	if err == nil && gjson.GetBytes(call.Params, "_meta."+gjson.Escape(mcp.MetaKeyProtocolVersion)).Exists() {
		encoded, err = edited(encoded, func(result object) error { return result.set("resultType", "complete") })
	}
	if p.release(ctx, call, func() {}) {
		_ = p.client.Write(ctx, &jsonrpc.Response{ID: call.ID, Result: encoded, Error: err}) // a client that left ends the session
	}
}
