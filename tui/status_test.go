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

func TestAnOutcomeNamesItsObjectAndGoesByItselfOnlyIfItWentWell(t *testing.T) {
	t.Parallel()
	withInbox(t, 3, func(s *testInbox, _ []client.Approval) {
		s.types("a\n").wait(time.Second).sees("✓ approved: shop.refund B-1.")
		s.wait(time.Minute).seesNo("✓ approved")
		s.refuseDecisions()
		s.types("a\n").wait(2 * time.Minute).sees("refused: shop.refund B-2.")
	})
}

func TestAtMostTwoNoticesShowAndAFailedReadIsNotAmongTheDropped(t *testing.T) {
	t.Parallel()
	withInbox(t, 4, func(s *testInbox, waiting []client.Approval) {
		s.refuseDecisions()
		s.types("a\n").wait(2 * time.Second).types("a\n").wait(2 * time.Second).types("g")
		s.Intercept(nil)
		ben := s.Client(s.Reviewer("Ben Ito", client.Senior))
		_, err := ben.Complete(s.t.Context(), waiting[3].ID, client.Deciding{Verdict: client.Reject}, "key")
		require.NoError(t, err)
		s.types("R").wait(time.Second).sees("1 of 3")
		s.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			localtest.Refuse(w, http.StatusBadGateway, "bad-gateway")
		})
		s.types("R").wait(time.Second).sees("Stale", "refused: shop.refund B-2", "1 earlier outcome")
		assert.Len(t, s.app.statusLines(), 2)

		s.types("m").sees("Stale", "no more to read", "refused: shop.refund B-2", "1 more in the outcomes")
		assert.Len(t, s.app.statusLines(), 2)
	})
}

func TestTheFooterSaysInWordsThatNoneOfTheChosenCanBeApproved(t *testing.T) {
	t.Parallel()
	withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
		s.Add(localtest.Ask{RequestedBy: &s.ada, SeparateApprover: true})
		s.Add(localtest.Ask{})
		s.types("R").wait(time.Second).types("gx").sees("1 chosen, none can be approved · r reject 1").seesNo("approve 0")
		s.types("Gx").sees("2 chosen · a approve 1 of them · r reject 2")
	})
}

func (s *testInbox) refuseDecisions() {
	s.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/complete") {
			localtest.Refuse(w, http.StatusServiceUnavailable, "idempotency-store-unavailable")
			return
		}
		runtime.ServeHTTP(w, r)
	})
}
