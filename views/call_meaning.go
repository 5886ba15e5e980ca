package views

import (
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// This file has the conversation's word on a call. It stands behind asideMark, or before changeMark,
// so that it differs from the literal arguments also without colour.
const (
	asideMark  = "┊ "
	changeMark = " → "
)

// mimicsAside reports whether an argument has to be quoted, so that no part of it passes for what signoff adds.
func (t *Theme) mimicsAside(v jsonvalue.Value) bool {
	marks := []string{"┊", "→"}
	if t.ASCII {
		marks = append(marks, "  : ", " > ")
	}
	holds := func(mark string) bool { return strings.Contains(v.Text, mark) }
	return v.Type == jsonvalue.String && slices.ContainsFunc(marks, holds)
}

// meaningOf finds the meaning of one of an object's members, which are not shown in their own order.
func meaningOf(member jsonvalue.Value, object inspect.Meaning) inspect.Meaning {
	at := slices.IndexFunc(object.Items, func(item inspect.Meaning) bool { return item.Value == member })
	if at < 0 {
		return inspect.Meaning{}
	}
	return within(object, object.Items[at])
}

// within keeps an item from repeating what was said of all that holds it.
func within(holder, item inspect.Meaning) inspect.Meaning {
	if holder.Effect == inspect.Kept || holder.Effect == saidKept {
		item.Effect = saidKept
	}
	return item
}

// saidKept is the effect on a value inside one that is marked as unchanged.
const saidKept = inspect.Inserted + 1

// oldText is the value that an argument replaces, with the arrow. It is nil unless both can share a line.
func (w valueWriter) oldText(meaning inspect.Meaning) Text {
	const longest = 256
	if meaning.Old.Type == jsonvalue.Absent || multiline(meaning.Old) || multiline(meaning.Value) ||
		len(meaning.Old.Text) > longest {
		return nil
	}
	old := w.quietValue(meaning.Old)
	if _, fits := w.fill(old, w.width/3); !fits {
		return nil
	}
	return old.And(Warn, changeMark)
}

func (w valueWriter) quietValue(v jsonvalue.Value) Text {
	text := w.argumentText(inspect.Part{Value: v})
	for i := range text {
		text[i].Style = codeComment
	}
	return text
}

// withOld is an argument as `old → new`, or as it is.
func (w valueWriter) withOld(part inspect.Part, meaning inspect.Meaning) Text {
	return slices.Concat(w.oldText(meaning), w.argumentText(part))
}

// effectText says what becomes of a record's value, where no arrow does.
func (w valueWriter) effectText(meaning inspect.Meaning) Text {
	isChange := func(item inspect.Meaning) bool {
		return item.Effect == inspect.Replaced || item.Effect == inspect.Inserted
	}
	switch {
	case meaning.Effect == inspect.Kept:
		return Dim.Of("unchanged")
	case meaning.Effect == inspect.Inserted:
		return Warn.Of("new")
	case meaning.Effect != inspect.Replaced:
		return nil
	case meaning.Old.Type != jsonvalue.Absent && w.oldText(meaning) == nil:
		return slices.Concat(Warn.Of("was "), w.quietValue(meaning.Old))
	case meaning.Value.Type == jsonvalue.Array && meaning.Dropped == nil && !slices.ContainsFunc(meaning.Items, isChange):
		return Warn.Of("in another order")
	}
	return nil
}

// aside is all that goes beside a value: its effect, and what it names or else where it came from.
func (w valueWriter) aside(value jsonvalue.Value, meaning inspect.Meaning) []Text {
	var parts []Text
	if effect := w.effectText(meaning); effect != nil {
		parts = append(parts, effect)
	}
	source, isTraced := w.call.sourceOf(value)
	saysNothing := len(meaning.Is) == 0 && meaning.Effect == inspect.NotKnown
	if isTraced && (!source.Found || saysNothing) {
		return append(parts, originText(source))
	}
	return append(parts, factTexts(mostTelling(meaning.Is, value.Text))...)
}

// mostTelling puts first what a thing is a variant of. Last come the facts that are no news: what the id spells out
// itself, and a status that all is well.
func mostTelling(facts inspect.Facts, id string) inspect.Facts {
	rank := func(fact inspect.Fact) int {
		isWell := slices.Contains([]string{"available", "active", "available true"}, inspect.Facts{fact}.String())
		switch {
		case fact.Label == "of":
			return -1
		case isWell || fact.Label == "" && strings.HasPrefix(id, fact.Text):
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(facts), func(a, b inspect.Fact) int { return rank(a) - rank(b) })
}

func factTexts(facts inspect.Facts) []Text {
	texts := make([]Text, len(facts))
	for i, fact := range facts {
		texts[i] = factText.Of(fact.Text)
		if fact.Label != "" {
			texts[i] = codeComment.Of(fact.Label+" ").And(factText, fact.Text)
		}
	}
	return texts
}

// fitAside puts the first parts of an aside on one line, and reports whether enough of them are there.
func (w *writer) fitAside(parts []Text, width int) (line Line, enough bool) {
	const tellingParts, tellingWidth = 2, 28
	for count := len(parts); count > 0; count-- {
		text := slices.Concat(border.Of(asideMark), dotted(parts[:count]...))
		if count < len(parts) {
			text = text.And(Dim, " …")
		}
		if line, fits := w.fill(text, width); fits {
			return line, count == len(parts) || count >= tellingParts && width >= tellingWidth && !w.Stream
		}
	}
	// Where an id came from is not worth a line of its own.
	isQuiet := len(parts) == 1 && parts[0][0].Style == Dim && !w.Stream
	return w.Fit(slices.Concat(border.Of(asideMark), dotted(parts...)), width), isQuiet && width >= tellingWidth/2
}

// addAside puts an aside at the end of the last line, in a column if it can, or below it if there is no room.
func (w *writer) addAside(parts []Text, column, indent int) {
	if len(parts) == 0 || w.full() {
		return
	}
	last := &w.lines[len(w.lines)-1]
	nearest := last.width + columnGap
	for _, start := range []int{max(column, nearest), nearest} {
		if aside, enough := w.fitAside(parts, w.width-start); enough {
			last.pad(start)
			last.spans, last.width = append(last.spans, aside.spans...), start+aside.width
			return
		}
	}
	w.asideBelow(parts, indent)
}

// asideBelow cuts an aside to one line, unless it is printed, where no key shows the rest.
func (w *writer) asideBelow(parts []Text, indent int) {
	if w.Stream {
		w.asideWhole(dotted(parts...), indent)
		return
	}
	margin := w.gutter(indent, nil)
	aside, _ := w.fitAside(parts, w.width-margin.width)
	w.put(margin.join(aside))
	w.asideLines++
}

func (w *writer) asideWhole(text Text, indent int) {
	start, mark := len(w.lines), w.gutter(indent, border.Of(asideMark))
	w.hang(gutters{mark, mark, mark}, text)
	w.asideLines += len(w.lines) - start
}

// asideColumn lines up the asides of some values that start in one column. A value that would leave the asides
// too little room does not count.
func (w valueWriter) asideColumn(holder inspect.Meaning, valueColumn int) int {
	const ampleWidth = 40
	var values []int
	needed := 0
	for _, item := range holder.Items {
		if parts := w.aside(item.Value, item); len(parts) > 0 && !item.Value.Container() {
			aside, _ := w.fitAside(parts, ampleWidth)
			needed = max(needed, aside.width)
			values = append(values, w.Fit(w.withOld(inspect.Part{Value: item.Value}, item), w.width).width)
		}
	}
	column := valueColumn
	for _, width := range values {
		if start := valueColumn + width + columnGap; start+needed <= w.width {
			column = max(column, start)
		}
	}
	return column
}

// dropped names the items of a record's list that the call's list lacks.
func (w valueWriter) dropped(list inspect.Meaning, indent int) {
	for _, facts := range list.Dropped {
		parts := factTexts(facts)
		label := Warn.Of("not in the new list")
		if len(parts) > 0 {
			label, parts = slices.Concat(label, Dim.Of(": "), parts[0]), parts[1:]
		}
		w.asideBelow(append([]Text{label}, parts...), indent)
	}
}

// sourceOf finds where a value came from, if it is an id. A nil callView knows of none.
func (c *callView) sourceOf(value jsonvalue.Value) (inspect.Source, bool) {
	if c == nil {
		return inspect.Source{}, false
	}
	for _, source := range c.sources {
		// The same digits may be an id under one key and an amount under another.
		if source.Value == value.Text && (value.Type == jsonvalue.String || strings.HasSuffix(source.Path, value.Key) ||
			value.Key == "") {
			return source, true
		}
	}
	return inspect.Source{}, false
}

func originText(source inspect.Source) Text {
	if !source.Found {
		return Bad.Of("▲ " + source.Origin())
	}
	return Dim.Of(source.Origin())
}

// linkOrigins says where the links and addresses inside a longer text came from.
func (w valueWriter) linkOrigins(value jsonvalue.Value, indent int) {
	if w.call == nil || value.Type != jsonvalue.String || w.full() {
		return
	}
	for _, source := range w.call.sources {
		isLink := strings.Contains(source.Value, "://") || strings.Contains(source.Value, "@")
		if isLink && source.Value != value.Text && strings.Contains(value.Text, source.Value) {
			w.asideWhole(slices.Concat(codeComment.Of(source.Value), Plain.Of("  "), originText(source)), indent)
		}
	}
}
