package tui

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/internal/local/localtest"
)

// asker is an agent on signoff's own runtime.
type asker struct {
	*testInbox
	api *client.Client
}

func withOwnRuntime(t *testing.T, test func(s *testInbox, agent asker)) {
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		s.OfferFeatures()
		s.restart()
		test(s, asker{s, s.Client(s.Agent("coder"))})
	})
}

func (a asker) ask(request client.NewRequest) *client.Request {
	a.t.Helper()
	request.Session, request.LeaseMs = "run-1", time.Hour.Milliseconds()
	opened, err := a.api.Ask(a.t.Context(), request)
	require.NoError(a.t, err)
	a.wait(time.Second)
	return opened
}

func (a asker) call(tool, arguments string) *client.Request {
	call := &client.HeldCall{Tool: tool, Arguments: json.RawMessage(arguments)}
	return a.ask(client.NewRequest{Call: call, Asker: client.Asker{CarriesChange: true}})
}

func (a asker) run(command string) *client.Request {
	return a.call("Bash", fmt.Sprintf(`{"command":%q}`, command))
}

func (a asker) answer(request *client.Request) *client.Request {
	a.t.Helper()
	a.wait(3 * time.Second)
	answer, err := a.api.Follow(a.t.Context(), request.ID, request.ApprovalID, 0)
	require.NoError(a.t, err)
	return answer
}

func TestAChoiceIsPickedOrAnotherAnswerTyped(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		question := client.NewRequest{Question: "Which region?", Choices: []string{"Europe", "Asia"}}
		picked := agent.ask(question)
		s.types("a\n").sees("pick a choice, or type an answer").press(down, down).sees("this choice: Asia").press(enter)
		assert.Equal(t, "Asia", agent.answer(picked).Choice)

		numbered := agent.ask(question)
		s.types("a1").sees("this choice: Europe").press(enter)
		assert.Equal(t, "Europe", agent.answer(numbered).Choice)

		typed := agent.ask(question)
		s.press(esc).types("a7").sees("There is no choice 7").press(ctrl('u'), esc)
		s.types("a2 of them").press(down, enter)
		assert.Equal(t, "2 of them", agent.answer(typed).Answer)
		assert.Empty(t, agent.answer(typed).Choice)
	})
}

func TestSeveralChoicesArePickedByTheirNumbers(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		question := client.NewRequest{Question: "Which regions?", Choices: []string{"EU", "Asia, east", "US"}, Several: true}
		picked := agent.ask(question)
		s.types("a").sees("You can pick several").types("3,2 9").sees("There is no choice 9").press(ctrl('u'))
		s.types("3,2 3").sees("these choices").press(enter)
		assert.Equal(t, `US, "Asia, east"`, agent.answer(picked).Answer)

		question.Several = false
		single := agent.ask(question)
		s.press(esc).types("a1 2").press(enter)
		assert.Equal(t, "1 2", agent.answer(single).Answer)
	})
}

func TestAChangeThatTheAskerCouldNotRunIsStoppedInTheStep(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		call := &client.HeldCall{Tool: "shop.refund", Arguments: []byte(`{"cents":500}`)}
		agent.ask(client.NewRequest{Call: call, Asker: client.Asker{CarriesChange: true, KeepsArguments: true}})
		s.types("a").press(ctrl('o'), ctrl('o'), down, ctrl('e'), ctrl('u')).sees(`"cents" has to stay`)
		s.press(esc).sees("cannot be sent").press(enter).sees("Nothing was sent")
	})
}

// changeCents turns the 500 at the end of the JSON's second line into another text.
func (s *testInbox) changeCents(to string) *testInbox {
	backspace := tea.KeyPressMsg{Code: tea.KeyBackspace}
	s.press(ctrl('o'), ctrl('o'), down, ctrl('e'), backspace, backspace, backspace, backspace)
	return s.types(to)
}

func TestAChangedCallRunsExactlyAsEditedAndALaterReaderSeesIt(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		request := agent.call("shop.refund", `{"cents":500,"id":12345678901234567890.10,"note":"a<b\u200b"}`)
		s.types("aOnly 300").changeCents("300").sees("Line 3 is not valid JSON").press(esc, enter)
		s.sees("cannot be sent", "Nothing was sent").press(ctrl('o'), down, ctrl('e')).types(",").press(esc, esc)
		assert.Equal(t, client.Pending, agent.answer(request).Status)

		s.restart()
		s.types("a").sees("with your change?", "cents 500 → 300", "Only 300").press(enter)
		answer := agent.answer(request)
		exactly := `{"cents":300,"id":12345678901234567890.10,"note":"a<b\u200b"}`
		assert.Equal(t, exactly, string(answer.Arguments))
		s.press(esc).types("2").wait(time.Second).sees("The reviewer changed the call", "cents 500 → 300")
		assert.Empty(t, s.app.deployments.live[0].Drafts.Recent())
	})
}

func TestTryingARefusedChangeAgainKeepsTheChange(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		request := agent.call("shop.refund", `{"cents":500,"order":"B-1"}`)
		s.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/approve") {
				localtest.Refuse(w, http.StatusServiceUnavailable, "idempotency-store-unavailable")
				return
			}
			runtime.ServeHTTP(w, r)
		})
		s.types("a").changeCents("300,").press(esc, enter).wait(time.Second).sees("refused")
		s.Intercept(nil)
		s.types("t").sees("with your change?").press(enter)
		assert.JSONEq(t, `{"cents":300,"order":"B-1"}`, string(agent.answer(request).Arguments))
	})
}

func TestAStandingApprovalTakesWhatWaitsCoversWhatComesAndCanBeRevoked(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		first, alike, other := agent.run("go test ./a"), agent.run("go test ./b"), agent.run("make deploy")
		s.types("a").
			press(ctrl('y')).
			sees("for 1 h nobody is asked about calls of Bash with exactly these arguments, by coder")
		s.press(ctrl('y'), down).sees("for 15 m", `every command starts with "go test"`, "Approve these 2")
		s.wait(time.Second).press(enter)
		assert.Equal(t, client.Approved, agent.answer(first).Status)
		assert.Equal(t, client.Approved, agent.answer(alike).Status)
		assert.Equal(t, client.Pending, agent.answer(other).Status)
		assert.Equal(t, client.Approved, agent.run("go test ./c").Status)

		s.press(esc).sees("1 standing approval", "rules allowed 1 in 24 h")
		s.types("4").sees("go test", "used 1 time", "by Ada Okafor").types("d").sees("Revoke this").press(enter)
		s.wait(time.Second).sees("None is in force")
		assert.Equal(t, client.Pending, agent.run("go test ./d").Status)
	})
}

func TestNoBatchApprovesAChangedCallAsItWasAsked(t *testing.T) {
	for name, openBatch := range map[string]func(s *testInbox){
		"the chosen": func(s *testInbox) { s.types("Xa") },
		"calls like it": func(s *testInbox) {
			s.types("ja").press(ctrl('y'), ctrl('y')).sees("nobody is asked").wait(time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withOwnRuntime(t, func(s *testInbox, agent asker) {
				changed, other := agent.run("go test ./..."), agent.run("go test ./b")
				s.types("a").press(ctrl('o')).types("/a").press(esc, esc)
				openBatch(s)
				s.sees("Leaves out 1 whose arguments you changed").press(enter)
				assert.Equal(t, client.Approved, agent.answer(other).Status)
				assert.Equal(t, client.Pending, agent.answer(changed).Status)

				s.press(esc).types("ga").sees("with your change?").press(enter)
				assert.JSONEq(t, `{"command":"go test ./.../a"}`, string(agent.answer(changed).Arguments))
			})
		})
	}
}

func TestACallCannotBeChangedWhileCallsLikeItAreBeingRead(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		agent.run("go test ./a")
		s.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			time.Sleep(2 * time.Second)
			runtime.ServeHTTP(w, r)
		})
		s.types("a").press(ctrl('y'), ctrl('o')).sees("approved only as they are asked").seesNo("Change the arguments")
	})
}

func TestCallsLikeItPromiseNothingOnceTheirFirstHasGone(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		first, alike := agent.run("go test ./a"), agent.run("go test ./b")
		s.types("a").press(ctrl('y'), ctrl('y')).sees("Approve these 2")
		_, err := agent.api.Leave(s.t.Context(), first.ID, client.Leaving{})
		require.NoError(t, err)
		s.wait(time.Minute).press(enter).sees("The call that the others are like cannot be approved", "Nothing was sent")
		assert.Equal(t, client.Pending, agent.answer(alike).Status)
	})
}

func TestADropAmongCallsLikeItIsKeptButNotClaimedForTheOneCall(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		agent.run("go test ./a")
		agent.run("go test ./b")
		s.types("a").press(ctrl('y'), ctrl('y'), tab).types("jx").press(esc)
		s.types("a").seesNo("dropped").press(ctrl('y'), ctrl('y')).sees("Leaves out 1 that you dropped")
	})
}

func TestKeysThatCannotWorkSayWhy(t *testing.T) {
	withInbox(t, 1, func(s *testInbox, _ []client.Approval) {
		s.types("a").press(ctrl('y')).sees("Kindgi has no standing approvals")
		s.press(ctrl('o')).sees("only as it was asked").press(esc)
		s.types("4").sees("Kindgi has no standing approvals")
	})
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		agent.ask(client.NewRequest{Call: &client.HeldCall{Tool: "Bash", Arguments: []byte(`{"command":"rm -rf /srv"}`)}})
		s.types("a").press(ctrl('o')).sees("cannot run a changed call")
		s.press(ctrl('y')).sees("destructive").seesNo("nobody is asked")
	})
}

func TestTheInboxSaysThatTheRulesAreBroken(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, _ asker) {
		s.WriteRules("[[rule]]\ntool = \"Bash\"\nthen = \"alow\"\n")
		s.wait(30*time.Second).sees("The rules are broken", "alow")
	})
}

func TestAnIdleInboxOnlyListensYetStaysFreshAndNoticesAnOutage(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		before := len(s.Requests())
		s.wait(10*time.Minute).sees("All clear", "as they come")
		const waits = 2 // one for approvals, and one for sessions
		assert.LessOrEqual(t, len(s.Requests())-before, waits*int(10*time.Minute/client.MaxChangesWait))

		s.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			localtest.Refuse(w, http.StatusBadGateway, "bad-gateway")
		})
		s.wait(30 * time.Second).sees("Stale").seesNo("All clear")
		s.Intercept(nil)
		agent.run("ls")
		s.wait(30 * time.Second).sees("1 waiting").seesNo("Stale")
	})
}

func TestAChangeIsForgottenOnceItsApprovalHasClosedUnseen(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		request := agent.call("shop.refund", `{"cents":500,"order":"B-1"}`)
		s.types("aOnly 300").changeCents("300,").press(esc, esc)
		s.leave()
		// The files have the real time, which is far ahead of this test's clock.
		drafted, err := filepath.Glob(filepath.Join(s.stateDir, "*", "drafts", "*"))
		require.NoError(t, err)
		for _, path := range drafted {
			require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
		}
		s.decides(s.Reviewer("Ben Ito", client.Senior), request.ApprovalID, client.Reject, "")
		s.start()
		drafts := s.wait(time.Minute).app.deployments.live[0].Drafts
		assert.Zero(t, drafts.Load(deployment.KeyFor(request.ApprovalID, client.Approve)))
		assert.Equal(t, []string{"Only 300"}, drafts.Recent())
	})
}

func TestWithdrawingARequestDoesNotClaimThatARunFails(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		call := &client.HeldCall{Tool: "Bash", Arguments: []byte(`{"command":"ls"}`)}
		agent.ask(client.NewRequest{Call: call, Asker: client.Asker{Takes: true}})
		s.types("w").sees("asks in its own terminal").seesNo("fails")
	})
}
