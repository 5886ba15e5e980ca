package tui

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/local/localtest"
)

const (
	approved = client.Approved
	rejected = client.Rejected
	pending  = client.Pending
)

// withWait is withInbox with the default wait before sending.
func withWait(t *testing.T, refunds int, test func(s *testInbox, waiting []client.Approval)) {
	withInbox(t, refunds, func(s *testInbox, waiting []client.Approval) {
		s.takeBack = DefaultTakeBack
		s.restart()
		test(s, waiting)
	})
}

// are checks the statuses now, with no time passing.
func (s *testInbox) are(approvals []client.Approval, want ...client.Status) *testInbox {
	s.t.Helper()
	var statuses []client.Status
	for _, approval := range approvals {
		statuses = append(statuses, s.Get(approval.ID).Status)
	}
	assert.Equal(s.t, want, statuses, s.screen())
	return s
}

func (s *testInbox) addRefunds(cents ...int) []client.Approval {
	var waiting []client.Approval
	for n, amount := range cents {
		waiting = append(waiting, s.Add(localtest.Ask{Arguments: fmt.Sprintf(`{"order":"C-%d","cents":%d}`, n, amount)}))
	}
	s.types("R").wait(time.Second)
	return waiting
}

func TestAnOutlierThatWasSweptInIsLeftOutOfAnApprovalButNotOfARejection(t *testing.T) {
	t.Parallel()
	for _, sweep := range []string{"*", "X"} {
		withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
			waiting := s.addRefunds(4999, 4500, 499900, 5200, 3900)
			s.types(sweep + "r").sees("Reject these 5?").seesNo("eaves out").press(esc)
			s.types("a").sees("Approve these 4? That leaves out 1 flagged.", "cents is 499900", "cents 18,599")
			s.press(enter).are(waiting, approved, approved, pending, approved, approved)
			s.sees("✓ Batch of 4: 4 approved.", "1 waiting").seesNo("chosen")
		})
	}
}

func TestAnOutlierThatABatchLeftOutIsStillFlaggedWhenApprovedAlone(t *testing.T) {
	t.Parallel()
	withWait(t, 0, func(s *testInbox, _ []client.Approval) {
		waiting := s.addRefunds(4999, 4500, 499900, 5200, 3900)
		s.types("*a\na").sees("▲ unusual cents is 499900")
		s.press(enter).are(waiting, pending, pending, pending, pending, pending)
		s.types("z").wait(time.Minute).are(waiting, approved, approved, pending, approved, approved)
	})
}

func TestAFlaggedTargetThatWasChosenOrPutBackStaysAndIsCounted(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		waiting := s.addCommands("git push --force", "ls", "rm -rf /srv", "pwd", "sudo reboot")
		s.types("xXa").sees("Approve these 3? That includes 1 flagged, and leaves out 2 more.")
		s.press(ctrl('n')).types("n").sees("x put back").types("x").press(esc)
		s.types("a").sees("Approve these 4? That includes 2 flagged, and leaves out 1 more.")
		s.press(enter).are(waiting, approved, approved, approved, approved, pending)
	})
}

func TestABatchOfNothingButFlaggedTargetsSendsNothing(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		waiting := s.addCommands("git push --force", "rm -rf /srv")
		s.types("*a\n").sees("That leaves out 2 flagged.", "x puts it back", "Nothing was sent")
		s.are(waiting, pending, pending)
	})
}

func TestASweptTargetWhoseFindingArrivesInTheStepIsLeftOut(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		release := s.holdConversations()
		waiting := []client.Approval{
			s.Add(localtest.Ask{Arguments: `{"card":"visa_5634"}`, Said: []string{"Use my card"}}),
			s.Add(localtest.Ask{Arguments: `{"card":"visa_1200"}`, Said: []string{"Use visa_1200"}}),
		}
		s.types("R").wait(time.Second).types("*a").wait(time.Second).sees("Approve these 2?")
		close(release)
		s.wait(100 * time.Millisecond).sees("Approve this one? That leaves out 1 flagged.")
		s.press(enter).sees("has just changed").wait(time.Second).press(enter).wait(time.Second)
		s.are(waiting, pending, approved)
	})
}

func TestAFindingThatArrivesDuringTheWaitStopsTheApproval(t *testing.T) {
	t.Parallel()
	withWait(t, 0, func(s *testInbox, _ []client.Approval) {
		release := s.holdConversations()
		waiting := []client.Approval{
			s.Add(localtest.Ask{Arguments: `{"card":"visa_5634"}`, Said: []string{"Use my card"}}),
			s.Add(localtest.Ask{Arguments: `{"card":"visa_1200"}`, Said: []string{"Use visa_1200"}}),
		}
		s.types("R").wait(time.Second).types("*aboth fine").wait(time.Second).press(enter).wait(time.Second)
		close(release)
		s.wait(time.Minute).sees("2 unsent", "A finding came after your Enter").are(waiting, pending, pending)
		s.types("t").sees("Approve this one? That leaves out 1 flagged.", "▌ both fine")
		s.wait(time.Second).press(enter).wait(4*time.Second).are(waiting, pending, approved)
	})
}

func TestOnlyAnApprovalOfABatchOrOfAFlaggedCallWaits(t *testing.T) {
	t.Parallel()
	withWait(t, 4, func(s *testInbox, waiting []client.Approval) {
		waiting = append(waiting, s.addCommands("git push --force", "rm -rf /srv")...)
		s.types("xjxa\n").sees("Approving in 3 s: a batch of 2. z takes it back")
		s.types("a\nr\na\nr\n").are(waiting, pending, pending, approved, rejected, pending, rejected)
		s.wait(2*time.Second).are(waiting, approved, approved, approved, rejected, pending, rejected)
		s.wait(time.Second).are(waiting, approved, approved, approved, rejected, approved, rejected)
		s.types("z").sees("Nothing was taken back")
	})
}

func TestTakingBackGivesBackTheRationaleAndTheTargets(t *testing.T) {
	t.Parallel()
	withWait(t, 3, func(s *testInbox, waiting []client.Approval) {
		s.types("*aall but B-2").press(tab).types("jx").press(tab, enter).wait(2700 * time.Millisecond)
		s.types("z").wait(time.Second).seesNo("taken back: a batch")
		s.wait(time.Minute).sees("Taken back", "▌ all but B-2", "Approve these 2?", "1 that you dropped")
		s.press(esc).sees("3 chosen", "taken back").are(waiting, pending, pending, pending)

		s.restart()
		s.seesNo("interrupted").types("*a").sees("▌ all but B-2", "Approve these 2?")
		s.press(enter).types("z").press(enter).wait(4*time.Second).are(waiting, approved, pending, approved)
		assert.Contains(t, s.Get(waiting[0].ID).Decision.Rationale, "all but B-2\n\nDecided in a batch of 2 (batch ")
		assert.Empty(t, s.app.deployments.live[0].Drafts.Recent())
	})
}

func TestTwoApprovalsThatWaitAreTakenBackLatestFirst(t *testing.T) {
	t.Parallel()
	withWait(t, 4, func(s *testInbox, waiting []client.Approval) {
		s.types("xjxa\nxjxa\nz").sees("Taken back", "esc, then z takes it back").press(esc).types("z")
		s.wait(time.Minute).are(waiting, pending, pending, pending, pending)
		s.press(enter).wait(4*time.Second).are(waiting, approved, approved, pending, pending)
	})
}

func TestAZThatIsTypedTakesNothingBack(t *testing.T) {
	t.Parallel()
	for _, keys := range []string{"\nrz", "\n/z", "\nxjaz", "fine\nzero risk", "fine\nquiz", "fine\nsize it"} {
		t.Run(keys, func(t *testing.T) {
			withWait(t, 4, func(s *testInbox, waiting []client.Approval) {
				s.types("xjxa"+keys).wait(5*time.Second).are(waiting, approved, approved, pending, pending)
			})
		})
	}
}

func TestAZAfterATypedRationaleCountsWhateverKeyFollowsButALetter(t *testing.T) {
	t.Parallel()
	for _, keys := range []string{"z", "zz", "z\n"} {
		withWait(t, 2, func(s *testInbox, waiting []client.Approval) {
			s.types("*afine\n").wait(2700 * time.Millisecond).types(keys).wait(time.Minute)
			s.sees("Taken back", "▌ fine").seesNo("finez").are(waiting, pending, pending)
		})
	}
}

func TestLeavingDuringTheWaitSendsNothingAndLosesNothing(t *testing.T) {
	t.Parallel()
	withWait(t, 3, func(s *testInbox, waiting []client.Approval) {
		s.types("*aboth fine").press(tab).types("x").press(tab, enter).restart()
		s.wait(time.Minute).sees("0 approved, 2 unsent").are(waiting, pending, pending, pending)
		s.types("t").sees("Approve these 2?", "▌ both fine").press(esc)
		s.types("*a").sees("Approve these 2?", "▌ both fine", "1 that you dropped")
	})
}

func TestQuittingDuringTheWaitOffersToSendLeaveOrTakeBack(t *testing.T) {
	t.Parallel()
	withWait(t, 2, func(s *testInbox, waiting []client.Approval) {
		s.types("*a\n").press(ctrl('z')).sees("Not suspended")
		s.types("q").sees("Quit before your approval is sent?", "enter quit without sending")
		s.types("z").wait(time.Minute).sees("Taken back", "Approve these 2?").are(waiting, pending, pending)
		assert.False(t, s.ended)
		s.types("\nq").wait(4*time.Second).are(waiting, approved, approved)
		assert.True(t, s.ended)
	})
}

func TestATargetThatClosesDuringTheWaitIsRefused(t *testing.T) {
	t.Parallel()
	withWait(t, 3, func(s *testInbox, waiting []client.Approval) {
		s.types("*a\n").CancelRun(waiting[0].Provenance.RunID)
		s.types("z").wait(time.Second).sees("No longer waiting for you: 1 of them")
		s.press(enter).CancelRun(waiting[1].Provenance.RunID)
		s.wait(4 * time.Second).sees("1 approved, 2 refused")
	})
}

func TestTheWaitNeverCostsATargetItsDeadline(t *testing.T) {
	t.Parallel()
	withWait(t, 1, func(s *testInbox, waiting []client.Approval) {
		waiting = append(waiting, s.Add(localtest.Ask{Arguments: `{"order":"B-2"}`, Deadline: time.Minute}))
		s.types("R").wait(time.Second).types("*a").seesNo("A deadline is close")
		s.wait(56 * time.Second).types("k").sees("A deadline is close")
		s.press(enter).are(waiting, approved, approved)
	})
}

func TestASecondRejectionAfterARestIsNoTypingThatRanOn(t *testing.T) {
	t.Parallel()
	for _, rationale := range []string{"not needed", "no", "already paid", "wrong order", "3 days late", "не надо"} {
		withInbox(t, 3, func(s *testInbox, waiting []client.Approval) {
			s.types("rtoo much\n").wait(5*time.Second).types("r"+rationale+"\n").are(waiting, rejected, rejected, pending)
			assert.Equal(t, rationale, s.Get(waiting[1].ID).Decision.Rationale)
		})
	}
}

func TestAStandingApprovalLeavesOutFlaggedCallsAndIsTakenBackWithItsTerms(t *testing.T) {
	t.Parallel()
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		s.takeBack = DefaultTakeBack
		s.restart()
		first, alike := agent.run("go test ./a"), agent.run("go test ./b")
		agent.run("go test ./c")
		odd := agent.call("Bash", `{"command":"go test ./d","timeout":600000}`)
		s.types("a").press(ctrl('y'), ctrl('y'), down).sees("Approve these 3? That leaves out 1 flagged.")
		s.wait(time.Second).press(enter).types("z").wait(time.Minute)
		s.sees("Taken back", "for 15 m", `every command starts with "go test"`, "Approve these 3?")
		assert.Equal(t, pending, agent.answer(first).Status)

		s.press(enter).wait(4 * time.Second)
		assert.Equal(t, approved, agent.answer(alike).Status)
		assert.Equal(t, pending, agent.answer(odd).Status)
		assert.Equal(t, approved, agent.run("go test ./e").Status)
	})
}

func TestAChangedCallIsTakenBackWithItsChange(t *testing.T) {
	t.Parallel()
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		s.takeBack = DefaultTakeBack
		s.restart()
		request := agent.call("shop.refund", `{"cents":500,"note":"a\u200b"}`)
		s.types("a").changeCents("300,").press(esc, enter).sees("Approving in 3 s")
		s.types("z").wait(time.Minute).sees("Taken back", "with your change?")
		assert.Equal(t, pending, agent.answer(request).Status)
		s.press(enter).wait(4 * time.Second)
		assert.JSONEq(t, `{"cents":300,"note":"a\u200b"}`, string(agent.answer(request).Arguments))
	})
}

func TestASuccessForAnAgentThatDoesNotConfirmIsOneLineAndClaimsNoMore(t *testing.T) {
	t.Parallel()
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		request := agent.run("go test ./a")
		s.types("a\n")
		agent.answer(request)
		s.wait(16 * time.Second).sees("✓ approved").seesNo("does not confirm").seesNo("continues")
		s.types("l").sees("does not confirm")
	})
}
