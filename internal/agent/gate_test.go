package agent_test

import (
	"context"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/local/localtest"
	"signoff/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Run(m) }

type desk struct {
	t     *testing.T
	world *localtest.World
	gate  *agent.Gate
	ada   *client.Client
}

// newDesk asks in process, so that a test can run on synctest's clock.
func newDesk(t *testing.T) desk {
	world := localtest.New(t)
	api := client.New("http://runtime.test", world.Agent("bot").Token, client.InProcess(world.Handler()))
	return deskWith(t, world, api)
}

func deskWith(t *testing.T, world *localtest.World, api *client.Client) desk {
	gate := agent.NewGate(agent.Settings{API: api, Log: func(string) {}})
	t.Cleanup(gate.Close)
	return desk{t, world, gate, world.Client(world.Reviewer("Ada", client.Admin))}
}

// ask is a front that acts on the answer as soon as it comes.
func (d desk) ask(ctx context.Context, draft client.NewRequest) *agent.Ticket {
	ticket := d.gate.Open(ctx, draft)
	ticket.Wait(ctx)
	ticket.Take(ctx)
	return ticket
}

// approveAll returns how many approvals waited.
func (d desk) approveAll() int {
	page, err := d.ada.Approvals(client.Query{Statuses: client.OpenStatuses}).Next(d.t.Context())
	require.NoError(d.t, err)
	for _, approval := range page.Data {
		_, err := d.ada.Complete(d.t.Context(), approval.ID, client.Deciding{Verdict: client.Approve}, "")
		require.NoError(d.t, err)
	}
	return len(page.Data)
}

// approveJustBeforeTheCancel loses the asker's race with a reviewer, every time.
func (d desk) approveJustBeforeTheCancel(onFollow func()) {
	d.world.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/cancel") {
			d.approveAll()
		} else if r.Method == http.MethodGet {
			onFollow()
		}
		runtime.ServeHTTP(w, r)
	})
}

func TestALostAnswerDoesNotAskTwice(t *testing.T) {
	world := localtest.New(t)
	d := deskWith(t, world, client.New(world.URL(), world.Agent("bot").Token, nil))
	var calls atomic.Int64
	waited := make(chan int, 1)
	approve := sync.OnceFunc(func() { waited <- d.approveAll() })
	d.world.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		if calls.Add(1) == 1 {
			runtime.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		} else if r.Method == http.MethodGet {
			go approve()
		}
		runtime.ServeHTTP(w, r)
	})
	ticket := d.ask(t.Context(), client.NewRequest{Question: "Q"})
	assert.True(t, ticket.Approved())
	assert.Equal(t, 1, <-waited)
}

func TestAnApprovalAsTheWaitRunsOutCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.gate.Wait = 500 * time.Millisecond
		d.approveJustBeforeTheCancel(func() {})
		ticket := d.ask(t.Context(), client.NewRequest{Question: "Q"})
		assert.True(t, ticket.Approved())
	})
}

func TestAnApprovalAsTheCallerCancelsDoesNotCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		ctx, cancel := context.WithCancel(t.Context())
		d.approveJustBeforeTheCancel(cancel)
		ticket := d.ask(ctx, client.NewRequest{Question: "Q"})
		require.ErrorIs(t, ticket.Err, context.Canceled)
		assert.True(t, ticket.Outcome().Stop)
		assert.False(t, ticket.Approved())
	})
}

func TestAnotherServersAnswerIsNoApproval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.world.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			_, _ = w.Write([]byte(`{"status":"approved"}`))
		})
		ticket := d.ask(t.Context(), client.NewRequest{Question: "Q"})
		require.ErrorContains(t, ticket.Err, "not this request")

		d.world.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			localtest.Refuse(w, http.StatusNotFound, "not-found")
		})
		ticket = d.ask(t.Context(), client.NewRequest{Question: "Q"})
		assert.Contains(t, agent.Explain(ticket.Err), "not of Kindgi")
	})
}

func TestAnApprovalThatCannotBeConfirmedIsNotActedOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.world.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/take") {
				localtest.Refuse(w, http.StatusConflict, client.CodeAnswerMissed)
				return
			}
			if r.Method == http.MethodGet {
				d.approveAll()
			}
			runtime.ServeHTTP(w, r)
		})
		ticket := d.ask(t.Context(), client.NewRequest{Call: &client.HeldCall{Tool: "pay", Arguments: []byte(`{}`)}})
		assert.False(t, ticket.Approved())
		assert.True(t, ticket.Outcome().Stop)
		assert.Contains(t, ticket.Outcome().Message, "The tool did not run")
	})
}

func TestAnAnswerThatIsKeptOutlastsItsLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.gate.Lease = 3 * time.Second
		ticket := d.gate.Open(t.Context(), client.NewRequest{Question: "Q"})
		d.approveAll()
		ticket.Wait(t.Context())
		keeping, collect := context.WithCancel(t.Context())
		defer collect()
		var renewals atomic.Int64
		d.world.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			runtime.ServeHTTP(w, r)
			d.world.Advance(time.Second)
			if renewals.Add(1) == 3 {
				collect()
			}
		})
		ticket.Keep(keeping)
		ticket.Take(t.Context())
		assert.True(t, ticket.Approved(), ticket.Err)
	})
}

func TestAStoreThatFailsIsNamedAsTheCauseWhereverTheWaitEnds(t *testing.T) {
	for name, failures := range map[string]int64{"in a pause": math.MaxInt64, "in a later try": 1} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d := newDesk(t)
				d.gate.Wait = time.Second
				var tries atomic.Int64
				d.world.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
					switch {
					case r.URL.Path != "/signoff/v1/requests":
						runtime.ServeHTTP(w, r)
					case tries.Add(1) <= failures:
						localtest.Refuse(w, http.StatusInternalServerError, "persistence-error")
					default:
						<-r.Context().Done()
					}
				})
				ticket := d.ask(t.Context(), client.NewRequest{Question: "Q"})
				assert.Contains(t, agent.Explain(ticket.Err), "persistence-error")
			})
		})
	}
}
