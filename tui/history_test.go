package tui

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/local/localtest"
)

// decidedAgo files an approval, and has it decided a minute later.
func (s *testInbox) decidedAgo(ago time.Duration, who localtest.User, verdict client.Verdict, rationale string) {
	s.Advance(-ago)
	s.decides(who, s.Add(order("X", time.Minute)).ID, verdict, rationale)
	s.Advance(ago)
}

func TestHistoryAnswersAnAuditorFromTheSearchAndFromTheMenu(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		ben := s.Reviewer("Ben Ito", client.Standard)
		s.Reviewer("Benita Cruz", client.Standard)
		s.decidedAgo(72*time.Hour, ben, client.Approve, "long ago")
		s.decidedAgo(24*time.Hour, ben, client.Approve, "receipt checked")
		s.decidedAgo(24*time.Hour, ben, client.Reject, "no receipt")
		s.decidedAgo(24*time.Hour, s.ada, client.Approve, "my own")
		s.decidedAgo(0, ben, client.Approve, "just now")
		s.restart()
		s.types("2/" + `by:"ben ito" is:approved since:yesterday until:yesterday` + "\n")
		s.sees("Everyone's decisions: 1 in all", "✓ shop.refund order X",
			`"receipt checked" by Ben Ito`, "Approved by Ben Ito")
		assert.Less(t, s.lineOf("│ receipt checked"), s.lineOf("shop.clerk wanted"))

		s.press(esc).sees("Your decisions: 1 in all", "my own")
		s.types("fyesterday\nfapproved\nfben ito\n").sees("1 in all", "receipt checked")
		s.types("frejected\n").sees("1 in all", "no receipt")
		s.types("frejected\nfyesterday\n").sees("4 in all").seesNo("my own")

		s.press(esc).types("/-by:me since:2d\n").sees("3 in all")
		s.press(esc).types("/by:ben\n").sees(`"ben" could be Ben Ito`, "Benita Cruz")
		s.press(esc).types("/by:zed\n").sees(`Nobody on the roster is called "zed"`)
		s.press(esc).types("/by:ada@example.test\n").sees("my own")
		s.press(esc).types("/since:tuesday\n").sees(`"tuesday" is not a time: write 2026-10-12`)
	})
}

func TestHistoryReadsOnForATimeWithinABoundAndSaysHowFarItGot(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		// One an hour, from 1,100 hours ago on.
		for hours := 1100; hours > 0; hours-- {
			s.decidedAgo(time.Duration(hours)*time.Hour, s.ada, client.Withdraw, "")
		}
		askedAgo := func(hours time.Duration) string {
			return time.Now().Add(-hours * time.Hour).Format("those asked on 2006-01-02")
		}
		s.types("2").sees("100 found", askedAgo(100))
		s.types("/since:250.5h\n").sees("250 found", askedAgo(300)).seesNo("More may have closed")
		s.press(esc).types("/since:60d\n").sees("1000 found", "More may have closed in that time", askedAgo(1000))
		s.types("m").sees("1100 in all").seesNo("Looked back")
	})
}

func TestWhatYouHaveJustDecidedIsInHistoryWhateverFollowed(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		s.Add(order("OLD", 90*24*time.Hour))
		for range 120 {
			s.decidedAgo(time.Hour, s.ada, client.Withdraw, "")
		}
		for n := range 149 {
			s.Add(order(fmt.Sprint("B-", 100+n), 0))
		}
		s.restart()
		s.types("rnot this one").wait(time.Second).press(enter).wait(time.Minute)
		s.types("Xr").wait(time.Second).press(enter).wait(15 * time.Second).sees("149 rejected").wait(time.Minute).press(esc)
		for range 2 {
			s.types("2").sees("Your decisions: 150 found").types("/not this\n").sees("shop.refund order OLD")
			s.restart()
		}
	})
}
