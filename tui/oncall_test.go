package tui

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

// decides has someone decide an approval past the Inbox.
func (s *testInbox) decides(who localtest.User, id string, verdict client.Verdict, rationale string) {
	_, err := s.Client(who).Complete(s.t.Context(), id, client.Deciding{Verdict: verdict, Rationale: rationale}, "")
	require.NoError(s.t, err)
}

// lineOf is the number of the first line on the screen that holds the text.
func (s *testInbox) lineOf(text string) int {
	before, _, found := strings.Cut(s.screen(), text)
	require.True(s.t, found, "%q is not on the screen:\n%s", text, s.screen())
	return strings.Count(before, "\n")
}

func order(id string, age time.Duration) localtest.Ask {
	return localtest.Ask{Arguments: `{"order":"` + id + `"}`, Age: age}
}

func TestOneThatWasSentOnLeadsWithWhyAndKeepsItsPlace(t *testing.T) {
	t.Parallel()
	for _, ownRuntime := range []bool{false, true} {
		withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
			if ownRuntime {
				s.OfferFeatures()
			}
			first := s.Add(order("OLD", 3*time.Hour))
			s.Add(order("NEWER", time.Hour))
			s.decides(s.Reviewer("Ben Ito", client.Standard), first.ID, client.Escalate, "finance should look")
			s.restart()
			s.types("g").sees("the oldest for 3 h", "↑ sent on", "The agent has waited 3 h in all.")
			assert.Less(t, s.lineOf("shop.refund  order OLD"), s.lineOf("shop.refund  order NEWER"))
			assert.Less(t, s.lineOf("finance should look"), s.lineOf("shop.clerk wants"))
			s.resize(80, 24).types("a").sees("Sent on by Ben Ito", "finance should look", "waited 3 h", "OLD")
			s.press(esc).types("Xa").sees("1 of them came from a lower tier. Sent on by Ben Ito: finance should look")
		})
	}
}

func TestAChainTellsEachHandOverAndALongReasonLeavesRoomForTheCall(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		late := order("LATE", 3*time.Hour)
		late.Deadline = 2 * time.Hour
		senior := s.Get(s.Add(late).ID).EscalatedTo
		s.decides(s.Reviewer("Ben Ito", client.Senior), senior, client.Escalate, strings.Repeat("why\n", 8)+"the end")
		s.ada = s.Reviewer("Cy Admin", client.Admin)
		s.restart()
		s.sees("Sent on by Ben Ito", "its time with standard reviewers ran out · 1 h ago", "waited 3 h in all")
		assert.Less(t, s.lineOf("all of it is below"), s.lineOf("shop.clerk wants"))
		assert.Less(t, s.lineOf("shop.clerk wants"), s.lineOf("the end"))
	})
}

func TestAnEarlierApprovalThatCannotBeReadIsNotTakenForTheFirst(t *testing.T) {
	t.Parallel()
	withInbox(t, 1, func(s *testInbox, waiting []client.Approval) {
		s.decides(s.Reviewer("Ben Ito", client.Standard), waiting[0].ID, client.Escalate, "finance should look")
		status := http.StatusInternalServerError
		refuse := func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			if strings.HasSuffix(r.URL.Path, waiting[0].ID) {
				localtest.Refuse(w, status, client.CodeApprovalNotFound)
			} else {
				runtime.ServeHTTP(w, r)
			}
		}
		s.Intercept(refuse)
		s.restart()
		s.sees("By whom, and why, has not been read yet", "waited at least 1 m")
		s.Intercept(nil)
		s.wait(time.Minute).sees("finance should look").seesNo("at least")

		status = http.StatusNotFound
		s.Intercept(refuse)
		s.restart()
		s.sees("sent on from an approval that you cannot read", "waited at least")
	})
}

func TestManyHandOversTakeFewRequestsAndThenNone(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		for range 150 {
			s.Add(localtest.Ask{Kind: client.KindMemoryFact, Age: 3 * time.Hour, Deadline: 2 * time.Hour})
		}
		reads := func() (count int) {
			for _, request := range s.Requests() {
				single := strings.HasPrefix(request.Path, "/v1/approvals/") && !strings.HasSuffix(request.Path, "reviewers")
				if single || request.Query.Get("status") == "escalated" {
					count++
				}
			}
			return count
		}
		s.restart()
		s.sees("150 waiting, the oldest for 3 h")
		assert.LessOrEqual(t, reads(), 3, "two pages, and the context of the one in view")
		atFirst := reads()
		s.wait(time.Minute)
		assert.Equal(t, atFirst, reads())
	})
}

func TestTakingShowsToOthersWhoCanStillDecide(t *testing.T) {
	t.Parallel()
	withInbox(t, 2, func(s *testInbox, waiting []client.Approval) {
		s.types("T").sees("Only signoff's own runtime lets a reviewer take")
		s.OfferFeatures()
		s.restart()
		s.types("TTTTTTTTTT").wait(time.Second).sees("taken by you", "1 is yours")
		s.types("T").wait(time.Second).sees("You have given it back").seesNo("taken by")

		_, err := s.Client(s.Reviewer("Ben Ito", client.Standard)).TakeApproval(s.t.Context(), waiting[0].ID)
		require.NoError(t, err)
		s.wait(time.Second).sees("taken by Ben Ito")
		s.types("T").sees("Taken by Ben Ito. You can still decide it.")
		s.types("Xr").sees("1 of them taken by Ben Ito").press(esc, esc)
		s.types("r").sees("Taken by Ben Ito. You can still decide it.").wait(time.Second).press(enter)
		assert.Equal(t, []client.Status{client.Rejected, client.Pending}, s.statuses(waiting))
	})
}

func TestWhatRingsNearItsDeadline(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		s.ada = s.Reviewer("Cy Admin", client.Admin)
		ben := s.Reviewer("Ben Ito", client.Admin)
		for _, ask := range []localtest.Ask{
			{AssignedTo: &s.ada}, {}, {}, {AssignedTo: &ben}, {AssignedTo: &ben, Role: client.Admin},
		} {
			ask.Deadline = 20 * time.Minute
			s.Add(ask)
		}
		s.Add(localtest.Ask{})
		s.restart()
		s.seesNo("near a deadline")
		s.wait(10*time.Minute).sees("6 waiting", "5 near a deadline")
		const told = "1 approval of yours near a deadline on prod, 2 unassigned approvals near a deadline on prod, " +
			"1 approval about to expire for good on prod"
		assert.Equal(t, []string{told}, s.terminal.notices)
	})
}

func TestARowAndItsDetailAgreeOnTheTimeLeft(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		s.Add(localtest.Ask{Deadline: 12*time.Minute + 25*time.Second})
		s.restart()
		for range 20 {
			s.wait(7 * time.Second).types("g")
			before, _, _ := strings.Cut(s.words(), " m left")
			s.sees("reviewer in " + before[strings.LastIndex(before, " ")+1:] + " m")
		}
	})
}
