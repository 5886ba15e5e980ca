package safetext

import (
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON writes the invisible characters of valid JSON as \u escapes: the same value, safe on a terminal.
func JSON(data []byte) []byte {
	safe := make([]byte, 0, len(data))
	for _, r := range string(data) {
		switch {
		case r == '\r':
			// Only whitespace between tokens can be a bare CR.
		case r <= '~' || !invisible(r):
			safe = utf8.AppendRune(safe, r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				safe = fmt.Appendf(safe, `\u%04x`, unit)
			}
		}
	}
	return safe
}
