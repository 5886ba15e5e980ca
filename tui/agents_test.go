package tui

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
	"signoff/internal/secret"
)

// report has a session of claude's, on the branch of the same name, say how it stands.
func (s *testInbox) report(session client.Session) *testInbox {
	session.Place = client.Place{Folder: "/src/shop", Root: "/src/shop", Repo: "/src/shop", Branch: session.ID}
	s.Update(func(tx *store.Tx) error { return tx.ReportSession("claude", session) })
	return s.wait(time.Second)
}

func (s *testInbox) askIn(session, question string) *testInbox {
	s.Update(func(tx *store.Tx) error {
		_, _, err := tx.Ask("claude", client.NewRequest{Session: session, Question: question, LeaseMs: 3_600_000})
		return err
	})
	return s.wait(time.Second)
}

func withSessions(t *testing.T, refunds int, test func(*testInbox)) {
	withInbox(t, refunds, func(s *testInbox, _ []client.Approval) {
		s.OfferFeatures()
		s.restart()
		test(s)
	})
}

func finished(id, message string) client.Session {
	return client.Session{ID: id, State: client.SessionFinished, Message: message, FinishedAt: time.Now()}
}

func TestAnAgentThatFinishesRingsOnceAndTheInboxIsNotAllClear(t *testing.T) {
	withSessions(t, 0, func(s *testInbox) {
		s.report(client.Session{ID: "fix-tax", State: client.SessionWorking, Task: "Fix the tax"}).sees("All clear")
		done := finished("fix-tax", "It is fixed.\n\nShall I open a pull request?")
		s.report(done).seesNo("All clear").sees("1 agent finished", "shop fix-tax", "Shall I open a pull request?")
		s.wait(time.Minute).report(done).wait(5 * time.Minute).report(done)
		assert.Equal(t, []string{"1 agent finished on prod"}, s.terminal.notices)

		s.restart()
		s.report(done).sees("1 agent finished").types("5").sees("has finished shop fix-tax Fix the tax", "It is fixed.")
		assert.Len(t, s.terminal.notices, 1, "it had finished before this Inbox opened")
	})
}

func TestAPromptInAnAgentsWindowRingsUnlessItIsARequestToo(t *testing.T) {
	withSessions(t, 0, func(s *testInbox) {
		s.askIn("a", "Push it?").report(client.Session{ID: "a", State: client.SessionWaiting}).seesNo("at a prompt")
		s.wait(time.Minute).report(client.Session{ID: "b", State: client.SessionWaiting, Note: "It needs permission"})
		s.sees("1 agent at a prompt")
		assert.Equal(t, []string{"1 new approval on prod", "1 agent at a prompt on prod"}, s.terminal.notices)
	})
}

func TestEnterNarrowsTheInboxToOneAgentAndEscWidensIt(t *testing.T) {
	withSessions(t, 1, func(s *testInbox) {
		s.report(client.Session{ID: `my "own" one`, State: client.SessionWorking})
		s.askIn(`my "own" one`, "Push it?").askIn("unreported", "Tag it?")
		s.types("5").seesNo("working").sees("1 of 3").press(enter).sees("● Inbox", "Push it?", "2 hidden", "esc shows all")
		s.press(esc).sees("Push it?", "Tag it?", "B-1")
		s.types("5j").press(enter).sees("Tag it?", "2 hidden").seesNo("Push it?")
		s.types("5j").press(enter).sees("B-1", "2 hidden").seesNo("Tag it?")
	})
}

func TestOnKindgiTheAgentsAreTheRunsWithOpenApprovals(t *testing.T) {
	withInbox(t, 2, func(s *testInbox, waiting []client.Approval) {
		run := waiting[0].Provenance.RunID
		s.Add(localtest.Ask{RunID: run, Arguments: `{"order":"B-3"}`})
		s.types("R5").sees("run "+run[:8], "2 approvals", "1 of 2").press(enter).sees("B-1", "B-3").seesNo("B-2")
		s.types("p").sees("no tmux pane")
		for _, request := range s.Requests() {
			assert.NotContains(t, request.Path, "/signoff/")
		}
	})
}

func TestNoAgentIsCalledWorkingOnceItCannotBeRead(t *testing.T) {
	withSessions(t, 0, func(s *testInbox) {
		working := client.Session{ID: "a", State: client.SessionWorking}
		s.report(working).types("5").sees("● working")
		s.wait(2*time.Minute).sees("? not known", "stopped reporting").report(working).sees("● working")
		s.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/sessions") {
				localtest.Refuse(w, http.StatusBadGateway, "bad-gateway")
			} else {
				runtime.ServeHTTP(w, r)
			}
		})
		s.report(client.Session{ID: "b", State: client.SessionIdle})
		s.sees("? not known", "How the agents stand is not known").seesNo("working")
		s.types("1").seesNo("All clear").types("5")
		s.Intercept(nil)
		s.wait(5 * time.Second).sees("● working")
		s.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			localtest.Refuse(w, http.StatusBadGateway, "bad-gateway")
		})
		s.wait(40 * time.Second).sees("? not known").seesNo("working")
	})
}

func TestARowHasTheEndOfTheLastMessageWhateverItsShape(t *testing.T) {
	withSessions(t, 0, func(s *testInbox) {
		for message, end := range map[string]string{
			"Which one?\n\n1. Keep it\n2. Drop it":         "Which one? 1. Keep it 2. Drop it",
			"Run this:\n```\nmake test\n```":               "make test ```",
			strings.Repeat("word ", 5000) + "and shall I?": "word and shall I?",
			strings.Repeat("語", 5000) + "end?":             "end?",
			"password:\n  hunter2hunter2":                  "password: " + secret.Masked,
		} {
			s.report(finished("a", message)).sees(end).seesNo("hunter2")
		}
		s.types("5").press(enter).sees("Nothing passes the filter").seesNo("has finished")
		s.press(esc).sees("has finished")
	})
}

func TestALongLastMessageCanBeReadToItsEndAndStaysText(t *testing.T) {
	withSessions(t, 0, func(s *testInbox) {
		var message strings.Builder
		for n := range 300 {
			fmt.Fprintf(&message, "Step %d is done.\n", n)
		}
		s.resize(80, 24).report(finished("a", message.String()+"\x1b]0;title\a"))
		s.types("5").sees("1 Inbox 2 History 3 Reviewers 4 Standing ● Agents", "prod", "Step 0 is")
		s.types("oG").sees("Step 299 is done.").press(esc).sees("1 of 1")
		require.NotContains(t, s.terminal.frame.Load().Content, "\x1b]0")
	})
}

func TestASessionThatHasGoneIsListedOnlyIfItHadATask(t *testing.T) {
	withSessions(t, 0, func(s *testInbox) {
		s.report(client.Session{ID: "a", State: client.SessionGone, Task: "Round the tax"})
		s.report(client.Session{ID: "b", State: client.SessionGone})
		s.types("5").sees("Round the tax", "1 of 1")
	})
}
