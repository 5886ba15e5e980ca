package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

func TestTheDemoTakesAllFourDecisionsAndTouchesNothingReal(t *testing.T) {
	d := newDesk(t)
	term := d.open("demo").cursorOn("B-77")
	term.press("a").sees("Approve shop.refund by shop.clerk?").enter().sees("✓ approved", "The run continues.")
	term.press("r", "No photo").enter().sees("✓ rejected", "The run was told no.")
	term.cursorOn("db.migrate").press("e").sees("on to an admin reviewer?").enter().sees("✓ sent on")
	term.press("w").enter().sees("✓ withdrawn")
	term.press("q")

	assert.Zero(t, term.exitCode())
	assert.True(t, term.restored())
	assert.Empty(t, d.Requests())
	files, err := os.ReadDir(d.home)
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestAllFourDecisionsOverHTTPWithOnlyTheTwoVariables(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(5)
	term := d.open().sees("5 waiting", "Ada Okafor (senior)", strings.TrimPrefix(d.URL(), "http://"))

	term.press("a", "Photo checked").sees("The tool runs with these arguments.").enter().cursorOn("B-002")
	term.press("r", "Ask for", ctrlJ, "a photo").sees("The agent reads your rationale").enter().cursorOn("B-003")
	term.press("e").sees("a new approval opens for a senior reviewer").enter().cursorOn("B-004")
	term.press("w").sees("the run that waits on it fails").enter().sees("✓ withdrawn").cursorOn("B-005")

	assert.Equal(t, ids(refunds[:4]...), d.sent())
	for i, status := range []client.Status{client.Approved, client.Rejected, client.Escalated, client.Withdrawn, client.Pending} {
		assert.Equal(t, status, d.status(refunds[i]))
	}
	assert.Equal(t, "Photo checked", d.Get(refunds[0].ID).Decision.Rationale)
	assert.Equal(t, "Ask for\na photo", d.Get(refunds[1].ID).Decision.Rationale)
	assert.NotContains(t, term.output()+d.state(), d.ada.Token)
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
			term := d.open().press(input).sees("of 10000")
			// The marker proves that all input before it has been handled.
			time.Sleep(personsPause)
			term.press("MARK").sees("MARK")
			assert.Empty(t, d.sent())
		})
	}
}

func TestAnIgnoredEnterSaysSoAndKeepsThePastedLines(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	term := d.open().press("r").sees("Reject shop.refund")
	term.press("first\r\nsecond\tcolumn\rthird").sees("did not count", "third")
	assert.Empty(t, d.sent())

	term.enter().sees("✓ rejected")
	assert.Equal(t, "first\nsecond    column\nthird", d.Get(refund.ID).Decision.Rationale)
}

func TestListKeysAreTextInAField(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(2)[0]
	term := d.open().press("a").sees("Approve shop.refund")
	term.press("jq?x1/", "\x1b\r", "two", "\x1b[13;2u", "three").sees("three").enter().sees("✓ approved")
	assert.Equal(t, "jq?x1/\ntwo\nthree", d.Get(refund.ID).Decision.Rationale)
}

func TestARationalePastTheLimitIsShownAndNeverCut(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	text := strings.Repeat("a line of words\n", 624) + "the very last one"
	term := d.open().press("a").sees("0 of 10000").paste(text).sees("10001 of 10000: too long")
	term.enter().sees("1 character over the limit")
	assert.Empty(t, d.sent())

	term.paste(strings.Repeat("x", 50_000)).sees("far past the limit", "10001 of 10000")
	term.press("\x7f").sees("10000 of 10000").enter().sees("✓ approved")
	assert.Equal(t, text[:10_000], d.Get(refund.ID).Decision.Rationale)
}

func TestAStepSaysWhyItIsNotAvailable(t *testing.T) {
	d := newDesk(t)
	admin := d.Reviewer("Cy Admin", client.Admin)
	own := d.Add(ask{RequestedBy: &admin, SeparateApprover: true, Role: client.Admin})
	term := d.as(admin).open().sees("you asked")

	term.press("a").sees("Approve shop.refund", "another reviewer has to approve it")
	time.Sleep(personsPause)
	term.press("\r").sees("Nothing was sent").press(esc).seesNo("Approve shop.refund")
	term.press("e").sees("No tier is above this one").press(esc).seesNo("No tier is above")
	assert.Empty(t, d.sent())

	term.press("r").enter().sees("✓ rejected")
	assert.Equal(t, client.Rejected, d.status(own))
}

func TestTheNextApprovalIsUnderTheCursorBeforeTheAnswerComes(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	arrived, release := d.hold(decisionOn(refunds[0]))
	term := d.open().press("a").enter().cursorOn("B-002").sees("sending")
	arrived()

	term.press("k").cursorOn("B-001").press("a").sees("already on its way").press(esc, "j").cursorOn("B-002")
	term.press("r").enter().sees("✓ rejected")
	release()
	term.sees("Nothing waits for you")
	assert.Equal(t, ids(refunds...), d.sent())
}

func TestAnApprovalThatLeavesUnderAnOpenStepKeepsTheTextAndSendsNothing(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	term := d.open("--poll", "1s").press("a", "my careful words").sees("my careful words")
	d.decideAs(d.ben, refunds[0], client.Reject, "")

	term.sees("No longer waiting: rejected by Ben Ito. Nothing will be sent", "my careful words")
	time.Sleep(personsPause)
	term.press("\r").sees("Nothing was sent.")
	assert.Empty(t, d.sent())

	term.press(esc).cursorOn("B-001").press("j").cursorOn("B-002").seesNo("B-001")
	term.press("a").sees("0 of 10000").press(ctrlR).sees("my careful words")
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
		"refused before recording":   {refuse(403, "insufficient-role"), []string{"✗ refused", "insufficient-role"}, client.Pending},
		"a 4xx after recording":      {recordThen(refuse(409, "waitpoint-error")), []string{"approved", "but the run was not released"}, client.Approved},
		"a cut after recording":      {recordThen(cut), []string{"✓ approved", "No word came of its run"}, client.Approved},
		"a cut before recording":     {cut, []string{"▲ not known", "could yet land"}, client.Pending},
		"a 500 before recording":     {refuse(500, "persistence-error"), []string{"▲ not known"}, client.Pending},
		"a sign-in page with a 200":  {answer("<html>Sign in</html>"), []string{"▲ not known", "an HTML page"}, client.Pending},
		"a run that had ended first": {refuse(409, "run-already-terminal"), []string{"✗ refused", "Its run had already ended"}, client.Pending},
		"a failed resume": {recordThen(answer(`{"kind":"terminal","approval":{"id":"x","status":"approved"},"decision":{},"waitpointResolved":true,
			"resume":{"kind":"failed","code":"tool-version-unresolvable","message":"gone"}}`)),
			[]string{"approved", "the run failed to resume: gone (tool-version-unresolvable)"}, client.Approved},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			refund := d.refunds(1)[0]
			d.when(isDecision, scenario.fault)
			d.open().press("a").enter().sees(scenario.sees...)
			assert.Equal(t, scenario.status, d.status(refund))
			assert.Len(t, d.sent(), 1)
		})
	}
}

func TestARefusalNamesTheRivalAndKeepsTheRationale(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	term := d.open().press("a", "checked twice").sees("checked twice")
	d.decideAs(d.ben, refunds[0], client.Reject, "")
	term.enter().sees("✗ refused", "rejected by Ben Ito").seesNo("B-001")

	term.press("a").enter().sees("✓ approved", "1 earlier outcome to look at")
	term.press("l").cursorOn("refused").sees("checked twice")
}

func TestNotKnownIsSettledByALaterPoll(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	d.when(isDecision, refuse(504, "gateway-timeout"))
	term := d.open("--poll", "1s").press("a").enter().sees("▲ not known")

	d.decideAs(d.ada, refund, client.Approve, "")
	term.sees("✓ approved").seesNo("not known")
	assert.Len(t, d.sent(), 1)
}

func TestNotKnownIsDecidedAgainOnlyAfterAFreshReadAndAWarning(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	d.when(isDecision, refuse(500, "internal-server-error"))
	term := d.open().press("a", "first try").enter().sees("▲ not known")

	arrived, release := d.hold(func(r *http.Request) bool { return filepath.Base(r.URL.Path) == refund.ID })
	term.press("a").sees("has to be read afresh first", "first try")
	arrived()
	release()
	term.sees("may have landed, or may yet").enter().sees("✓ approved")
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
	term := d.open().press("a").enter().sees("✓ approved", "the run is resuming")
	term.press("q").sees("Quit while a decision is in flight?").press(esc).seesNo("Quit while")
	close(resumed)
	term.sees("The run continues.").press("q")
	assert.Zero(t, term.exitCode())
}

func TestAQuestionIsAnsweredYesOrNoAndNeverInABatch(t *testing.T) {
	d := newDesk(t)
	question := d.Add(ask{Kind: client.KindQuestion, Agent: "ops.bot", Description: "Drop the old index?", Arguments: `{"index":"carts_v1"}`})
	d.refunds(2)
	term := d.open().sees("ops.bot has a question", "Drop the old index?", "carts_v1")
	term.press("x").sees("answered on its own").press("X").sees("2 chosen").press(esc).seesNo("chosen")
	term.press("a").sees("enter yes, go ahead").press(esc).seesNo("go ahead")
	term.press("r", "Not before Monday").sees("no, stop").enter().sees("✓ rejected")
	assert.Equal(t, "Not before Monday", d.Get(question.ID).Decision.Rationale)
}

func TestARationaleTypedWithoutTheFocusCannotTurnARejectionIntoAnApproval(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	term := d.open().press("r").sees("Reject shop.refund").tab("tab rationale")
	term.press("\r").sees("Enter records from the rationale").press("not a").sees("A step is still open")
	term.press("llowed, 1 q").alone("\r", func(string) bool { return true }).press(esc).sees("Reject shop.refund")
	assert.Empty(t, d.sent())

	term.tab("enter reject").enter().sees("✓ rejected")
	assert.Equal(t, client.Rejected, d.status(refund))
}

func TestTextThatOneKeyReplacesOrWipesCanBeRecalled(t *testing.T) {
	d := newDesk(t)
	d.refunds(2)
	term := d.open().press("a", "sent before").enter().sees("✓ approved")
	term.press("a", "the words that matter most").sees("matter most").press(ctrlR).sees("sent before").press("!").sees("sent before!")
	term.press(ctrlR).sees("the words that matter most").press(", and more").sees("and more").press(ctrlU).sees("0 of 10000")
	d.eventually("both are on disk", func() bool {
		return strings.Contains(d.state(), "matter most, and more") && strings.Contains(d.state(), "sent before!")
	})
}

func TestAnAttemptThatALaterOneReplacedIsNotShownAsASecondApproval(t *testing.T) {
	d := newDesk(t)
	d.refunds(1)
	d.when(isDecision, refuse(500, "internal-server-error"))
	term := d.open("--poll", "1s").press("a", "first").enter().sees("▲ not known")
	d.Intercept(nil)
	term.press("a").sees("or may yet").press(" and second").enter().sees("✓ approved")
	screen := term.press("l").sees("Another attempt of yours was recorded").screen()
	assert.Equal(t, 1, strings.Count(screen, "✓ approved "))
}

func TestAnOutcomeWhoseApprovalIsOutOfReachStopsAskingForAttention(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	d.when(isDecision, refuse(500, "internal-server-error"))
	assert.Equal(t, 3, d.run("decide", "approve", "-y", refund.ID).code)
	d.decideAs(d.ben, refund, client.Reject, "")
	d.when(func(r *http.Request) bool { return filepath.Base(r.URL.Path) == refund.ID }, refuse(404, "approval-not-found"))
	assert.Zero(t, d.open().press("l").sees("You can no longer read it").press("q").exitCode())

	d.Intercept(nil)
	d.open().press("l").sees("rejected by Ben Ito")
}

func TestWaitingAtTheQuitPromptQuitsDespiteAnEarlierRefusal(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	d.when(isDecision, refuse(403, "insufficient-role"))
	term := d.open().press("a").enter().sees("✗ refused").cursorOn("B-002")
	_, release := d.hold(decisionOn(refunds[1]))
	term.press("a").enter().sees("sending").press("q").sees("Quit while")
	release()
	assert.Zero(t, term.exitCode())
	assert.Equal(t, client.Approved, d.status(refunds[1]))
}
