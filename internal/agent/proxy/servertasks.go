package proxy

import (
	"cmp"

	"signoff/client"
)

// forwardTaskRequest passes on a request about a task of the server's. A call that became a task ends with that task.
func (p *proxy) forwardTaskRequest(m message) {
	m = renameTasks(m, p.serverTaskID)
	id := m.params.get("taskId").Str
	p.request(m, func(response message) {
		running := p.serverTasks[id]
		switch {
		case running == nil || response.fate != "":
		case m.method == "tasks/result":
			running.endWith(response)
			p.finishHandedOver(running)
			response = p.withTaskNote(running, response)
		case m.method == "tasks/cancel" && response.failure == "":
			running.end(client.CallCancelled, "")
			p.finishHandedOver(running)
		default:
			p.observeTask(response.result)
			if end, found := endOf(response.result); found {
				end = p.withTaskNote(running, end)
				response.result = response.result.with("result", end.result).with("error", end.failure)
			}
		}
		p.tell(renameTasks(response, p.ownTaskID))
	})
}

func (p *proxy) withTaskNote(running *run, end message) message {
	if running.task == nil {
		return end
	}
	return p.withNote(running.task.held, end, running.task.held.note)
}

// endOf is the result or error inside a task's state. Only the tasks of MCP 2026-07-28 have one there.
func endOf(state rawJSON) (end message, found bool) {
	end = message{result: rawJSON(state.get("result").Raw), failure: rawJSON(state.get("error").Raw)}
	return end, state.get("result").IsObject() || state.get("error").IsObject()
}

// observeTask ends a call if the state of its task says how.
func (p *proxy) observeTask(state rawJSON) {
	id := state.get("taskId")
	running := p.serverTasks[id.Str]
	if running == nil || running.ended {
		return
	}
	status := taskStatus(state.get("status").Str)
	words := state.get("statusMessage").Str
	switch end, found := endOf(state); {
	case found:
		running.endWith(end)
	case status == taskCompleted:
		running.completed = true
	case status == taskCancelled:
		running.end(client.CallCancelled, words)
	case status == taskFailed && words != "":
		running.end(client.CallFailed, words)
	case status == taskFailed:
		// The reason is in the result, which a client need not fetch.
		params := rawJSON(`{}`).with("taskId", rawJSON(id.Raw))
		p.request(message{id: p.ownID(), method: "tasks/result", params: params}, func(response message) {
			running.end(client.CallFailed, cmp.Or(textOf(response.result), response.failure.get("message").Str))
		})
	default:
		return
	}
	p.finishHandedOver(running)
}

// finishHandedOver stops identical calls from joining a held call whose task at the server is over.
func (p *proxy) finishHandedOver(running *run) {
	if running.task != nil {
		p.leaveQueue(running.task.held, ended)
		p.forget(running.task.held)
	}
}

// ownTaskID is what the client calls a task of the server's, if that differs.
func (p *proxy) ownTaskID(serverID string) string {
	if running := p.serverTasks[serverID]; running != nil && running.task != nil {
		return running.task.id
	}
	return ""
}

// serverTaskID is the reverse.
func (p *proxy) serverTaskID(ownID string) string {
	if t := p.ownTasks[ownID]; t != nil {
		return t.serverID
	}
	return ""
}

// renameTasks replaces the task ids in a message for which rename has another.
func renameTasks(m message, rename func(string) string) message {
	for _, part := range []*rawJSON{&m.params, &m.result} {
		for _, path := range []string{"taskId", metaPath(relatedTaskKey) + ".taskId"} {
			if other := rename(part.get(path).Str); other != "" {
				*part = part.with(path, toJSON(other))
			}
		}
	}
	return m
}
