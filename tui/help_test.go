package tui

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

func TestTheKeysOfAScreenFitOneScreenAndTheRestAreAKeyAway(t *testing.T) {
	t.Parallel()
	withInbox(t, 1, func(s *testInbox, _ []client.Approval) {
		s.types("?").sees("Approve the chosen", "Send this one on", "Quit at once").seesNo("↓").seesNo("Add a reviewer")
		s.press(tab).sees("All keys", "In a step").press(esc)
		s.types("3?").sees("Add a reviewer").seesNo("Approve the chosen").seesNo("↓")
	})
}

func TestALoneReviewerIsNotOfferedWhatNeedsATeam(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		s.ada = s.Person("Ada Okafor", client.Admin, true)
		s.removeOtherReviewers()
		s.OfferFeatures()
		s.Add(localtest.Ask{Role: client.Senior})
		s.Add(localtest.Ask{})
		s.restart()
		s.sees("* choose alike", "w withdraw").seesNo("Reviewers").seesNo("(admin)").seesNo("send on")
		s.types("f").seesNo("tier").seesNo("Assigned").press(esc)
		s.types("?").seesNo("next tier").press(esc)
		s.types("3").sees("● Reviewers", "Ada Okafor").types("1")

		s.Person("Ben Ito", client.Standard, false)
		s.types("R").wait(time.Second).sees("3 Reviewers", "(admin)", "e send on")
	})
}

func (s *testInbox) removeOtherReviewers() {
	api := s.Client(s.ada)
	roster, err := api.Reviewers(s.t.Context())
	require.NoError(s.t, err)
	for _, reviewer := range roster.Items {
		if reviewer.UserID != s.ada.UserID {
			require.NoError(s.t, api.Unregister(s.t.Context(), reviewer.ID))
		}
	}
}
