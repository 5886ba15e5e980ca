package views

import (
	"fmt"
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/lists"
)

// Sources shows what the detail's word on a call rests on: the records that describe its values, the messages
// that its other ids came from, and the user's words in full. Ids that came from nowhere are first.
func Sources(s ApprovalState) Layout {
	return layout(func(w *writer) {
		if s.Context == nil {
			w.para(Dim.Of("Reading the conversation…"))
			return
		}
		cited := s.cited()
		if len(cited) == 0 {
			w.para(Plain.Of("No id, account, address or link of this call was traced."))
		}
		for _, sources := range cited {
			w.source(sources)
		}
		if turns := turnsOf(s.Context.Explanation.Asked); len(turns) > 0 {
			w.section("Asked")
			for _, t := range turns {
				w.labelled(roleText(t.role), roleCells, s.prose(t.Text))
			}
		}
		w.unchecked(s.Unchecked())
	})
}

// cited gives the sources of a call's values, with those together that are one record.
func (s ApprovalState) cited() [][]inspect.Source {
	var claims []inspect.Source
	meaning := s.Context.Explanation.Arguments
	meaning.Walk(func(_ string, m *inspect.Meaning) {
		claims = append(claims, m.IsFrom...)
		if !m.Value.Container() || m.Effect == inspect.Inserted || m.Dropped != nil {
			claims = append(claims, m.EffectFrom...)
		}
	})
	var missing, others []inspect.Source
	for _, source := range s.Sources() {
		if !source.Found {
			missing = append(missing, source)
		} else if !slices.ContainsFunc(claims, func(claim inspect.Source) bool { return claim.Value == source.Value }) {
			others = append(others, source)
		}
	}
	var cited [][]inspect.Source
	for _, source := range slices.Concat(missing, claims, others) {
		at := slices.IndexFunc(cited, func(same []inspect.Source) bool {
			return source.Found && source.Record.Container() && same[0].Message == source.Message &&
				same[0].Record == source.Record
		})
		if at < 0 {
			cited = append(cited, []inspect.Source{source})
		} else if !slices.ContainsFunc(cited[at], func(other inspect.Source) bool { return other.Path == source.Path }) {
			cited[at] = append(cited[at], source)
		}
	}
	return cited
}

// source writes the values that rest on one record or message, and then that.
func (w *writer) source(sources []inspect.Source) {
	if w.full() {
		return
	}
	first := sources[0]
	values := lists.Map(sources, func(source inspect.Source) Text { return codeComment.Of(source.Path) })
	if !jsonvalue.Parse(first.Value).Container() {
		values[0] = codeComment.Of(first.Path+"  ").And(codeName, first.Value)
	}
	w.gap()
	w.para(dotted(values...))
	if !first.Found {
		w.para(originText(first).And(Plain, ": no user or tool message holds it."))
		return
	}
	w.para(dotted(originText(first), Dim.Of(fmt.Sprintf("message %d", first.Message+1)), codeComment.Of(first.At)))
	start := len(w.lines)
	w.withSecrets(func() { w.record(first) })
	copy(w.lines[start:], Highlight(w.lines[start:], first.Match))
}

// record writes a small record whole. Of a long text it writes the part around the id.
func (w *writer) record(source inspect.Source) {
	const longestRecord, margin = 8 << 10, 400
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
