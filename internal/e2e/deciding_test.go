package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

func TestTheDemoTakesAllFourDecisionsAndTouchesNothingReal(t *testing.T) {
	d := newDesk(t)
	require.NoError(t, os.RemoveAll(filepath.Join(d.home, ".config")))
	term := d.open("demo").CursorOn("B-77")
	term.Press("a").Sees("Approve shop.refund by shop.clerk?").Enter().Sees("✓ approved", "The run continues.")
	term.Press("r", "No photo").Enter().Sees("✓ rejected", "The run was told no.")
	term.CursorOn("db.migrate").Press("e").Sees("on to an admin reviewer?").Enter().Sees("✓ sent on")
	term.Press("w").Enter().Sees("✓ withdrawn")
	term.Press("q")

	assert.Zero(t, term.ExitCode())
	assert.True(t, term.Restored())
	assert.Empty(t, d.Requests())
	files, err := os.ReadDir(d.home)
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestAllFourDecisionsOverHTTPWithOnlyTheTwoVariables(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(5)
	term := d.open().Sees("5 waiting", "Ada Okafor (senior)", strings.TrimPrefix(d.URL(), "http://"))

	term.Press("a", "Photo checked").Sees("Approve shop.refund by shop.clerk?").Enter().CursorOn("B-002")
	term.Press("r", "Ask for", ctrlJ, "a photo").Sees("The agent reads your rationale").Enter().CursorOn("B-003")
	term.Press("e").Sees("a new approval opens for a senior reviewer").Enter().CursorOn("B-004")
	term.Press("w").Sees("the run that waits on it fails").Enter().Sees("✓ withdrawn").CursorOn("B-005")

	assert.Equal(t, ids(refunds[:4]...), d.sent())
	for i, status := range []client.Status{
		client.Approved,
		client.Rejected,
		client.Escalated,
		client.Withdrawn,
		client.Pending,
	} {
		assert.Equal(t, status, d.status(refunds[i]))
	}
	assert.Equal(t, "Photo checked", d.Get(refunds[0].ID).Decision.Rationale)
	assert.Equal(t, "Ask for\na photo", d.Get(refunds[1].ID).Decision.Rationale)
	assert.NotContains(t, term.Output()+d.state(), d.ada.Token)
	assert.NotContains(t, d.state(), "B-001", "the journal holds no arguments")
}

func TestPastedTextAndLateRepliesConfirmNothing(t *testing.T) {
	for name, input := range map[string]string{
		"a bare paste on the list":   "a\r",
		"a paste of several lines":   "approve this\r\nand\tthat\r",
		"a bracketed paste":          "a\x1b[200~fine\r\n\r\x1b[201~",
		"Enter and then more":        "a\rmore",
		"a terminal's reply as keys": "11;rgb:aaaa/aaaa/aaaa\r",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.refunds(1)
			term := d.open().Press(input).Sees("esc leave")
			// The marker proves that all input before it has been handled.
			time.Sleep(ptytest.KeyPause)
			term.Press("MARK").Sees("MARK")
			assert.Empty(t, d.sent())
		})
	}
}

func TestAnIgnoredEnterSaysSoAndKeepsThePastedLines(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	term := d.open().Press("r").Sees("Reject shop.refund")
	term.Press("first\r\nsecond\tcolumn\rthird").Sees("did not count", "third")
	assert.Empty(t, d.sent())

	term.Enter().Sees("✓ rejected")
	assert.Equal(t, "first\nsecond    column\nthird", d.Get(refund.ID).Decision.Rationale)
}

func TestListKeysAreTextInAField(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(2)[0]
	term := d.open().Press("a").Sees("Approve shop.refund")
	term.Press("jq?x1/", "\x1b\r", "two", "\x1b[13;2u", "three").Sees("three").Enter().Sees("✓ approved")
	assert.Equal(t, "jq?x1/\ntwo\nthree", d.Get(refund.ID).Decision.Rationale)
}

func TestARationalePastTheLimitIsShownAndNeverCut(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	text := strings.Repeat("a line of words\n", 624) + "the very last one"
	term := d.open().Press("a").Sees("▌ Rationale (optional)").Paste(text).Sees("10001 of 10000: too long")
	term.Enter().Sees("1 character over the limit")
	assert.Empty(t, d.sent())

	term.Paste(strings.Repeat("x", 50_000)).Sees("far past the limit", "10001 of 10000")
	term.Press("\x7f").Sees("10000 of 10000").Enter().Sees("✓ approved")
	assert.Equal(t, text[:10_000], d.Get(refund.ID).Decision.Rationale)
}

func TestAStepSaysWhyItIsNotAvailable(t *testing.T) {
	d := newDesk(t)
	admin := d.Reviewer("Cy Admin", client.Admin)
	own := d.Add(ask{RequestedBy: &admin, SeparateApprover: true, Role: client.Admin})
	term := d.as(admin).open().Sees("you asked")

	term.Press("a").Sees("Approve shop.refund", "another reviewer has to approve it")
	time.Sleep(ptytest.KeyPause)
	term.Press("\r").Sees("Nothing was sent").Press(esc).SeesNo("Approve shop.refund")
	term.Press("e").Sees("No tier is above this one").Press(esc).SeesNo("No tier is above")
	assert.Empty(t, d.sent())

	term.Press("r").Enter().Sees("✓ rejected")
	assert.Equal(t, client.Rejected, d.status(own))
}

func TestTheNextApprovalIsUnderTheCursorBeforeTheAnswerComes(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	arrived, release := d.hold(decisionOn(refunds[0]))
	term := d.open().Press("a").Enter().CursorOn("B-002").Sees("sending")
	arrived()

	term.Press("k").CursorOn("B-001").Press("a").Sees("already on its way").Press(esc, "j").CursorOn("B-002")
	term.Press("r").Enter().Sees("✓ rejected")
	release()
	term.Sees("Nothing waits for you")
	assert.Equal(t, ids(refunds...), d.sent())
}

func TestAnApprovalThatLeavesUnderAnOpenStepKeepsTheTextAndSendsNothing(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	term := d.open("--poll", "1s").Press("a", "my careful words").Sees("my careful words")
	d.decideAs(d.ben, refunds[0], client.Reject, "")

	term.Sees("No longer waiting: rejected by Ben Ito. Nothing will be sent", "my careful words")
	time.Sleep(ptytest.KeyPause)
	term.Press("\r").Sees("Nothing was sent.")
	assert.Empty(t, d.sent())

	term.Press(esc).CursorOn("B-001").Press("j").CursorOn("B-002").SeesNo("refund  B-001")
	term.Press("a").Sees("▌ Rationale (optional)").Press(ctrlR).Sees("my careful words")
}

func TestOutcomesOfASingleDecision(t *testing.T) {
	answer := func(body string) func(http.ResponseWriter, *http.Request, http.Handler) {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = w.Write([]byte(body)) }
	}
	cut := func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }
	for name, scenario := range map[string]struct {
		fault  func(http.ResponseWriter, *http.Request, http.Handler)
		sees   []string
		status client.Status
	}{
		"refused before recording": {
			refuse(403, "insufficient-role"),
			[]string{"✗ refused", "insufficient-role"},
			client.Pending,
		},
		"a 4xx after recording": {
			recordThen(refuse(409, "waitpoint-error")),
			[]string{"approved", "but the run was not released"},
			client.Approved,
		},
		"a cut after recording":  {recordThen(cut), []string{"✓ approved", "No word came of its run"}, client.Approved},
		"a cut before recording": {cut, []string{"▲ not known", "could yet land"}, client.Pending},
		"a 500 before recording": {refuse(500, "persistence-error"), []string{"▲ not known"}, client.Pending},
		"a sign-in page with a 200": {
			answer("<html>Sign in</html>"),
			[]string{"▲ not known", "an HTML page"},
			client.Pending,
		},
		"a run that had ended first": {
			refuse(409, "run-already-terminal"),
			[]string{"✗ refused", "Its run had already ended"},
			client.Pending,
		},
		"a failed resume": {recordThen(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			fmt.Fprintf(w, `{"kind":"terminal","approval":{"id":%q,"status":"approved"},"decision":{},"waitpointResolved":true,
			"resume":{"kind":"failed","code":"tool-version-unresolvable","message":"gone"}}`, path.Base(path.Dir(r.URL.Path)))
		}),
			[]string{"approved", "the run failed to resume: gone (tool-version-unresolvable)"}, client.Approved},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			refund := d.refunds(1)[0]
			d.when(isDecision, scenario.fault)
			d.open().Press("a").Enter().Sees(scenario.sees...)
			assert.Equal(t, scenario.status, d.status(refund))
			assert.Len(t, d.sent(), 1)
		})
	}
}

func TestARefusalNamesTheRivalAndKeepsTheRationale(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	term := d.open().Press("a", "checked twice").Sees("checked twice")
	d.decideAs(d.ben, refunds[0], client.Reject, "")
	term.Enter().Sees("✗ refused", "rejected by Ben Ito").SeesNo("refund  B-001")

	term.Press("a").Enter().Sees("✓ approved", "1 earlier outcome to look at")
	term.Press("l").CursorOn("refused").Sees("checked twice")
}

func TestNotKnownIsSettledByALaterPoll(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	d.when(isDecision, refuse(504, "gateway-timeout"))
	term := d.open("--poll", "1s").Press("a").Enter().Sees("▲ not known")

	d.decideAs(d.ada, refund, client.Approve, "")
	term.Sees("✓ approved").SeesNo("not known")
	assert.Len(t, d.sent(), 1)
}

func TestNotKnownIsDecidedAgainOnlyAfterAFreshReadAndAWarning(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	d.when(isDecision, refuse(500, "internal-server-error"))
	term := d.open().Press("a", "first try").Enter().Sees("▲ not known")

	arrived, release := d.hold(func(r *http.Request) bool { return filepath.Base(r.URL.Path) == refund.ID })
	term.Press("a").Sees("has to be read afresh first", "first try")
	arrived()
	release()
	term.Sees("may have landed, or may yet").Enter().Sees("✓ approved")
	assert.Equal(t, "first try", d.Get(refund.ID).Decision.Rationale)
	assert.Len(t, d.sent(), 2)
}

func TestASlowResumeShowsAsRecordedAndQuittingAsksFirst(t *testing.T) {
	d := newDesk(t)
	d.refunds(1)
	resumed := make(chan struct{})
	d.when(isDecision, func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		recorded := httptest.NewRecorder()
		runtime.ServeHTTP(recorded, r)
		select {
		case <-resumed:
			_, _ = recorded.Body.WriteTo(w)
		case <-r.Context().Done():
		}
	})
	term := d.open().Press("a").Enter().Sees("✓ approved", "the run is resuming")
	term.Press("q").Sees("Quit while a decision is in flight?").Press(esc).SeesNo("Quit while")
	close(resumed)
	term.Sees("The run continues.").Press("q")
	assert.Zero(t, term.ExitCode())
}

func TestAQuestionIsAnsweredYesOrNoAndNeverInABatch(t *testing.T) {
	d := newDesk(t)
	question := d.Add(
		ask{
			Kind:        client.KindQuestion,
			Agent:       "ops.bot",
			Description: "Drop the old index?",
			Arguments:   `{"index":"carts_v1"}`,
		},
	)
	d.refunds(2)
	term := d.open().Sees("ops.bot has a question", "Drop the old index?", "carts_v1")
	term.Press("x").Sees("answered on its own").Press("X").Sees("2 chosen").Press(esc).SeesNo("chosen")
	term.Press("a").Sees("enter yes, go ahead").Press(esc).SeesNo("go ahead")
	term.Press("r", "Not before Monday").Sees("no, stop").Enter().Sees("✓ rejected")
	assert.Equal(t, "Not before Monday", d.Get(question.ID).Decision.Rationale)
}

func TestARationaleTypedWithoutTheFocusCannotTurnARejectionIntoAnApproval(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	term := d.open().Press("r").Sees("Reject shop.refund").Tab("tab rationale")
	term.Press("\r").Sees("Enter records from the rationale").Press("not a").Sees("A step is still open")
	term.Press("llowed, 1 q").Alone("\r", func(string) bool { return true }).Press(esc).Sees("Reject shop.refund")
	assert.Empty(t, d.sent())

	term.Tab("enter reject").Enter().Sees("✓ rejected")
	assert.Equal(t, client.Rejected, d.status(refund))
}

func TestTextThatOneKeyReplacesOrWipesCanBeRecalled(t *testing.T) {
	d := newDesk(t)
	d.refunds(2)
	term := d.open().Press("a", "sent before").Enter().Sees("✓ approved")
	term.Press(down, "a", "the words that matter most").
		Sees("matter most").
		Press(ctrlR).
		Sees("sent before").
		Press("!").
		Sees("sent before!")
	term.Press(ctrlR).
		Sees("the words that matter most").
		Press(", and more").
		Sees("and more").
		Press(ctrlU).
		Sees("(optional)")
	d.eventually("both are on disk", func() bool {
		return strings.Contains(d.state(), "matter most, and more") && strings.Contains(d.state(), "sent before!")
	})
}

func TestAnAttemptThatALaterOneReplacedIsNotShownAsASecondApproval(t *testing.T) {
	d := newDesk(t)
	d.refunds(1)
	d.when(isDecision, refuse(500, "internal-server-error"))
	term := d.open("--poll", "1s").Press("a", "first").Enter().Sees("▲ not known")
	d.Intercept(nil)
	term.Press(down, "a").Sees("or may yet").Press(" and second").Enter().Sees("✓ approved")
	screen := term.Press("l").Sees("Another attempt of yours was recorded").Screen()
	assert.Equal(t, 1, strings.Count(screen, "✓ approved "))
}

func TestAnOutcomeWhoseApprovalIsOutOfReachStopsAskingForAttention(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	d.when(isDecision, refuse(500, "internal-server-error"))
	assert.Equal(t, 3, d.run("decide", "approve", "-y", refund.ID).code)
	d.decideAs(d.ben, refund, client.Reject, "")
	d.when(func(r *http.Request) bool { return filepath.Base(r.URL.Path) == refund.ID }, refuse(404, "approval-not-found"))
	assert.Zero(t, d.open().Press("l").Sees("You can no longer read it").Press("q").ExitCode())

	d.Intercept(nil)
	d.open().Press("l").Sees("rejected by Ben Ito")
}

func TestWaitingAtTheQuitPromptQuitsDespiteAnEarlierRefusal(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	d.when(isDecision, refuse(403, "insufficient-role"))
	term := d.open().Press("a").Enter().Sees("✗ refused").CursorOn("B-002")
	_, release := d.hold(decisionOn(refunds[1]))
	term.Press("a").Enter().Sees("sending").Press("q").Sees("Quit while")
	release()
	assert.Zero(t, term.ExitCode())
	assert.Equal(t, client.Approved, d.status(refunds[1]))
}
