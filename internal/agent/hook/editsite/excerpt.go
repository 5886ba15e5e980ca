package editsite

import (
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/secret"
)

// masked gives a part of a text without its secrets. It keeps every line end, so that the lines keep their numbers.
func masked(text string, start, end int) string {
	// A secret can be known by what lies outside the part: its name, or the first line of a private key.
	const margin = 8 << 10
	offset := max(start-margin, 0)
	var part strings.Builder
	for _, span := range secret.Find(text[offset:min(end+margin, len(text))]) {
		from, to := max(offset+span.Start, start), min(offset+span.End, end)
		if from >= to {
			continue
		}
		part.WriteString(text[start:from])
		for line := range strings.Lines(text[from:to]) {
			part.WriteString(secret.Masked + line[len(strings.TrimSuffix(line, "\n")):])
		}
		start = to
	}
	return part.String() + text[start:end]
}

// excerpt is masked, with the middle left out of each long line. Either end may be what touches an edit.
func excerpt(text string, start, end int) string {
	const kept = inspect.SurroundingLineBytes / 2
	var short strings.Builder
	for line := range strings.Lines(masked(text, start, end)) {
		if len(line) > inspect.SurroundingLineBytes {
			line = strings.ToValidUTF8(line[:kept]+"…"+line[len(line)-kept:], "")
		}
		short.WriteString(line)
	}
	return strings.ToValidUTF8(strings.TrimPrefix(short.String(), "\ufeff"), "\ufffd")
}

// linesAbove goes back from an offset to the start of its line, and then so many lines further.
func linesAbove(text string, at, lines int) int {
	at = strings.LastIndexByte(text[:at], '\n') + 1
	for ; lines > 0 && at > 0; lines-- {
		at = strings.LastIndexByte(text[:at-1], '\n') + 1
	}
	return at
}

// linesBelow goes on from an offset past so many line ends.
func linesBelow(text string, at, lines int) int {
	for ; lines > 0; lines-- {
		_, rest, _ := strings.Cut(text[at:], "\n")
		at = len(text) - len(rest)
	}
	return at
}

func lineAt(text string, at int) int { return strings.Count(text[:at], "\n") + 1 }
