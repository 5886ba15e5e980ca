package e2e

import (
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
	"signoff/internal/local/localtest"
)

const listPath = "/v1/approvals$"

func (d *desk) morePolls(count int) {
	d.t.Helper()
	want := d.count(listPath) + count
	d.eventually("more polls come", func() bool { return d.count(listPath) >= want })
}

func TestTheInboxShowsWhatWaitsOldestFirst(t *testing.T) {
	d := newDesk(t)
	d.Add(
		ask{
			Tool:       "db.migrate",
			Agent:      "ops.dba",
			Project:    "Platform",
			Role:       client.Senior,
			AssignedTo: &d.ben,
			Age:        time.Hour,
		},
	)
	d.Add(ask{Arguments: `{"order":"B-77"}`, AssignedTo: &d.ada, Age: 3*time.Hour + time.Minute, Deadline: 24 * time.Hour})
	d.Add(ask{Kind: client.KindSessionGate, Agent: "desk.chat", Said: []string{"Hello", "Hi", "Close my account"}})
	d.Add(ask{Kind: client.KindMemoryFact, Description: "Orders to Norway take longer"})
	d.Add(ask{Kind: "acme:custom-wait", Title: "Open the vault", SubjectRef: `{"door":7}`})
	d.Add(ask{Tool: "too.high", Role: client.Admin})

	term := d.open().Sees("5 waiting, the oldest for 3 h · 1 is yours",
		"shop.refund shop.clerk · Support 3 h", "B-77  yours", "ops.dba · Platform", "senior  assigned", "door 7")
	term.CursorOn("B-77").SeesNo("goes to").Press("o").Sees("goes to a senior reviewer in 20 h").Press(esc)
	term.CursorOn("B-77").Press("j").CursorOn("db.migrate").Press("o").Sees("goes to an admin reviewer").Press(esc)
	term.CursorOn("db.migrate")
	term.Press("j").CursorOn("Next turn of desk.chat").Sees("The message that waits", "Close my account")
	term.Press("j").CursorOn("Orders to Norway").Press("a").Sees("The fact is kept")
	assert.NotContains(t, term.Screen(), "too.high")
	assert.Equal(t, "(5) signoff", term.WindowTitle())
}

func TestASteadyPollIsOneRequest(t *testing.T) {
	d := newDesk(t)
	d.describedRefunds(1)
	// These fill the page. They have no conversation, of which Kindgi is asked for a few more every 15 seconds.
	for range client.PageSize - 1 {
		d.Add(ask{Kind: client.KindPromotion})
	}
	d.open("--poll", "1s").Sees(describesRefund)
	d.morePolls(1)
	before := len(d.Requests())
	d.morePolls(2)
	for _, request := range d.Requests()[before:] {
		assert.Equal(t, "/v1/approvals", request.Path)
		assert.Equal(t, "desc", request.Query.Get("order"))
		assert.Empty(t, request.Query.Get("cursor"))
	}
}

func TestItReadsAgainOnRequestAndOnFocus(t *testing.T) {
	d := newDesk(t)
	term := d.open("--poll", "1h").Sees("Nothing waits for you")
	d.Add(refund(1))
	term.Press("R").Sees("1 waiting")

	// Coming back reads again at most once a second, so the person keeps coming back.
	d.Add(refund(2))
	d.eventually("focus brings a read", func() bool { return ptytest.Shows(term.Press(focusIn).Screen(), "2 waiting") })
}

func TestItReadsAgainAfterASuspendAndNeverSuspendsWithoutAShell(t *testing.T) {
	d := newDesk(t)
	d.open().Press(ctrlZ).Sees("There is no shell to suspend to.")

	shell := ptytest.Start(t, d.command(need(t, "bash"), "--norc", "-i"), d.Options)
	shell.Press(binary + " --poll 1h\r").Sees("Nothing waits for you").Press(ctrlZ).Sees("Stopped")
	assert.Greater(t, strings.LastIndex(shell.Output(), "?1049l"), strings.LastIndex(shell.Output(), "?1049h"))
	d.Add(refund(1))
	shell.Press("fg\r").Sees("1 waiting").Press("q").SeesNo("1 waiting")
}

func TestTheCursorFollowsItsApprovalAndADepartureSaysWhy(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(4)
	term := d.open("--poll", "1s").Press("jj").CursorOn("B-003")

	d.decideAs(d.ben, refunds[0], client.Approve, "")
	term.Sees("No longer waiting: shop.refund B-001 (approved by Ben Ito).").
		SeesNo("refund  B-001").
		CursorOn("B-003")

	d.CancelRun(refunds[2].Provenance.RunID)
	term.Sees("No longer waiting: withdrawn", "its run was cancelled", "2 waiting").CursorOn("B-003")
	term.Press("a").Sees("Nothing will be sent").Press(esc, "j").CursorOn("B-004").SeesNo("refund  B-003")
}

func TestTwoHundredLeavingAtOnceCostFewReads(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(201)
	term := d.open("--poll", "1h").Sees("201 waiting")
	for _, refund := range refunds[:200] {
		d.decideAs(d.ben, refund, client.Approve, "")
	}
	term.Press("R").Sees("1 waiting", "No longer waiting: 200 approvals")
	reads := 0
	for _, refund := range refunds {
		reads += d.count(refund.ID)
	}
	assert.LessOrEqual(t, reads, 3)
}

func TestAnOldPollDoesNotBringBackADecidedRow(t *testing.T) {
	d := newDesk(t)
	d.refunds(2)
	term := d.open("--poll", "1h")
	read, answer := make(chan struct{}), make(chan struct{})
	delay := sync.OnceFunc(func() {
		close(read)
		<-answer
	})
	d.Add(ask{Tool: "proof.of.poll"})
	d.when(isOpenList, func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		runtime.ServeHTTP(delayedWriter{w, delay}, r)
	})
	term.Press("R")
	<-read
	term.Press("a").Enter().Sees("✓ approved").SeesNo("refund  B-001")
	close(answer)
	assert.NotContains(t, term.Sees("proof.of.poll").Screen(), "refund  B-001")
}

type delayedWriter struct {
	http.ResponseWriter
	beforeWrite func()
}

func (w delayedWriter) Write(data []byte) (int, error) {
	w.beforeWrite()
	return w.ResponseWriter.Write(data)
}

func TestPastTheLimitItHoldsTheOldestYoursAndTheNewestAndFiltersOnTheServer(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(150)
	d.Add(ask{Tool: "mine.inthemiddle", AssignedTo: &d.ada})
	d.Add(ask{Tool: "other.project", Project: "Platform"})
	for n := 151; n <= 300; n++ {
		d.Add(refund(n))
	}
	term := d.open("--limit", "100").
		Sees("201+ waiting", "1 is yours", "lists the 100 oldest, all of yours and the newest")
	term.Press("G").
		CursorOn("B-300").
		Press("g/B-120").
		Sees("covers only the 201 that are listed", "Nothing passes").
		Press(esc)

	d.decideAs(d.ben, refunds[0], client.Approve, "")
	term.Press("R").Sees("approved by Ben Ito")
	term.Press("f", "platform").Sees("1 of 1").Enter().Sees("other.project", "the runtime gave all that pass this filter")
	term.Press("m").Sees("301 waiting").SeesNo("More wait")
}

func TestAFailedPageProvesNoDeparture(t *testing.T) {
	d := newDesk(t)
	d.refunds(250)
	term := d.open("--poll", "1h").Sees("250 waiting")
	d.when(func(r *http.Request) bool { return r.URL.Query().Has("cursor") }, refuse(500, "persistence-error"))
	screen := term.Press("R").Sees("Stale: last read", "persistence-error", "250 waiting").Screen()
	assert.NotContains(t, screen, "No longer waiting")
}

func TestAnOutageKeepsTheListAndRecoversByItself(t *testing.T) {
	d := newDesk(t)
	d.refunds(1)
	term := d.open("--poll", "1s")
	assert.NotContains(t, term.Screen(), "last read")
	d.Intercept(refuse(503, "authz-backend-unavailable"))
	term.Sees("Stale: last read <1 m ago", "B-001")
	assert.Equal(t, "(?) signoff", term.WindowTitle())
	d.Intercept(nil)
	term.SeesNo("Stale")
}

func TestRetryAfterHoldsBackEveryRead(t *testing.T) {
	d := newDesk(t)
	d.describedRefunds(3)
	term := d.open("--poll", "1s").Sees(describesRefund)
	d.eventually("only polls are left", func() bool {
		requests := d.Requests()
		notAPoll := func(r localtest.Request) bool { return !strings.Contains(r.Query.Get("status"), "pending") }
		return !slices.ContainsFunc(requests[len(requests)-2:], notAPoll)
	})
	var limitedAt, nextAt atomic.Pointer[time.Time]
	d.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		if isOpenList(r) && limitedAt.CompareAndSwap(nil, new(time.Now())) {
			w.Header().Set("Retry-After", "3")
			localtest.Refuse(w, 429, "rate-limit-exceeded")
			return
		}
		nextAt.CompareAndSwap(nil, new(time.Now()))
		runtime.ServeHTTP(w, r)
	})
	term.Sees("rate limit is reached").Press("R", "j").SeesNo("rate limit is reached")
	assert.False(t, nextAt.Load().Before(limitedAt.Load().Add(3*time.Second)))
}

func TestEachFailureToConnectNamesItsCauseAndTheNextStep(t *testing.T) {
	for name, scenario := range map[string]struct {
		arrange func(*desk)
		sees    []string
	}{
		"a bad token": {
			func(d *desk) { d.setenv("KINDGI_API_TOKEN=kgi_ak_wrong") },
			[]string{"not accepted", "get a new one", "comes from KINDGI_API_TOKEN"},
		},
		"an expired token": {
			func(d *desk) { d.Intercept(refuse(401, "auth-expired")) },
			[]string{"has expired", "Get a new one"},
		},
		"not a reviewer": {
			func(d *desk) { d.as(d.Person("Vic Viewer", "", false)) },
			[]string{"put you on the reviewer roster", "tenant admin"},
		},
		"a dead port": {func(d *desk) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			require.NoError(d.t, err)
			d.setenv("KINDGI_API_URL=http://" + listener.Addr().String())
			require.NoError(d.t, listener.Close())
		}, []string{"cannot be reached", "connection refused", "Check the address"}},
		"an HTML answer": {func(d *desk) {
			d.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
				_, _ = w.Write([]byte("<!doctype html>"))
			})
		}, []string{"not the approvals API", "an HTML page", "Check that the address"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t).narrow()
			scenario.arrange(d)
			screen := d.start().Sees(scenario.sees...).Sees("What waits is not known").Screen()
			assert.NotContains(t, screen, "Nothing waits")
			assert.Equal(t, 1, d.run("list").code)
		})
	}
}

func TestATenantAdminReadsButCannotDecideOffTheRosterOrAboveTheirTier(t *testing.T) {
	d := newDesk(t)
	d.refunds(1)
	d.Add(ask{Tool: "db.drop", Role: client.Admin})

	term := d.as(d.Person("Tia Admin", "", true)).
		open().
		Sees("Read-only: you are a tenant admin but not on the reviewer roster", "db.drop")
	term.Press("a").Sees("Approve shop.refund").SeesNo("enter approve")

	term = d.as(d.Person("Sam Admin", client.Standard, true)).open("--tier", "admin", "--poll", "1s").CursorOn("db.drop")
	term.Press("r").
		Sees("it needs an admin reviewer, and you are standard").
		Press(esc, esc).
		Sees("B-001").
		Press("g").
		SeesNo("db.drop")
	assert.NotContains(t, term.Screen(), "No longer waiting")
}

func TestRowsComeBeforeTheIdentityButNoDecisionDoes(t *testing.T) {
	d := newDesk(t)
	d.refunds(250)
	_, release := d.hold(func(r *http.Request) bool { return !isList(r) || r.URL.Query().Get("order") == "desc" })
	term := d.start().CursorOn("B-001").Sees("100+ waiting")
	term.Press("a", "typed ahead").Sees("has not said who you are yet", "typed ahead")
	release()
	term.Sees("250 waiting").Enter().Sees("✓ approved")
}

func TestANewApprovalRingsOnceWithoutItsArgumentsAndIsMarkedUntilSeen(t *testing.T) {
	d := newDesk(t)
	d.refunds(1)
	term, quiet := d.open("--poll", "1h"), d.open("--poll", "1h", "--quiet")
	d.Add(refund(2))
	d.Add(refund(3))
	term.Press("R").Sees("● new").Wrote("\x1b]9;signoff: 2 new approvals on 127.0.0.1")
	term.Press("jj").CursorOn("B-003").SeesNo("● new")

	d.Add(refund(4))
	term.Press("R").Sees("4 waiting").Press("b").Sees("notifications are off")
	assert.Equal(t, 1, strings.Count(term.Output(), "\x1b]9;"))
	assert.NotContains(t, quiet.Press("R").Sees("4 waiting").Press("j").CursorOn("B-002").Output(), "\x1b]9;")
}

func TestOneOfYoursNearItsDeadlineRings(t *testing.T) {
	d := newDesk(t)
	d.Add(ask{AssignedTo: &d.ada, Deadline: 10 * time.Minute})
	d.open().Sees("9 m left").Wrote("1 approval of yours near a deadline")
}

func TestARosterThatFailedOnceIsReadAgain(t *testing.T) {
	d := newDesk(t)
	d.Add(ask{AssignedTo: &d.ada})
	d.when(
		func(r *http.Request) bool { return !isList(r) && !strings.HasSuffix(r.URL.Path, "whoami") },
		refuse(500, "persistence-error"),
	)
	term := d.open("--poll", "1s").Sees("cannot tell yet which are yours")
	d.Intercept(nil)
	term.Sees("1 is yours", "Support").SeesNo("cannot tell")
}

func TestAPauseThatAnotherReadWasAskedForIsSaid(t *testing.T) {
	d := newDesk(t)
	d.refunds(1)
	d.when(
		func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/runs/") },
		func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Retry-After", "120")
			localtest.Refuse(w, 429, "rate-limit-exceeded")
		},
	)
	d.open("--poll", "1s").Sees("asked for a pause until")
}
