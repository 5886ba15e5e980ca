package views

import (
	"slices"

	"signoff/internal/inbox"
	"signoff/internal/jsonvalue"
)

// summary is what an approval asks, for one line.
func summary(e *inbox.Entry, style Style) Text {
	var asks Text
	switch {
	case e.Text != "":
		asks = Data.Of(e.Text)
	case e.Kind.HoldsMessage || e.Details.Type == jsonvalue.Absent:
		return style.Of(e.Heading)
	case e.Details.Type == jsonvalue.Object:
		asks = preview(e)
	default:
		asks = valueText(e.Details)
	}
	return slices.Concat(style.Of(e.Heading), Plain.Of("  "), asks)
}

// preview is the first members of an entry's details, as key=value.
func preview(e *inbox.Entry) Text {
	var text Text
	for _, field := range e.Preview {
		// A promotion's heading names its agent already.
		if field.Key == "agentId" && e.Kind.HasRecord {
			continue
		}
		text = slices.Concat(text, keyText(field.Key), Dim.Of("="), valueText(field), Plain.Of(" "))
	}
	if e.MoreFields {
		return text.And(Dim, "…")
	}
	return text[:max(len(text)-1, 0)]
}

// Summary is what an approval asks, as one safe line of plain text.
func Summary(e *inbox.Entry, width int) string {
	text := summary(e, Plain)
	if e.Hidden {
		text = slices.Concat(Plain.Of("[hidden text] "), text)
	}
	return (&Theme{Stream: true}).Fit(text, width).String()
}
