package tui

import (
	"fmt"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/local/localtest"
)

func TestAListHasItsDetailUnderItOnANarrowScreen(t *testing.T) {
	t.Parallel()
	withInbox(t, 3, func(s *testInbox, _ []client.Approval) {
		s.resize(80, 24).sees("B-1", "B-3", "1 of 3", "order B-1")
		s.types("j").sees("order B-2")
	})
	withInbox(t, 30, func(s *testInbox, _ []client.Approval) {
		s.resize(80, 24).sees("B-8", "order B-1")
		top := s.lineOf("shop.clerk wants")
		s.types("G").sees("B-23", "order B-30")
		assert.Equal(t, top, s.lineOf("shop.clerk wants"))
		// A low window has no room for both.
		s.resize(80, 18).sees("B-19").seesNo("shop.clerk wants")
	})
}

func TestJAndKGoThroughTheApprovalsFromTheDetailAndThePage(t *testing.T) {
	t.Parallel()
	withInbox(t, 3, func(s *testInbox, waiting []client.Approval) {
		s.resize(80, 24).press(tab).types("J").sees("order B-2", "2 of 3").seesNo("B-1")
		s.types("KK").sees("order B-1", "This is the first")
		s.types("oJ").sees(waiting[1].ID).types("JJ").sees(waiting[2].ID, "This is the last")
		s.types("K").sees(waiting[1].ID)
		s.types("a\n").wait(readingTime * 3).types("J").sees(waiting[2].ID)
		s.press(esc).sees("2 of 2")
		assert.Equal(t, []client.Status{client.Pending, client.Approved, client.Pending}, s.statuses(waiting))
	})
}

func TestPagingThroughTallRowsSkipsNoneAndKeepsTheCursorInView(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		const count = 45
		for n := range count {
			arguments := fmt.Sprintf(`{"sql":"DROP TABLE t%02d -- with some words after it \u202e"}`, n)
			s.Add(localtest.Ask{Arguments: []string{arguments, arguments, fmt.Sprintf(`{"order":"t%02d"}`, n)}[n%3]})
		}
		s.types("R").resize(80, 24)
		var seen string
		for range count / 4 {
			seen += s.screen()
			s.sees("▌").press(tea.KeyPressMsg{Code: tea.KeyPgDown})
		}
		for n := range count {
			assert.Contains(t, seen, fmt.Sprintf("t%02d", n))
		}
	})
}
