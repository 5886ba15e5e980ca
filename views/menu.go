package views

import "slices"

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
		name := slices.Concat(cursorBar(i == cursor), mark, label.Of(option.Label))
		lines[i] = t.columns(width, cell{name, widest + 5}, cell{text: Dim.Of(option.Detail)})
	}
	return lines
}
