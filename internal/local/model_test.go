package local_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

// chain is the model of one request: all that the rules need to know of it.
type chain struct {
	first    client.Approval
	tier     client.Role
	status   client.Status
	left     time.Duration
	deadline time.Duration
	asker    int
}

func (c *chain) pass(elapsed time.Duration) {
	for c.left -= elapsed; c.status == client.Pending && c.left <= 0; c.left += c.deadline {
		if next, ok := c.tier.Next(); ok {
			c.tier = next
		} else {
			c.status = client.Expired
		}
	}
}

// refusal is the code that a decision must meet, or "".
func (c *chain) refusal(reviewer int, verdict client.Verdict) string {
	switch {
	case client.Roles[reviewer].Rank() < c.tier.Rank():
		return client.CodeApprovalNotFound
	case verdict == client.Approve && reviewer == c.asker:
		return client.CodeSeparateApprover
	case c.status != client.Pending:
		return client.CodeApprovalTerminal
	case verdict == client.Escalate && c.tier == client.Admin:
		return client.CodeInvalidTransition
	}
	return ""
}

type model struct {
	world     *localtest.World
	reviewers []localtest.User
	chains    []*chain
}

func (m *model) head(c *chain) client.Approval {
	approval := m.world.Get(c.first.ID)
	for approval.EscalatedTo != "" {
		approval = m.world.Get(approval.EscalatedTo)
	}
	return approval
}

func (m *model) add(t *rapid.T) {
	c := &chain{
		tier:   rapid.SampledFrom(client.Roles).Draw(t, "tier"),
		status: client.Pending,
		asker:  rapid.IntRange(0, 2).Draw(t, "asker"),
	}
	c.deadline = time.Duration(rapid.IntRange(1, 6).Draw(t, "hours")) * time.Hour
	c.left = c.deadline
	c.first = m.world.Add(
		localtest.Ask{Role: c.tier, Deadline: c.deadline, RequestedBy: &m.reviewers[c.asker], SeparateApprover: true},
	)
	m.chains = append(m.chains, c)
}

func (m *model) decide(t *rapid.T) {
	c, reviewer := rapid.SampledFrom(m.chains).Draw(t, "chain"), rapid.IntRange(0, 2).Draw(t, "reviewer")
	verdict := rapid.SampledFrom([]client.Verdict{client.Approve, client.Reject, client.Escalate, client.Withdraw}).
		Draw(t, "verdict")
	decision := client.Deciding{Verdict: verdict}
	_, err := m.world.Client(m.reviewers[reviewer]).Complete(t.Context(), m.head(c).ID, decision, "")
	require.Equal(t, c.refusal(reviewer, verdict), client.AsError(err).Code)
	if err == nil && verdict == client.Escalate {
		c.tier, _ = c.tier.Next()
		c.left = c.deadline
	} else if err == nil {
		c.status = verdict.Status()
	}
}

func (m *model) wait(t *rapid.T) {
	elapsed := time.Duration(rapid.IntRange(1, 4).Draw(t, "hours")) * time.Hour
	m.world.Advance(elapsed)
	for _, c := range m.chains {
		c.pass(elapsed)
	}
}

func (m *model) cancel(t *rapid.T) {
	c := rapid.SampledFrom(m.chains).Draw(t, "chain")
	m.world.CancelRun(c.first.Provenance.RunID)
	if c.status == client.Pending {
		c.status = client.Withdrawn
	}
}

func (m *model) check(t *rapid.T) {
	admin := m.world.Client(m.reviewers[2])
	closings := map[string]int{}
	for _, event := range m.world.Events() {
		if event.Kind != store.EventAsked && event.Outcome != string(client.Escalated) {
			closings[event.RunID]++
		}
	}
	for _, c := range m.chains {
		head := m.head(c)
		require.Equal(t, c.status, head.Status)
		require.Equal(t, c.tier, head.RequiredRole)
		run, err := admin.Run(t.Context(), head.Provenance.RunID)
		require.NoError(t, err)
		require.Equal(t, c.status.Closed(), run.Status.Ended())
		require.Equal(t, c.status.Closed(), closings[run.ID] == 1, "one audit event tells how it ended")
	}
}

func TestTheRulesAgreeWithAModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		m := &model{world: localtest.New(t)}
		for _, role := range client.Roles {
			m.reviewers = append(m.reviewers, m.world.Reviewer(string(role), role))
		}
		m.add(t)
		t.Repeat(map[string]func(*rapid.T){"add": m.add, "decide": m.decide, "wait": m.wait, "cancel": m.cancel, "": m.check})
	})
}

func TestPagingGivesEachApprovalOnceEvenAtOneInstant(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	var want []string
	world.Update(func(tx *store.Tx) error {
		for range 30 {
			want = append(want, tx.OpenApproval(client.Approval{SubjectKind: "acme.wait"}, 0).ID)
		}
		return nil
	})
	var got []string
	for cursor, more := "", true; more; {
		page := ada.get("/v1/approvals?order=asc&limit=7&cursor=" + cursor)
		for _, id := range page.Get("data.#.id").Array() {
			got = append(got, id.Str)
		}
		cursor, more = page.Get("nextCursor").Str, page.Get("hasMore").Bool()
	}
	require.Equal(t, want, got)
}
