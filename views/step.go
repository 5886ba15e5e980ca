package views

import (
	"fmt"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/inbox"
)

// Step is the box in which a decision is confirmed.
type Step struct {
	Verdict          client.Verdict
	Verb, Deployment string
	// Question names the targets, and Effect says what the verdict does to them.
	Question, Effect string
	// Obstacle is why Enter would record nothing now.
	Obstacle string
	Warnings []string
	// Field is the rationale's visible lines, or nil if the step has no field.
	Field         []string
	Placeholder   string
	Length, Limit int
	Focused       bool
}

// VerdictStyle sets approving apart from the rest.
func VerdictStyle(verdict client.Verdict) Style { return statusStyle(verdict.Status()) }

// FieldIndent is the cells before the text of a field.
const FieldIndent = 2

// Step draws the box as tall as it needs, up to most.Height, and gives the line on which its field starts.
// What does not fit is left out from the least needed on.
func (t *Theme) Step(step Step, most Size) (pane Pane, fieldTop int) {
	inner := most.Inner()
	room := inner.Height - len(step.Field)
	take := func(text Text, lines int) []Line {
		if len(text) == 0 || text[len(text)-1].Text == "" {
			return nil
		}
		taken := t.Wrap(text, inner.Width, min(lines, room))
		room -= len(taken)
		return taken
	}
	lines := slices.Concat(take(Strong.Of(step.Question), 2), take(Warn.Of(step.Obstacle), 3))
	var warnings []Line
	for _, warning := range step.Warnings {
		warnings = append(warnings, take(Warn.Of("▲ "+warning), 3)...)
	}
	if step.Obstacle == "" {
		lines = append(lines, take(Plain.Of(step.Effect), 4)...)
	}
	lines = append(lines, warnings...)
	if room > 0 && step.Field != nil {
		lines = append(lines, Line{})
	}
	fieldTop = len(lines)
	for i, text := range step.Field {
		content := Data.Of(strings.TrimRight(text, " "))
		if i == 0 && step.Length == 0 {
			content = Dim.Of(step.Placeholder)
		}
		lines = append(lines, t.Fit(slices.Concat(VerdictStyle(step.Verdict).Of("▌ "), content), inner.Width))
	}

	pane = Pane{
		Size: Size{most.Width, len(lines) + 2}, Lines: lines, Focused: step.Focused,
		Title: VerdictStyle(step.Verdict).Of(inbox.Capital(step.Verb)).And(Dim, " · ").And(Plain, step.Deployment),
	}
	if step.Field != nil {
		if pane.Note = Dim.Of(fmt.Sprintf("%d of %d", step.Length, step.Limit)); step.Length > step.Limit {
			pane.Note = Bad.Of(fmt.Sprintf("▲ %d of %d: too long", step.Length, step.Limit))
		}
	}
	return pane, fieldTop
}
