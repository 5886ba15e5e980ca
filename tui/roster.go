package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"signoff/client"
	"signoff/internal/decide"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// rosterScreen is the reviewers.
type rosterScreen struct {
	plain
	m *model
	// currentID keeps the cursor on its reviewer when the roster is read again.
	currentID string
	window    window
}

func (s *rosterScreen) scope() keymap.Scope { return keymap.Reviewers }
func (s *rosterScreen) reload()             { s.m.identify() }

// rows puts those who were removed last.
func (s *rosterScreen) rows() (rows []client.Reviewer, cursor int) {
	for _, active := range []bool{true, false} {
		for _, reviewer := range s.m.who.Roster.Items {
			if reviewer.Active() == active {
				rows = append(rows, reviewer)
			}
		}
	}
	return rows, max(slices.IndexFunc(rows, func(r client.Reviewer) bool { return r.ID == s.currentID }), 0)
}

func (s *rosterScreen) act(action keymap.Action) bool {
	rows, cursor := s.rows()
	if by, moves := distance(action, s.window.height); moves && len(rows) > 0 {
		s.currentID = rows[within(cursor+by, len(rows))].ID
		return true
	}
	switch why := s.m.inbox.Viewer().WhyNotManage(); {
	case action == keymap.Back:
		s.m.showTab(keymap.ShowInbox)
	case action != keymap.AddReviewer && action != keymap.ChangeRole && action != keymap.RemoveReviewer:
		return false
	case why != "":
		s.refuse(why)
	case action == keymap.AddReviewer:
		s.pickPerson()
	case len(rows) == 0:
	case action == keymap.ChangeRole:
		s.pickRole(s.personOf(rows[cursor]), rows[cursor].Role, decide.ChangeRole)
	default:
		s.confirm(decide.RemoveReviewer(s.personOf(rows[cursor])))
	}
	return true
}

func (s *rosterScreen) personOf(reviewer client.Reviewer) client.Person {
	return client.Person{UserID: reviewer.UserID, DisplayName: cmp.Or(reviewer.DisplayName, s.m.inbox.Names().Of(reviewer.UserID))}
}

func (s *rosterScreen) refuse(why string) {
	s.m.push(&prompt{m: s.m, title: "Reviewers", text: []views.Text{views.Warn.Of(why)}})
}

func (s *rosterScreen) pickPerson() {
	m := s.m
	people := newPicker(m, "Add a reviewer: find them by name or email", nil)
	people.note = pending("", "Reading the tenant's people…")
	m.push(people)
	background(m, m.API.People, func(found client.Listing[client.Person], err error) {
		if people.note = views.Dim.Of("The directory lists nobody."); err != nil {
			people.note = pending("The people cannot be read. "+client.Explain(err), "")
			return
		}
		if found.Cut {
			people.title += fmt.Sprintf(" (among the first %d)", len(found.Items))
		}
		m.who.people = found.Items
		m.rename()
		choices := make([]choice, len(found.Items))
		for i, person := range found.Items {
			choices[i] = s.personChoice(person)
		}
		people.offer(choices)
	})
}

func (s *rosterScreen) personChoice(person client.Person) choice {
	option := views.Option{Label: inbox.PersonName(person), Detail: person.PrimaryEmail}
	if _, onRoster := inbox.ActiveReviewer(s.m.who.Roster.Items, person.UserID); onRoster {
		option.Detail += " · on the roster"
	}
	return choice{option, func() { s.pickRole(person, "", decide.AddReviewer) }}
}

// fits says why if the change does not fit the roster as it was read.
func (s *rosterScreen) fits(change decide.RosterChange) bool {
	err := change.Check(s.m.who.Roster)
	if err != nil {
		s.refuse(inbox.Capital(err.Error()) + ".")
	}
	return err == nil
}

func (s *rosterScreen) pickRole(person client.Person, present client.Role, change func(client.Person, client.Role) decide.RosterChange) {
	if !s.fits(change(person, client.Standard)) {
		return
	}
	var choices []choice
	for _, role := range client.Roles {
		choices = append(choices, choice{views.Option{Label: string(role), Active: role == present}, func() { s.confirm(change(person, role)) }})
	}
	s.m.push(newPicker(s.m, "A role for "+inbox.PersonName(person), choices))
}

func (s *rosterScreen) confirm(change decide.RosterChange) {
	m := s.m
	if !s.fits(change) {
		return
	}
	m.push(&prompt{
		m: m, title: "Reviewers", text: []views.Text{views.Strong.Of(change.Question), views.Plain.Of(change.Effect)}, confirmLabel: "confirm",
		onConfirm: func() {
			background(m, func(ctx context.Context) (string, error) { return change.Done, change.Make(ctx, m.API) }, func(done string, err error) {
				switch {
				case errors.Is(err, decide.ErrRosterNotKnown):
					m.flash(views.Warn, "▲ The call failed: "+err.Error()+".")
				case err != nil:
					m.flash(views.Bad, "Nothing was changed. "+inbox.Capital(client.Explain(err)))
				default:
					m.flash(views.Good, "✓ "+done)
				}
				m.identify()
				m.poll()
			})
		},
	})
}

func (s *rosterScreen) banners() []views.Text {
	who := &s.m.who
	banners := []views.Text{views.Strong.Of("Reviewers").And(views.Dim, " · each decides what needs their tier or a lower one")}
	if who.problem != "" && len(who.Roster.Items) > 0 {
		banners = append(banners, views.Warn.Of("▲ This may be out of date. ").And(views.Plain, who.problem))
	}
	if who.Roster.Cut {
		banners = append(banners, views.Warn.Of("▲ The runtime gave only part of the roster."))
	}
	if why := who.Viewer.WhyNotManage(); who.Viewer.Known && why != "" {
		banners = append(banners, views.Dim.Of(why))
	}
	return banners
}

func (s *rosterScreen) panes(size views.Size) body {
	who := &s.m.who
	rows, cursor := s.rows()
	switch {
	case client.AsError(who.RosterErr).Code == client.CodePermissionDenied:
		return onePane(s.m.messagePane(size, views.Plain.Of("Only reviewers and tenant admins can see the roster. Ask a tenant admin to add you.")))
	case who.RosterErr != nil:
		return onePane(s.m.messagePane(size, pending(client.Explain(who.RosterErr), "")))
	case !who.Viewer.Known:
		return onePane(s.m.messagePane(size, pending(who.problem, "Reading the roster…")))
	}
	inner := size.Inner()
	from, to := s.window.around(cursor, len(rows), inner.Height-1)
	return onePane(views.Pane{
		Size: size, Flush: true, Focused: true, Note: views.PlaceNote(cursor, len(rows)),
		Lines: s.m.theme.Roster(s.m.setting(), rows[from:to], cursor-from, inner.Width+1),
	})
}

func (s *rosterScreen) footer() (views.Text, []views.Hint) {
	if s.m.inbox.Viewer().WhyNotManage() != "" {
		return nil, views.Hints(keymap.Back)
	}
	return nil, views.Hints(keymap.AddReviewer, keymap.ChangeRole, keymap.RemoveReviewer, keymap.Back)
}
