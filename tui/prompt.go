package tui

import (
	"signoff/client"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// prompt puts a question that a guarded Enter answers.
type prompt struct {
	plain
	m     *model
	title string
	text  []views.Text

	// onConfirm is nil while there is nothing to confirm.
	onConfirm    func()
	confirmLabel string
}

func (p *prompt) scope() keymap.Scope    { return keymap.Prompt }
func (p *prompt) act(keymap.Action) bool { return false }

func (p *prompt) banners() []views.Text {
	return []views.Text{views.Strong.Of(p.title).And(views.Dim, " · "+p.m.Deployment)}
}

func (p *prompt) confirm() {
	if p.onConfirm != nil {
		p.m.pop()
		p.onConfirm()
	}
}

func (p *prompt) panes(size views.Size) body {
	pane := p.m.messagePane(size, p.text...)
	pane.Focused = true
	return onePane(pane)
}

func (p *prompt) footer() (views.Text, []views.Hint) {
	if p.onConfirm == nil {
		return nil, views.Hints(keymap.Back)
	}
	return nil, []views.Hint{{Action: keymap.Confirm, Label: p.confirmLabel}, {Action: keymap.Back}}
}

// whichPrompt asks whether the chosen or the current row is meant. It has no default, and no letter
// answers it: someone who types a rationale here by habit must not end up in a step.
type whichPrompt struct {
	prompt
	choices []choice
	cursor  int
}

func newWhichPrompt(m *model, verdict client.Verdict, chosen, this choice) *whichPrompt {
	verb := inbox.Capital(inbox.Verb(verdict))
	return &whichPrompt{
		prompt:  prompt{m: m, title: verb, text: []views.Text{views.Strong.Of(verb + " which?")}, confirmLabel: "open its step"},
		choices: []choice{chosen, this}, cursor: -1,
	}
}

func (p *whichPrompt) act(action keymap.Action) bool {
	by, moves := distance(action, 1)
	if moves {
		p.cursor = within(p.cursor+by, len(p.choices))
		p.onConfirm = p.choices[p.cursor].pick
	}
	return moves
}

func (p *whichPrompt) panes(size views.Size) body {
	drawn := p.prompt.panes(size)
	pane := drawn.first()
	options := p.m.theme.Options([]views.Option{p.choices[0].Option, p.choices[1].Option}, p.cursor, size.Inner().Width)
	pane.Lines = append(append(pane.Lines, views.Line{}), options...)
	return drawn
}

func (p *whichPrompt) footer() (views.Text, []views.Hint) {
	_, hints := p.prompt.footer()
	return nil, append(views.Hints(keymap.Down, keymap.Up), hints...)
}
