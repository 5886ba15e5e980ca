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
	Verdict    client.Verdict
	Deployment string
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
		Title: VerdictStyle(step.Verdict).Of(inbox.Capital(inbox.Verb(step.Verdict))).And(Dim, " · ").And(Plain, step.Deployment),
	}
	if step.Field != nil {
		if pane.Note = Dim.Of(fmt.Sprintf("%d of %d", step.Length, step.Limit)); step.Length > step.Limit {
			pane.Note = Bad.Of(fmt.Sprintf("▲ %d of %d: too long", step.Length, step.Limit))
		}
	}
	return pane, fieldTop
}

// Digest lays out a batch, the odd ones first.
func Digest(digest inbox.Digest, leftOut []inbox.Exclusion) Layout {
	return layout(func(w *writer) {
		const mostOdd = 6
		if len(digest.Odd) > 0 {
			w.para(Warn.Of("▲ " + inbox.Count(len(digest.Odd), "approval") + " unlike the rest"))
		}
		for _, odd := range digest.Odd[:min(len(digest.Odd), mostOdd)] {
			w.put(w.Fit(slices.Concat(Plain.Of("  "), summary(odd.Entry, Strong)), w.width))
			w.labelled(nil, 4, Warn.Of(strings.Join(odd.Reasons, " · ")))
		}
		if more := len(digest.Odd) - mostOdd; more > 0 {
			w.labelled(nil, 2, Warn.Of(fmt.Sprintf("and %d more, marked in the list of targets", more)))
		}
		w.subjectEnd = len(w.lines)
		w.gap()
		for _, exclusion := range leftOut {
			w.para(Plain.Of(fmt.Sprintf("Leaves out %d %s.", len(exclusion.Rows), exclusion.Why)))
		}
		for _, group := range digest.Groups {
			w.gap()
			w.para(Title.Of(group.Name).And(Dim, fmt.Sprintf(" ×%d", len(group.Entries))))
			if len(group.Entries) == 1 {
				w.fields("", group.Shared)
			} else {
				w.fields("varies", group.Varied)
				w.fields("same", group.Shared)
			}
		}
	})
}

// fields cuts a long value, which the list of targets shows whole.
func (w *writer) fields(label string, fields []inbox.Field) {
	const mostLines = 3
	const labelCells, pathCells = 8, 10
	margin := min(labelCells, w.width/4)
	for _, field := range fields {
		if w.full() {
			return
		}
		gutter := w.Fit(Dim.Of(label), margin)
		gutter.pad(margin)
		for _, line := range w.Wrap(Accent.Of(fmt.Sprintf("%-*s", pathCells-2, field.Path)).And(Plain, "  ").And(Data, field.Text), w.width-margin, mostLines) {
			w.put(Line{spans: slices.Concat(gutter.spans, line.spans), width: gutter.width + line.width})
			gutter = beside(gutter).later
		}
		label = ""
	}
}

// Option is one line of a menu.
type Option struct {
	Label, Detail string
	// Active marks one that is in force.
	Active bool
}

// Options draws a menu's visible lines.
func (t *Theme) Options(options []Option, cursor, width int) []Line {
	widest := 0
	for _, option := range options {
		widest = max(widest, t.Fit(Plain.Of(option.Label), width/2).width)
	}
	lines := make([]Line, len(options))
	for i, option := range options {
		mark, label := Plain.Of("  "), Plain
		if option.Active {
			mark = Accent.Of("◉ ")
		}
		if i == cursor {
			label = Title
		}
		lines[i] = t.columns(width, cell{slices.Concat(cursorBar(i == cursor), mark, label.Of(option.Label)), widest + 5}, cell{text: Dim.Of(option.Detail)})
	}
	return lines
}

// cell is text in a column so many cells wide, or in all that is left.
type cell struct {
	text  Text
	cells int
}

func (t *Theme) columns(width int, cells ...cell) Line {
	var line Line
	for _, c := range cells {
		room := width - line.width
		part := t.Fit(c.text, room)
		if c.cells > 0 {
			room = min(room, c.cells)
			part = t.Fit(c.text, room-1)
			part.pad(room)
		}
		line.spans, line.width = append(line.spans, part.spans...), line.width+part.width
	}
	return line
}
