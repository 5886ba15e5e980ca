package local_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

func assignments(world *localtest.World) (told []string) {
	for _, event := range world.Events() {
		if event.Kind == store.EventAssignment {
			told = append(told, event.Outcome+" by "+event.ActorName)
		}
	}
	return told
}

func TestTakingAndGivingBackAreAuditedOnceAndRestoreTheAssignee(t *testing.T) {
	t.Parallel()
	world, ctx := localtest.New(t), t.Context()
	ada, ben := world.Reviewer("Ada", client.Standard), world.Reviewer("Ben", client.Standard)
	refund := world.Add(localtest.Ask{AssignedTo: &ben})
	for range 2 {
		taken, err := world.Client(ada).TakeApproval(ctx, refund.ID)
		require.NoError(t, err)
		assert.Equal(t, client.InReview, taken.Status)
	}
	mine, err := world.Client(ada).Approvals(client.Query{Statuses: client.OpenStatuses, AssignedToMe: true}).Next(ctx)
	require.NoError(t, err)
	require.Len(t, mine.Data, 1)
	assert.Equal(t, "Ada", mine.Data[0].Extras.Taken.Name)

	_, err = world.Client(ben).TakeApproval(ctx, refund.ID)
	assert.Equal(t, client.CodeTakenByAnother, client.AsError(err).Code)
	_, err = world.Client(ben).GiveBack(ctx, refund.ID)
	assert.Equal(t, client.CodeTakenByAnother, client.AsError(err).Code)

	for range 2 {
		back, err := world.Client(ada).GiveBack(ctx, refund.ID)
		require.NoError(t, err)
		assert.Equal(t, refund.AssignedTo, back.AssignedTo)
		assert.Equal(t, client.Assigned, back.Status)
		assert.Nil(t, back.Extras.Taken)
	}
	assert.Equal(t, []string{"taken by Ada", "given-back by Ada"}, assignments(world))
}

func TestOnlySomeoneWhoCouldDecideAnApprovalTakesIt(t *testing.T) {
	t.Parallel()
	world, ctx := localtest.New(t), t.Context()
	ben := world.Reviewer("Ben", client.Standard)
	open, closed := world.Add(localtest.Ask{}), world.Add(localtest.Ask{})
	senior := world.Add(localtest.Ask{Role: client.Senior})
	_, err := world.Client(ben).Complete(ctx, closed.ID, client.Deciding{Verdict: client.Reject}, "")
	require.NoError(t, err)
	for _, refused := range []struct {
		by       localtest.User
		id, code string
	}{
		{ben, senior.ID, client.CodeApprovalNotFound},
		{ben, closed.ID, client.CodeApprovalTerminal},
		{world.Person("Cy", "", true), open.ID, client.CodePermissionDenied},
		{world.Agent("bot"), open.ID, client.CodePermissionDenied},
	} {
		_, err := world.Client(refused.by).TakeApproval(ctx, refused.id)
		assert.Equal(t, refused.code, client.AsError(err).Code)
	}
	assert.Empty(t, assignments(world))
}

func TestATakenApprovalKeepsItsDeadlineAndDoesNotStayWithSomeoneWhoHasLeft(t *testing.T) {
	t.Parallel()
	world, ctx := localtest.New(t), t.Context()
	ada, ben := world.Person("Ada", client.Senior, true), world.Reviewer("Ben", client.Standard)
	soon, later := world.Add(localtest.Ask{Deadline: time.Hour}), world.Add(localtest.Ask{})
	for _, approval := range []client.Approval{soon, later} {
		_, err := world.Client(ben).TakeApproval(ctx, approval.ID)
		require.NoError(t, err)
	}
	world.Advance(61 * time.Minute)
	next := world.Get(world.Get(soon.ID).EscalatedTo)
	assert.Equal(t, client.Pending, next.Status)
	assert.Nil(t, next.Extras.Taken)

	require.NoError(t, world.Client(ada).Unregister(ctx, world.Get(later.ID).AssignedTo))
	assert.Equal(t, client.Pending, world.Get(later.ID).Status)
	assert.Equal(t, []string{"taken by Ben", "taken by Ben", "given-back by Ada"}, assignments(world))
}

func TestAnAgentKeepsWaitingWhileItsRequestIsTaken(t *testing.T) {
	t.Parallel()
	_, bot, ada := asking(t)
	held := bot.hold(refund("500", ""))
	ada.post("/signoff/v1/approvals/"+held.approval+"/take", `{}`).has("status", "in_review")
	bot.get(requests+"/"+held.id).has("status", "pending")
}
