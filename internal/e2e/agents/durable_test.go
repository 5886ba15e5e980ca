package agents_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"signoff/client"
)

func TestADurableQuestionOutlivesItsProcesses(t *testing.T) {
	m := newMachine(t)
	ask := func(flags ...string) *process {
		return m.start(append([]string{"ask", "Deploy 412?", "--id", "deploy-412"}, flags...)...)
	}
	id := ask("--no-wait").exits(6).waitsOn()
	assert.Equal(t, id, ask("--wait", "1s", "--lease", "1s").exits(6).waitsOn())
	for signal, code := range map[syscall.Signal]int{syscall.SIGTERM: 6, syscall.SIGKILL: -1} {
		rerun := ask()
		assert.Equal(t, id, rerun.waitsOn())
		rerun.signal(signal).exits(code)
	}
	assert.Equal(t, "pending", gjson.Get(ask("--no-wait", "--json").exits(6).stdout.String(), "status").Str)
	m.start("ask", "Deploy 413?", "--id", "deploy-412").exits(2)

	owner := m.owner()
	assert.False(t, owner.decide(id, client.Approve, "Go").WaitpointResolved)
	assert.Equal(t, "Go\n", ask().exits(0).stdout.String())
	assert.Equal(t, "Go\n", ask("--no-wait").exits(0).stdout.String())
	assert.Equal(t, client.DeliveryTaken, owner.sees(id, client.Approved).Extras.Delivery)
	assert.JSONEq(t, `["asked","decided"]`, m.audit("--agent", "script").Get("#.kind").Raw)
}

func TestARejectedDurableCallIsAuditedOnceHoweverOftenItIsCollected(t *testing.T) {
	m := newMachine(t)
	args := []string{"ask", "--tool", "refund", "--id", "call-1", "--no-wait"}
	m.owner().decide(m.start(args...).exits(6).waitsOn(), client.Reject, "No")
	for range 2 {
		assert.Equal(t, "No\n", m.start(args...).exits(4).stdout.String())
	}
	assert.JSONEq(t, `["not-run"]`, m.audit().Get(`#(kind=="tool-call")#.outcome`).Raw)
}

func TestSlackHearsOfAQuestionWhoseAskerDoesNotWait(t *testing.T) {
	var posts atomic.Int64
	webhook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posts.Add(1) }))
	t.Cleanup(webhook.Close)
	m := newMachine(t, "SIGNOFF_SLACK_WEBHOOK="+webhook.URL)
	for _, key := range []string{"first", "first", "second"} {
		m.start("ask", "Deploy?", "--id", key, "--no-wait").exits(6)
	}
	assert.EqualValues(t, 2, posts.Load())
}
