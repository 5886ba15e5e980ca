package proxy

import (
	"cmp"
	"strings"
	"time"

	"signoff/client"
)

func (p *proxy) fromServer(m message) {
	switch {
	case m.isResponse() && p.inFlight[m.id] != nil:
		p.settle(m)
	case m.isResponse() && strings.HasPrefix(string(m.id), ownIDPrefix):
		// It answers a request that signoff has cancelled.
	case m.method == methodProgress:
		p.relayProgress(m)
	case m.method == "notifications/tools/list_changed":
		p.catalog.fresh = false
		p.tell(m)
	case strings.HasPrefix(m.method, "notifications/tasks"):
		p.observeTask(m.params)
		p.tell(renameTasks(m, p.ownTaskID))
	default:
		p.tell(renameTasks(m, p.ownTaskID))
	}
}

// settle ends a request that is with the server, if it still is.
func (p *proxy) settle(response message) {
	if then := p.inFlight[response.id]; then != nil {
		delete(p.inFlight, response.id)
		then(response)
	}
}

// unanswered stands in for a response that will never come.
func unanswered(id identifier, fate client.CallStatus, cause string) message {
	text := "There is no result: " + cause + ". It may have had its effect, and signoff does not send it again."
	if fate == client.CallNotRun {
		text = "It did not run: " + cause + "."
	}
	response := errorResponse(id, codeInternalError, text)
	response.fate = fate
	return response
}

// abandonAll ends what is left once the server has gone.
func (p *proxy) abandonAll() {
	const cause = "the server stopped before it answered"
	for id := range p.inFlight {
		p.settle(unanswered(id, client.CallCancelled, cause))
	}
	for _, running := range p.serverTasks {
		if running.completed {
			running.end(client.CallSucceeded, "")
		}
		running.end(client.CallCancelled, "The session ended before the task did.")
	}
}

// run is a tool call that has gone to the server.
type run struct {
	report func(status client.CallStatus, message string)
	ended  bool
	// completed is set for a task whose result nobody has read yet. That may still be an error.
	completed bool
	// task is what the client knows the server's task by, if the call was held.
	task *task
}

func (p *proxy) unheldRun(tool string) *run {
	started := time.Now()
	return &run{report: func(status client.CallStatus, message string) {
		took := time.Since(started).Milliseconds()
		p.gate.Report(client.CallReport{Tool: tool, Status: status, Message: message, DurationMs: took})
	}}
}

// end writes the call to the audit trail, once.
func (r *run) end(status client.CallStatus, message string) {
	if !r.ended {
		r.ended = true
		r.report(status, message)
	}
}

// endWith ends the call as its response says.
func (r *run) endWith(response message) {
	switch {
	case response.failure != "" || response.fate != "":
		r.end(cmp.Or(response.fate, client.CallFailed), response.failure.get("message").Str)
	case response.result.get("isError").Bool():
		r.end(client.CallFailed, textOf(response.result))
	default:
		r.end(client.CallSucceeded, "")
	}
}

// responded ends a call, unless the server has made a task of it. It then returns the task's id.
func (p *proxy) responded(running *run, response message) (serverTaskID string) {
	state := response.result
	if state.get("resultType").Str != "task" {
		state = rawJSON(state.get("task").Raw)
	}
	id := state.get("taskId").Str
	if id == "" {
		running.endWith(response)
		return ""
	}
	p.serverTasks[id] = running
	p.observeTask(state)
	return id
}
