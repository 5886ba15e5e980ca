package tui

import (
	"context"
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
	case !rows[cursor].Active():
		s.refuse(s.m.inbox.Names().Reviewer(rows[cursor]) + " is off the roster already. Add them to bring them back.")
	case action == keymap.ChangeRole:
		reviewer := rows[cursor]
		s.pickRole(s.m.inbox.Names().Reviewer(reviewer), reviewer.Role, func(ctx context.Context, role client.Role) error {
			return decide.ChangeRole(ctx, s.m.API, reviewer.UserID, role)
		})
	default:
		name, id := s.m.inbox.Names().Reviewer(rows[cursor]), rows[cursor].ID
		s.confirm("Remove "+name+" from the roster?", "They can no longer decide. Their past decisions stay.", "remove",
			name+" is off the roster.", func(ctx context.Context) error { return s.m.API.Unregister(ctx, id) })
	}
	return true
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
	name := inbox.PersonName(person)
	if row, onRoster := inbox.ActiveReviewer(s.m.who.Roster.Items, person.UserID); onRoster {
		return choice{views.Option{Label: name, Detail: person.PrimaryEmail + " · on the roster"}, func() {
			s.refuse(fmt.Sprintf("%s is on the roster already, as %s. %s changes a role.", name, inbox.AReviewer(row.Role), keymap.Key(keymap.ChangeRole)))
		}}
	}
	return choice{views.Option{Label: name, Detail: person.PrimaryEmail}, func() {
		s.pickRole(inbox.NameAndEmail(person), "", func(ctx context.Context, role client.Role) error {
			return decide.AddReviewer(ctx, s.m.API, person, role)
		})
	}}
}

func (s *rosterScreen) pickRole(name string, present client.Role, change func(context.Context, client.Role) error) {
	var choices []choice
	for _, role := range client.Roles {
		choices = append(choices, choice{views.Option{Label: string(role), Active: role == present}, func() {
			s.confirm("Make "+name+" "+inbox.AReviewer(role)+"?", "They can then decide what needs this tier or a lower one.", "confirm",
				name+" is now "+inbox.AReviewer(role)+".", func(ctx context.Context) error { return change(ctx, role) })
		}})
	}
	s.m.push(newPicker(s.m, "A role for "+name, choices))
}

func (s *rosterScreen) confirm(question, effect, label, done string, change func(context.Context) error) {
	m := s.m
	m.push(&prompt{
		m: m, title: "Reviewers", text: []views.Text{views.Strong.Of(question), views.Plain.Of(effect)}, confirmLabel: label,
		onConfirm: func() {
			background(m, func(ctx context.Context) (string, error) { return done, change(ctx) }, func(done string, err error) {
				if m.flash(views.Good, "✓ "+done); err != nil {
					m.flash(views.Bad, "That did not go through. "+inbox.Capital(client.Explain(err)))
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
