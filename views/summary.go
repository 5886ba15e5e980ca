package views

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
	"signoff/internal/wording"
)

// summary is what an approval asks, for one line.
func summary(e *approval.Entry, style Style) Text { return summaryAmong(e, style, nil, 0) }

// summaryAmong is a summary for a line of some width, on which what tells it from its neighbours is not cut off.
func summaryAmong(e *approval.Entry, style Style, contrast *inbox.Contrast, width int) Text {
	preview := e.Preview()
	text := style.Of(e.Heading)
	if e.Extras.Arguments != nil {
		text = text.And(Warn, " (changed)")
	}
	switch {
	case e.Text != "":
		return text.And(Plain, "  ").And(Data, preview.Whole.Text)
	case preview.Whole.Type != jsonvalue.Absent:
		return slices.Concat(text, Plain.Of("  "), valueText(preview.Whole))
	case len(preview.Members) == 0:
		return text
	}

	members := preview.Members
	room := width - utf8.RuneCountInString(e.Heading) - 2
	if contrast != nil && lengthOf(members...) > room {
		members = differingFirst(e, contrast, room)
	}
	text = append(text, Span{" ", Plain})
	for _, member := range members {
		text = append(text, Span{" ", Plain})
		text = append(text, keyText(member.Key)...)
		text = append(text, Span{"=", Dim})
		text = append(text, valueText(member)...)
	}
	if preview.More {
		text = append(text, Span{" …", Dim})
	}
	return text
}

// lengthOf is roughly the cells that members take as key=value, each with a space.
func lengthOf(members ...jsonvalue.Value) int {
	length := 0
	for _, member := range members {
		length += utf8.RuneCountInString(member.Key) + utf8.RuneCountInString(member.Text) + 2
	}
	return length
}

// differingFirst puts last what an entry shares with its neighbours, and shortens the starts that its values share.
func differingFirst(e *approval.Entry, contrast *inbox.Contrast, room int) []jsonvalue.Value {
	var differing, shared []jsonvalue.Value
	for _, member := range e.Preview().Members {
		others := contrast.Others(e, member.Key, member.Text)
		if len(others) == 0 {
			shared = append(shared, member)
			continue
		}
		member.Text = showingDifference(member.Text, others, room-utf8.RuneCountInString(member.Key)-1)
		room -= lengthOf(member)
		differing = append(differing, member)
	}
	return append(differing, shared...)
}

// showingDifference leaves out the middle of a text, if the word in which it parts from the others would not fit.
func showingDifference(text string, others []string, room int) string {
	const shortestHead, longestLead, visible = 3, 6, 8
	same := 0
	for _, other := range others {
		same = max(same, commonStart(text, other))
	}
	if utf8.RuneCountInString(text[:min(same+visible, len(text))]) < room {
		return text
	}
	// Leaving out a few letters would garble the start, to show little more of a difference that is in view.
	const worthLeavingOut = 16
	if utf8.RuneCountInString(text[:same]) < min(worthLeavingOut, room-1) {
		return text
	}
	from := same
	for from > 0 && same-from < longestLead {
		before, size := utf8.DecodeLastRuneInString(text[:from])
		if !unicode.IsLetter(before) && !unicode.IsDigit(before) {
			break
		}
		from -= size
	}
	tail := text[from:]
	head := max(room-utf8.RuneCountInString(tail)-2, room/3, shortestHead)
	return safetext.Clip(text[:from], head) + tail
}

// commonStart is the bytes of whole characters with which both texts start.
func commonStart(a, b string) int {
	for at, r := range a {
		if !strings.HasPrefix(b[min(at, len(b)):], string(r)) {
			return at
		}
	}
	return len(a)
}

// Summary is what an approval asks, as one safe line of plain text. Passwords and tokens are masked.
func Summary(e *approval.Entry, width int) string { return Summaries([]*approval.Entry{e}, width)[0] }

// Summaries is the Summary of each entry of a list, showing what tells it from its neighbours.
func Summaries(entries []*approval.Entry, width int) []string {
	contrast := inbox.NewContrast(entries)
	theme := &Theme{Stream: true}
	lines := make([]string, len(entries))
	for i, entry := range entries {
		var mark string
		if entry.Hidden {
			mark = "[hidden text] "
		}
		text := summaryAmong(entry, Plain, contrast, width-len(mark))
		lines[i] = theme.Fit(slices.Concat(Plain.Of(mark), text), width).String()
	}
	return lines
}

// TooLargeBanner says that so many approvals are too large to keep in memory. It is nil for none.
func TooLargeBanner(count, unsearched int) Text {
	switch {
	case unsearched > 0:
		return Warn.Of("▲ The search has not covered " + wording.Count(unsearched, "large approval") + " yet.")
	case count == 0:
		return nil
	}
	return Dim.Of("To save memory, only the start of " + wording.Count(count, "large approval") +
		" is kept. The rest is read when you look at one.")
}
