package secret

import (
	"strings"

	"signoff/internal/wording"
)

// This file reads a value, and says what it looks like.

// value is what stands where a secret may.
type value struct {
	// start is past the quote, if there is one. head is enough of it to judge it by.
	start       int
	quote, head string
}

func (s *scanner) valueAt(start int) value {
	const judged = 128
	// Python marks bytes and raw strings with a letter.
	if lead := s.ahead(start, 2); lead == "b'" || lead == `b"` || lead == "r'" || lead == `r"` {
		start++
	}
	v := value{quote: quoteAt(s.text[start:])}
	// In Go and JavaScript backquotes hold a string. One random word in them is no command.
	if quoted, found := strings.CutPrefix(s.ahead(start, judged), "`"); found {
		if word, _, _ := strings.Cut(quoted, "`"); isRandomKey(word) && word[0] != '/' && word[0] != '.' {
			v.quote = "`"
		}
	}
	v.start = start + len(v.quote)
	head := s.ahead(v.start, judged)
	v.head = head[:v.length(head)]
	return v
}

func (s *scanner) whole(v value) Span { return Span{v.start, v.start + v.length(s.text[v.start:])} }

// length is that of the value at the start of a text.
func (v value) length(text string) int {
	if v.quote == "" {
		return bareLength(text)
	}
	// The quote may close a string, as in echo "TOKEN="$t; rm x. So what has both a blank and an operator ends there.
	operator, hasBlank := -1, false
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		if operator < 0 && (startsWithAny(rest, ";|&<>") || strings.HasPrefix(rest, `\n`)) {
			operator = i
		}
		hasBlank = hasBlank || blanks[rest[0]]
		if operator >= 0 && hasBlank {
			return len(strings.TrimRight(text[:operator], " \t"))
		}
		if strings.HasPrefix(rest, v.quote) || rest[0] == '\n' || startsCommand(rest) || strings.HasPrefix(rest, cutMark) {
			return i
		}
		// A key's lines are found by their own form.
		if strings.HasPrefix(rest, "-----BEGIN") {
			return i
		}
		if rest[0] == '\\' {
			i++
		}
	}
	return len(text)
}

// isLiteral reports whether the value is written out here, and is no name of a variable or a file.
// A quote that a space, a comma or a plus follows ends a text, as in "Password: " + x.
func (v value) isLiteral() bool {
	endsText := startsWithAny(v.head, " ,);") || v.quote != "" && strings.HasPrefix(v.head, "+") && !isRandom(v.head)
	return !endsText && !isPlaceholder(v.head) && !isKeyword(v.head) && !isPath(v.head)
}

// quoteAt gives the quote that a text starts with, and the backslashes that escape it in JSON.
func quoteAt(text string) string {
	const deepest = 7
	for i := range min(len(text), deepest+1) {
		if text[i] == '"' || text[i] == '\'' {
			return text[:i+1]
		}
		if text[i] != '\\' {
			break
		}
	}
	return ""
}

var endsBareValue = setOf(" \t\r\n\"'`;|,<>(){}")

// bareLength is that of a value without quotes. An & ends it only before another command or a query's next field.
func bareLength(text string) int {
	for i := range len(text) {
		rest := text[i:]
		switch c := rest[0]; {
		case endsBareValue[c], startsCommand(rest), c == '\\' && (isEscapedSpace(rest) || quoteAt(rest) != ""):
			return i
		case c == '&':
			field := wordBytes.span(rest[1:])
			if field == 0 || startsWithAny(rest[1+field:], "= ") {
				return i
			}
		case c == cutMark[0] && strings.HasPrefix(rest, cutMark):
			return i
		}
	}
	return len(text)
}

func startsCommand(text string) bool { return text[0] == '`' || strings.HasPrefix(text, "$(") }

// isPlaceholder knows what stands for a secret: $TOKEN, {{ token }}, <token>, %s, *** or a mask.
func isPlaceholder(text string) bool {
	if text == "" || strings.HasPrefix(text, Masked) || strings.Trim(text, "*x") == "" && len(text) > 2 ||
		strings.HasSuffix(text, "...") || strings.HasPrefix(text, "YOUR_") || strings.HasSuffix(text, "%s") {
		return true
	}
	switch name := text[1:]; text[0] {
	case '$':
		isVariable := nameBytes.span(name) == len(name) && (strings.ToUpper(name) == name || !isMixed(name))
		return isVariable || strings.HasPrefix(name, "{")
	case '%':
		return len(name) <= 2 || name[0] == '(' || strings.HasSuffix(name, "%")
	case '{', '<', '[':
		return !isRandomKey(name)
	}
	return false
}

func isKeyword(text string) bool {
	return wording.Lists("true false null nil None True False undefined", ' ', text)
}

func isType(text string) bool {
	const types = "string str bytes bool boolean number int uint any required optional"
	return wording.Lists(types, ' ', strings.TrimRight(strings.ToLower(text), "123468"))
}

// isPath also knows links and versions.
func isPath(text string) bool {
	if strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") {
		return true
	}
	version := strings.TrimLeft(text, "^~>=")
	if strings.Count(version, ".") == 2 && strings.Trim(version, "0123456789.") == "" {
		return true
	}
	startsAsPath := text[0] == '/' || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, "./") ||
		strings.HasPrefix(text, "../")
	return startsAsPath && (!isRandom(text) || strings.ContainsAny(text, ".-_"))
}

// isAboutSecret knows a value that only names a secret again, as in token = old_token, or is a sentence.
func isAboutSecret(text string, kind nameKind) bool {
	const mostSpaces = 4
	isName := !strings.ContainsAny(text, "0123456789!@#$%^+=") && !isPlainWord(text) && kindOf(text) != namesNothing
	return isName || strings.Count(text, " ") > mostSpaces && kind != namesPassword
}

// isPlainWord reports whether a text has only letters, of which at most the first is a capital.
func isPlainWord(text string) bool {
	for i := range len(text) {
		if !isLower(text[i]) && (i > 0 || !isUpper(text[i])) && text[i] != '-' {
			return false
		}
	}
	return true
}

// isMixed reports whether a text has letters and digits, and is long enough for a password.
func isMixed(text string) bool {
	const shortest = 6
	return len(text) >= shortest && strings.ContainsAny(text, "0123456789") &&
		strings.ContainsAny(text, lettersAndDigits[:52]) && !strings.Contains(text, " ")
}

func isRandomKey(text string) bool {
	const shortest = 16
	body := strings.TrimPrefix(text, "base64:")
	return len(body) >= shortest && encodedBytes.span(body) == len(body) && isRandom(body)
}

var encodedBytes = setOf(lettersAndDigits + "_-+/=.~%")

func isUUID(text string) bool {
	return len(text) >= 36 && text[8] == '-' && text[13] == '-' && text[18] == '-'
}
