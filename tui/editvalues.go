package tui

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/internal/jsonvalue"
	"signoff/keymap"
	"signoff/views"
)

// valueForm edits the values of some JSON one at a time, as plain text. All else in the JSON keeps its bytes.
type valueForm struct {
	views.Form
	// asked is the agent's own JSON for each value, by path.
	asked map[string]string
	// before is the JSON as it was when the current value was entered, and now as it is.
	before, now string
	entered     jsonvalue.Leaf
	// input is nil for a value that only the JSON can change.
	input *textArea
	// mistake says why the text in the field is no value of its type.
	mistake  string
	onChange func(json string) action
}

// newValueForm starts on the value at a path, or else on the first. It gives nil for JSON without values.
func newValueForm(asked, now, path string, onChange func(string) action) *valueForm {
	f := &valueForm{asked: map[string]string{}, now: now, onChange: onChange}
	for _, leaf := range jsonvalue.Leaves(asked) {
		f.asked[leaf.Path] = leaf.Raw
	}
	leaves := jsonvalue.Leaves(now)
	if len(leaves) == 0 {
		return nil
	}
	f.enter(max(slices.IndexFunc(leaves, func(leaf jsonvalue.Leaf) bool { return leaf.Path == path }), 0))
	return f
}

func (f *valueForm) enter(at int) {
	f.before, f.Values, f.Current = f.now, nil, at
	for _, leaf := range jsonvalue.Leaves(f.now) {
		asked := jsonvalue.Parse(f.asked[leaf.Path])
		f.Values = append(f.Values, views.FormValue{Leaf: leaf, Changed: asked.Type != leaf.Type || asked.Text != leaf.Text})
	}
	f.entered, f.input, f.mistake = f.Values[at].Leaf, nil, ""
	text, restore, editable := withStandIns(f.entered.Text)
	if !editable || f.entered.Raw == "null" {
		return
	}
	f.input = newTextArea(text, func(typed string) action { return f.set(restore.Replace(typed)) })
	if f.input.model.LineCount() > 1 {
		f.input.model.MoveToBegin()
	}
}

// set keeps the value as it was entered for as long as the text is not of its type.
func (f *valueForm) set(text string) action {
	f.mistake, f.now = "", f.before
	raw, err := f.entered.With(text)
	if err != nil {
		f.mistake = f.entered.Path + " " + err.Error()
	} else {
		f.now = f.entered.Replace(f.before, raw)
	}
	return f.onChange(f.now)
}

// withStandIns swaps the characters that a field would alter for their pictures, such as ␉ for a tab.
// It reports false if they could not be swapped back for certain.
func withStandIns(text string) (shown string, restore *strings.Replacer, editable bool) {
	const firstPicture = '␀'
	var hide, back []string
	for control := range rune(' ') {
		picture := string(firstPicture + control)
		if control == '\n' || !strings.ContainsRune(text, control) {
			continue
		}
		if strings.Contains(text, picture) {
			return "", nil, false
		}
		hide = append(hide, string(control), picture)
		back = append(back, picture, string(control))
	}
	shown = strings.NewReplacer(hide...).Replace(text)
	dropped := func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && r != '\n' }
	return shown, strings.NewReplacer(back...), !strings.ContainsFunc(shown, dropped)
}

func (f *valueForm) press(pressed keymap.Action) action {
	switch {
	case pressed == keymap.Back && f.mistake != "":
		mistake := f.mistake
		f.enter(f.Current)
		return say(views.Warn, mistake+", so it is as it was.")
	case pressed == keymap.Focus:
		return f.goTo((f.Current + 1) % len(f.Values))
	case pressed == keymap.Down && (f.input == nil || f.input.onLastRow()):
		return f.goTo(min(f.Current+1, len(f.Values)-1))
	case pressed == keymap.Up && (f.input == nil || f.input.onFirstRow()):
		return f.goTo(max(f.Current-1, 0))
	case pressed != keymap.NewLine:
		return passOn{}
	case f.input != nil && f.entered.Type == jsonvalue.String && strings.ContainsAny(f.input.text, " \n"):
		return f.input.paste("\n")
	}
	// Enter after a number or an id means "done". A line end would spoil the value.
	return say(views.Dim, keymap.Key(keymap.Back)+" keeps the change and goes to the step.")
}

func (f *valueForm) goTo(at int) action {
	if f.mistake != "" {
		return say(views.Warn, f.mistake+".")
	}
	if at != f.Current {
		f.enter(at)
	}
	return nil
}

// obstacle is what is wrong with the current value, or "".
func (f *valueForm) obstacle() string {
	if f.input == nil {
		return f.entered.Path + " can be changed only in the JSON"
	}
	return cmp.Or(f.mistake, strings.TrimSuffix(f.input.warning, "."))
}

func (f *valueForm) fit(theme *views.Theme, size views.Size) {
	f.Field = views.Field{}
	if f.input != nil {
		f.input.fit(theme, theme.FieldRoom(f.Form, size))
		f.Field = f.input.shown
	}
}

func (f *valueForm) draw(theme *views.Theme, status views.Text, size views.Size) body {
	form := f.Form
	form.Status = status
	pane, x, y := theme.Form(form, size)
	drawn := onePane(pane)
	if f.input != nil {
		drawn.cursor = cursorIn(f.Field, x, y)
	}
	return drawn
}

func (t *textArea) onFirstRow() bool { return t.model.Line() == 0 && t.model.LineInfo().RowOffset == 0 }

func (t *textArea) onLastRow() bool {
	info := t.model.LineInfo()
	return t.model.Line() == t.model.LineCount()-1 && info.RowOffset == info.Height-1
}
