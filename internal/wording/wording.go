// Package wording puts counts and lengths of time into words, and finds a word in a list.
package wording

import (
	"fmt"
	"strings"
	"time"

	"signoff/internal/lists"
)

// Capital starts one of signoff's own phrases with a capital.
func Capital(phrase string) string {
	if phrase == "" || phrase[0] < 'a' || phrase[0] > 'z' {
		return phrase
	}
	return strings.ToUpper(phrase[:1]) + phrase[1:]
}

// Lists reports whether a word is one of those in a list that has a separator between its words.
func Lists(list string, separator byte, word string) bool {
	// Each key of each call comes through here many times, and a search is several times faster than a split.
	for from := 0; word != ""; {
		found := strings.Index(list[from:], word)
		if found < 0 {
			break
		}
		start := from + found
		end := start + len(word)
		if (start == 0 || list[start-1] == separator) && (end == len(list) || list[end] == separator) {
			return strings.IndexByte(word, separator) < 0
		}
		from = start + 1
	}
	return false
}

// Join writes each item, with a separator between them.
func Join[Item any](items []Item, separator string, write func(Item) string) string {
	return strings.Join(lists.Map(items, write), separator)
}

// Count is "1 approval" or "3 approvals".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Span is a length of time in its largest unit. It has no seconds, so an idle screen stays still.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "<1 m"
	case d < time.Hour:
		return fmt.Sprintf("%d m", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return fmt.Sprintf("%d d", d/(24*time.Hour))
}
