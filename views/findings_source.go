package views

import (
	"fmt"
	"slices"
	"strings"

	"signoff/internal/inspect"
)

// Sources shows, for each id of a call, the message or the record that it came from, with the id marked.
// Those that came from nowhere are first.
func Sources(s ApprovalState) Layout {
	missing := slices.DeleteFunc(slices.Clone(s.Sources()), func(source inspect.Source) bool { return source.Found })
	found := slices.DeleteFunc(slices.Clone(s.Sources()), func(source inspect.Source) bool { return !source.Found })
	return layout(func(w *writer) {
		switch {
		case s.Context == nil:
			w.para(Dim.Of("Reading the conversation…"))
		case len(s.Sources()) == 0:
			w.para(Plain.Of("No id, account, address or link of this call was traced."))
		}
		for _, source := range slices.Concat(missing, found) {
			if w.full() {
				return
			}
			w.gap()
			w.para(slices.Concat(codeComment.Of(source.Path+"  "), codeName.Of(source.Value)))
			if !source.Found {
				w.para(originText(source).And(Plain, ": no user or tool message holds it."))
				continue
			}
			place := Dim.Of(fmt.Sprintf("message %d", source.Message+1))
			w.para(dotted(originText(source), place, codeComment.Of(source.At)))
			start := len(w.lines)
			w.withSecrets(func() { w.record(source) })
			copy(w.lines[start:], Highlight(w.lines[start:], source.Match))
		}
		w.unchecked(s.Unchecked())
	})
}

// record writes a small record whole. Of a long text it writes the part around the id.
func (w *writer) record(source inspect.Source) {
	const longestRecord, margin = 2 << 10, 400
	text := source.Record.Text
	if source.Record.Container() && len(text) <= longestRecord {
		w.value(source.Record, 2, true)
		return
	}
	// Lower case can change a text's length, which at worst moves the excerpt a little.
	at := min(max(strings.Index(strings.ToLower(text), source.Match), 0), len(text))
	from, to := runeStart(text, max(at-margin, 0)), runeStart(text, min(at+len(source.Match)+margin, len(text)))
	var excerpt Text
	if from > 0 {
		excerpt = Dim.Of("… ")
	}
	excerpt = excerpt.And(Data, text[from:to])
	if to < len(text) {
		excerpt = excerpt.And(Dim, " …")
	}
	w.quote(excerpt, 2)
}
