package agents_test

import (
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"signoff/client"
)

// eachWay runs a test on signoff mcp alone, and in front of a server.
func eachWay(t *testing.T, test func(*testing.T, *machine, *session)) {
	t.Parallel()
	t.Run("alone", func(t *testing.T) {
		m := newMachine(t)
		test(t, m, m.mcp())
	})
	t.Run("in front of a server", func(t *testing.T) {
		m := newMachine(t)
		test(t, m, m.gate())
	})
}

func TestEscalateToHumanReturnsTheDecision(t *testing.T) {
	eachWay(t, func(t *testing.T, m *machine, s *session) {
		s.says("will wait in " + regexp.QuoteMeta(m.storePath()) + ". Open it with: signoff --local\n")
		tool := s.exchange("tools/list", `{}`).Get(`result.tools.#(name=="escalate_to_human")`)
		assert.JSONEq(t, `["question"]`, tool.Get("inputSchema.required").Raw)
		owner := m.owner()
		stops := map[client.Verdict]bool{client.Approve: false, client.Reject: false, client.Withdraw: true}
		for verdict, stop := range stops {
			s.call(2, "escalate_to_human", `{"question":"Email 142 people?","context":{"n":12345678901234567890}}`)
			approval := owner.next()
			assert.Contains(t, string(approval.SubjectRef), `"context":{"n":12345678901234567890}`)
			owner.decide(approval.ID, verdict, "Only the first ten")

			result := s.response(2).Get("result")
			assert.EqualValues(t, verdict.Status(), result.Get("structuredContent.status").Str)
			assert.Equal(t, "Only the first ten", gjson.Get(result.Get("content.0.text").Str, "answer").Str)
			assert.Equal(t, stop, result.Get("isError").Bool())
			assert.Equal(t, stop, result.Get("structuredContent.stop").Bool())
		}
		s.leave()
	})
}

func TestAModelIsToldWhatIsWrongWithItsQuestion(t *testing.T) {
	eachWay(t, func(t *testing.T, m *machine, s *session) {
		for _, arguments := range []string{
			`{}`, `null`, `{"question":7}`, `{"question":"Q","context":"words"}`, `{"question":"Q","choices":[1]}`,
		} {
			s.call(1, "escalate_to_human", arguments)
			result := s.response(1).Get("result")
			assert.True(t, result.Get("isError").Bool(), arguments)
			assert.Equal(t, "invalid", result.Get("structuredContent.status").Str, arguments)
		}
		s.call(2, "escalate_to_human", `{"question":"Q","context":"{\"as\":\"text\"}"}`)
		assert.Contains(t, string(m.owner().next().SubjectRef), `"context":{"as":"text"}`)
	})
}

func TestAWaitSendsProgress(t *testing.T) {
	eachWay(t, func(t *testing.T, _ *machine, s *session) {
		s.request(1, "tools/call", `{"name":"escalate_to_human","arguments":{"question":"Q"},"_meta":{"progressToken":7}}`)
		first, second := s.receive(), s.receive()
		assert.Equal(t, "notifications/progress", second.Get("method").Str)
		assert.Equal(t, "7", second.Get("params.progressToken").Raw)
		assert.Greater(t, second.Get("params.progress").Num, first.Get("params.progress").Num)
	})
}

func TestAQuestionIsWithdrawnWhenItsCallerGoes(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*session){
		"cancel": func(s *session) { s.notify("notifications/cancelled", `{"requestId":1}`) },
		"EOF":    (*session).leave,
		"signal": func(s *session) { s.signal(syscall.SIGTERM).exits(0) },
	} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, m *machine, s *session) {
				s.call(1, "escalate_to_human", `{"question":"Q"}`)
				id := s.waitsOn()
				leave(s)
				assert.Equal(t, "run-cancelled", m.owner().sees(id, client.Withdrawn).WithdrawnBecause)
			})
		})
	}
}
