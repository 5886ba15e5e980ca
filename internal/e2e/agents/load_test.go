package agents_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

// Fifty processes and five more connections share one file, and every reviewer tries every approval.
func TestFiftyAskersAndFiveReviewersGiveOneDecisionEach(t *testing.T) {
	const askers, reviewers = 50, 5
	m := newMachine(t)
	asks := make([]*process, askers)
	for i := range asks {
		asks[i] = m.start("ask", "Question "+strconv.Itoa(i))
	}
	var mu sync.Mutex
	winners := map[string][]int{}
	var racing sync.WaitGroup
	ctx, stop := context.WithTimeout(t.Context(), patience)
	defer stop()
	for number := range reviewers {
		r := m.owner()
		racing.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
				open, err := r.open()
				if err != nil {
					t.Error(err)
					return
				}
				for _, approval := range open {
					verdict := []client.Verdict{client.Approve, client.Reject}[number%2]
					decision := client.Deciding{Verdict: verdict, Rationale: strconv.Itoa(number)}
					_, err := r.Complete(t.Context(), approval.ID, decision, uuid.NewString())
					if err != nil {
						assert.Equal(t, client.CodeApprovalTerminal, client.AsError(err).Code, err)
						continue
					}
					mu.Lock()
					winners[approval.ID] = append(winners[approval.ID], number)
					if len(winners) == askers {
						stop()
					}
					mu.Unlock()
				}
			}
		})
	}
	racing.Wait()

	for _, ask := range asks {
		won := winners[ask.waitsOn()]
		require.Len(t, won, 1)
		assert.Equal(t, fmt.Sprintln(won[0]), ask.exits(won[0]%2*4).stdout.String())
	}
	assert.Len(t, m.audit().Get(`#(kind=="decided")#`).Array(), askers)
}

// ledger is what the server has acknowledged: each approval, and whether its decision was too.
type ledger struct {
	mu      sync.Mutex
	decided map[string]bool
}

func (l *ledger) note(id string, decided bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.decided[id] = decided
}

func (l *ledger) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.decided)
}

// work asks and decides until the server dies.
func (l *ledger) work(ctx context.Context, agent, reviewer *client.Client) {
	for {
		draft := client.NewRequest{Question: "Go?", LeaseMs: time.Hour.Milliseconds(), Asker: client.Asker{Takes: true}}
		request, err := agent.Ask(ctx, draft)
		if err != nil {
			return
		}
		l.note(request.ApprovalID, false)
		go func() {
			// Either fails once the server is killed.
			_, _ = agent.Follow(ctx, request.ID, request.ApprovalID, patience)
			_, _ = agent.Take(ctx, request.ID)
		}()
		decision := client.Deciding{Verdict: client.Approve, Rationale: request.ID}
		if _, err := reviewer.Complete(ctx, request.ApprovalID, decision, uuid.NewString()); err != nil {
			return
		}
		l.note(request.ApprovalID, true)
	}
}

func TestKillNineLosesNothingThatWasAcknowledged(t *testing.T) {
	team := newMachine(t)
	agentToken, reviewerToken := team.token("--agent", "bot"), team.token("--reviewer", "Ada")
	acknowledged, random := &ledger{decided: map[string]bool{}}, rand.New(rand.NewPCG(1, 2))
	for range 15 {
		s := team.serve()
		var working sync.WaitGroup
		for range 4 {
			working.Go(func() {
				acknowledged.work(t.Context(), client.New(s.url, agentToken, nil), client.New(s.url, reviewerToken, nil))
			})
		}
		// Four workers keep a transaction open nearly all the time, so the kill lands anywhere in one.
		target := acknowledged.size() + 1 + random.IntN(40)
		require.Eventually(t, func() bool { return acknowledged.size() >= target }, patience, time.Millisecond)
		s.signal(syscall.SIGKILL).exits(-1)
		working.Wait()
	}

	owner, events := team.owner(), map[string]int{}
	for _, id := range team.audit().Get("#.approvalId").Array() {
		events[id.Str]++
	}
	for id, decided := range acknowledged.decided {
		approval, err := owner.Approval(t.Context(), id)
		require.NoError(t, err)
		run, err := owner.Run(t.Context(), approval.Provenance.RunID)
		require.NoError(t, err)
		// A decision that was not acknowledged may have landed too, but never by half.
		if decided || approval.Status != client.Pending {
			require.Equal(t, client.Approved, approval.Status)
			assert.Equal(t, []any{run.ID, 2}, []any{approval.Decision.Rationale, events[id]})
			assert.Equal(t, approval.Extras.Delivery == client.DeliveryTaken, run.Status == client.RunCompleted)
		} else {
			assert.Equal(t, []any{client.RunSuspended, 1}, []any{run.Status, events[id]})
		}
	}
}
