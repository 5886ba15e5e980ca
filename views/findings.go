package views

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/safetext"
	"signoff/internal/wording"
)

// findingStyle sets what can do harm or deceive above what is only worth a second look.
func findingStyle(word inspect.Word) Style {
	if word == inspect.SameCall || word == inspect.FailedBefore || word == inspect.Unusual {
		return Warn
	}
	return Bad
}

// findingLine is a finding's words and its evidence, without the ▲.
func findingLine(finding inspect.Finding, now time.Time) Text {
	text := findingStyle(finding.Word).Of(string(finding.Word)).And(Plain, "  ")
	text = append(text, unbroken(finding.Evidence, Data)...)
	if !finding.At.IsZero() {
		text = text.And(Plain, " "+wording.Span(now.Sub(finding.At))+" ago")
	}
	if finding.Quote != "" {
		text = append(text.And(Plain, ": "), unbroken(finding.Quote, codeName)...)
	}
	return text
}

// unbroken marks line ends, so that evidence cannot start lines of its own that pass for signoff's.
func unbroken(evidence string, style Style) Text {
	var text Text
	for line := range strings.SplitSeq(strings.ReplaceAll(evidence, "\r\n", "\n"), "\n") {
		text = append(text, Span{line, style}, Span{"↵", Dim})
	}
	return text[:len(text)-1]
}

// findings writes each finding whole, and notes where they end.
func (w *writer) findings(findings []inspect.Finding, now time.Time) {
	for _, finding := range findings {
		w.labelled(findingStyle(finding.Word).Of("▲"), 2, findingLine(finding, now))
		w.findingsEnd = len(w.lines)
		if w.full() {
			w.findingsEnd = math.MaxInt
			return
		}
	}
}

// findingTags is each word of some findings once, for a row.
func findingTags(findings []inspect.Finding) Text {
	var tags []Text
	for _, word := range inspect.WordsOf(findings) {
		tags = append(tags, findingStyle(word).Of("▲ "+string(word)))
	}
	return dotted(tags...)
}

// precedent says how the recent calls of a tool were decided. It writes nothing if none was.
func (w *writer) precedent(precedent *inspect.Precedent, now time.Time) {
	if precedent == nil || w.full() {
		return
	}
	w.gap()
	counts := fmt.Sprintf("  %d approved, %d rejected", precedent.Approved, precedent.Rejected)
	w.put(w.Fit(heading.Of("Precedent").And(Plain, counts), w.width))
	for _, record := range precedent.Recent {
		mark := Good.Of("✓ ")
		if record.Status == client.Rejected {
			mark = Bad.Of("✗ ")
		}
		if record.Asked != nil {
			mark = mark.And(Warn, "(changed) ")
		}
		when := dotted(Dim.Of(record.By), Dim.Of(wording.Span(now.Sub(record.At))))
		w.put(w.Spread(slices.Concat(mark, fieldsText(record.Fields)), when, w.width))
		if record.Status == client.Rejected && record.Rationale != "" {
			w.put(w.Fit(Plain.Of("  ").And(codeComment, record.Rationale), w.width))
		}
	}
}

// fieldsText is the first arguments of another call, with its secrets masked.
func fieldsText(fields []inspect.Field) Text {
	const most, longest = 6, 200
	var text Text
	for _, field := range fields[:min(len(fields), most)] {
		if !field.Derived {
			value := safetext.MaskedStart(field.Path, field.Value.Shown(), longest)
			text = append(text, Span{field.Path + "=", codeComment}, Span{value, Data}, Span{" ", Plain})
		}
	}
	if len(fields) > most {
		return text.And(Dim, "…")
	}
	return text
}
