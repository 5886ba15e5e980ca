package tui

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/local/localtest"
)

func question(text string) localtest.Ask {
	return localtest.Ask{Kind: client.KindQuestion, Description: text}
}

func TestAnOutageTakesNeitherFindingsNorTheUsersWordsFromTheDetail(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		s.Add(localtest.Ask{Arguments: `{"card_id":"card_998877"}`, Said: []string{"Please refund my broken lamp."}})
		const finding, words = "card_id", "Asked user Please refund my broken lamp."
		s.types("R").wait(time.Second).sees("▲ not in the conversation "+finding, words)
		s.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			localtest.Refuse(w, http.StatusBadGateway, "bad-gateway")
		})
		s.types("R").wait(time.Minute).sees("Stale", "▲ not in the conversation "+finding, words)
		s.types("a").sees("▲ not in the conversation "+finding, words, "The conversation could not be read")
	})
}

func TestOutliersStayFlaggedAfterTheirBatchAndTheNextOneLeavesThemOutToo(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		waiting := s.addRefunds(499900, 519900, 4999, 4500, 5200, 3900, 4100, 4200, 4300, 4400, 4600, 4700)
		s.types("Xa").sees("That leaves out 2 flagged.").press(esc, esc).wait(time.Minute)
		s.sees("▲ unusual ● new", "▲ unusual cents is 499900")
		s.types("/is:flagged\n").sees("10 hidden")
		s.types("Xa").sees("That leaves out 2 flagged.").wait(time.Second).press(enter)
		assert.NotContains(t, s.statuses(waiting), client.Approved)
	})
}

func TestBeingOfAnotherKindFlagsACallOnlyInThatBatch(t *testing.T) {
	t.Parallel()
	withInbox(t, 12, func(s *testInbox, _ []client.Approval) {
		s.addCommands("ls")
		s.types("Xa").sees("That leaves out 1 flagged.").press(esc).seesNo("▲")
	})
}

func TestTheHeadlineLeadsToWhatIsNearItsDeadline(t *testing.T) {
	t.Parallel()
	withInbox(t, 40, func(s *testInbox, _ []client.Approval) {
		s.seesNo("S sort")
		s.Add(localtest.Ask{Arguments: `{"order":"URGENT"}`, Deadline: 10 * time.Minute})
		s.resize(80, 24).types("R").wait(time.Second).types("jj").sees("1 near a deadline S sort").seesNo("URGENT")
		s.types("S").sees("nearest deadline first").seesNo("S sort")
		s.types("a\n").wait(time.Second).sees("approved: shop.refund order URGENT")
	})
}

func TestAnOutcomeSaysWhichQuestionItIsAbout(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		s.Add(question("Deploy build 412?"))
		elsewhere := s.Add(question("Drop the partitions of 2019 and of every year before it?"))
		s.types("R").wait(time.Second).types("e").sees("Why, for the next reviewer").press(esc)
		s.types("a\n").wait(time.Second).sees(`approved: "Deploy build 412?"`)
		s.decides(s.Reviewer("Ben Ito", client.Senior), elsewhere.ID, client.Reject, "")
		s.types("R").wait(time.Second).sees(`No longer waiting: "Drop the partitions of 2019 and …" (rejected by Ben Ito)`)
	})
}

func TestOneThatIsSentOnToYouIsNotSaidToHaveLeft(t *testing.T) {
	t.Parallel()
	withInbox(t, 2, func(s *testInbox, waiting []client.Approval) {
		ben := s.Reviewer("Ben Ito", client.Senior)
		s.decides(ben, waiting[1].ID, client.Escalate, "")
		s.types("R").wait(time.Second).sees("↑ sent on").seesNo("No longer waiting")
		s.decides(ben, s.Get(waiting[1].ID).EscalatedTo, client.Escalate, "")
		s.types("R").wait(time.Second).sees("No longer waiting: shop.refund B-2 (sent on by Ben Ito)")
	})
}

func TestQuittingRemindsYouOfWhatYouHaveTaken(t *testing.T) {
	t.Parallel()
	withInbox(t, 2, func(s *testInbox, _ []client.Approval) {
		s.OfferFeatures()
		s.Reviewer("Ben Ito", client.Standard)
		s.restart()
		s.ended = false
		s.types("T").wait(time.Second).types("q").sees("Quit and keep 1 approval that you have taken?", "shop.refund B-1")
		assert.False(t, s.ended)
		s.wait(time.Second).press(enter).wait(time.Second)
		assert.True(t, s.ended)

		s.restart()
		s.ended = false
		s.types("T").wait(time.Second).sees("given it back").types("q")
		assert.True(t, s.ended)
	})
}

func TestARowAboveYourTierLeavesWithTheCursorOnceItsFilterIsCleared(t *testing.T) {
	t.Parallel()
	withInbox(t, 2, func(s *testInbox, _ []client.Approval) {
		s.Add(localtest.Ask{Tool: "db.drop", Role: client.Admin})
		s.types("fadmin\n").wait(time.Second).sees("db.drop")
		s.press(esc).wait(time.Second).sees("db.drop", "B-1")
		s.types("g").seesNo("db.drop").sees("2 waiting").seesNo("No longer waiting")
	})
}

func TestAPlaceWithoutARepositoryIsNoWorktree(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		s.Add(localtest.Ask{SubjectRef: `{"agentId":"coder","toolId":"Bash","arguments":{"command":"ls"},` +
			`"place":{"folder":"/srv/shop","root":"/srv/shop","branch":"main"}}`})
		s.types("R").wait(time.Second).sees("in /srv/shop on main").seesNo("worktree")
	})
}
