package views

import (
	"fmt"

	"signoff/client"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/wording"
)

// Box is a question above a field. A decision is confirmed in one.
type Box struct {
	Title Text
	// Question names the targets, and Effect says what the verdict does to them.
	Question, Effect string
	// Terms is what else Enter agrees to. It comes before all but the question.
	Terms string
	// Rule is the lines of a rule that Enter adds. They follow the terms.
	Rule []string
	// Obstacle is why Enter would record nothing now.
	Obstacle string
	Warnings []string
	// Aside is the first to be left out.
	Aside string
	// Field is the visible lines of the text, or nil if the box has no field. Bar is the style of the bar beside it.
	Field       []Line
	Bar         Style
	Placeholder string
	// Length is counted against Limit, if there is one, once it comes near.
	Length, Limit int
	Focused       bool
	// Roomy sets the field apart with a blank line.
	Roomy bool
}

const ruleIndent = "  "

// VerdictStyle sets approving apart from the rest.
func VerdictStyle(verdict client.Verdict) Style { return statusStyle(verdict.Status()) }

// StepTitle names a step's verb and where its decisions go.
func StepTitle(verdict client.Verdict, verb string, sources ...*inbox.Source) Text {
	title := VerdictStyle(verdict).Of(wording.Capital(verb))
	if len(sources) == 1 {
		return dotted(title, SourceTitle(sources[0]))
	}
	return dotted(title, dotted(lists.Map(sources, SourceName)...))
}

// Box draws a box as tall as it needs, up to most.Height, and gives the line on which its field starts.
// What does not fit is left out from the least needed on.
func (t *Theme) Box(box Box, most Size) (pane Pane, fieldTop int) {
	// A mask must not hide a part of what Enter agrees to.
	t = t.WithSecrets()
	inner := most.Inner()
	room := inner.Height - len(box.Field)
	take := func(style Style, text string, lines int) []Line {
		if text == "" {
			return nil
		}
		taken := t.Wrap(style.Of(text), inner.Width, min(lines, room))
		room -= len(taken)
		return taken
	}
	lines := take(Strong, box.Question, 2)
	lines = append(lines, take(Warn, box.Terms, room)...)
	for _, line := range box.Rule {
		lines = append(lines, take(Data, ruleIndent+line, room)...)
	}
	lines = append(lines, take(Warn, box.Obstacle, 3)...)
	var warnings []Line
	for _, warning := range box.Warnings {
		warnings = append(warnings, take(Warn, "▲ "+warning, 3)...)
	}
	if box.Obstacle == "" {
		lines = append(lines, take(Plain, box.Effect, 4)...)
	}
	lines = append(lines, warnings...)
	lines = append(lines, take(Dim, box.Aside, 1)...)
	if box.Roomy && room > 0 && box.Field != nil {
		lines = append(lines, Line{})
	}
	fieldTop = len(lines)
	for i, line := range box.Field {
		if i == 0 && box.Length == 0 {
			line = t.Fit(Dim.Of(box.Placeholder), inner.Width-FieldIndent)
		}
		lines = append(lines, t.Lead(box.Bar.Of("▌ "), line))
	}
	size := Size{most.Width, len(lines) + 2}
	return Pane{Size: size, Lines: lines, Focused: box.Focused, Title: box.Title, Note: box.count()}, fieldTop
}

// ShowsTerms reports whether a box of at most this size has room for all of its terms.
func (t *Theme) ShowsTerms(box Box, most Size) bool {
	t = t.WithSecrets()
	inner := most.Inner()
	needed := len(box.Field) + len(t.Wrap(Plain.Of(box.Question), inner.Width, 2))
	for _, line := range box.Rule {
		needed += len(t.Wrap(Plain.Of(ruleIndent+line), inner.Width, most.Height))
	}
	return box.Terms == "" || needed+len(t.Wrap(Plain.Of(box.Terms), inner.Width, most.Height)) <= inner.Height
}

func (box Box) count() Text {
	count := fmt.Sprintf("%d of %d", box.Length, box.Limit)
	switch {
	case box.Field == nil || box.Limit == 0 || box.Length < box.Limit*9/10:
		return nil
	case box.Length > box.Limit:
		return Bad.Of("▲ " + count + ": too long")
	}
	return Dim.Of(count)
}
