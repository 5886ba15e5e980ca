package tui

import (
	"slices"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

// prompt puts a question that a guarded Enter answers.
type prompt struct {
	theme *views.Theme
	title views.Text
	text  []views.Text

	// onConfirm is nil while there is nothing to confirm.
	onConfirm    func() action
	confirmLabel string
}

func (p *prompt) scope() keymap.Scope   { return keymap.Prompt }
func (p *prompt) banners() []views.Text { return []views.Text{p.title} }
func (p *prompt) fit(views.Size)        {}
func (p *prompt) confirm() action       { return p.confirmAs(p) }

// press lets no letter act, since someone may type a rationale here by habit.
func (p *prompt) press(pressed keymap.Action) action {
	if pressed == keymap.TakeBack {
		return nil
	}
	return passOn{}
}

// confirmAs takes the screen that is on the stack, which may be one that embeds the prompt.
func (p *prompt) confirmAs(self screen) action {
	if p.onConfirm == nil {
		return nil
	}
	return sequence{closeScreen{self}, p.onConfirm()}
}

func (p *prompt) draw(size views.Size) body {
	pane := messagePane(p.theme, size, p.text...)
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

func newWhichPrompt(theme *views.Theme, verdict client.Verdict, chosen, this choice) *whichPrompt {
	verb := wording.Capital(verdict.Verb())
	question := prompt{
		theme: theme, title: views.Strong.Of(verb), text: []views.Text{views.Strong.Of(verb + " which?")},
		confirmLabel: "open its step",
	}
	return &whichPrompt{prompt: question, choices: []choice{chosen, this}, cursor: -1}
}

func (p *whichPrompt) confirm() action { return p.confirmAs(p) }

func (p *whichPrompt) press(pressed keymap.Action) action {
	by, moves := distance(pressed, 1)
	if !moves {
		return p.prompt.press(pressed)
	}
	p.cursor = within(p.cursor+by, len(p.choices))
	p.onConfirm = p.choices[p.cursor].pick
	return nil
}

func (p *whichPrompt) draw(size views.Size) body {
	drawn := p.prompt.draw(size)
	pane := drawn.first()
	options := p.theme.Options([]views.Option{p.choices[0].Option, p.choices[1].Option}, p.cursor, size.Inner().Width)
	pane.Lines = slices.Concat(pane.Lines, []views.Line{{}}, options)
	return drawn
}

func (p *whichPrompt) footer() (views.Text, []views.Hint) {
	_, hints := p.prompt.footer()
	return nil, append(views.Hints(keymap.Down, keymap.Up), hints...)
}

// quitPrompt answers itself once nothing is in flight, unless what was awaited went wrong.
type quitPrompt struct {
	prompt
	batchLog *batchLog
	awaited  []sentBatch
}

func askToQuit(theme *views.Theme, sent *batchLog, in *inbox.Inbox) action {
	inFlight := sent.inFlight()
	if len(inFlight) == 0 {
		return remindOfTaken(theme, in)
	}
	p := &quitPrompt{batchLog: sent, awaited: inFlight, prompt: prompt{
		theme: theme, title: views.Strong.Of("Quit"), onConfirm: func() action { return quit{} },
	}}
	p.describe()
	return openScreen{p}
}

// remindOfTaken quits, but asks first if the other reviewers would go on leaving some approvals to the viewer.
func remindOfTaken(theme *views.Theme, in *inbox.Inbox) action {
	isTaken := func(row *inbox.Row) bool { return !row.Gone() && row.Source.Viewer.Took(row.Approval) }
	nameOf := func(row *inbox.Row) views.Text { return views.Plain.Of(row.Name()) }
	taken := lists.Map(lists.Filter(in.All(), isTaken), nameOf)
	if len(taken) == 0 {
		return quit{}
	}
	advice := "The others will leave it to you. To give one back, press " + keymap.Key(keymap.Take) + " on its row."
	lead := []views.Text{
		views.Strong.Of("Quit and keep " + wording.Count(len(taken), "approval") + " that you have taken?"),
		views.Dim.Of(advice),
	}
	return openScreen{&prompt{
		theme: theme, title: views.Strong.Of("Quit"), text: append(lead, taken...),
		confirmLabel: "quit", onConfirm: func() action { return quit{} },
	}}
}

func (p *quitPrompt) describe() {
	p.confirmLabel = "quit"
	p.text = []views.Text{
		views.Strong.Of("Quit while a decision is in flight?"),
		views.Plain.Of("Nothing more is sent, and open calls are cut off. " +
			"The next start reads what became of any decision without an outcome."),
		views.Dim.Of("Or wait here: signoff quits by itself if all goes well."),
	}
	if len(p.batchLog.waiting()) > 0 {
		p.confirmLabel = "quit without sending"
		p.text = []views.Text{
			views.Strong.Of("Quit before your approval is sent?"),
			views.Plain.Of("It then stays unsent, and its calls keep waiting. The next start offers it again."),
			views.Plain.Of("Or wait here: signoff sends it, and quits by itself if all goes well."),
		}
	}
}

// press leaves before it takes an approval back. With nothing left in flight, the prompt would quit.
func (p *quitPrompt) press(pressed keymap.Action) action {
	if pressed == keymap.TakeBack {
		return sequence{closeScreen{p}, takeBack{}}
	}
	return passOn{}
}

func (p *quitPrompt) follow(deployment.Event) action {
	if len(p.batchLog.inFlight()) > 0 {
		p.describe()
		return nil
	}
	troubled := p.batchLog.where(func(batch sentBatch) bool {
		return batch.Troubled() && slices.ContainsFunc(p.awaited, func(b sentBatch) bool { return b.key() == batch.key() })
	})
	if len(troubled) > 0 {
		return closeScreen{p}
	}
	return quit{}
}
