package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/approval"
)

func mixedQueue(d *desk) {
	d.Add(ask{Arguments: `{"note":"Caf\u00e9 Zürich"}`, AssignedTo: &d.ada})
	d.Add(ask{Tool: "db.migrate", Agent: "ops.dba", Project: "Platform", Role: client.Senior, Deadline: 2 * time.Hour})
	d.Add(ask{Tool: "mail.send", AssignedTo: &d.ben})
}

func TestFiltersAreAlwaysVisibleWithWhatTheyHide(t *testing.T) {
	d := newDesk(t)
	mixedQueue(d)
	term := d.open().Sees("Platform")
	term.Press("f", "yours").Sees("1 of 1").Enter().Sees("Only assigned to you · 2 hidden").CursorOn("shop.refund")
	term.Press("f", "no one").Sees("1 of 1").Enter().Sees("Only assigned to no one · 2 hidden").CursorOn("db.migrate")
	term.Press("f", "standard").
		Sees("1 of 1").
		Enter().
		Sees("Only standard · assigned to no one · 3 hidden", "Nothing passes the filter")
	term.Press(esc).SeesNo("hidden").Sees("mail.send")

	d.open("--project", " platform", "--tier", "Senior", "--unassigned").
		Sees("Only Platform · senior · assigned to no one · 2 hidden")
	d.open("--yours").Sees("2 hidden").CursorOn("shop.refund")
}

func TestSearchFindsToolAgentProjectAndArgumentsAsYouType(t *testing.T) {
	d := newDesk(t)
	mixedQueue(d)
	term := d.open().Sees("Platform").Press("/")
	for search, row := range map[string]string{
		"MAIL":        "mail.send",
		"ops.d":       "db.migrate",
		"platf":       "db.migrate",
		"zürich café": "shop.refund",
	} {
		term.Press(ctrlU, search).Sees(`"` + search + `" · 2 hidden`).CursorOn(row)
	}
}

func TestSortByNearestDeadline(t *testing.T) {
	d := newDesk(t)
	mixedQueue(d)
	d.open().
		Press("S").
		Sees("nearest deadline first").
		CursorOn("db.migrate").
		Sees("1 h left")
	d.open("--sort", "deadline").CursorOn("db.migrate")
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
	term := d.open().Press("2").Sees("Your decisions: 13 in all", `✗ shop.refund  B-121`, `"mine"`)
	term.Press("E").
		Sees("Everyone's decisions: 100 found", "Looked back to those asked on", "by Ben Ito").
		Press("G").
		Sees("130 in all")

	d.when(isList, func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		query := r.URL.Query()
		query.Del("decidedBy")
		r.URL.RawQuery = query.Encode()
		runtime.ServeHTTP(w, r)
	})
	screen := term.Press("E").Sees("Your decisions: 10 found").Press("m").Sees("13 in all").Screen()
	assert.NotContains(t, screen, "Ben Ito")
}

func (d *desk) roleOf(userID string) client.Role {
	roster, err := d.Client(d.ada).Reviewers(d.t.Context())
	require.NoError(d.t, err)
	row, _ := approval.ActiveReviewer(roster.Items, userID)
	return row.Role
}

func TestATenantAdminAddsChangesAndRemovesReviewers(t *testing.T) {
	d := newDesk(t)
	eddie := d.Person("Eddie Park", "", false)
	term := d.as(d.Person("Tia Admin", client.Admin, true)).
		open().
		Press("3").
		Sees("Ben Ito", "senior", "active", "Tia Admin (you)")

	term.Press("a", "ben").Sees("1 of 1").Enter().Sees("Ben Ito is on the roster already").Press(esc)
	term.Press("a", "EDDIE@example").Sees("1 of 1").Press("\r").Sees("A role for Eddie Park").Enter()
	term.Sees("Make Eddie Park (eddie@example.test) a standard reviewer?")
	assert.Empty(t, d.roleOf(eddie.UserID))
	term.Enter().Sees("is now a standard reviewer").Sees(" of 4").Press("G").CursorOn("Eddie Park")

	term.Press("c", "sen").
		Sees("1 of 1").
		Enter().
		Sees("Make Eddie Park a senior reviewer?").
		Enter().
		Sees("is now a senior reviewer")
	assert.Equal(t, client.Senior, d.roleOf(eddie.UserID))
	term.Press("d").Sees("Remove Eddie Park from the roster?").Enter().Sees("is off the roster", "removed")
	assert.Empty(t, d.roleOf(eddie.UserID))
}

func TestAddingNeverOverwritesSomeoneAddedMeanwhile(t *testing.T) {
	d := newDesk(t)
	eddie, tia := d.Person("Eddie Park", "", false), d.Person("Tia Admin", client.Admin, true)
	term := d.as(tia).
		open().
		Press("3").
		Sees("Ben Ito").
		Press("a", "eddie").
		Sees("1 of 1").
		Press("\r").
		Sees("A role for").
		Enter().
		Sees("Make Eddie")
	_, err := d.Client(tia).Register(t.Context(), client.Registration{UserID: eddie.UserID, Role: client.Admin})
	require.NoError(t, err)
	term.Enter().Sees("on the roster already")
	assert.Equal(t, client.Admin, d.roleOf(eddie.UserID))
}

func TestOthersReadWhyTheyCannotManageOrSeeTheRoster(t *testing.T) {
	d := newDesk(t)
	d.open().Press("3").Sees("Ben Ito").Press("d").Sees("Only a tenant admin changes the roster").SeesNo("enter")
	d.as(d.Person("Vic Viewer", "", false)).
		start().
		Sees("not a reviewer").
		Press("3").
		Sees("Only reviewers and tenant admins can see the roster")
}
