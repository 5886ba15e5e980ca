package tui

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/local/localtest"
)

func (s *testInbox) addCommands(commands ...string) []client.Approval {
	var waiting []client.Approval
	for _, command := range commands {
		waiting = append(waiting, s.Add(localtest.Ask{Tool: "shell", Arguments: fmt.Sprintf(`{"command":%q}`, command)}))
	}
	s.types("R").wait(time.Second)
	return waiting
}

// holdConversations keeps every conversation from being read until the channel is closed.
func (s *testInbox) holdConversations() chan struct{} {
	release := make(chan struct{})
	s.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/messages") {
			<-release
		}
		runtime.ServeHTTP(w, r)
	})
	return release
}

// The height decides on which line a page ends, and whether a notice takes that line from it.
func TestEnterShowsEveryFindingBeforeItApproves(t *testing.T) {
	t.Parallel()
	for _, height := range []int{16, 23, 24, 25, 32} {
		t.Run(fmt.Sprint(height), func(t *testing.T) { testEnterShowsEveryFinding(t, height) })
	}
}

func testEnterShowsEveryFinding(t *testing.T, height int) {
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		var commands []string
		for n := range 30 {
			commands = append(commands, fmt.Sprintf("ls; rm -rf /srv/dir%02d", n))
		}
		waiting := s.addCommands(commands...)
		s.resize(80, height).types(strings.Repeat("xj", 30) + "a").sees("enter more findings")
		var seen strings.Builder
		for presses := 0; s.Get(waiting[0].ID).Status == client.Pending; presses++ {
			seen.WriteString(s.screen())
			s.wait(time.Second).press(enter).wait(time.Second)
			if !assert.Less(t, presses, 30) {
				return
			}
		}
		for _, command := range commands {
			assert.Contains(t, seen.String(), "recursive delete: "+strings.TrimPrefix(command, "ls; "))
		}
	})
}

func TestRejectingNeedsNoFindingShown(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		var commands []string
		for n := range 30 {
			commands = append(commands, fmt.Sprintf("rm -rf /srv/dir%d", n))
		}
		waiting := s.addCommands(commands...)
		s.resize(80, 24).types("Xr\n").wait(5 * time.Second)
		assert.NotContains(t, s.statuses(waiting), client.Pending)
	})
}

func TestAFindingThatComesJustBeforeEnterHoldsItBack(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		release := s.holdConversations()
		waiting := []client.Approval{s.Add(localtest.Ask{Arguments: `{"card":"visa_5634"}`, Said: []string{"Use my card"}})}
		s.types("R").
			wait(time.Second).
			types("a").
			wait(time.Second).
			sees("enter approve", "conversation").
			seesNo("▲ not in the")
		close(release)
		s.wait(100 * time.Millisecond).sees("▲ not in the conversation").press(enter).sees("has just changed")
		assert.Equal(t, []client.Status{client.Pending}, s.statuses(waiting))
		s.press(enter)
		assert.Equal(t, []client.Status{client.Approved}, s.statuses(waiting))
	})
}

func TestKeysGoToEachFlaggedTargetAndDropThemAll(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		waiting := s.addCommands("ls", "git push --force", "pwd", "sudo reboot", "date")
		s.types("xjxjxjxjxa").press(ctrl('n')).sees("2 of 5").types("n").sees("4 of 5").types("n").sees("2 of 5")
		s.types("X").sees("Dropped 2 flagged targets").press(tab, enter)
		want := []client.Status{client.Approved, client.Pending, client.Approved, client.Pending, client.Approved}
		assert.Equal(t, want, s.statuses(waiting))
	})
}

func TestASmallStepGivesTheCallElevenLines(t *testing.T) {
	t.Parallel()
	withInbox(t, 1, func(s *testInbox, _ []client.Approval) {
		var fields []string
		for n := range 30 {
			fields = append(fields, fmt.Sprintf(`"key%02d":%d`, n, n))
		}
		s.Add(localtest.Ask{Arguments: "{" + strings.Join(fields, ",") + "}"})
		s.resize(80, 24).types("a\nR").wait(time.Second)
		for _, key := range []string{"a", "r"} {
			s.types(key).sees("key00", "key10", "runs past the screen").press(esc)
		}
	})
}

func TestFindingsThatWereScrolledPastOrBelongToANeighbourAreStillShownByTheStep(t *testing.T) {
	t.Parallel()
	for name, keys := range map[string]string{"under the list": "j", "in the detail": "\nGJG", "on the page": "oGJG"} {
		t.Run(name, func(t *testing.T) {
			withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
				const many = `{"command":"rm -rf /srv; git push --force; sudo reboot","sql":"DROP TABLE carts",
					"card":"visa_5634","to":"mia@shop.example","note":"a\u200b","note":"b"}`
				s.Add(localtest.Ask{Tool: "shell", Arguments: `{"command":"git push --force"}`})
				second := s.Add(localtest.Ask{Tool: "run", Arguments: many, Said: []string{"Tidy up"}})
				s.resize(60, 14).types("R").wait(time.Second).types(keys).wait(time.Second).types("a")
				s.sees("Approve run", "enter more findings")
				var seen strings.Builder
				for presses := 0; presses < 10 && s.Get(second.ID).Status == client.Pending; presses++ {
					seen.WriteString(s.words())
					s.wait(time.Second).press(enter).wait(time.Second)
				}
				assert.Equal(t, client.Approved, s.Get(second.ID).Status)
				for _, finding := range []string{"Repeats a key", "recursive delete", "card: visa_5634", "to: mia@shop.example"} {
					assert.Contains(t, seen.String(), finding)
				}
			})
		})
	}
}

func TestASweptCallWithHiddenCharactersOrARepeatedKeyIsLeftOut(t *testing.T) {
	t.Parallel()
	withInbox(t, 2, func(s *testInbox, waiting []client.Approval) {
		for _, arguments := range []string{`{"order":"B-3\u200b"}`, `{"order":"B-4","order":"B-5"}`} {
			waiting = append(waiting, s.Add(localtest.Ask{Arguments: arguments}))
		}
		s.types("R").wait(time.Second).types("Xa").sees("Approve these 2? That leaves out 2 flagged.")
		s.press(enter).are(waiting, approved, approved, pending, pending)
	})
}
