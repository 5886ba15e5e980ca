package local_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestACallSaysWhereItComesFromAndWhy(t *testing.T) {
	t.Parallel()
	_, bot, ada := asking(t)
	request := bot.hold(`{"call":{"tool":"query","arguments":{},"server":"db-staging"},"context":{"why":"A report"},
		"host":"Codex","session":"s1","subagent":"tester","asker":{"carriesNote":true}}`)
	ada.approval(request.approval).has(
		"subjectRef.server", "db-staging", "subjectRef.host", "Codex", "subjectRef.session", "s1",
		"subjectRef.subagent", "tester", "subjectRef.context.why", "A report", "signoff.asker.carriesNote", "true")
	inside := bot.hold(`{"call":{"tool":"query","arguments":{},"context":{"why":"Inside"}}}`)
	ada.approval(inside.approval).has("subjectRef.context.why", "Inside")
}

func TestAnUnknownFieldIsRefusedByName(t *testing.T) {
	t.Parallel()
	_, bot, _ := asking(t)
	for name, body := range map[string]string{
		"tier": `{"question":"Q","tier":"admin"}`,
		"args": `{"call":{"tool":"t","arguments":{"free":1},"args":{}}}`,
	} {
		refusal := bot.post(requests, body).refused(400, "bad-input")
		assert.Contains(t, refusal.Get("error.message").Str, `"`+name+`"`)
	}
	bot.post(requests, `{"question":"Q"} {"requiredRole":"admin"}`).refused(400, "bad-input")
}

func TestAConversationIsServedAsKindgisIs(t *testing.T) {
	t.Parallel()
	_, bot, ada := asking(t)
	const messages = `[{"role":"user","content":"Refund <B-77>"},
		{"role":"agent","content":{"text":"","toolCalls":[{"id":"c1","name":"find","arguments":{"n":1.50}}]}},
		{"role":"tool","content":"Found","toolCall":{"toolId":"find","invocationId":"c1"},
			"createdAt":"2999-01-01T00:00:00Z"}]`
	asking := func(conversation string) string {
		return `{"call":{"tool":"pay","arguments":{}},"conversation":` + conversation + `}`
	}
	approval := ada.approval(bot.hold(asking(`{"whole":true,"messages":` + messages + `}`)).approval)
	approval.has("signoff.conversationCut", "")
	served := ada.get("/v1/conversations/"+approval.Get("subjectRef.conversationId").Str+"/messages").has(
		"data.#.sequence", "[0,1,2]", "data.0.content", "Refund <B-77>",
		"data.1.content.toolCalls.0.arguments", `{"n":1.50}`, "data.2.toolCall.invocationId", "c1")
	assert.True(t, served.Get("data.2.createdAt").Time().Before(approval.Get("createdAt").Time()))

	ada.approval(bot.hold(asking(`{"messages":`+messages+`}`)).approval).has("signoff.conversationCut", "true")
	for _, bad := range []string{
		`{"role":"model","content":"Hi"}`, `{"role":"user"}`,
		`{"role":"user","content":"` + strings.Repeat("x", 512<<10) + `"}`,
		strings.Repeat(`{"role":"user","content":""},`, 1000) + `{"role":"user","content":""}`,
	} {
		bot.post(requests, asking(`{"messages":[`+bad+`]}`)).refused(400, "bad-input")
	}
}

func TestAnAnswerThatIsAChoiceSaysSo(t *testing.T) {
	t.Parallel()
	_, bot, ada := asking(t)
	for rationale, choice := range map[string]string{
		"Blue": "Blue", `Red\n\nDecided in a batch of 2 (batch 7c41e9a2).`: "Red", "Blue, but darker": "",
	} {
		request := bot.hold(`{"question":"Which?","choices":[" Red ","Blue","Red"]}`)
		ada.post("/v1/approvals/"+request.approval+"/complete", `{"decision":"approve","rationale":"`+rationale+`"}`).
			has("approval.subjectRef.choices", `["Red","Blue"]`)
		bot.get(request.path).has("choice", choice)
	}
	for _, body := range []string{
		`{"question":"Q","choices":[" "]}`, `{"question":"Q","choices":["a\nb"]}`,
		`{"call":{"tool":"t","arguments":{}},"choices":["a"]}`,
	} {
		bot.post(requests, body).refused(400, "bad-input")
	}
}

func TestADurableRequestOutlivesItsAskerUntilItsDeadline(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	const deploy = `{"key":"build-7","question":"Deploy?","context":{"v":1},"asker":{"takes":true}`
	request := bot.hold(deploy + `}`)
	world.Advance(20 * time.Hour)
	bot.post(requests, deploy+`,"deadlineMs":5000,"session":"another"}`).has("id", request.id, "status", "pending")
	for _, other := range []string{`"question":"Drop?"`, `"context":{"v":2}`, `"requiredRole":"admin"`, `"project":"P"`} {
		bot.post(requests, deploy+","+other+"}").refused(409, "request-key-taken")
	}
	assert.NotEqual(t, request.id, as(t, world, world.Agent("other")).hold(deploy+`}`).id)

	ada.decide(request.approval, "approve").has("approval.signoff.durable", "true", "waitpointResolved", "false")
	world.Advance(400 * 24 * time.Hour)
	bot.post(requests, deploy+`}`).has("status", "approved", "delivery", "awaited")
	bot.post(request.path+"/take", "").has("status", "approved")
	bot.post(requests, deploy+`}`).has("status", "approved", "delivery", "taken")

	unanswered := bot.hold(`{"key":"build-8","question":"Deploy?"}`)
	world.Advance(73 * time.Hour)
	bot.get(unanswered.path).has("status", "expired")
}
