package views

import (
	"slices"

	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/jsonvalue"
	"signoff/internal/lists"
	"signoff/internal/wording"
)

// summary is what an approval asks, for one line.
func summary(e *approval.Entry, style Style) Text {
	return spaced(headingText(e, style), headlineText(e.Headline()))
}

// summaryAmong is a summary for a line of some width, on which what tells it from its neighbours is not cut off.
func summaryAmong(e *approval.Entry, style Style, contrast *inbox.Contrast, width int) Text {
	room := width - len([]rune(e.Heading)) - 2
	return spaced(headingText(e, style), headlineText(shortened(e.Headline(), contrast.Neighbours(e), room)))
}

func headingText(e *approval.Entry, style Style) Text {
	if e.Extras.Arguments != nil {
		return style.Of(e.Heading).And(Warn, " (changed)")
	}
	return style.Of(e.Heading)
}

// Summary is what an approval asks, as one safe line of plain text. Passwords and tokens are masked.
func Summary(e *approval.Entry, width int) string { return Summaries([]*approval.Entry{e}, width)[0] }

// Summaries is the Summary of each entry of a list, showing what tells it from its neighbours.
func Summaries(entries []*approval.Entry, width int) []string {
	contrast := inbox.NewContrast(entries)
	return lists.Map(entries, func(entry *approval.Entry) string {
		return plainSummary(entry, summaryAmong(entry, Plain, contrast, width-len(hiddenMark(entry))), width)
	})
}

// KeyedSummary is a Summary for scripts, which has each argument as key=value.
func KeyedSummary(e *approval.Entry, width int) string {
	preview := e.Preview()
	var arguments Text
	switch {
	case e.Text != "":
		arguments = Data.Of(preview.Whole.Text)
	case preview.Whole.Type != jsonvalue.Absent:
		arguments = valueText(preview.Whole)
	}
	for i, member := range preview.Members {
		if i > 0 {
			arguments = arguments.And(Plain, " ")
		}
		arguments = slices.Concat(arguments, keyText(member.Key), Dim.Of("="), valueText(member))
	}
	if preview.More {
		arguments = arguments.And(Dim, " …")
	}
	return plainSummary(e, spaced(headingText(e, Plain), arguments), width)
}

func plainSummary(e *approval.Entry, text Text, width int) string {
	return (&Theme{Stream: true}).Fit(slices.Concat(Plain.Of(hiddenMark(e)), text), width).String()
}

func hiddenMark(e *approval.Entry) string {
	if e.Hidden {
		return "[hidden text] "
	}
	return ""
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
