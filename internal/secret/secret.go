// Package secret finds passwords, tokens and private keys in text, by their form or by the name that they are given.
// A random string with neither, such as a hash or an id, is left alone. The work is linear in the text.
package secret

import (
	"slices"
	"strings"
)

// Masked stands for a secret.
const Masked = "•••"

// Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Mask hides the secrets in a text. Masking it again changes nothing.
func Mask(text string) string { return Hide(text, Find(text)) }

// MaskValue is Mask for a value that has a key, or a path that ends in one.
func MaskValue(key, text string) string { return Hide(text, FindInValue(key, text)) }

// Hide puts Masked in the place of each span. They are in order, and do not overlap.
func Hide(text string, spans []Span) string {
	if len(spans) == 0 {
		return text
	}
	var masked strings.Builder
	from := 0
	for _, span := range spans {
		masked.WriteString(text[from:span.Start])
		masked.WriteString(Masked)
		from = span.End
	}
	masked.WriteString(text[from:])
	return masked.String()
}

// FindInValue is Find for a value that has a key. A key such as "password" makes all of it a secret.
func FindInValue(key, text string) []Span {
	kind := kindOf(key)
	if kind >= mayNameSecret && text != "" && !isKeyword(text) || kind == namesKey && isRandomKey(text) {
		return []Span{{0, len(text)}}
	}
	return Find(text)
}

// Find gives the secrets in a text, in order. None takes in a $( or a backquote, where a command could hide.
func Find(text string) []Span {
	// A link inside a link is encoded twice.
	return find(text, 2)
}

func find(text string, depth int) (joined []Span) {
	s := scanner{text: text}
	spans := append(s.scan(), findEncoded(text, depth)...)
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// scanner goes through a text word by word. To stay linear, its methods look only a bounded way ahead,
// and read further only into what they then take for a secret.
type scanner struct {
	text  string
	found []Span
	// readTo is the end of a Kubernetes Secret's values, which are read in one go. So are a key's lines, up to keyEnd,
	// but those are scanned too, since other secrets may stand between them.
	readTo, keyEnd int
	// passwordOption is how the program on this line takes a password, as long as the scan is before optionEnd.
	passwordOption string
	optionEnd      int
	optionIsJoined bool
	// kubernetes is whether the text holds a Secret of Kubernetes, once that has been looked up.
	kubernetes *bool
}

func (s *scanner) scan() []Span {
	text := s.text
	for at := 0; at < len(text); {
		if !wordBytes[text[at]] {
			at++
			continue
		}
		// In JSON, a line or a column starts right after the n of \n or the t of \t.
		if at > 0 && isEscapedSpace(text[at-1:]) {
			at++
			continue
		}
		word := Span{at, s.skip(at, wordBytes)}
		at = word.End
		if found := s.secretAt(word); found.End > found.Start {
			s.add(found)
			at = max(at, found.End)
		}
		at = max(at, s.readTo)
	}
	return s.found
}

// secretAt gives the secret that a word starts or announces, or an empty span.
func (s *scanner) secretAt(word Span) Span {
	if s.readKey(word) || s.readSecretData(word) {
		return Span{}
	}
	if found := s.token(word); found.End > 0 {
		return found
	}
	if found := s.inAddress(word); found.End > 0 {
		return found
	}
	if found := s.inCommand(word); found.End > 0 {
		return found
	}
	return s.namedValue(word)
}

func (s *scanner) add(span Span) { s.found = append(s.found, span) }

func (s *scanner) of(span Span) string { return s.text[span.Start:span.End] }

// ahead is at most so many bytes from a place on.
func (s *scanner) ahead(at, most int) string { return s.text[at:min(at+most, len(s.text))] }

// skip gives the end of a run of bytes of one set.
func (s *scanner) skip(at int, set *byteSet) int { return at + set.span(s.text[at:]) }

// byteSet says which bytes belong to a class.
type byteSet [256]bool

const lettersAndDigits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

var (
	alphanumerics = setOf(lettersAndDigits)
	wordBytes     = setOf(lettersAndDigits + "_-")
	base64Bytes   = setOf(lettersAndDigits + "+/=")
	tokenBytes    = setOf(lettersAndDigits + "_-+/=.~")
	digits        = setOf("0123456789")
	blanks        = setOf(" \t")
)

func setOf(members string) *byteSet {
	var set byteSet
	for _, member := range []byte(members) {
		set[member] = true
	}
	return &set
}

// span is the length of the start of a text that is all in the set.
func (set *byteSet) span(text string) int {
	for i := range len(text) {
		if !set[text[i]] {
			return i
		}
	}
	return len(text)
}

func isEscapedSpace(text string) bool {
	return len(text) > 1 && text[0] == '\\' && (text[1] == 'n' || text[1] == 'r' || text[1] == 't')
}

func startsWithAny(text, signs string) bool {
	return text != "" && strings.IndexByte(signs, text[0]) >= 0
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }

// isRandom reports whether letters, capitals and digits take turns more often than they do in a name.
func isRandom(text string) bool {
	const shortest, enough = 12, 64
	text = text[:min(len(text), enough)]
	caseTurns, digitTurns := 0, 0
	for i := 1; i < len(text); i++ {
		before, c := text[i-1], text[i]
		switch {
		case isLower(before) && isUpper(c):
			caseTurns++
		case alphanumerics[before] && alphanumerics[c] && digits[before] != digits[c]:
			digitTurns++
		}
	}
	return len(text) >= shortest && (digitTurns >= 3 && 8*(digitTurns+caseTurns) >= len(text) || 5*caseTurns > len(text))
}
