//go:build conformance

package conformance

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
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

// model stands in for the APIs of Anthropic, OpenAI and Google. It makes one tool call, and then ends its turn.
type model struct {
	t    *testing.T
	url  string
	call toolCall
	// namespace is the group of the tool, in OpenAI's API.
	namespace string
	// think runs before the call is made.
	think func()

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

// mustCall reads a request, which holds resultMarker once the call has been made. Requests that offer no tools are a
// host's side errands, such as naming the session.
func (m *model) mustCall(r *http.Request, resultMarker string) bool {
	body, err := io.ReadAll(r.Body)
	if err != nil || !strings.Contains(string(body), `"tools":[{`) {
		return false
	}
	if !strings.Contains(string(body), resultMarker) {
		m.think()
		return true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.afterCall.Write(body)
	return false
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
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": lastWords}
	if m.mustCall(r, callID) {
		id, stopReason = "msg_call", "tool_use"
		block = object{"type": "tool_use", "id": callID, "name": m.call.Name, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": encode(m.t, m.call.Arguments)}
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	message := object{"id": id, "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage}
	m.stream(w,
		object{"type": "message_start", "message": message},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": usage},
		object{"type": "message_stop"},
	)
}

func (m *model) answerAsOpenAI(w http.ResponseWriter, r *http.Request) {
	words := object{"type": "output_text", "text": lastWords, "annotations": []object{}}
	item := object{"type": "message", "id": "msg_last", "role": "assistant", "content": []object{words}}
	if m.mustCall(r, callID) {
		arguments := encode(m.t, m.call.Arguments)
		item = object{"type": "function_call", "call_id": callID, "name": m.call.Name, "arguments": arguments}
		if m.namespace != "" {
			item["namespace"] = m.namespace
		}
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

func (m *model) answerAsGoogle(w http.ResponseWriter, r *http.Request) {
	part := object{"text": lastWords}
	if m.mustCall(r, `"functionResponse"`) {
		part = object{"functionCall": object{"name": m.call.Name, "args": m.call.Arguments}}
	}
	candidate := object{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}
	m.stream(w, object{"candidates": []object{candidate}})
}
