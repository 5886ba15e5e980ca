package agents_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/local/localtest"
)

func TestAskPrintsTheAnswerAndExitsByTheDecision(t *testing.T) {
	m := newMachine(t)
	for verdict, code := range map[string]int{"approve": 0, "reject": 4, "withdraw": 5} {
		ask := m.start("ask", "Deploy?")
		id := ask.says(`Open it with: signoff --local (\S+)\n`)
		m.run("decide", verdict, id, "--local", "--yes", "-m", "After lunch.\nNot before.")
		assert.Equal(t, "After lunch.\nNot before.\n", ask.exits(code).stdout.String())
	}
}

func TestAQuestionArrivesWithItsContextAndSettings(t *testing.T) {
	m := newMachine(t)
	require.NoError(t, os.WriteFile(filepath.Join(m.home, "c.json"), []byte("\ufeff{\r\n \"z\": 1.10, \"z\": \"<b>\"\r\n}\r\n"), 0o600))
	ask := m.start("ask", "Send", "this?", "--context", "@c.json", "--tier", " Senior", "--project", "Growth Team", "--deadline", "2 Days", "--agent", "mailer", "--json")
	owner := m.owner()
	approval := owner.next()

	assert.Equal(t, `{"agentId":"mailer","question":"Send this?","context":{"z":1.10,"z":"<b>"}}`, string(approval.SubjectRef)) //nolint:testifylint // the bytes matter
	assert.Equal(t, client.KindQuestion, approval.SubjectKind)
	assert.Equal(t, client.Senior, approval.RequiredRole)
	assert.Equal(t, "48h0m0s", approval.ExpiresAt.Sub(approval.CreatedAt).String())
	second := m.command("ask", "And this?", "--project", "growth-team", "--context", "-")
	second.Stdin = strings.NewReader(`{"from":"stdin"}`)
	other := owner.sees(m.launch(second).waitsOn(), client.Pending)
	assert.Equal(t, approval.ProjectID, other.ProjectID)
	assert.Contains(t, string(other.SubjectRef), `{"from":"stdin"}`)

	owner.decide(approval.ID, client.Approve, "Yes\x1b[2J")
	assert.Equal(t, "Yes\x1b[2J", gjson.Get(ask.exits(0).stdout.String(), "answer").Str)
}

func TestTheWaitFollowsAnEscalation(t *testing.T) {
	m := newMachine(t)
	ask, owner := m.start("ask", "Deploy?"), m.owner()
	next := owner.decide(ask.waitsOn(), client.Escalate, "Not mine to call").NextApproval.ID
	ask.says(`\(senior\).*` + next)
	owner.decide(next, client.Approve, "Go\x1b[2J")
	assert.Equal(t, "Go<U+001B>[2J\n", ask.exits(0).stdout.String())
}

func TestAQuestionThatNobodyAnswersExpires(t *testing.T) {
	m := newMachine(t)
	ask := m.start("ask", "Deploy?", "--tier", "senior", "--deadline", "1s").exits(5)
	ask.says("It expired")
	assert.Empty(t, ask.stdout.String())
	assert.JSONEq(t, `["escalated","expired"]`, m.audit().Get(`#(kind=="deadline")#.outcome`).Raw)
}

func TestGivingUpWithdrawsTheQuestion(t *testing.T) {
	m := newMachine(t)
	owner := m.owner()
	timed, interrupted := m.start("ask", "Deploy?", "--wait", "2s"), m.start("ask", "Deploy?")
	interrupted.waitsOn()
	for _, ask := range []*process{interrupted.signal(syscall.SIGINT), timed} {
		assert.Equal(t, "run-cancelled", owner.sees(ask.exits(5).waitsOn(), client.Withdrawn).WithdrawnBecause)
	}
}

func TestAskRefusesMistakesAndAsksNobody(t *testing.T) {
	m := newMachine(t)
	huge := filepath.Join(m.home, "huge.json")
	require.NoError(t, os.WriteFile(huge, []byte(`{"a":"`+strings.Repeat("x", 3<<20)+`"}`), 0o600))
	for reason, args := range map[string][]string{
		"question is empty":     {"  "},
		"longer than 10000":     {strings.Repeat("é", 10_001)},
		"context is not UTF-8":  {"Q", "--context", "{\"a\":\"\xe9\"}"},
		"not JSON":              {"Q", "--context", "{build:1}"},
		"must be a JSON object": {"Q", "--context", "[1]"},
		"nests deeper":          {"Q", "--context", strings.Repeat(`{"a":`, 200) + "1" + strings.Repeat("}", 200)},
		"larger than 2 MiB":     {"Q", "--context", "@" + huge},
		"no such file":          {"Q", "--context", "@missing.json"},
		"standard, senior":      {"Q", "--tier", "boss"},
		"such as 90s":           {"Q", "--wait", "15"},
		"between 1s and 365d":   {"Q", "--deadline", "0"},
		"none of them hidden":   {"Q", "--project", "Sup\u200bport"},
		"No project has the id": {"Q", "--project", "768AF741-645a-4071-bb57-7c063bbd5437"},
		"no token":              {"Q", "--url", "127.0.0.1:1"},
		"no address":            {"Q", "--token", "t"},
	} {
		assert.Contains(t, m.start(append([]string{"ask"}, args...)...).exits(2).stderr.String(), reason)
	}
	assert.Empty(t, m.audit().Array())
}

func TestAQuestionThatReadsAsHelpIsNoApproval(t *testing.T) {
	m := newMachine(t)
	for _, args := range [][]string{{"ask", "--help"}, {"ask", "Run", "df", "-h"}} {
		m.start(args...).exits(2)
	}
	assert.Contains(t, m.start("ask", "-h").exits(2).stdout.String(), "Usage:")
	assert.Contains(t, m.run("help", "ask"), "Usage:")
	m.start("ask").exits(2).says("there is no question")
}

func TestAskNeverUsesAKindgiLogin(t *testing.T) {
	kindgi := localtest.New(t)
	m := newMachine(t, "KINDGI_API_URL="+kindgi.URL(), "KINDGI_API_TOKEN="+kindgi.Agent("bot").Token)
	m.start("ask", "Deploy?").says("signoff --local")
	assert.Empty(t, kindgi.Requests())
}
