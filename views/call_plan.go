package views

import (
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// maxPlanBytes bounds the time that Glamour is given for one plan. A longer one stays literal.
const maxPlanBytes = 64 << 10

// isPlan reports whether an argument is prose for the reviewer to read, which no program takes literally.
func isPlan(part inspect.Part) bool {
	return part.Kind == inspect.Plain && multiline(part.Value) && len(part.Value.Text) <= maxPlanBytes &&
		inspect.PlainKey(part.Value.Key) == "plan"
}

// planKey names a plan among the rendered texts. No Markdown that is rendered holds a NUL.
func planKey(plan jsonvalue.Value) string { return "\x00" + plan.Text }

// planView gives false until the plan has been rendered.
func (w valueWriter) planView(plan jsonvalue.Value) (fittedView, bool) {
	rendered := w.call.rendered[planKey(plan)]
	return fittedView{note: Dim.Of("  Markdown"), write: func(indent int) {
		bar := w.gutter(indent, border.Of("│ "))
		w.hang(gutters{bar, bar, bar}, rendered)
	}}, rendered != nil
}

// renderPlan renders each block on its own, so that a table or a tag leaves only its own block literal.
// It gives nil if no block could be rendered.
func renderPlan(plan string) Text {
	var text Text
	isRendered := false
	for i, block := range markdownBlocks(strings.Clone(plan)) {
		if i > 0 {
			text = append(text, Span{"\n\n", Plain})
		}
		var rendered Text
		// Code stays as it is, with its fences. Glamour would take an indented block for code, and move it.
		if !strings.Contains(block, "```") && !strings.Contains(block, "~~~") && !strings.HasPrefix(block, " ") {
			rendered = RenderProse(block)
		}
		if rendered == nil {
			rendered = Data.Of(block)
		} else {
			isRendered = true
		}
		text = append(text, rendered...)
	}
	if !isRendered {
		return nil
	}
	return text
}

// markdownBlocks splits text at the blank lines that are outside fenced code.
func markdownBlocks(text string) []string {
	var blocks, lines []string
	flush := func() {
		if len(lines) > 0 {
			blocks = append(blocks, strings.Join(lines, "\n"))
		}
		lines = nil
	}
	fence := ""
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		bare := strings.TrimSpace(line)
		switch {
		case fence == "" && bare == "":
			flush()
			continue
		case fence == "" && (strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~")):
			fence = bare[:len(bare)-len(strings.TrimLeft(bare, bare[:1]))]
		case fence != "" && strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "":
			fence = ""
		}
		lines = append(lines, line)
	}
	flush()
	return blocks
}
