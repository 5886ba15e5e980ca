package secret

import "strings"

// This file finds a secret by the name before it, as in DB_PASS=x, "token": "x" or --password x.

// link is what joins a name to its value.
type link int

const (
	noLink link = iota
	// equals has no space around it, as in a shell, a query or a file of variables.
	equals
	// assigns is a colon or a spaced sign, as in settings, but also in code and in prose.
	assigns
	// beside is only a space or a comma.
	beside
)

// namedValue gives the value of a word that names a secret.
func (s *scanner) namedValue(word Span) Span {
	name := s.of(word)
	kind := kindOf(name)
	if kind == namesNothing {
		return Span{}
	}
	nameEnd := word.End + len(quoteAt(s.text[word.End:]))
	how, start := s.linkAt(nameEnd)
	if how == noLink {
		return Span{}
	}
	start = s.pastLineBreak(how, start)
	if how == beside && !strings.HasPrefix(name, "--") && strings.HasPrefix(s.text[start:], "is ") {
		start += len("is ")
	}
	if nameEnd > word.End && strings.HasPrefix(s.text[start:], "[") && quoteAt(s.text[start+1:]) != "" {
		start++
	}
	value := s.valueAt(start)
	if found := s.inHeader(name, how, value); found.End > 0 {
		return found
	}
	if how == equals && kind >= mayNameSecret && strings.ToUpper(name) == name && s.startsSetting(word) {
		if found := s.restOfLine(value); found.End > 0 {
			return found
		}
	}
	if !value.isLiteral() {
		return Span{}
	}
	var isSecret bool
	switch isOption, isQuoted := strings.HasPrefix(name, "--"), nameEnd > word.End; {
	case kind == namesKey:
		isSecret = isRandomKey(value.head) && (how != beside || isOption)
	case isOption:
		// A sentence about an option goes on with a word.
		isProse := how == beside && value.quote == "" && isPlainWord(strings.TrimRight(value.head, ".:")) &&
			(kind != namesPassword || len(value.head) <= len("and"))
		isSecret = (kind >= namesToken || isMixed(value.head)) && !isProse && value.head[0] != '-' &&
			!strings.HasPrefix(name, "--no-")
	case how == beside:
		isSecret = isSecretBeside(name, kind, value, isQuoted)
	case how == equals && strings.ToUpper(name) == name:
		isSecret = true
	case value.quote != "":
		isSecret = (kind >= namesToken || isQuoted || isMixed(value.head)) && !isAboutSecret(value.head, kind)
	default:
		isSecret = s.isBareSecret(word, kind, how, value) || isQuoted && digits.span(value.head) >= 3
	}
	if !isSecret {
		return Span{}
	}
	return s.whole(value)
}

// pastLineBreak gives the start of a value that stands on the line below its name, or else start again.
func (s *scanner) pastLineBreak(how link, start int) int {
	const longestGap = 80
	gap := s.ahead(start, longestGap)
	// YAML opens a block with |, and a shell continues a line with a backslash.
	rest := strings.TrimLeft(gap, "|>+-")
	isContinued := strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, `\\\n`)
	if isContinued {
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, `\\`), `\`+"\n")
	}
	below := rest
	for _, end := range []string{"\r", `\r`, "\n", `\n`} {
		below = strings.TrimPrefix(below, end)
	}
	indent := blanks.span(below)
	next := start + len(gap) - len(below) + indent
	if isContinued && how != equals {
		return next
	}
	if how != assigns || below == rest {
		return start
	}
	// Anything but one value is a nested key, a sentence or a command.
	v := s.valueAt(next)
	after := strings.TrimLeft(strings.TrimPrefix(s.text[v.start+len(v.head):], v.quote), ",;")
	if endsLine(after) && !strings.HasSuffix(v.head, ":") && (indent > 0 || isMixed(v.head)) {
		return next
	}
	return start
}

// restOfLine reads on past a sign that would end a value in a shell, but not in a file of variables: DB_PASS=a(b;9.
// It gives an empty span if what follows could as well be a command.
func (s *scanner) restOfLine(v value) Span {
	const longest = 128
	line := s.ahead(v.start, longest)
	if end := strings.IndexAny(line, "\r\n\"\\"); end >= 0 {
		line = line[:end]
	}
	if v.quote != "" || len(line) <= len(v.head) || isPlaceholder(line) || strings.ContainsAny(line, " \t/`"+cutMark) {
		return Span{}
	}
	rest := line[len(v.head):]
	substitutes := strings.Contains(line, "$(") || strings.Contains(line, "<(") || strings.Contains(line, ">(")
	// Without a blank, a command is one word, or gets its arguments from an expansion.
	mayBeCommand := strings.ContainsAny(rest, "${") || !strings.ContainsAny(rest, "0123456789")
	if substitutes || strings.ContainsAny(rest, ";|&>") && mayBeCommand {
		return Span{}
	}
	return Span{v.start, v.start + len(line)}
}

// isSecretBeside judges a value that no sign gives to its name, as in .netrc, SQL or a function's arguments.
// It may as well be the next word of a sentence, or the first argument after a tool's name in a row.
func isSecretBeside(name string, kind nameKind, v value, nameIsQuoted bool) bool {
	switch {
	case kind < namesToken || strings.Contains(strings.TrimRight(v.head, "="), "="):
		return false
	case strings.EqualFold(name, "password") && v.quote == "'" && !nameIsQuoted:
		return true
	case strings.EqualFold(name, "password") || strings.ToUpper(name) == name && (nameIsQuoted || kind == namesPassword):
		return isMixed(v.head) && !isType(v.head)
	}
	return isRandomKey(v.head) && (nameIsQuoted || !isUUID(v.head))
}

// linkAt reads from the end of a name to the start of its value.
func (s *scanner) linkAt(end int) (how link, start int) {
	const longestLink = 80
	text := s.ahead(end, longestLink)
	rest := strings.TrimPrefix(text, "]")
	// A name and its value can be two fields: name: DB_PASSWORD, value: x.
	if next, found := strings.CutPrefix(strings.TrimLeft(rest, " \t\r\n,\"\\"), "value"); found {
		if next = next[len(quoteAt(next)):]; startsWithAny(next, ":=") {
			rest = next
		}
	}
	// A declaration may give a type first.
	for _, typed := range []string{" string =", ": string =", ": str =", ": String =", ": &str ="} {
		if strings.HasPrefix(rest, typed) {
			rest = rest[len(typed)-len(" ="):]
		}
	}
	spaced := strings.TrimLeft(rest, " \t")
	sign := spaced[:linkSigns.span(spaced)]
	after := strings.TrimLeft(spaced[len(sign):], " \t")
	switch sign {
	case "=":
		how = assigns
		if spaced == rest {
			// After NAME= and a space comes the next word of a command.
			how, after = equals, spaced[1:]
		}
	case ":", ":=", "=>", "?=", ".=", "::=", ":::=":
		how = assigns
	case ">":
		// An element of XML.
		if spaced == rest && strings.Contains(s.ahead(end, 4*longestLink), "</") {
			how, after = assigns, strings.TrimLeft(after, " \t\r\n")
		}
	case ",":
		if quoteAt(after) != "" {
			how = beside
		}
	case "":
		if spaced != rest {
			how = beside
		}
	}
	return how, end + len(text) - len(after)
}

var linkSigns = setOf("=:>?,.")

// inHeader reads the two headers of HTTP whose value is more than one word.
func (s *scanner) inHeader(name string, how link, v value) Span {
	_, last := cutLastWord(name)
	switch {
	case how == beside:
	case last == "authorization":
		if end := s.skip(v.start, wordBytes); end-v.start <= len("Negotiate") {
			return s.credentialAfterScheme(end)
		}
	case last == "cookie" && wordBytes.span(v.head) > 0 && strings.HasPrefix(v.head[wordBytes.span(v.head):], "="):
		end := v.start + bareLength(s.text[v.start:])
		for strings.HasPrefix(s.text[end:], "; ") {
			pair := s.text[end+2:]
			if !strings.HasPrefix(pair[wordBytes.span(pair):], "=") {
				break
			}
			end += 2 + bareLength(pair)
		}
		return Span{v.start, end}
	}
	return Span{}
}

// isBareSecret tells a value without quotes from the code or the prose that may follow the same name.
func (s *scanner) isBareSecret(name Span, kind nameKind, how link, v value) bool {
	after := s.text[v.start+len(v.head):]
	text := strings.TrimRight(v.head, ".:")
	isName := nameBytes.span(strings.TrimLeft(text, "*&!")) == len(strings.TrimLeft(text, "*&!"))
	switch {
	case isRandomKey(text) && !strings.HasPrefix(after, "(") && (how == equals || !isUUID(text) || endsSetting(after)):
		return true
	case text == "" || startsWithAny(after, "({") || isAboutSecret(text, kind) || isType(text):
		return false
	case strings.Contains(text, "[") || isName && strings.Contains(text, ".") && !isMixed(text):
		return false
	case kind == mayNameSecret:
		// go test prints PASS: TestOAuth2.
		return how == equals && isMixed(text) || isMixed(text) && s.of(name) != "PASS" && endsSetting(after)
	case how == equals:
		// In a call's arguments, a name is a variable.
		return !isName || isMixed(text) || !startsWithAny(after, ",)")
	case isMixed(text) || !isName && !isPlainWord(text):
		return len(text) > 3 && (kind == namesPassword || !isUUID(text) && !isName || endsSetting(after))
	}
	return kind == namesPassword && len(text) > 3 && endsSetting(after) && s.startsSetting(name)
}

var nameBytes = setOf(lettersAndDigits + "_.")

// startsSetting reports whether a name is the first word on its line.
func (s *scanner) startsSetting(name Span) bool {
	const longestLead = 80
	lead := strings.TrimRight(s.text[max(name.Start-longestLead, 0):name.Start], lettersAndDigits+"_.")
	if strings.HasSuffix(lead, `\`) {
		return true
	}
	lead = strings.TrimRight(lead, " \t+-:|→0123456789")
	return lead == "" || strings.HasSuffix(lead, "\n") || strings.HasSuffix(lead, `\n`)
}

func endsSetting(after string) bool {
	return endsLine(after) || strings.HasPrefix(after, " #") || strings.HasPrefix(after, "</")
}
