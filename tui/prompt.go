package tui

import (
	"signoff/client"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// prompt puts a question that is answered by a guarded Enter, or by one of its own keys.
type prompt struct {
	plain
	m     *model
	title string
	text  []views.Text

	confirmLabel string
	onConfirm    func()
	answers      map[keymap.Action]func()
}

func (p *prompt) scope() keymap.Scope { return keymap.Prompt }

func (p *prompt) banners() []views.Text {
	return []views.Text{views.Strong.Of(p.title).And(views.Dim, " · "+p.m.Deployment)}
}

func (p *prompt) act(action keymap.Action) bool {
	answer, answered := p.answers[action]
	if answered {
		p.m.dismiss(p)
		answer()
	}
	return answered
}

func (p *prompt) confirm() {
	if p.onConfirm != nil {
		p.m.dismiss(p)
		p.onConfirm()
	}
}

func (p *prompt) panes(size views.Size) body {
	pane := p.m.messagePane(size, p.text...)
	pane.Focused = true
	return onePane(pane)
}

func (p *prompt) footer() (views.Text, []views.Hint) {
	var hints []views.Hint
	if p.onConfirm != nil {
		hints = append(hints, views.Hint{Action: keymap.Confirm, Label: p.confirmLabel})
	} else if p.answers != nil {
		hints = views.Hints(keymap.TheChosen, keymap.ThisOne)
	}
	return nil, append(hints, views.Hint{Action: keymap.Back})
}

// whichPrompt has no default: Enter does not answer it.
func whichPrompt(m *model, verdict client.Verdict, selection inbox.Selection, current *inbox.Row, chosen, this func()) *prompt {
	option := func(action keymap.Action, text string) views.Text {
		return views.Title.Of(keymap.Key(action)).And(views.Plain, "  "+text)
	}
	return &prompt{
		m: m, title: inbox.Capital(inbox.Verb(verdict)),
		text: []views.Text{
			views.Strong.Of(inbox.Capital(inbox.Verb(verdict)) + " which?"),
			option(keymap.TheChosen, "The chosen: "+inbox.Count(len(selection.Rows), "approval")),
			option(keymap.ThisOne, "This one: "+views.Summary(current.Entry, m.size.Inner().Width-14)),
		},
		answers: map[keymap.Action]func(){keymap.TheChosen: chosen, keymap.ThisOne: this},
	}
}
