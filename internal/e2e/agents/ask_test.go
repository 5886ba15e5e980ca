package agents_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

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
	m.writeFile("c.json", "\ufeff{\r\n \"z\": 1.10, \"z\": \"<b>\"\r\n}\r\n")
	ask := m.start("ask", "Send", "this?", "--context", "@c.json", "--tier", " Senior", "--project", "Growth Team",
		"--deadline", "2 Days", "--agent", "mailer", "--json")
	owner := m.owner()
	approval := owner.next()

	assert.Contains(t, string(approval.SubjectRef),
		`"agentId":"mailer","question":"Send this?","context":{"z":1.10,"z":"<b>"}`)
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
		"question is empty":       {"  "},
		"longer than 10000":       {strings.Repeat("é", 10_001)},
		"context is not UTF-8":    {"Q", "--context", "{\"a\":\"\xe9\"}"},
		"not JSON":                {"Q", "--context", "{build:1}"},
		"must be a JSON object":   {"Q", "--context", "[1]"},
		"nests deeper":            {"Q", "--context", strings.Repeat(`{"a":`, 200) + "1" + strings.Repeat("}", 200)},
		"larger than 2 MiB":       {"Q", "--context", "@" + huge},
		"no such file":            {"Q", "--context", "@missing.json"},
		"standard, senior":        {"Q", "--tier", "boss"},
		"such as 90s":             {"Q", "--wait", "15"},
		"between 1s and 365d":     {"Q", "--deadline", "0"},
		"none of them hidden":     {"Q", "--project", "Sup\u200bport"},
		"No project has the id":   {"Q", "--project", "768AF741-645a-4071-bb57-7c063bbd5437"},
		"no token":                {"Q", "--url", "127.0.0.1:1"},
		"needs --id":              {"Q", "--no-wait"},
		"contradict":              {"Q", "--no-wait", "--id", "k", "--wait", "1m"},
		"name its tool":           {"Q", "--arguments", "{}"},
		"say why with --context":  {"Q", "--tool", "refund"},
		"belongs to a question":   {"--tool", "refund", "--choice", "a"},
		"--arguments is not JSON": {"--tool", "refund", "--arguments", "cents=5"},
		"cannot both read stdin":  {"--tool", "refund", "--arguments", "-", "--context", "-"},
		"no address":              {"Q", "--token", "t"},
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

func TestAskNamesWhereItAsked(t *testing.T) {
	m := newMachine(t)
	m.start("ask", "Deploy?").says(" in " + regexp.QuoteMeta(m.storePath()))
	s := m.serve()
	m.agentOf(s).start("ask", "Deploy?").says(" in " + s.url)
}

func TestAskAboutACall(t *testing.T) {
	m := newMachine(t)
	ask := m.start("ask", "--tool", "shop.refund", "--arguments", `{"cents": 5.00}`, "--context", "It arrived broken")
	owner := m.owner()
	approval := owner.next()
	assert.Equal(t, client.KindToolCall, approval.SubjectKind)
	subject := gjson.GetBytes(approval.SubjectRef, "[toolId,arguments,context.why]")
	assert.Contains(t, subject.Raw, `"shop.refund",{"cents":5.00},"It arrived broken"`)
	assert.True(t, owner.decide(approval.ID, client.Reject, "No photo").Approval.Extras.Asker.CarriesNote)
	assert.Equal(t, "No photo\n", ask.exits(4).stdout.String())
}

func TestTheReasonForACallMayStartWithABracket(t *testing.T) {
	m := newMachine(t)
	m.start("ask", "--tool", "deploy", "--context", "[hotfix] Log-in is down").waitsOn()
	assert.Equal(t, "[hotfix] Log-in is down", gjson.GetBytes(m.owner().next().SubjectRef, "context.why").Str)
}

func TestAskPrintsTheChoiceOrAnotherAnswer(t *testing.T) {
	m := newMachine(t)
	owner := m.owner()
	for typed, printed := range map[string]string{
		"eu, west\n\nDecided in a batch of 2 (batch 7c41e9a2).": "eu, west\n",
		"Neither": "Neither\n",
	} {
		ask := m.start("ask", "Where?", "--choice", "eu, west", "--choice", "us")
		assert.JSONEq(t, `["eu, west","us"]`, gjson.GetBytes(owner.next().SubjectRef, "choices").Raw)
		owner.decide(ask.waitsOn(), client.Approve, typed)
		assert.Equal(t, printed, ask.exits(0).stdout.String())
	}
}

func TestTheExitCodeIsTheDecisionWhateverBecomesOfStdout(t *testing.T) {
	m := newMachine(t)
	owner := m.owner()
	for verdict, code := range map[client.Verdict]int{client.Approve: 0, client.Reject: 4} {
		command := m.command("ask", "Deploy?")
		reading, writing := m.pipe()
		require.NoError(t, reading.Close())
		command.Stdout = writing
		ask := m.launch(command)
		owner.decide(ask.waitsOn(), verdict, "After lunch")
		ask.exits(code).says("could not be written to stdout.*After lunch")
	}
}

func TestAskThatHasLostItsParentTakesNoAnswer(t *testing.T) {
	m := newMachine(t)
	owner := m.owner()
	orphan := func() string {
		_, stdout := m.pipe()
		stderr, stderrEnd := m.pipe()
		command := m.command()
		command.Path = "/bin/sh"
		command.Args = []string{"sh", "-c", `"$0" ask --tool deploy; exit`, binary}
		command.Stdout, command.Stderr = stdout, stderrEnd
		script := m.launch(command)
		// Once ask has said that it waits, it knows its parent.
		_, err := stderr.Read(make([]byte, 1))
		require.NoError(t, err)
		id := owner.next().ID
		script.signal(syscall.SIGKILL).exits(-1)
		return id
	}
	owner.sees(orphan(), client.Withdrawn)

	// An approval that comes before ask has noticed is refused or let go.
	id := orphan()
	done, err := owner.Complete(t.Context(), id, client.Deciding{Verdict: client.Approve}, "")
	assert.False(t, err == nil && done.WaitpointResolved)
	require.Eventually(t, func() bool {
		return m.audit("--approval", id).Get(`#(kind=="tool-call").outcome`).Str == "not-run"
	}, patience, 20*time.Millisecond)
}

func TestAGatewayThatForwardsTheQuestionButFailsLeavesItNotKnownAndWithdrawn(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusBadGateway, http.StatusRequestTimeout} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			world := localtest.New(t)
			world.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
				runtime.ServeHTTP(httptest.NewRecorder(), r)
				w.WriteHeader(status)
			})
			m := newMachine(t, "SIGNOFF_URL="+world.URL(), "SIGNOFF_TOKEN="+world.Agent("bot").Token)
			m.start("ask", "Deploy?").exits(3).says("not known")
			events := world.Events()
			assert.Equal(t, "withdrawn", events[len(events)-1].Outcome)
		})
	}
}
