package tui

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/local/localtest"
)

var onlyTheFirstRejected = []client.Status{client.Rejected, client.Pending, client.Pending}

func TestTypingThatRunsOnDecidesNothingAndIsKept(t *testing.T) {
	t.Parallel()
	lines := []string{
		"ask first", "wait for finance", "every time", "really", "a refund like this", "the amount", "please ask",
		"quite high", "sorry", "be", "ja", "* ask Ben", "3 days", "eBay order", "Ask first", "first, ask",
		"rm is wrong", "rsync it", "run it later", "refund, then", "résumé", "r u sure",
		"just ask\nand wait\nreally", "look at it", "once again", "x-ray and", "2 were paid", "спроси", "- and",
	}
	rhythms := []struct{ pace, thinking time.Duration }{
		{40 * time.Millisecond, 0}, {150 * time.Millisecond, 3 * time.Second}, {700 * time.Millisecond, 10 * time.Second},
	}
	for _, line := range lines {
		for _, rhythm := range rhythms {
			t.Run(fmt.Sprint(line, rhythm), func(t *testing.T) {
				withInbox(t, 3, func(s *testInbox, waiting []client.Approval) {
					s.pace = rhythm.pace
					s.types("rtoo much\n").wait(rhythm.thinking).types(line + "\n").wait(time.Second).types("\n")
					assert.Equal(t, onlyTheFirstRejected, s.statuses(waiting))
					assert.False(t, s.ended)
					assert.False(t, s.app.notifier.quiet)

					firstLine, _, _ := strings.Cut(line, "\n")
					s.sees("Still typing?", firstLine).press(esc).sees("Your text is kept")
					s.restart()
					s.types("a").sees("▌ Rationale (optional)").press(ctrl('r')).sees(firstLine)
				})
			})
		}
	}
}

func TestNoLineOfWordsAfterARationaleDecides(t *testing.T) {
	t.Parallel()
	const alphabet = "aaeerrwwjktxX*/fo123?lscdqSm "
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		var text strings.Builder
		for range 1 + random.IntN(3) {
			// A line of one letter is a key, and a capital after a key starts a rationale of its own.
			text.WriteByte(alphabet[random.IntN(len(alphabet))])
			for range 1 + random.IntN(5) {
				text.WriteString(strings.ToLower(string(alphabet[random.IntN(len(alphabet))])))
			}
			text.WriteByte('\n')
		}
		pace := time.Duration(35+random.IntN(400)) * time.Millisecond
		withInbox(t, 3, func(s *testInbox, waiting []client.Approval) {
			s.pace = pace
			s.types("rtoo much\n" + text.String())
			assert.Equal(t, onlyTheFirstRejected, s.statuses(waiting), "%q at %v", text.String(), pace)
		})
	}
}

func TestDecidingBrisklyNeedsNoExtraKey(t *testing.T) {
	t.Parallel()
	withInbox(t, 6, func(s *testInbox, waiting []client.Approval) {
		s.pace = 80 * time.Millisecond
		s.types("a\na\n")
		s.types("rtoo much\na\n")
		s.types("rNo photo\nr").wait(time.Second).types("no receipt\n")
		want := []client.Status{
			client.Approved, client.Approved, client.Rejected, client.Approved, client.Rejected, client.Rejected,
		}
		assert.Equal(t, want, s.statuses(waiting))
		assert.Equal(t, "no receipt", s.Get(waiting[5].ID).Decision.Rationale)
		s.types("q").wait(time.Second)
		assert.True(t, s.ended)
	})
}

func TestARationaleThatWasTakenForRunOnTextGoesToItsStepWithOneKey(t *testing.T) {
	t.Parallel()
	withInbox(t, 2, func(s *testInbox, waiting []client.Approval) {
		s.types("rtoo much\nrno photo").sees("tab goes on to: Reject shop.refund").press(tab, enter)
		assert.Equal(t, []client.Status{client.Rejected, client.Rejected}, s.statuses(waiting))
		assert.Equal(t, "no photo", s.Get(waiting[1].ID).Decision.Rationale)
	})
}

// holdEnter presses Enter as a keyboard repeats it.
func (s *testInbox) holdEnter(delay, interval time.Duration, repeats int) {
	usual := s.pace
	s.pace = delay
	s.press(enter)
	s.pace = interval
	for range repeats {
		s.press(enter)
	}
	s.pace = usual
	s.wait(time.Second)
}

func TestAHeldOrDoubledEnterPassesThroughNothing(t *testing.T) {
	t.Parallel()
	const ms = time.Millisecond
	for _, keyboard := range []struct {
		delay, interval time.Duration
		repeats         int
	}{{90 * ms, 0, 1}, {300 * ms, 0, 1}, {250 * ms, 20 * ms, 40}, {500 * ms, 83 * ms, 20}, {1000 * ms, 120 * ms, 5}} {
		t.Run(fmt.Sprint(keyboard), func(t *testing.T) {
			withInbox(t, 3, func(s *testInbox, waiting []client.Approval) {
				s.types("xjxjaj").sees("Approve which?")
				s.holdEnter(keyboard.delay, keyboard.interval, keyboard.repeats)
				s.sees("Approve these 2", "▌ One rationale for all", "repeated or was pressed twice")
				assert.NotContains(t, s.statuses(waiting), client.Approved)
				s.press(enter)
				assert.Equal(t, []client.Status{client.Approved, client.Approved, client.Pending}, s.statuses(waiting))

				s.press(esc).types("3c")
				s.holdEnter(keyboard.delay, keyboard.interval, keyboard.repeats)
				s.types("cstand")
				s.holdEnter(keyboard.delay, keyboard.interval, keyboard.repeats)
				s.sees("Make Ada Okafor a standard reviewer?").press(esc).sees("Ada Okafor (you) senior")
			})
		})
	}
}

func TestADropLastsAsLongAsItsDraft(t *testing.T) {
	t.Parallel()
	withInbox(t, 3, func(s *testInbox, waiting []client.Approval) {
		s.types("*aall but B-2").press(tab).types("jx").sees("Approve these 2").press(esc)
		s.types("a").sees("all but B-2", "Approve these 2", "Leaves out 1 that you dropped").press(esc)
		s.restart()
		s.types("*a").sees("all but B-2", "Approve these 2").press(enter)
		assert.Equal(t, []client.Status{client.Approved, client.Pending, client.Approved}, s.statuses(waiting))
	})
}

func TestADropOutlastsApprovalsThatComeAndGo(t *testing.T) {
	t.Parallel()
	withInbox(t, 4, func(s *testInbox, waiting []client.Approval) {
		s.types("*aall but B-2").press(tab).types("jx").press(esc)
		s.CancelRun(waiting[3].Provenance.RunID)
		s.wait(time.Minute).types("a").sees("all but B-2", "Approve these 2", "Leaves out 1 that you dropped").press(esc)
		s.types("r").sees("Reject these 3").seesNo("dropped").press(esc)

		waiting[3] = s.Add(localtest.Ask{Arguments: `{"order":"B-5"}`})
		s.restart()
		s.types("*a").sees("all but B-2", "Approve these 3", "with 1 target dropped").press(enter)
		assert.Equal(t, []client.Status{client.Approved, client.Pending, client.Approved, client.Approved},
			s.statuses(waiting))
		assert.Empty(t, s.app.deployments.live[0].Drafts.Recent())
	})
}

func TestABatchTellsOfATargetThatYouBeganToDecideTheOtherWay(t *testing.T) {
	t.Parallel()
	withInbox(t, 3, func(s *testInbox, _ []client.Approval) {
		s.types("jrfraud").press(esc).types("Xa").sees(`You began to reject 1 of these, and wrote "fraud"`)
	})
}

func TestADropWithNoTextIsKeptAndCanBeTakenBack(t *testing.T) {
	t.Parallel()
	withInbox(t, 3, func(s *testInbox, _ []client.Approval) {
		s.types("*a").press(tab).types("x").press(esc)
		s.restart()
		s.types("*a").sees("Approve these 2").press(tab).types("x").press(esc)
		s.restart()
		s.types("*a").sees("Approve these 3").seesNo("dropped")
	})
}

func TestADraftForAnotherVerdictIsNamedAndNotFilledIn(t *testing.T) {
	t.Parallel()
	withInbox(t, 2, func(s *testInbox, _ []client.Approval) {
		s.types("rfraud").press(esc)
		s.types("a").sees(`You began to reject it, and wrote "fraud"`, "▌ Rationale (optional)").types("fine").press(esc)
		s.types("r").sees("▌ fraud", `began to approve it, and wrote "fine"`).press(esc)
		s.types("Xrall fraud").press(esc).types("a").sees("You began to reject these", "▌ One rationale for all")
	})
}

func TestSendingOnAndWithdrawingSayThatTheyLeaveTheChosen(t *testing.T) {
	t.Parallel()
	withInbox(t, 3, func(s *testInbox, _ []client.Approval) {
		s.types("Xe").sees("only send on one at a time", "the 2 other chosen").press(esc)
		s.types("w").sees("only withdraw one at a time").press(esc)
	})
}

func TestAKeyOfAnotherScriptSaysToSwitchTheLayout(t *testing.T) {
	t.Parallel()
	withInbox(t, 1, func(s *testInbox, waiting []client.Approval) {
		s.types("ф").sees("switch your keyboard layout")
		s.types("aда").press(tea.KeyPressMsg{Code: tea.KeyEnter})
		s.statuses(waiting)
		assert.Equal(t, "да", s.Get(waiting[0].ID).Decision.Rationale)
	})
}
