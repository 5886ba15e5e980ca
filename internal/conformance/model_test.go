//go:build conformance

package conformance

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// object is JSON in one of the model makers' own forms.
type object = map[string]any

const (
	callID    = "call_scripted_1"
	lastWords = "The script has ended."
)

var scriptEnded = regexp.MustCompile(`Script (completed|failed)\\nWall time`)

// model stands in for the APIs of Anthropic, OpenAI and Google. It makes one tool call, and then ends its turn.
type model struct {
	t    *testing.T
	url  string
	call toolCall
	// twice makes the call two times at once, in Anthropic's API.
	twice bool
	// In Codex's code mode, pragma is the first line of the script. polls asks for its result until it has ended.
	pragma string
	polls  bool
	// think runs before the call is made.
	think func()
	// script, if set, takes the place of the one call. It is given a request, and how many results that holds.
	script func(body string, results int) (call toolCall, id string)

	mu sync.Mutex
	// afterCall is the requests that held the result of the call.
	afterCall strings.Builder
}

func newModel(t *testing.T, call toolCall) *model {
	m := &model{t: t, call: call, think: func() {}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/messages", m.answerAsAnthropic)
	routes.HandleFunc("POST /v1/responses", m.answerAsOpenAI)
	routes.HandleFunc("POST /v1beta/models/{method}", m.answerAsGoogle)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// read is all that the model was sent after its call.
func (m *model) read() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.afterCall.String()
}

func bodyOf(r *http.Request) string {
	body, _ := io.ReadAll(r.Body) // a request that is cut off has nobody waiting for its answer
	return string(body)
}

// nextCall reads a request, which holds resultMarker for each call that has been made. The id is "" if there is no call
// to make, as on a host's side errands, such as naming the session.
func (m *model) nextCall(body, resultMarker string) (call toolCall, id string) {
	if !strings.Contains(body, `"tools":[{`) || strings.Contains(body, "single-line task title") {
		return toolCall{}, ""
	}
	if m.script != nil {
		return m.script(body, strings.Count(body, resultMarker))
	}
	if !strings.Contains(body, resultMarker) {
		m.think()
		return m.call, callID
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.afterCall.WriteString(body)
	return toolCall{}, ""
}

func (m *model) stream(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(m.t, event))
	}
}

func (m *model) answerAsAnthropic(w http.ResponseWriter, r *http.Request) {
	id, stopReason := "msg_last", "end_turn"
	blocks := []object{{"type": "text", "text": ""}}
	delta := object{"type": "text_delta", "text": lastWords}
	if call, callID := m.nextCall(bodyOf(r), `"type":"tool_result"`); callID != "" {
		id, stopReason = "msg_"+callID, "tool_use"
		blocks = []object{{"type": "tool_use", "id": callID, "name": call.Name, "input": object{}}}
		if m.twice {
			blocks = append(blocks, object{"type": "tool_use", "id": "call_twin", "name": call.Name, "input": object{}})
		}
		delta = object{"type": "input_json_delta", "partial_json": encode(m.t, call.Arguments)}
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	message := object{"id": id, "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage}
	m.stream(w, object{"type": "message_start", "message": message})
	for index, block := range blocks {
		m.stream(w,
			object{"type": "content_block_start", "index": index, "content_block": block},
			object{"type": "content_block_delta", "index": index, "delta": delta},
			object{"type": "content_block_stop", "index": index},
		)
	}
	m.stream(w,
		object{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": usage},
		object{"type": "message_stop"},
	)
}

func (m *model) answerAsOpenAI(w http.ResponseWriter, r *http.Request) {
	words := object{"type": "output_text", "text": lastWords, "annotations": []object{}}
	item := object{"type": "message", "id": "msg_last", "role": "assistant", "content": []object{words}}
	body := bodyOf(r)
	if call, id := m.nextCall(body, `_call_output"`); id != "" {
		item = m.openAICall(call, id, strings.Contains(body, `"type":"custom","name":"exec"`))
	} else if m.polls && strings.Contains(body, callID) && !scriptEnded.MatchString(body) {
		id := fmt.Sprint("call_wait_", len(body))
		item = object{"type": "function_call", "call_id": id, "name": "wait", "arguments": `{"cell_id":"1"}`}
	}
	response := object{"id": "resp_1", "object": "response", "output": []object{item}}
	if !strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, encode(m.t, response))
		return
	}
	m.stream(w,
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": response},
	)
}

// openAICall is a script in Codex's code mode, where the model's one tool runs JavaScript that calls the others.
// A tool whose name is written with its namespace is called without a script.
func (m *model) openAICall(call toolCall, id string, codeMode bool) object {
	arguments := encode(m.t, call.Arguments)
	if namespace, name, found := strings.Cut(call.Name, "."); found {
		return object{"type": "function_call", "call_id": id, "namespace": namespace, "name": name, "arguments": arguments}
	}
	if !codeMode {
		return object{"type": "function_call", "call_id": id, "name": call.Name, "arguments": arguments}
	}
	if patch, isPatch := call.Arguments["patch"]; isPatch {
		arguments = encode(m.t, patch) // apply_patch takes a text
	}
	script := fmt.Sprintf("%stext(await tools.%s(%s));", m.pragma, call.Name, arguments)
	return object{"type": "custom_tool_call", "call_id": id, "name": "exec", "input": script}
}

func (m *model) answerAsGoogle(w http.ResponseWriter, r *http.Request) {
	part := object{"text": lastWords}
	if call, id := m.nextCall(bodyOf(r), `"functionResponse"`); id != "" {
		part = object{"functionCall": object{"name": call.Name, "args": call.Arguments}}
	}
	candidate := object{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}
	m.stream(w, object{"candidates": []object{candidate}})
}
