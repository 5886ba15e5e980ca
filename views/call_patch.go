package views

import (
	"slices"
	"strings"

	"signoff/internal/inspect"
)

// patchView shows a patch as it is written, with the marks and the folds of an edit.
func (w valueWriter) patchView(part inspect.Part) fittedView {
	patch := part.Value.Text
	var files []string
	counts, changes, inChange := map[inspect.LineKind]int{}, 0, false
	for line := range inspect.PatchLines(patch) {
		const mostNamed = 50
		file := strings.TrimPrefix(strings.TrimPrefix(line.File, "a/"), "b/")
		if file != "" && file != "/dev/null" && len(files) <= mostNamed && !slices.Contains(files, file) {
			files = append(files, file)
		}
		counts[line.Kind]++
		isChanged := line.Kind == inspect.Removed || line.Kind == inspect.Added
		if isChanged && !inChange {
			changes++
		}
		inChange = isChanged
		if len(files) > mostNamed {
			files[mostNamed] = "…"
		}
	}
	edits := w.call.takePatch(patch)
	for _, edit := range edits {
		counts[inspect.Removed] += edit.Site.Lines
		changes += min(edit.Site.Lines, 1)
	}
	var note Text
	if len(files) > 0 {
		note = Plain.Of("  ").And(codeName, strings.Join(files, ", "))
	}
	if changes > 0 {
		note = append(note, diffNote(changes, counts[inspect.Removed], counts[inspect.Added])...)
	}
	return fittedView{note: note, write: func(indent int) {
		// A shell would run the lines that a patch leaves alone.
		d := diffWriter{writer: w.writer, indent: indent, whole: part.MayBeShell(), file: newFileLines(edits...)}
		d.patch(withColours(patch, w.call.rendered[coloursKey(part)]), edits)
		d.discarded(edits)
	}}
}

// patchRun gathers lines of one kind, without their signs.
type patchRun struct {
	text   strings.Builder
	styles []Style
}

func (r *patchRun) add(line styled) {
	// Only the start of a patch has colours, so they stay in step with the text.
	r.styles = append(r.styles, line.styles...)
	r.text.WriteString(line.text)
}

// take gives the lines, and starts afresh.
func (r *patchRun) take() styled {
	lines := styled{r.text.String(), r.styles}
	*r = patchRun{}
	return lines
}

func (d diffWriter) patch(patch styled, edits []inspect.FileEdit) {
	var unchanged, removedLines, addedLines patchRun
	flush := func() {
		d.unchanged(unchanged.take(), true, true)
		before, after := removedLines.take(), addedLines.take()
		if before.text != "" || after.text != "" {
			d.change(before, after, false)
		}
	}
	start, count := 0, 0
	for line := range inspect.PatchLines(patch.text) {
		d.patchSites(edits, count, flush)
		count++
		end := start + len(line.Text)
		content := patch.slice(start+1, end)
		if !strings.HasSuffix(content.text, "\n") {
			content.text += "\n" // so that a last line that is only its sign is still a line
		}
		inChange := removedLines.text.Len()+addedLines.text.Len() > 0
		if line.Kind == inspect.Header || line.Kind == inspect.Unchanged && inChange ||
			line.Kind == inspect.Removed && addedLines.text.Len() > 0 {
			flush()
		}
		if d.full() {
			return
		}
		switch line.Kind {
		case inspect.Unchanged:
			unchanged.add(content)
		case inspect.Removed:
			removedLines.add(content)
		case inspect.Added:
			addedLines.add(content)
		case inspect.Header:
			d.header(line)
		}
		start = end
	}
	d.patchSites(edits, count, flush)
	flush()
}

func (d diffWriter) header(line inspect.PatchLine) {
	style := codeComment
	if line.File != "" {
		style = codeName
	}
	text, _ := styled{text: line.Text}.withoutEnd()
	inFile := 0
	if line.InBody() {
		inFile = 1
	}
	d.row(border.Of("= "), text.spans(style), inFile)
}
