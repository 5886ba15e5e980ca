package views

import (
	"math"
	"strings"
	"time"

	"signoff/internal/inspect"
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
	return markedAt(strings.ReplaceAll(evidence, "\r\n", "\n"), "\n", "↵", style)
}

// markedAt puts a dim mark in place of each separator.
func markedAt(whole, separator, mark string, style Style) Text {
	var text Text
	for part := range strings.SplitSeq(whole, separator) {
		text = append(text, Span{part, style}, Span{mark, Dim})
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
