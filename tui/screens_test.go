package tui

import (
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/keymap"
	"signoff/views"
)

func TestAScreenAnswersAKeyWithAnActionAndOpensNothingItself(t *testing.T) {
	t.Parallel()
	withInbox(t, 1, func(s *testInbox, _ []client.Approval) {
		help := newHelpScreen(s.app.display, s.app.deployments, keymap.Inbox)
		assert.Equal(t, closeScreen{help}, help.press(keymap.ShowKeys))
		assert.Equal(t, passOn{}, help.press(keymap.Bell))
		assert.IsType(t, openFilters{}, s.app.inboxTab().press(keymap.Filter))
		assert.Empty(t, s.app.stack)
	})
}

func TestDrawingAtAnotherSizeLeavesEveryScreenAsItWas(t *testing.T) {
	t.Parallel()
	withInbox(t, 60, func(s *testInbox, _ []client.Approval) {
		for _, keys := range []string{"a\nG", "/B", "o", "u", "a", "Xa", "l", "f", "?", "2", "3"} {
			s.types(keys).wait(time.Second)
			before := s.app.frame()
			s.app.top().draw(views.Size{Width: 110, Height: 12})
			assert.Equal(t, before, s.app.frame(), keys)
			s.press(esc, esc)
		}
	})
}

func TestAStepTriesAFailedReadAgain(t *testing.T) {
	t.Parallel()
	withInbox(t, 1, func(s *testInbox, waiting []client.Approval) {
		s.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			if r.Method == http.MethodPost || path.Base(r.URL.Path) == waiting[0].ID {
				localtest.Refuse(w, http.StatusInternalServerError, "persistence-error")
				return
			}
			runtime.ServeHTTP(w, r)
		})
		s.types("a\n").wait(5 * time.Second).types("a").sees("cannot be read to check")
		s.Intercept(nil)
		s.wait(rereadEvery).sees("may have landed, or may yet").press(enter)
		assert.Equal(t, []client.Status{client.Approved}, s.statuses(waiting))
	})
}

func TestFollowingOneSentOnAboveYourTierSaysSo(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		s.ada = s.Reviewer("Sam Standard", client.Standard)
		s.Add(localtest.Ask{})
		s.restart()
		s.types("e\n").wait(time.Second).types("l]").sees("a tier above yours").seesNo("no such approval")
	})
}

func TestTheNoteOfWhatIsOffTheScreenKeepsItsKeyInANarrowPane(t *testing.T) {
	t.Parallel()
	withInbox(t, 60, func(s *testInbox, _ []client.Approval) {
		s.resize(100, 24).types("Xa").sees("runs past the screen: pgdown").seesNo("…─╯")
	})
}

func TestTheRationaleBoxGrowsAsYouType(t *testing.T) {
	t.Parallel()
	withInbox(t, 1, func(s *testInbox, _ []client.Approval) {
		fieldLines := func() int { return strings.Count(s.screen(), "│ ▌") }
		s.resize(80, 24).types("a")
		assert.Equal(t, 1, fieldLines())
		s.types("one").press(ctrl('j')).types("two").sees("▌ one ▌ two")
		for range 20 {
			s.press(ctrl('j'))
		}
		s.types("last").sees("▌ last", "order B-1")
		assert.Equal(t, 5, fieldLines())
	})
}

func TestWorkingDownTheListBringsEachRowWithItsContext(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		for _, order := range []string{"B-1", "B-2", "B-3"} {
			s.Add(localtest.Ask{Arguments: `{"order":"` + order + `"}`, ToolDescription: "Returns money"})
		}
		s.types("R").wait(time.Second).sees("3 waiting")
		s.pace = 50 * time.Millisecond
		s.types("j").seesNo("Returns money").wait(time.Second).types("j").sees("order B-3", "Returns money")
	})
}

func TestALateReadGoesOnlyToTheScreenThatAskedForIt(t *testing.T) {
	t.Parallel()
	withInbox(t, 2, func(s *testInbox, waiting []client.Approval) {
		s.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			if path.Base(r.URL.Path) == waiting[0].ID {
				time.Sleep(3 * time.Second)
			}
			runtime.ServeHTTP(w, r)
		})
		s.types("o").sees("Approval " + waiting[0].ID).press(esc).types("jo").wait(5 * time.Second)
		s.sees("Approval "+waiting[1].ID, "order B-2").seesNo("order B-1")
	})
}
