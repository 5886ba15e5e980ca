package proxy

import (
	"cmp"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

const (
	taskPollMs     = 500
	relatedTaskKey = "io.modelcontextprotocol/related-task"
)

type taskStatus string

const (
	taskWorking   taskStatus = "working"
	taskCompleted taskStatus = "completed"
	taskFailed    taskStatus = "failed"
	taskCancelled taskStatus = "cancelled"
)

// task is a held call as a client that takes tasks sees it. The client polls it, so no time-out can end the wait.
type task struct {
	id               string
	held             *heldCall
	status           taskStatus
	created, updated time.Time
	// serverID is set once the server has made a task of the approved call. Requests then go on to that.
	serverID string
	response message
	// awaiting is the tasks/result requests that came before the end.
	awaiting []message
}

type tasks struct {
	ownTasks map[string]*task
	// serverTasks is the calls that the server has made tasks of, by its ids.
	serverTasks map[string]*run
}

func newTasks() tasks { return tasks{ownTasks: map[string]*task{}, serverTasks: map[string]*run{}} }

func wantsTask(params rawJSON) bool {
	if !stateless(params) {
		return params.get("task").IsObject()
	}
	return params.get(metaPath(capabilitiesKey) + ".extensions." + gjson.Escape(tasksExtension)).Exists()
}

// joinAsTask answers a call with the task that stands for h.
func (p *proxy) joinAsTask(h *heldCall, call toolCall) {
	if h.task == nil {
		now := time.Now()
		h.task = &task{id: "signoff-" + uuid.NewString(), held: h, status: taskWorking, created: now, updated: now}
		p.ownTasks[h.task.id] = h.task
	}
	result := h.task.state(call.params)
	if stateless(call.params) {
		result = result.with("resultType", `"task"`)
	} else {
		result = rawJSON(`{}`).with("task", result)
	}
	p.tell(message{id: call.id, result: result})
}

// state describes the task in the version of MCP that a request with these params speaks.
func (t *task) state(params rawJSON) rawJSON {
	state := toJSON(struct {
		TaskID        string     `json:"taskId"`
		Status        taskStatus `json:"status"`
		StatusMessage string     `json:"statusMessage,omitempty"`
		CreatedAt     time.Time  `json:"createdAt"`
		LastUpdatedAt time.Time  `json:"lastUpdatedAt"`
	}{t.id, t.status, t.statusMessage(), t.created.UTC(), t.updated.UTC()})
	lifeMs := rawJSON("null")
	if t.status != taskWorking {
		lifeMs = toJSON((t.updated.Sub(t.created) + collectPatience).Milliseconds())
	}
	if !stateless(params) {
		return state.with("ttl", lifeMs).with("pollInterval", toJSON(taskPollMs))
	}
	state = state.with("ttlMs", lifeMs).with("pollIntervalMs", toJSON(taskPollMs)).with("resultType", `"complete"`)
	switch t.status {
	case taskCompleted:
		return state.with("result", t.response.result)
	case taskFailed:
		return state.with("error", t.response.failure)
	}
	return state
}

func (t *task) statusMessage() string {
	switch {
	case t.status == taskWorking && t.held.stage == asking:
		return "Waiting for a person to decide"
	case t.status == taskCompleted && t.held.running == nil:
		return textOf(t.response.result)
	}
	return t.response.failure.get("message").Str
}

// finishTask calls a task completed whenever it has a result, a rejection too.
// The TypeScript SDK does not fetch the result of one that failed, and the model would never read the rationale.
func (p *proxy) finishTask(t *task, response message) {
	status := taskCompleted
	if response.failure != "" {
		status = taskFailed
	}
	p.closeTask(t, status, response)
}

func (p *proxy) closeTask(t *task, status taskStatus, response message) {
	t.status = status
	t.response = response
	t.updated = time.Now()
	p.after(collectPatience, func() { delete(p.ownTasks, t.id) })
	p.resumeAwaiting(t)
}

// handOver points a task at the one that the server made of its call.
func (p *proxy) handOver(t *task, serverID string) {
	t.serverID = serverID
	if t.held.running.ended {
		p.finishHandedOver(t.held.running)
	}
	p.resumeAwaiting(t)
}

func (p *proxy) resumeAwaiting(t *task) {
	awaiting := t.awaiting
	t.awaiting = nil
	for _, request := range awaiting {
		p.taskRequest(request)
	}
}

// taskRequest answers for a task of signoff's own, and watches what the server says of any other.
func (p *proxy) taskRequest(m message) {
	t := p.ownTasks[m.params.get("taskId").Str]
	switch {
	case m.method == "tasks/list":
		p.forward(m, func(page rawJSON) rawJSON { return p.listTasks(page, m.params) })
	case t == nil || t.serverID != "":
		p.forwardTaskRequest(m)
	case m.method == "tasks/get":
		p.tell(message{id: m.id, result: t.state(m.params)})
	case m.method == "tasks/result" && t.status == taskWorking:
		t.awaiting = append(t.awaiting, m)
	case m.method == "tasks/result":
		response := t.response
		response.id = m.id
		response.result = response.result.with(metaPath(relatedTaskKey)+".taskId", toJSON(t.id))
		p.tell(response)
	case m.method == "tasks/cancel":
		p.cancelTask(t, m)
	default:
		p.tell(errorResponse(m.id, codeInvalidParams, "the task asks for no input"))
	}
}

func (p *proxy) cancelTask(t *task, m message) {
	wasWorking := t.status == taskWorking
	if wasWorking {
		p.drop(t.held)
		p.closeTask(t, taskCancelled, errorResponse("", codeInternalError, "The task was cancelled."))
	}
	switch {
	case stateless(m.params):
		p.tell(message{id: m.id, result: `{"resultType":"complete"}`})
	case wasWorking:
		p.tell(message{id: m.id, result: t.state(m.params)})
	default:
		p.tell(errorResponse(m.id, codeInvalidParams, "the task has ended already"))
	}
}

// listTasks gives a page of the server's tasks their ids as the client knows them, and adds signoff's to the last.
func (p *proxy) listTasks(page, params rawJSON) rawJSON {
	states := []rawJSON{}
	for _, state := range page.get("tasks").Array() {
		id := state.Get("taskId").Str
		states = append(states, rawJSON(state.Raw).with("taskId", toJSON(cmp.Or(p.ownTaskID(id), id))))
	}
	for _, t := range p.ownTasks {
		if t.serverID == "" && page.get("nextCursor").Str == "" {
			states = append(states, t.state(params))
		}
	}
	return page.with("tasks", toJSON(states))
}
