package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/inbox"
)

func mixedQueue(d *desk) {
	d.Add(ask{Arguments: `{"note":"Caf\u00e9 Zürich"}`, AssignedTo: &d.ada})
	d.Add(ask{Tool: "db.migrate", Agent: "ops.dba", Project: "Platform", Role: client.Senior, Deadline: 2 * time.Hour})
	d.Add(ask{Tool: "mail.send", AssignedTo: &d.ben})
}

func TestFiltersAreAlwaysVisibleWithWhatTheyHide(t *testing.T) {
	d := newDesk(t)
	mixedQueue(d)
	term := d.open().sees("Platform")
	term.press("f", "yours").sees("1 of 1").enter().sees("Only assigned to you · 2 hidden").cursorOn("shop.refund")
	term.press("f", "no one").sees("1 of 1").enter().sees("Only assigned to no one · 2 hidden").cursorOn("db.migrate")
	term.press("f", "standard").sees("1 of 1").enter().sees("Only standard · assigned to no one · 3 hidden", "Nothing passes the filter")
	term.press(esc).seesNo("hidden").sees("mail.send")

	d.open("--project", " platform", "--tier", "Senior", "--unassigned").sees("Only Platform · senior · assigned to no one · 2 hidden")
	d.open("--yours").sees("2 hidden").cursorOn("shop.refund")
}

func TestSearchFindsToolAgentProjectAndArgumentsAsYouType(t *testing.T) {
	d := newDesk(t)
	mixedQueue(d)
	term := d.open().sees("Platform").press("/")
	for search, row := range map[string]string{"MAIL": "mail.send", "ops.d": "db.migrate", "platf": "db.migrate", "zürich café": "shop.refund"} {
		term.press(ctrlU, search).sees(`"` + search + `" · 2 hidden`).cursorOn(row)
	}
}

func TestSortByNearestDeadline(t *testing.T) {
	d := newDesk(t)
	mixedQueue(d)
	d.open().press("S").sees("nearest deadline first").cursorOn("shop.refund").press("g").cursorOn("db.migrate").sees("1 h left")
	d.open("--sort", "deadline").cursorOn("db.migrate")
}

func TestHistoryIsPagedOnDemandAndRightWhereDecidedByIsIgnored(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(130)
	for i, refund := range refunds {
		if i%10 == 0 {
			d.decideAs(d.ada, refund, client.Reject, "mine")
		} else {
			d.decideAs(d.ben, refund, client.Approve, "")
		}
	}
	term := d.open().press("2").sees("Your decisions: 13 in all", "rejected by you")
	term.press("E").sees("Everyone's decisions: this covers the 100", "approved by Ben Ito").press("G").sees("130 in all")

	d.when(isList, func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		query := r.URL.Query()
		query.Del("decidedBy")
		r.URL.RawQuery = query.Encode()
		runtime.ServeHTTP(w, r)
	})
	screen := term.press("E").sees("Your decisions: this covers the 10 ").press("m").sees("13 in all").screen()
	assert.NotContains(t, screen, "Ben Ito")
}

func (d *desk) roleOf(userID string) client.Role {
	roster, err := d.Client(d.ada).Reviewers(d.t.Context())
	require.NoError(d.t, err)
	row, _ := inbox.ActiveReviewer(roster.Items, userID)
	return row.Role
}

func TestATenantAdminAddsChangesAndRemovesReviewers(t *testing.T) {
	d := newDesk(t)
	eddie := d.Person("Eddie Park", "", false)
	term := d.as(d.Person("Tia Admin", client.Admin, true)).open().press("3").sees("Ben Ito", "senior", "active", "Tia Admin (you)")

	term.press("a", "ben").sees("1 of 1").enter().sees("Ben Ito is on the roster already").press(esc)
	term.press("a", "EDDIE@example").sees("1 of 1").press("\r").sees("A role for Eddie Park").enter()
	term.sees("Make Eddie Park (eddie@example.test) a standard reviewer?")
	assert.Empty(t, d.roleOf(eddie.UserID))
	term.enter().sees("is now a standard reviewer").sees(" of 4").press("G").cursorOn("Eddie Park")

	term.press("c", "sen").sees("1 of 1").enter().sees("Make Eddie Park a senior reviewer?").enter().sees("is now a senior reviewer")
	assert.Equal(t, client.Senior, d.roleOf(eddie.UserID))
	term.press("d").sees("Remove Eddie Park from the roster?").enter().sees("is off the roster", "removed")
	assert.Empty(t, d.roleOf(eddie.UserID))
}

func TestAddingNeverOverwritesSomeoneAddedMeanwhile(t *testing.T) {
	d := newDesk(t)
	eddie, tia := d.Person("Eddie Park", "", false), d.Person("Tia Admin", client.Admin, true)
	term := d.as(tia).open().press("3").sees("Ben Ito").press("a", "eddie").sees("1 of 1").press("\r").sees("A role for").enter().sees("Make Eddie")
	_, err := d.Client(tia).Register(t.Context(), client.Registration{UserID: eddie.UserID, Role: client.Admin})
	require.NoError(t, err)
	term.enter().sees("on the roster already")
	assert.Equal(t, client.Admin, d.roleOf(eddie.UserID))
}

func TestOthersReadWhyTheyCannotManageOrSeeTheRoster(t *testing.T) {
	d := newDesk(t)
	d.open().press("3").sees("Ben Ito").press("d").sees("Only a tenant admin changes the roster").seesNo("enter")
	d.as(d.Person("Vic Viewer", "", false)).start().sees("not a reviewer").press("3").sees("Only reviewers and tenant admins can see the roster")
}
