package agents_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

// callAsTask makes a call as MCP 2025-11-25 does, and returns the params that name its task.
func (s *session) callAsTask(tool, arguments string) string {
	s.t.Helper()
	params := fmt.Sprintf(`{"name":%q,"arguments":%s,"task":{"ttl":60000}}`, tool, arguments)
	task := s.exchange("tools/call", params).Get("result.task")
	require.Equal(s.t, "working", task.Get("status").Str)
	return task.Get("{taskId}").Raw
}

// poll reads a task until it stops working.
func (s *session) poll(params string) gjson.Result {
	s.t.Helper()
	for limit := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		state := s.exchange("tasks/get", params).Get("result")
		require.Equal(s.t, gjson.Get(params, "taskId").Str, state.Get("taskId").Str)
		if state.Get("status").Str != "working" {
			return state
		}
		require.True(s.t, time.Now().Before(limit), state.Raw)
	}
}

func TestAClientThatTakesTasksWaitsOnOne(t *testing.T) {
	m := newMachine(t)
	s, owner := m.gate("--always-ask", "stripe_*"), m.owner()
	assert.True(t, s.hello.Get("capabilities.tasks.requests.tools.call").IsObject())
	tools := s.exchange("tools/list", `{}`).Get("result.tools")
	assert.JSONEq(t, `["stripe_charge","stripe_refund","escalate_to_human"]`,
		tools.Get(`#(execution.taskSupport=="optional")#.name`).Raw)

	task := s.callAsTask("stripe_charge", `{}`)
	assert.Equal(t, task, s.callAsTask("stripe_charge", `{}`), "a retry joins it")
	s.request(1, "tasks/result", task)
	owner.decide(s.waitsOn(), client.Approve, "")
	assert.Equal(t, "ran", s.response(1).Get("result.content.0.text").Str)
	assert.Equal(t, "completed", s.poll(task).Get("status").Str)
	assert.Equal(t, []string{`{"name":"stripe_charge","arguments":{}}`}, m.ran())
}

func TestARejectedTaskEndsWithItsRationale(t *testing.T) {
	m := newMachine(t)
	s := m.gate()
	task := s.callAsTask("report", `{}`)
	m.owner().decide(s.waitsOn(), client.Reject, "Not this quarter")
	assert.Contains(t, s.poll(task).Get("statusMessage").Str, "Not this quarter")
	result := s.exchange("tasks/result", task).Get("result")
	assert.True(t, result.Get("isError").Bool())
	assert.Contains(t, result.Get("content.0.text").Str, "Not this quarter")
	assert.Empty(t, m.ran())
}

func TestCancellingATaskWithdrawsItsRequest(t *testing.T) {
	m := newMachine(t)
	s := m.gate()
	task := s.callAsTask("report", `{}`)
	id := s.waitsOn()
	assert.Equal(t, "cancelled", s.exchange("tasks/cancel", task).Get("result.status").Str)
	m.owner().sees(id, client.Withdrawn)
	assert.Equal(t, "cancelled", s.poll(task).Get("status").Str)
	assert.EqualValues(t, -32602, s.exchange("tasks/cancel", task).Get("error.code").Int())
}

func TestTheServersOwnTaskTakesOverOnceApproved(t *testing.T) {
	m := newMachine(t)
	s, owner := m.gate(), m.owner()
	task := s.callAsTask("report", `{}`)
	owner.decide(s.waitsOn(), client.Approve, "Keep it short")
	assert.Equal(t, "completed", s.poll(task).Get("status").Str)
	assert.Regexp(t, "ran.*Keep it short", s.exchange("tasks/result", task).Raw)
	assert.Equal(t, client.CallSucceeded, owner.result(s.waitsOn()).Status)
	assert.NotEqual(t, task, s.callAsTask("report", `{}`), "the next call asks afresh")
}

func TestATaskThatFailsLaterIsAuditedAsAnError(t *testing.T) {
	t.Parallel()
	for name, pattern := range map[string]string{"held": "report", "not held": "echo"} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			s, owner := m.gate("--always-ask", pattern), m.owner()
			task := s.callAsTask("report", `{"fail":true}`)
			if pattern == "report" {
				owner.decide(s.waitsOn(), client.Approve, "")
			}
			assert.Equal(t, "failed", s.poll(task).Get("status").Str)
			s.leave()
			calls := m.audit().Get(`#(kind=="tool-call")#`)
			assert.JSONEq(t, `["error"]`, calls.Get("#.outcome").Raw)
			assert.Contains(t, calls.Raw, "card declined")
		})
	}
}

func TestTheTasksExtensionGivesTheResultInTheTask(t *testing.T) {
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{"extensions":{"io.modelcontextprotocol/tasks":{}}}}`
	m := newMachine(t)
	s := m.gate()
	created := s.exchange("tools/call", `{"name":"stripe_charge",`+meta+"}").Get("result")
	assert.JSONEq(t, `["task","working",null]`, created.Get("[resultType,status,ttlMs]").Raw)
	m.owner().decide(s.waitsOn(), client.Approve, "")
	state := s.poll(`{"taskId":` + created.Get("taskId").Raw + "," + meta + "}")
	assert.JSONEq(t, `["complete","completed","ran"]`, state.Get("[resultType,status,result.content.0.text]").Raw)
}
