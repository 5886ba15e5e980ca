package views

import (
	"slices"

	"signoff/internal/jsonvalue"
)

// Form is a call's values, of which one is being edited.
type Form struct {
	Values  []FormValue
	Current int
	// Field is the current value's text. It has no lines if that cannot be edited here.
	Field Field
	// Status says how the change stands.
	Status Text
}

// FormValue is one value of a form. Changed is true if the agent asked for another.
type FormValue struct {
	jsonvalue.Leaf
	Changed bool
}

// formTop is the lines above a form's values.
const formTop = 3

// FieldRoom is the room for the current value's text.
func (t *Theme) FieldRoom(form Form, size Size) Size {
	inner := size.Inner()
	others := min(len(form.Values)-1, inner.Height/3)
	return Size{inner.Width - t.pathCells(form, inner.Width) - FieldIndent, inner.Height - formTop - others}
}

func (t *Theme) pathCells(form Form, width int) int {
	cells := 0
	for _, value := range form.Values {
		cells = max(cells, t.Fit(Plain.Of(value.Path), width/3).width)
	}
	return cells + 1
}

// Form draws the values around the current one, and gives the cell of the pane at which its field starts.
func (t *Theme) Form(form Form, size Size) (pane Pane, fieldX, fieldY int) {
	t = t.WithSecrets()
	inner := size.Inner()
	pathCells := t.pathCells(form, inner.Width)
	lines := t.Wrap(form.Status, inner.Width, formTop-1)
	lines = append(lines, make([]Line, formTop-len(lines))...)
	others := max(inner.Height-formTop-max(len(form.Field.Lines), 1), 0)
	from := max(min(form.Current-others/2, len(form.Values)-1-others), 0)
	for i := from; i < min(from+others+1, len(form.Values)); i++ {
		value := form.Values[i]
		style, bar := Dim, Plain.Of("  ")
		if i == form.Current {
			style, bar = Title, Accent.Of("▌ ")
		}
		path := t.Fit(style.Of(endOf(value.Path, pathCells-1)), pathCells-1)
		path.pad(pathCells)
		if i != form.Current || form.Field.Lines == nil {
			lines = append(lines, path.join(t.Fit(slices.Concat(bar, value.text()), inner.Width-pathCells)))
			continue
		}
		fieldY = len(lines)
		for _, line := range form.Field.Lines {
			lines = append(lines, path.join(t.Lead(bar, line)))
			path = blank(pathCells)
		}
	}
	note := PlaceNote(form.Current, len(form.Values))
	return Pane{Size: size, Lines: lines, Focused: true, Note: note}, pathCells, fieldY
}

func (v FormValue) text() Text {
	if !v.Changed {
		return valueText(v.Value)
	}
	return slices.Concat(Warn.Of("changed  "), valueText(v.Value))
}

// endOf keeps the last characters of a text, after a mark.
func endOf(text string, most int) string {
	runes := []rune(text)
	if len(runes) <= most || most < 1 {
		return text
	}
	return "…" + string(runes[len(runes)-most+1:])
}
