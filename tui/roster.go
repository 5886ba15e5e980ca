package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/decide"
	"signoff/internal/deployment"
	"signoff/internal/lists"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

// rosterScreen is the reviewers of one deployment.
type rosterScreen struct {
	theme       *views.Theme
	deployments *deploymentSet
	on          *deployment.Live
	// currentID keeps the cursor on its reviewer when the roster is read again.
	currentID string
	window    window
}

type (
	// peopleMsg is a deployment's people, for the picker that waits for them.
	peopleMsg struct {
		on     *deployment.Live
		picker *picker
		found  client.Listing[client.Person]
		err    error
	}
	// rosterChangeMsg is how a change went. done is what to say if it went well.
	rosterChangeMsg struct {
		on   *deployment.Live
		done string
		err  error
	}
)

func (s *rosterScreen) scope() keymap.Scope { return keymap.Reviewers }

func (s *rosterScreen) reload() action {
	s.on.ReadDirectory()
	return nil
}

func (s *rosterScreen) update(msg tea.Msg) action {
	switch msg := msg.(type) {
	case peopleMsg:
		s.offerPeople(msg)
	case rosterChangeMsg:
		msg.on.ReadDirectory()
		msg.on.PollNow()
		return msg.notice()
	}
	return nil
}

func (m rosterChangeMsg) notice() action {
	switch {
	case errors.Is(m.err, decide.ErrRosterNotKnown):
		return say(views.Warn, "▲ The call failed: "+m.err.Error()+".")
	case m.err != nil:
		return say(views.Bad, "Nothing was changed. "+wording.Capital(client.Explain(m.err)))
	}
	return say(views.Good, "✓ "+m.done)
}

// rows puts those who were removed last.
func (s *rosterScreen) rows() (rows []client.Reviewer, cursor int) {
	all := s.on.Directory().Roster.Items
	removed := lists.Filter(all, func(r client.Reviewer) bool { return !r.Active() })
	rows = append(lists.Filter(all, func(r client.Reviewer) bool { return r.Active() }), removed...)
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
	if !s.deployments.several() {
		return say(views.Dim, "Only one deployment is open.")
	}
	var choices []choice
	for _, d := range s.deployments.live {
		pick := func() action {
			s.on = d
			return s.reload()
		}
		choices = append(choices, choice{views.Option{Label: d.Name, Detail: d.Title, Active: d == s.on}, pick})
	}
	return openScreen{newPicker(s.theme, "Whose reviewers?", choices).startOnActive()}
}

func (s *rosterScreen) personOf(reviewer client.Reviewer) client.Person {
	name := cmp.Or(reviewer.DisplayName, s.on.Source.Names.Of(reviewer.UserID))
	return client.Person{UserID: reviewer.UserID, DisplayName: name}
}

func (s *rosterScreen) prompt(text ...views.Text) *prompt {
	title := slices.Concat(views.Strong.Of("Reviewers").And(views.Dim, " · "), views.SourceTitle(s.on.Source))
	return &prompt{theme: s.theme, title: title, text: text}
}

func (s *rosterScreen) refuse(why string) action { return openScreen{s.prompt(views.Warn.Of(why))} }

func (s *rosterScreen) pickPerson() action {
	on := s.on
	people := newPicker(s.theme, "Add a reviewer: find them by name or email", nil)
	people.note = views.Dim.Of("Reading the tenant's people…")
	read := command(func() tea.Msg {
		found, err := on.API.People(on.Context())
		return peopleMsg{on, people, found, err}
	})
	return sequence{openScreen{people}, read}
}

func (s *rosterScreen) offerPeople(read peopleMsg) {
	if read.err != nil {
		read.picker.note = views.Problem("The people cannot be read. " + client.Explain(read.err))
		return
	}
	read.picker.note = views.Dim.Of("The directory lists nobody.")
	if read.found.Cut {
		read.picker.title += fmt.Sprintf(" (among the first %d)", len(read.found.Items))
	}
	read.on.KnowPeople(read.found.Items)
	read.picker.offer(lists.Map(read.found.Items, s.personChoice))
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
	return openScreen{newPicker(s.theme, "A role for "+approval.PersonName(person), choices).startOnActive()}
}

func (s *rosterScreen) confirm(change decide.RosterChange) action {
	on := s.on
	if err := change.Check(on.Directory().Roster); err != nil {
		return s.refuse(wording.Capital(err.Error()) + ".")
	}
	send := func() tea.Msg { return rosterChangeMsg{on, change.Done, change.Make(on.Context(), on.API)} }
	question := s.prompt(views.Strong.Of(change.Question), views.Plain.Of(change.Effect))
	question.confirmLabel = "confirm"
	question.onConfirm = func() action { return command(send) }
	return openScreen{question}
}

func (s *rosterScreen) banners() []views.Text {
	directory := s.on.Directory()
	headline := views.Strong.Of("Reviewers").And(views.Dim, " · each decides what needs their tier or a lower one")
	banners := []views.Text{s.deployments.about(s.on.Source, headline)}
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
		return onePane(messagePane(s.theme, size, views.Plain.Of(why)))
	case directory.RosterErr != nil:
		return onePane(messagePane(s.theme, size, views.Problem(client.Explain(directory.RosterErr))))
	case !directory.Viewer.Known:
		return onePane(messagePane(s.theme, size, problemOr(directory.Problem, "Reading the roster…")))
	}
	rows, cursor := s.rows()
	shown := rows[s.window.from:s.window.to]
	lines := s.theme.Roster(viewpoint(s.on.Source), shown, cursor-s.window.from, size.Inner().Width+1)
	return onePane(listPane(size, cursor, len(rows), lines))
}

func (s *rosterScreen) footer() (views.Text, []views.Hint) {
	var hints []views.Hint
	if s.on.Source.Viewer.WhyNotManage() == "" {
		hints = views.Hints(keymap.AddReviewer, keymap.ChangeRole, keymap.RemoveReviewer)
	}
	if s.deployments.several() {
		hints = append(hints, views.Hint{Action: keymap.Filter, Label: "another deployment"})
	}
	return nil, append(hints, views.Hint{Action: keymap.Back})
}
