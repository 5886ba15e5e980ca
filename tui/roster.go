package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/decide"
	"signoff/internal/deployment"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

// rosterScreen is the reviewers of one deployment.
type rosterScreen struct {
	*workspace
	on *deployment.Live
	// currentID keeps the cursor on its reviewer when the roster is read again.
	currentID string
	window    window
}

func newRosterScreen(w *workspace) *rosterScreen {
	return &rosterScreen{workspace: w, on: w.deployments[0]}
}

func (s *rosterScreen) scope() keymap.Scope { return keymap.Reviewers }

func (s *rosterScreen) reload() action {
	s.on.ReadDirectory()
	return nil
}

// rows puts those who were removed last.
func (s *rosterScreen) rows() (rows []client.Reviewer, cursor int) {
	for _, active := range []bool{true, false} {
		for _, reviewer := range s.on.Directory().Roster.Items {
			if reviewer.Active() == active {
				rows = append(rows, reviewer)
			}
		}
	}
	return rows, max(slices.IndexFunc(rows, func(r client.Reviewer) bool { return r.ID == s.currentID }), 0)
}

func (s *rosterScreen) press(pressed keymap.Action) action {
	rows, cursor := s.rows()
	by, moves := distance(pressed, s.window.height)
	whyNot := s.on.Source.Viewer.WhyNotManage()
	switch {
	case moves && len(rows) > 0:
		s.currentID = rows[within(cursor+by, len(rows))].ID
		return nil
	case pressed == keymap.Back:
		return showTab{keymap.ShowInbox}
	case pressed == keymap.Filter:
		return s.pickDeployment()
	case pressed != keymap.AddReviewer && pressed != keymap.ChangeRole && pressed != keymap.RemoveReviewer:
		return passOn{}
	case whyNot != "":
		return s.refuse(whyNot)
	case pressed == keymap.AddReviewer:
		return s.pickPerson()
	case len(rows) == 0:
		return nil
	case pressed == keymap.ChangeRole:
		return s.pickRole(s.personOf(rows[cursor]), rows[cursor].Role, decide.ChangeRole)
	default:
		return s.confirm(decide.RemoveReviewer(s.personOf(rows[cursor])))
	}
}

func (s *rosterScreen) pickDeployment() action {
	if !s.several() {
		return say(views.Dim, "Only one deployment is open.")
	}
	var choices []choice
	for _, d := range s.deployments {
		pick := func() action {
			s.on = d
			return s.reload()
		}
		choices = append(choices, choice{views.Option{Label: d.Name, Detail: d.Title, Active: d == s.on}, pick})
	}
	return openScreen{newPicker(s.workspace, "Whose reviewers?", choices).startOnActive()}
}

func (s *rosterScreen) personOf(reviewer client.Reviewer) client.Person {
	name := cmp.Or(reviewer.DisplayName, s.on.Source.Names.Of(reviewer.UserID))
	return client.Person{UserID: reviewer.UserID, DisplayName: name}
}

func (s *rosterScreen) prompt(text ...views.Text) *prompt {
	title := slices.Concat(views.Strong.Of("Reviewers").And(views.Dim, " · "), views.SourceTitle(s.on.Source))
	return &prompt{workspace: s.workspace, title: title, text: text}
}

func (s *rosterScreen) refuse(why string) action { return openScreen{s.prompt(views.Warn.Of(why))} }

func (s *rosterScreen) pickPerson() action {
	on := s.on
	people := newPicker(s.workspace, "Add a reviewer: find them by name or email", nil)
	people.note = views.Dim.Of("Reading the tenant's people…")
	read := fetch(on.API.People, func(found client.Listing[client.Person], err error) action {
		if err != nil {
			people.note = views.Problem("The people cannot be read. " + client.Explain(err))
			return nil
		}
		people.note = views.Dim.Of("The directory lists nobody.")
		if found.Cut {
			people.title += fmt.Sprintf(" (among the first %d)", len(found.Items))
		}
		on.KnowPeople(found.Items)
		choices := make([]choice, len(found.Items))
		for i, person := range found.Items {
			choices[i] = s.personChoice(person)
		}
		people.offer(choices)
		return nil
	})
	return sequence{openScreen{people}, read}
}

func (s *rosterScreen) personChoice(person client.Person) choice {
	option := views.Option{Label: approval.PersonName(person), Detail: person.PrimaryEmail}
	if _, onRoster := approval.ActiveReviewer(s.on.Directory().Roster.Items, person.UserID); onRoster {
		option.Detail += " · on the roster"
	}
	return choice{option, func() action { return s.pickRole(person, "", decide.AddReviewer) }}
}

// roleChange makes the change that gives a person a role.
type roleChange func(client.Person, client.Role) decide.RosterChange

func (s *rosterScreen) pickRole(person client.Person, present client.Role, change roleChange) action {
	if err := change(person, client.Standard).Check(s.on.Directory().Roster); err != nil {
		return s.refuse(wording.Capital(err.Error()) + ".")
	}
	var choices []choice
	for _, role := range client.Roles {
		pick := func() action {
			if role == present {
				return say(views.Dim, approval.PersonName(person)+" stays "+approval.AReviewer(role)+".")
			}
			return s.confirm(change(person, role))
		}
		choices = append(choices, choice{views.Option{Label: string(role), Active: role == present}, pick})
	}
	return openScreen{newPicker(s.workspace, "A role for "+approval.PersonName(person), choices).startOnActive()}
}

func (s *rosterScreen) confirm(change decide.RosterChange) action {
	on := s.on
	if err := change.Check(on.Directory().Roster); err != nil {
		return s.refuse(wording.Capital(err.Error()) + ".")
	}
	send := func(ctx context.Context) (string, error) { return change.Done, change.Make(ctx, on.API) }
	report := func(done string, err error) action {
		on.ReadDirectory()
		on.PollNow()
		switch {
		case errors.Is(err, decide.ErrRosterNotKnown):
			return say(views.Warn, "▲ The call failed: "+err.Error()+".")
		case err != nil:
			return say(views.Bad, "Nothing was changed. "+wording.Capital(client.Explain(err)))
		}
		return say(views.Good, "✓ "+done)
	}
	question := s.prompt(views.Strong.Of(change.Question), views.Plain.Of(change.Effect))
	question.confirmLabel = "confirm"
	question.onConfirm = func() action { return fetch(send, report) }
	return openScreen{question}
}

func (s *rosterScreen) banners() []views.Text {
	directory := s.on.Directory()
	headline := views.Strong.Of("Reviewers").And(views.Dim, " · each decides what needs their tier or a lower one")
	banners := []views.Text{s.about(s.on.Source, headline)}
	if directory.Problem != "" && len(directory.Roster.Items) > 0 {
		banners = append(banners, views.Warn.Of("▲ This may be out of date. ").And(views.Plain, directory.Problem))
	}
	if directory.Roster.Cut {
		banners = append(banners, views.Warn.Of("▲ The runtime gave only part of the roster."))
	}
	if why := directory.Viewer.WhyNotManage(); directory.Viewer.Known && why != "" {
		banners = append(banners, views.Dim.Of(why))
	}
	return banners
}

func (s *rosterScreen) fit(size views.Size) {
	rows, cursor := s.rows()
	// One line is the heading.
	s.window.follow(cursor, len(rows), size.Inner().Height-1)
}

func (s *rosterScreen) draw(size views.Size) body {
	directory := s.on.Directory()
	switch {
	case client.AsError(directory.RosterErr).Code == client.CodePermissionDenied:
		const why = "Only reviewers and tenant admins can see the roster. Ask a tenant admin to add you."
		return onePane(s.messagePane(size, views.Plain.Of(why)))
	case directory.RosterErr != nil:
		return onePane(s.messagePane(size, views.Problem(client.Explain(directory.RosterErr))))
	case !directory.Viewer.Known:
		return onePane(s.messagePane(size, problemOr(directory.Problem, "Reading the roster…")))
	}
	rows, cursor := s.rows()
	shown := rows[s.window.from:s.window.to]
	return onePane(views.Pane{
		Size: size, Flush: true, Focused: true, Note: views.PlaceNote(cursor, len(rows)),
		Lines: s.theme.Roster(viewpoint(s.on.Source), shown, cursor-s.window.from, size.Inner().Width+1),
	})
}

func (s *rosterScreen) footer() (views.Text, []views.Hint) {
	var hints []views.Hint
	if s.on.Source.Viewer.WhyNotManage() == "" {
		hints = views.Hints(keymap.AddReviewer, keymap.ChangeRole, keymap.RemoveReviewer)
	}
	if s.several() {
		hints = append(hints, views.Hint{Action: keymap.Filter, Label: "another deployment"})
	}
	return nil, append(hints, views.Hint{Action: keymap.Back})
}
