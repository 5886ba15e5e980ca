package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

const whyNoStanding = "Kindgi has no standing approvals: there a person decides each call. " +
	"They are a part of signoff's own runtime."

// standingScreen lists the standing approvals in force and the rules that were added with an approval, on
// every deployment that has such.
type standingScreen struct {
	theme       *views.Theme
	deployments *deploymentSet
	read        map[*deployment.Live]*standingRead
	// currentID keeps the cursor on its row when the list is read again.
	currentID string
	window    window
}

// standingRead is one deployment's list.
type standingRead struct {
	client.Listing[client.Standing]
	running, done bool
	problem       string
}

type (
	// standingMsg is what replaces a deployment's list.
	standingMsg struct {
		read  *standingRead
		found client.Listing[client.Standing]
		err   error
	}
	revokeMsg struct {
		on  *deployment.Live
		err error
	}
)

func newStandingScreen(theme *views.Theme, deployments *deploymentSet) *standingScreen {
	return &standingScreen{theme: theme, deployments: deployments, read: map[*deployment.Live]*standingRead{}}
}

func (s *standingScreen) scope() keymap.Scope { return keymap.Standing }

func (s *standingScreen) reload() action {
	return sequence(lists.Map(s.deployments.live, s.readFrom))
}

// follow keeps the counts of uses up to date.
func (s *standingScreen) follow(event deployment.Event) action {
	if event.Polled || event.Renamed {
		return s.readFrom(event.From)
	}
	return nil
}

func (s *standingScreen) readFrom(d *deployment.Live) action {
	if !d.Source.Viewer.KeepsStanding {
		return nil
	}
	if s.read[d] == nil {
		s.read[d] = &standingRead{}
	}
	read := s.read[d]
	if read.running {
		return nil
	}
	read.running = true
	return command(func() tea.Msg {
		found, err := d.API.Standing(d.Context())
		return standingMsg{read, found, err}
	})
}

func (s *standingScreen) update(msg tea.Msg) action {
	switch msg := msg.(type) {
	case standingMsg:
		if msg.err != nil {
			*msg.read = standingRead{Listing: msg.read.Listing, problem: client.Explain(msg.err)}
		} else {
			*msg.read = standingRead{Listing: msg.found, done: true}
		}
	case revokeMsg:
		if msg.err != nil {
			return say(views.Bad, "It may still be in force: try again. "+client.Explain(msg.err))
		}
		return sequence{s.readFrom(msg.on), say(views.Good, "✓ Revoked. Such calls are asked about again.")}
	}
	return nil
}

func (s *standingScreen) rows() (rows []views.StandingRow, cursor int) {
	for _, d := range s.deployments.live {
		if read := s.read[d]; read != nil {
			for _, standing := range read.Items {
				rows = append(rows, views.StandingRow{Standing: standing, Source: d.Source})
			}
		}
	}
	return rows, max(slices.IndexFunc(rows, func(row views.StandingRow) bool { return rowID(row) == s.currentID }), 0)
}

func rowID(row views.StandingRow) string { return row.Source.Name + "/" + row.ID }

func (s *standingScreen) press(pressed keymap.Action) action {
	rows, cursor := s.rows()
	by, moves := distance(pressed, s.window.height)
	switch {
	case pressed == keymap.Back:
		return showTab{keymap.ShowInbox}
	case len(rows) == 0:
		return passOn{}
	case moves:
		s.currentID = rowID(rows[within(cursor+by, len(rows))])
		return nil
	case pressed == keymap.Open:
		return openLinked(inbox.Key{Source: rows[cursor].Source, ID: rows[cursor].ApprovalID}, link{})
	case pressed == keymap.Revoke:
		return s.askToRevoke(rows[cursor])
	default:
		return passOn{}
	}
}

func (s *standingScreen) askToRevoke(row views.StandingRow) action {
	d := s.deployments.of(row.Source)
	revoke := func() tea.Msg {
		_, err := d.API.RevokeStanding(d.Context(), row.ID)
		return revokeMsg{d, err}
	}
	verb := "revoke"
	text := []views.Text{
		views.Strong.Of("Revoke this standing approval by " + row.MakerName + "?"),
		views.Plain.Of("It covers " + row.Scope() + "."),
	}
	if row.Rule != "" {
		verb = "remove"
		text = []views.Text{
			views.Strong.Of("Remove the rule at " + row.RuleAt + "? The rest of the file stays as it is."),
			views.Data.Of(approval.RuleOnOneLine(row.Rule)),
		}
	}
	title := views.Strong.Of(wording.Capital(verb)).And(views.Dim, " · ")
	return openScreen{&prompt{
		theme:        s.theme,
		title:        slices.Concat(title, views.SourceTitle(row.Source)),
		text:         text,
		confirmLabel: verb,
		onConfirm:    func() action { return command(revoke) },
	}}
}

func (s *standingScreen) banners() []views.Text {
	banners := []views.Text{views.Strong.Of("Standing approvals").And(views.Dim, " · calls that run without asking")}
	for _, d := range s.deployments.live {
		read := s.read[d]
		if read != nil && read.problem != "" {
			banners = append(banners, s.deployments.about(d.Source, views.Problem("This may be out of date. "+read.problem)))
		} else if read != nil && read.Cut {
			banners = append(banners, s.deployments.about(d.Source, views.Problem("More are in force than are listed.")))
		}
	}
	return banners
}

func (s *standingScreen) whyEmpty() []views.Text {
	for _, d := range s.deployments.live {
		if read := s.read[d]; !d.Source.Viewer.Known || read != nil && !read.done {
			return []views.Text{problemOr(d.Directory().Problem, "Reading…")}
		}
	}
	if !slices.ContainsFunc(s.deployments.live, func(d *deployment.Live) bool { return d.Source.Viewer.KeepsStanding }) {
		return []views.Text{views.Plain.Of(whyNoStanding)}
	}
	how := keymap.Key(keymap.Always) + " in the Inbox approves a call and those like it, for a time or for good."
	return []views.Text{views.Plain.Of("None is in force."), views.Dim.Of(how)}
}

func (s *standingScreen) fit(size views.Size) {
	rows, cursor := s.rows()
	s.window.follow(cursor, len(rows), size.Inner().Height/views.StandingLines)
}

func (s *standingScreen) draw(size views.Size) body {
	rows, cursor := s.rows()
	if len(rows) == 0 {
		return onePane(messagePane(s.theme, size, s.whyEmpty()...))
	}
	shown := rows[s.window.from:s.window.to]
	lines := s.theme.Standing(shown, cursor-s.window.from, s.deployments.several(), time.Now(), size.Inner().Width+1)
	return onePane(listPane(size, cursor, len(rows), lines))
}

func (s *standingScreen) footer() (views.Text, []views.Hint) {
	if rows, _ := s.rows(); len(rows) == 0 {
		return nil, views.Hints(keymap.Back)
	}
	return nil, []views.Hint{
		{Action: keymap.Revoke},
		{Action: keymap.Open, Label: "the call it came from"},
		{Action: keymap.Back},
	}
}
