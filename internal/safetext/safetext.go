// Package safetext makes remote text fit to show: what a terminal would obey or hide is spelled out,
// and secrets are masked.
package safetext

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/internal/secret"
)

// Kind is what a Piece stands for.
type Kind uint8

// The kinds of piece.
const (
	// Plain text is safe to draw as it is.
	Plain Kind = iota
	// Hidden is a character spelled out, such as <U+202E>.
	Hidden
	// Tab is ordinary in code and tables, so it is marked but not flagged.
	Tab
	// Break is LF or CRLF.
	Break
)

// Piece is a run of text of one kind. Its Text is always safe to draw.
type Piece struct {
	Kind Kind
	Text string
}

const (
	// maxStackedMarks is more than any script needs. Taller stacks draw over neighbouring lines.
	maxStackedMarks = 4
	// maxPieceBytes lets a reader that needs only the start of a huge text stop early.
	maxPieceBytes = 1024

	nonJoiner    = '\u200c'
	joiner       = '\u200d'
	textStyle    = '\ufe0e'
	emojiStyle   = '\ufe0f'
	keycap       = '\u20e3'
	blankBraille = '\u2800'
)

// Pieces splits text into what can be drawn and what has to be marked.
func Pieces(text string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		start, marks := 0, 0
		var previous rune
		flush := func(end int) bool {
			if start == end {
				return true
			}
			return yield(Piece{Plain, text[start:end]})
		}
		for i := 0; i < len(text); {
			if c := text[i]; c >= ' ' && c <= '~' && i-start < maxPieceBytes {
				previous, marks = rune(c), 0
				i++
				continue
			}
			r, size := utf8.DecodeRuneInString(text[i:])
			marks++
			if !attaches(previous, r) {
				marks = 0
			}
			var piece Piece
			switch {
			case r == '\t':
				piece = Piece{Tab, "→"}
			case r == '\n':
				piece = Piece{Break, "↵"}
			case strings.HasPrefix(text[i:], "\r\n"):
				piece, size = Piece{Break, "↵"}, 2
			case r == utf8.RuneError && size == 1:
				piece = Piece{Hidden, fmt.Sprintf("<0x%02X>", text[i])}
			case marks > maxStackedMarks, marks > 0 && previous <= ' ', invisible(r) && !shapes(previous, r, text[i+size:]):
				piece = Piece{Hidden, Spell(r)}
			default:
				if i-start >= maxPieceBytes && startsCluster(previous, r, i-start) {
					if !flush(i) {
						return
					}
					start = i
				}
				previous = r
				i += size
				continue
			}
			if !flush(i) {
				return
			}
			if !yield(piece) {
				return
			}
			i += size
			start, previous = i, 0
		}
		flush(len(text))
	}
}

// startsCluster reports whether a long piece can end before r without splitting what is drawn as one.
func startsCluster(previous, r rune, length int) bool {
	attached := attaches(previous, r) || unicode.In(r, unicode.Cf, unicode.Regional_Indicator) || previous == joiner
	return !attached || length >= 2*maxPieceBytes && unicode.Is(unicode.Regional_Indicator, r)
}

// attaches reports whether r is drawn as part of the character before it. At the start of a text
// that would be one of signoff's own, and a long run of them is one cell of any width.
func attaches(previous, r rune) bool {
	const firstTone, lastTone, firstJamo, lastJamo, firstVowelJamo = 0x1f3fb, 0x1f3ff, 0x1100, 0x11ff, 0x1160
	leading := func(r rune) bool { return r >= firstJamo && r < firstVowelJamo }
	return unicode.IsMark(r) || r >= firstTone && r <= lastTone || strings.ContainsRune("\u0e33\u0eb3\uff9e\uff9f", r) ||
		r >= firstVowelJamo && r <= lastJamo || leading(r) && leading(previous)
}

// prepends is the letters that swallow the character after them, be it a quote or a border.
const prepends = "\u0d4e\U000111c2\U000111c3\U000113d1\U0001193f\U00011941\U00011a3a" +
	"\U00011a84\U00011a85\U00011a86\U00011a87\U00011a88\U00011a89\U00011d46\U00011f02"

// invisible includes U+FFFD, which stands where JSON held a lone surrogate or a broken byte.
func invisible(r rune) bool {
	if r == blankBraille || r == utf8.RuneError || strings.ContainsRune(prepends, r) {
		return true
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector, unicode.Noncharacter_Code_Point)
}

// shapes reports whether an invisible character does its everyday job where it stands:
// joining or styling emoji, or shaping letters in a script that needs it.
func shapes(previous, r rune, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	switch r {
	case emojiStyle, textStyle:
		return next == keycap && strings.ContainsRune("0123456789#*", previous) ||
			previous > unicode.MaxASCII && (unicode.IsSymbol(previous) || strings.ContainsRune("‼⁉ℹ〰〽", previous))
	case joiner, nonJoiner:
		if r == joiner && (pictograph(previous) || previous == emojiStyle) && pictograph(next) {
			return true
		}
		return cursive(previous) && cursive(next)
	}
	return false
}

func pictograph(r rune) bool {
	return r >= 0x2190 && r != utf8.RuneError && unicode.In(r, unicode.So, unicode.Sk)
}

func cursive(r rune) bool {
	const firstIndic, lastIndic = 0x0900, 0x0dff
	return unicode.In(r, unicode.L, unicode.M) && (unicode.Is(unicode.Arabic, r) || r >= firstIndic && r <= lastIndic)
}

// Spell names a character in ASCII.
func Spell(r rune) string { return fmt.Sprintf("<U+%04X>", r) }

// HasHidden reports whether text holds a character that has to be spelled out.
func HasHidden(text string) bool {
	for piece := range Pieces(text) {
		if piece.Kind == Hidden {
			return true
		}
	}
	return false
}

// Line makes text safe to print on one line, with its secrets masked.
func Line(text string) string { return LineWithSecrets(secret.Mask(text)) }

// LineWithSecrets is Line for a name that is stored or compared. Masked, two names could become one.
func LineWithSecrets(text string) string { return join(text, "↵", "→") }

// Block is Line for text that keeps its lines and tabs.
func Block(text string) string { return BlockWithSecrets(secret.Mask(text)) }

// BlockWithSecrets is Block for what a program has asked for, and needs as it is.
func BlockWithSecrets(text string) string { return join(text, "\n", "\t") }

func join(text, lineBreak, tab string) string {
	var safe strings.Builder
	for piece := range Pieces(text) {
		switch piece.Kind {
		case Break:
			safe.WriteString(lineBreak)
		case Tab:
			safe.WriteString(tab)
		case Plain, Hidden:
			safe.WriteString(piece.Text)
		}
	}
	return safe.String()
}

// Clip keeps at most so many characters, with a mark where it cuts. It does not make text safe.
func Clip(text string, most int) string {
	kept := 0
	for at := range text {
		if kept == most {
			return text[:at] + "…"
		}
		kept++
	}
	return text
}

// MaskedStart is Clip for a value that may hold a secret, which could not be told once it is cut.
// key is the value's key or path, or "".
func MaskedStart(key, text string, most int) string {
	// What follows a long secret moves up, so more is read than is kept.
	const lookAhead = 2 << 10
	return Clip(secret.MaskValue(key, Clip(text, most+lookAhead)), most)
}
