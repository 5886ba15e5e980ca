package views

import (
	"fmt"
	"slices"
	"strings"

	"signoff/internal/inbox"
)

// Digest lays out a batch, the odd ones first.
func Digest(digest inbox.Digest) Layout {
	return layout(func(w *writer) {
		const mostOdd = 6
		if len(digest.Odd) > 0 {
			w.para(Warn.Of("▲ " + inbox.Count(len(digest.Odd), "approval") + " unlike the rest"))
		}
		for _, odd := range digest.Odd[:min(len(digest.Odd), mostOdd)] {
			w.put(w.Fit(slices.Concat(Plain.Of("  "), summary(odd.Entry, Strong)), w.width))
			w.labelled(nil, 4, Warn.Of(strings.Join(odd.Reasons, " · ")))
		}
		if more := len(digest.Odd) - mostOdd; more > 0 {
			w.labelled(nil, 2, Warn.Of(fmt.Sprintf("and %d more, marked in the list of targets", more)))
		}
		for _, group := range digest.Groups {
			w.gap()
			w.para(Title.Of(group.Name).And(Dim, fmt.Sprintf(" ×%d", len(group.Entries))))
			w.group(group)
		}
	})
}

// group cuts a long value, which the list of targets shows whole.
func (w *writer) group(group inbox.Group) {
	const mostLines = 3
	fields := slices.Concat(group.Varied, group.Shared)
	labelCells, pathCells := 8, 0
	if len(group.Entries) == 1 {
		labelCells = 2
	}
	for _, field := range fields[:min(len(fields), 64)] {
		pathCells = max(pathCells, w.Fit(Plain.Of(field.Path), min(w.width/3, 28)).width+2)
	}
	for i := 0; i < len(fields) && !w.full(); i++ {
		var label Text
		if i == 0 && len(group.Varied) > 0 {
			label = Dim.Of("varies")
		} else if i == len(group.Varied) && len(group.Entries) > 1 {
			label = Dim.Of("same")
		}
		gutter := w.columns(w.width, cell{label, labelCells}, cell{Accent.Of(fields[i].Path), pathCells})
		for _, line := range w.Wrap(Data.Of(fields[i].Text), w.width-gutter.width, mostLines) {
			w.put(gutter.join(line))
			gutter = beside(gutter).later
		}
	}
}
