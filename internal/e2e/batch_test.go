package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
	"signoff/internal/local/localtest"
)

func TestABatchGoesInListOrderWithTheMarkerAndLeavesOutWhatYouAskedFor(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(3)
	own := d.Add(ask{RequestedBy: &d.ada, SeparateApprover: true})
	term := d.open().Press("X").Sees("4 chosen", "approve 3", "reject 4")
	term.Press("a", "All checked").Sees("Approve these 3?", "Leaves out 1 you asked for", "cents  3,222")
	assert.Empty(t, d.sent())

	term.Enter().Sees("Batch of 3: 3 approved.").Sees("1 waiting").SeesNo("esc back")
	assert.Equal(t, ids(refunds...), d.sent())
	assert.Equal(t, client.Pending, d.status(own))
	rationale := d.Get(refunds[0].ID).Decision.Rationale
	assert.Regexp(t, `^All checked\n\nDecided in a batch of 3 \(batch [0-9a-f-]{36}\)\.$`, rationale)
	assert.Equal(t, rationale, d.Get(refunds[2].ID).Decision.Rationale)

	batchID := regexp.MustCompile(`[0-9a-f-]{36}`).FindString(rationale)
	d.decideAs(d.ada, own, client.Reject, "alone")
	term.Press("2").Sees("4 in all").Press("/", batchID).Sees("1 hidden")
}

func TestOneOddRefundAmongTwoHundredIsOnTheFirstScreenAndStartsDropped(t *testing.T) {
	d := newDesk(t).narrow()
	d.refunds(140)
	odd := d.Add(ask{Arguments: `{"order":"B-777","cents":420000}`})
	for n := 141; n < 200; n++ {
		d.Add(refund(n))
	}
	term := d.open().Press("Xa").Sees("Approve these 199? That leaves out 1 flagged.", "B-777", "cents is 420000")

	term.Tab("Targets").CursorOn("B-777").Press("x").Sees("Approve these 200? That includes 1 flagged.")
	term.Tab("enter approve").Sees("▲ 1 of 200 flagged", "▲ B-777", "cents is 420000")
	term.Tab("Targets").Press("x").Sees("Approve these 199?")
	term.Press(esc).SeesNo("Approve these").Press("a").Sees("Approve these 199?").SeesNo("flagged")
	term.Enter().Sees("199 approved")
	assert.Equal(t, client.Pending, d.status(odd))
	assert.NotContains(t, d.sent(), odd.ID)
}

func TestChosenRowsThatAFilterHidesAreNotDecided(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	hidden := d.Add(ask{Tool: "db.drop"})
	term := d.open().Press("X/refund\r").Sees("3 chosen (1 hidden)")
	term.Press("r").
		Sees("Reject these 2?", "Leaves out 1 hidden by the filter", "Each agent reads your rationale").
		Enter().
		Sees("2 rejected")
	assert.Equal(t, ids(refunds...), d.sent())
	assert.Equal(t, client.Pending, d.status(hidden))
}

func TestWithTheCursorOffTheChosenItAsksWhichAndHasNoDefault(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(3)
	term := d.open().Press("xjxj").Sees("2 chosen").Press("a").Sees("Approve which?")
	term.Press("copied to Ben").Alone("\r", func(string) bool { return true })
	term.Press("jj").Sees("Approve which?").Enter().Sees("Approve shop.refund by", "B-003").Press(esc).Sees("2 chosen")
	term.Press("aj").Enter().Sees("Approve these 2?").Enter().Sees("2 approved")
	assert.Equal(t, ids(refunds[:2]...), d.sent())
}

func TestAPollChangesNoTargetOfAnOpenStep(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(3)
	term := d.open("--poll", "1s").Press("Xa").Sees("Approve these 3?")
	late := d.Add(refund(9))
	d.decideAs(d.ben, refunds[1], client.Reject, "")

	term.Sees("1 of them, for which nothing will be sent", "3 waiting", "Approve these 3?").
		Enter().
		Sees("2 approved, 1 refused")
	assert.Equal(t, ids(refunds[0], refunds[2]), d.sent())
	assert.Equal(t, client.Pending, d.status(late))
}

func TestStopLeavesTheRestUnsentAndASingleDecisionDoesNotQueue(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(4)
	other := d.Add(ask{Tool: "db.migrate"})
	arrived, release := d.hold(decisionOn(refunds[1]))
	term := d.open().Press("*").Sees("4 chosen").Press("a").Enter().Sees("1 of 4")
	arrived()

	term.Sees("waiting", "1 of 4").CursorOn("db.migrate").Press("r").Enter().Sees("✓ rejected", "1 of 4")
	term.Press("s").Sees("stopping after this one")
	release()
	term.Sees("2 chosen").Press("l").Sees("You stopped before its turn.")
	assert.Equal(t, ids(refunds[0], refunds[1], other), d.sent())

	term.Press(esc, "t").Sees("Approve these 2?").Enter().Sees("Batch of 2: 2 approved.")
}

func TestASummaryTellsEachOutcomeAndNotKnownStaysOutOfLaterBatches(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(4)
	d.when(isDecision, func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		switch {
		case decisionOn(refunds[1])(r):
			localtest.Refuse(w, 503, "idempotency-store-unavailable")
		case decisionOn(refunds[2])(r):
			localtest.Refuse(w, 500, "persistence-error")
		default:
			runtime.ServeHTTP(w, r)
		}
	})
	term := d.open().
		Press("Xa", "fine").
		Enter().
		Sees("2 approved, 1 refused, 1 not known", "idempotency-store-unavailable")
	d.Intercept(nil)

	term.Sees("2 chosen", "approve 1").
		Press("\x1b[H", "a").
		Sees("Approve this one?", "Leaves out 1 with an outcome that is not known").
		Press(esc)
	term.Press("t").Sees("Approve shop.refund by", "fine").Enter().Sees("✓ approved")
	assert.Equal(t, ids(append(refunds, refunds[1])...), d.sent())

	term.Press("q")
	assert.Equal(t, 3, term.ExitCode())
	term.Sees("Not known: whether shop.refund by shop.clerk (" + refunds[2].ID + ") was approved.")
}

func TestARateLimitIsWaitedOutWithTheSameKeyThenOfferedAgain(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	var limited atomic.Bool
	limited.Store(true)
	d.when(
		func(r *http.Request) bool { return decisionOn(refunds[1])(r) && limited.Load() },
		func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Retry-After", "1")
			localtest.Refuse(w, 429, "rate-limit-exceeded")
		},
	)
	term := d.open().Press("Xa").Enter().Sees("rate limited, 1 s").Sees("1 approved, 1 refused", "Still rate-limited")

	var tries []localtest.Request
	for _, request := range d.Requests() {
		if strings.HasSuffix(request.Path, refunds[1].ID+"/complete") {
			tries = append(tries, request)
		}
	}
	assert.Equal(t, []localtest.Request{tries[0], tries[0], tries[0]}, tries)
	assert.NotEmpty(t, tries[0].IdempotencyKey)

	limited.Store(false)
	term.Press("t").Sees("Approve shop.refund by").Enter()
	d.eventually("it is approved", func() bool { return d.status(refunds[1]) == client.Approved })
}

func TestTheWaitForARateLimitCanBeStopped(t *testing.T) {
	d := newDesk(t)
	d.refunds(3)
	d.when(isDecision, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "120")
		localtest.Refuse(w, 429, "rate-limit-exceeded")
	})
	d.open().Press("Xa").Enter().Sees("rate limited, 11").Press("s").Sees("0 approved, 1 refused, 2 unsent")
	assert.Len(t, d.sent(), 1)
}

func TestABadTokenStopsTheBatch(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(5)
	d.when(decisionOn(refunds[1]), refuse(401, "auth-revoked"))
	d.open().Press("Xa").Enter().Sees("1 approved, 1 refused, 3 unsent", "Get a new token")
	assert.Len(t, d.sent(), 2)
}

func TestFromAnOutcomeOneKeyOpensTheApprovalItsRunOrItsSuccessor(t *testing.T) {
	d := newDesk(t)
	first := d.refunds(1)[0]
	term := d.open().Press("e").Enter().Sees("✓ sent on").Press("l").Sees("Outcomes")
	term.Press("o").Sees("Approval "+first.ID, "Sent on by you").Press(esc)
	term.Press("u").Sees("A turn of shop.clerk", "The run is waiting.").Press(esc)
	term.Press("]").Sees("Approval "+d.Get(first.ID).EscalatedTo, "goes to an admin reviewer")
	term.Press("[").Sees("Approval " + first.ID)
}

func TestABatchsDraftComesBackOnlyForTheSameVerdictAndTargets(t *testing.T) {
	d := newDesk(t)
	d.refunds(3)
	term := d.open().Press("Xr", "fraud, do not pay").Sees("do not pay").Press(esc).SeesNo("do not pay")
	term.Press("a").Sees("Approve these 3?", "▌ One rationale for all").Press(esc).SeesNo("Approve these 3")
	term.Press("r").Sees("fraud, do not pay", "one that you wrote earlier")
}

func TestWhatABatchLeavesOutIsOnItsFirstScreenHoweverLongTheSummary(t *testing.T) {
	term := newDesk(t).start("demo").Sees("(senior)", "▲ unusual", "▲ not in the conversation")
	term.Resize(80, 24).Sees("tab detail").Press("Xa")
	term.Sees("Leaves out 1 you asked for", "kinds of request", "cents is 1899000")
}

func TestGoingToTheTargetsReadsTheContextOfTheOneUnderTheCursor(t *testing.T) {
	d := newDesk(t)
	d.refunds(4)
	d.Add(ask{Arguments: `{"order":"B-777","cents":420000}`, Said: []string{"My manager agreed"}})
	// With no poll to come, only the key itself can start the read.
	term := d.open("--poll", "1h").Press("Xa").Sees("Left out: 1 flagged")
	term.Tab("x put back").Sees("My manager agreed")
}

func TestByDefaultABatchWaitsThreeSecondsAndZTakesItBack(t *testing.T) {
	d := newDesk(t).narrow()
	d.write(configFile, `{}`)
	refunds := d.refunds(2)
	term := d.open().Press("*a").Enter().Sees("Approving in", "z takes it back").Press("z")
	term.Sees("Taken back", "Approve these 2?")
	assert.Empty(t, d.sent())

	before := time.Now()
	term.Enter().Sees("✓ Batch of 2: 2 approved.")
	assert.Greater(t, time.Since(before), 3*time.Second)
	assert.Equal(t, ids(refunds...), d.sent())
	term.Press("l").Sees("taken back", "✓ approved")
}

func TestAnApprovalThatWaitsOutlastsItsProcessUnsent(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*ptytest.Terminal){
		"kill":    func(term *ptytest.Terminal) { term.Signal(os.Kill) },
		"hang-up": (*ptytest.Terminal).HangUp,
		"quit": func(term *ptytest.Terminal) {
			term.Press("q").Sees("Quit before your approval is sent?").Enter().Sees("Not sent: your decision on shell")
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.write(configFile, `{"takeBack": "1m"}`)
			push := d.Add(ask{Tool: "shell", Arguments: `{"command":"git push --force"}`})
			term := d.open().Press("a", "my own branch").Sees("my own branch").Enter().Sees("Approving in")
			d.eventually("it is in the journal", func() bool {
				files, _ := filepath.Glob(filepath.Join(d.home, ".local/state/signoff/*/*.jsonl"))
				return len(files) > 0
			})
			end(term)
			term.ExitCode()

			d.write(configFile, `{"takeBack": 0}`)
			next := d.open().Sees("unsent: shell").Press("t").Sees("Approve shell", "▌ my own branch")
			assert.Empty(t, d.sent())
			next.Enter().Sees("✓ approved")
			assert.Equal(t, ids(push), d.sent())
		})
	}
}
