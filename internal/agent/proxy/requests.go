package proxy

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"signoff/client"
)

// ownIDPrefix starts the ids of the requests that signoff makes itself.
const ownIDPrefix = `"signoff-`

// methodOf is as lenient as any server could be about a method's spelling.
func methodOf(m message) string { return strings.ToLower(strings.TrimSpace(m.method)) }

func (p *proxy) fromClient(m message) {
	switch {
	case m.isResponse():
		p.send(renameTasks(m, p.serverTaskID))
	case methodOf(m) == methodCancelled && p.callers[cancelledID(m)] != nil:
		p.route(m)
	default:
		p.enqueue(m)
	}
}

func (p *proxy) route(m message) {
	switch method := methodOf(m); {
	case method == methodCancelled && p.callers[cancelledID(m)] != nil:
		p.cancelCaller(p.callers[cancelledID(m)])
	case method == methodCall:
		p.call(m)
	case method == methodCancelled:
		p.cancelAtServer(m)
	case method == methodReady:
		p.send(m)
		p.listTools("")
		// Read now, the rules still hold if the runtime is away by the first call.
		if len(p.config.Patterns) > 0 && !p.screening {
			p.askRules(client.Screening{}, 0)
		}
	case !m.isRequest():
		p.send(m)
	case method == methodInitialize || method == methodDiscover:
		p.forward(m, p.introduce)
	case method == methodList:
		firstPage := m.params.get("cursor").Str == ""
		p.forward(m, func(result rawJSON) rawJSON { return p.offerTools(result, firstPage) })
	case strings.HasPrefix(method, "tasks/"):
		p.taskRequest(m)
	default:
		p.request(m, p.tell)
	}
}

// toolCall is a tools/call request, with the parts that the reviewer sees.
type toolCall struct {
	message
	name      string
	arguments rawJSON
}

// parseCall refuses params that two JSON parsers could read differently. With a second "name",
// or a "Name", the server might run another tool than the one that was checked here.
func parseCall(request message) (toolCall, error) {
	call := toolCall{message: request, arguments: `{}`}
	seen := map[string]bool{}
	ambiguous := false
	gjson.Parse(string(request.params)).ForEach(func(key, value gjson.Result) bool {
		for _, field := range []string{"name", "arguments"} {
			if strings.EqualFold(key.Str, field) {
				ambiguous = ambiguous || seen[field] || key.Str != field
				seen[field] = true
			}
		}
		if key.Str == "name" {
			call.name = value.Str
		}
		if key.Str == "arguments" && value.Type != gjson.Null {
			call.arguments = rawJSON(value.Raw)
		}
		return true
	})
	if ambiguous || call.name == "" {
		return call, errors.New(`params must hold one "name", which is a string, and at most one "arguments"`)
	}
	return call, nil
}

func (p *proxy) call(request message) {
	// Without an id nobody waits for a result, yet a lax server might run it.
	if !request.isRequest() {
		return
	}
	call, err := parseCall(request)
	call.inputSchema = p.catalog.tools[call.name].inputSchema()
	switch {
	case err != nil:
		p.tell(errorResponse(call.id, codeInvalidParams, err.Error()))
	case p.callers[call.id] != nil:
		p.tell(errorResponse(call.id, codeInvalidRequest, "a call with this id is waiting already"))
	case p.catalog.isQuestion(call.name) || p.catalog.holds(call.name) || p.restricted(call.name):
		p.hold(call)
	case len(p.held) > 0 && p.held[keyOf(call)] != nil:
		// What held its twin no longer holds this one, and they must not both run.
		p.hold(call)
	case p.lacksRules():
		p.refuseForLackOfRules(call)
	default:
		running := p.unheldRun(call.name)
		p.request(call.message, func(response message) {
			p.responded(running, response)
			p.tell(response)
		})
	}
}

func cancelledID(notice message) identifier { return identify(notice.params.get("requestId")) }

// cancelAtServer passes on a cancellation. The request is then over, whatever the server does.
func (p *proxy) cancelAtServer(notice message) {
	id := cancelledID(notice)
	p.leaveBatch(id)
	p.send(notice)
	p.settle(message{id: id, fate: client.CallCancelled})
}

// ownID makes an id that is none of the client's, even if that is another signoff.
func (p *proxy) ownID() identifier {
	p.lastID++
	return identifier(fmt.Sprintf(`%s%.8s-%d"`, ownIDPrefix, p.sessionID, p.lastID))
}

// forward sends a request of the client's, and edits its result on the way back.
func (p *proxy) forward(m message, edit func(result rawJSON) rawJSON) {
	p.request(m, func(response message) {
		// A result of another shape goes on as it is, for the client to judge.
		if response.failure == "" && strings.HasPrefix(string(response.result), "{") {
			response.result = edit(response.result)
		}
		p.tell(response)
	})
}

// request sends a request. then is told once how it ended: with a response, or with only a fate if it was cancelled.
func (p *proxy) request(m message, then func(response message)) {
	p.inFlight[m.id] = then
	p.send(m)
}

func (p *proxy) send(m message) {
	p.toServer.Add(func() {
		err := p.server.write(m)
		if err == nil {
			return
		}
		p.serverStopped(err)
		if m.isRequest() {
			p.locked(func() { p.settle(unanswered(m.id, client.CallNotRun, "the server had stopped")) })
		}
	})
}
