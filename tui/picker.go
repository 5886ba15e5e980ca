package tui

import (
	"slices"
	"strings"

	"signoff/internal/lists"
	"signoff/keymap"
	"signoff/views"
)

// picker is a menu that typing narrows. Picking changes nothing on the runtime.
type picker struct {
	theme *views.Theme
	title string
	// note is shown in place of choices that are not there yet.
	note views.Text

	choices, shown []choice
	input          *lineInput
	cursor         int
	window         window
}

type choice struct {
	views.Option
	pick func() action
}

func newPicker(theme *views.Theme, title string, choices []choice) *picker {
	p := &picker{theme: theme, title: title}
	p.input = newLineInput("", p.narrow)
	p.offer(choices)
	return p
}

func (p *picker) offer(choices []choice) {
	p.choices = choices
	p.narrow(p.input.text)
}

func (p *picker) narrow(text string) action {
	words := strings.Fields(strings.ToLower(text))
	p.cursor = 0
	p.shown = slices.DeleteFunc(slices.Clone(p.choices), func(c choice) bool {
		text := strings.ToLower(c.Label + " " + c.Detail)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
	return nil
}

// startOnActive puts the cursor on the choice that is in force, so that a stray Enter picks no change.
func (p *picker) startOnActive() *picker {
	p.cursor = max(slices.IndexFunc(p.shown, func(c choice) bool { return c.Active }), 0)
	return p
}

func (p *picker) scope() keymap.Scope   { return keymap.Picker }
func (p *picker) field() *field         { return &p.input.field }
func (p *picker) banners() []views.Text { return []views.Text{views.Strong.Of(p.title)} }

func (p *picker) press(pressed keymap.Action) action {
	by, moves := distance(pressed, p.window.height)
	switch {
	case moves:
		p.cursor = within(p.cursor+by, len(p.shown))
	case pressed != keymap.Confirm:
		return passOn{}
	case len(p.shown) > 0:
		return sequence{closeScreen{p}, p.shown[p.cursor].pick()}
	}
	return nil
}

func (p *picker) fit(size views.Size) {
	// The field and a blank line come first.
	p.window.follow(p.cursor, len(p.shown), size.Inner().Height-2)
}

func (p *picker) draw(size views.Size) body {
	options := lists.Map(p.shown[p.window.from:p.window.to], func(c choice) views.Option { return c.Option })
	pane := listPane(size, p.cursor, len(p.shown), p.theme.Options(options, p.cursor-p.window.from, size.Inner().Width+1))
	if len(p.choices) == 0 {
		pane = messagePane(p.theme, size, p.note)
	} else if len(p.shown) == 0 {
		pane = messagePane(p.theme, size, views.Dim.Of("Nothing matches."))
	}
	pane.Focused = true
	pane.Lines = slices.Insert(pane.Lines, 0, views.Line{})
	drawn := onePane(pane)
	drawn.cursor = p.input.drawTopLine(p.theme, drawn.first(), 0, "> ")
	return drawn
}

func (p *picker) footer() (views.Text, []views.Hint) {
	return views.Dim.Of("type to narrow"), []views.Hint{{Action: keymap.Confirm, Label: "pick"}, {Action: keymap.Back}}
}
