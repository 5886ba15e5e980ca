package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"signoff/client"
)

// sent is a request with the server whose response matters here: one to edit, or a call to report.
type sent struct {
	edit            func(object) error
	tool, requestID string
	at              time.Time
}

type inFlight struct {
	mu   sync.Mutex
	byID map[jsonrpc.ID]sent
}

func (f *inFlight) add(id jsonrpc.ID, request sent) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byID == nil {
		f.byID = map[jsonrpc.ID]sent{}
	}
	f.byID[id] = request
}

func (f *inFlight) take(id jsonrpc.ID) sent {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer delete(f.byID, id)
	return f.byID[id]
}

func (f *inFlight) takeAll() (all map[jsonrpc.ID]sent) {
	f.mu.Lock()
	defer f.mu.Unlock()
	all, f.byID = f.byID, nil
	return all
}

// track notes a call that goes to the server, so that its end is reported.
func (p *proxy) track(call toolCall, requestID string) {
	p.inFlight.add(call.ID, sent{tool: call.name, requestID: requestID, at: time.Now()})
}

func (p *proxy) report(call sent, status client.CallStatus) {
	if call.tool != "" {
		p.asker.Report(client.CallReport{Tool: call.tool, Status: status, RequestID: call.requestID, DurationMs: time.Since(call.at).Milliseconds()})
	}
}

// abandon reports a call whose result will never be seen.
func (p *proxy) abandon(call sent) { p.report(call, client.CallCancelled) }

func (p *proxy) fromServer(ctx context.Context, message jsonrpc.Message) error {
	if response, isResponse := message.(*jsonrpc.Response); isResponse {
		request, status := p.inFlight.take(response.ID), client.CallSucceeded
		if response.Error != nil || gjson.GetBytes(response.Result, "isError").Bool() {
			status = client.CallFailed
		} else if request.edit != nil {
			// A result of another shape goes on as it is, for the client to judge.
			if result, err := edited(response.Result, request.edit); err == nil {
				response.Result = result
			}
		}
		p.report(request, status)
	}
	return p.client.Write(ctx, message)
}

// object is a JSON object whose values stay as they came.
type object map[string]json.RawMessage

func (o object) set(key string, value any) (err error) {
	o[key], err = json.Marshal(value)
	return err
}

func edited(raw json.RawMessage, edit func(object) error) (json.RawMessage, error) {
	var fields object
	if json.Unmarshal(raw, &fields) != nil || fields == nil {
		return nil, errors.New("not an object")
	}
	if err := edit(fields); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

func (p *proxy) addInstructions(result object) error {
	theirs := gjson.ParseBytes(result["instructions"]).Str
	return result.set("instructions", strings.TrimSpace(theirs+"\n\n"+p.catalog.instructions()))
}

// readTools keeps what reviewers read of a tool the same as what the model was last told.
func (p *proxy) readTools(result object, firstPage bool) error {
	var tools []json.RawMessage
	if err := json.Unmarshal(result["tools"], &tools); err != nil {
		return err
	}
	for _, raw := range tools {
		if tool := new(mcp.Tool); json.Unmarshal(raw, tool) == nil {
			p.catalog.learn(tool)
		}
	}
	if !firstPage || !p.catalog.addsQuestionTool() {
		return nil
	}
	ours, err := json.Marshal(Tool())
	if err != nil {
		return err
	}
	return result.set("tools", append(tools, ours))
}
