package secret

import "strings"

// longestKeyGap is what may stand between two lines of a key: the sign of a diff, a line number, a file's name.
const longestKeyGap = 160

// readKey reads the lines of a key or a certificate that starts at a word, and reports whether one does.
// A private key is found by its first line, or where that was cut off, by the shape of the others.
func (s *scanner) readKey(word Span) bool {
	if word.Start < s.keyEnd {
		return false
	}
	if strings.HasSuffix(s.of(word), "--BEGIN") {
		const longestLabel = 48
		label, _, closed := strings.Cut(s.ahead(word.End, longestLabel), "--")
		if closed {
			s.readKeyLines(word.End+len(label), strings.Contains(label, "PRIVATE KEY"))
		}
		return closed
	}
	// A line may start with any of the signs of base64, so it is judged from where it starts.
	start := word.Start
	for start > max(s.keyEnd, word.Start-2) && base64Bytes[s.text[start-1]] && !isEscapedSpace(s.text[max(start-2, 0):]) {
		start--
	}
	if start > 0 && base64Bytes[s.text[start-1]] && !isEscapedSpace(s.text[max(start-2, 0):]) {
		return false
	}
	if s.text[start] == '-' {
		start++
	}
	if !s.startsKeyLines(start) {
		return false
	}
	s.readKeyLines(start, true)
	return true
}

// startsKeyLines reports whether a line of base64 is followed by the end of a private key,
// or is as wide as a key's lines and followed by another.
func (s *scanner) startsKeyLines(start int) bool {
	const shortest, widest = 16, 77
	head := s.ahead(start, widest+1)
	line := head[:base64Bytes.span(head)]
	end := start + len(line)
	if len(line) < shortest || len(line) > widest || !endsLine(s.text[end:]) {
		return false
	}
	below := s.ahead(end, longestKeyGap)
	if _, label, ends := strings.Cut(below, "--END "); ends {
		return strings.Contains(label, "PRIVATE KEY")
	}
	next := s.nextKeyLine(end)
	return isFullKeyLine(line) && isFullKeyLine(s.of(next))
}

// isFullKeyLine asks for both cases, which a hash in hex does not have.
func isFullKeyLine(line string) bool {
	const narrowest = 64
	return len(line) >= narrowest && isRandom(line) && strings.ToLower(line) != line && strings.ToUpper(line) != line
}

// readKeyLines goes past the base64 of a key, and notes it if the key is private.
// Only base64 is taken, so that nothing else can hide between the first and the last line.
func (s *scanner) readKeyLines(at int, private bool) {
	for first := true; ; first = false {
		line := s.nextKeyLine(at)
		if line.End == 0 {
			s.keyEnd = at
			return
		}
		// One mask stands for lines that have only numbers and signs between them.
		if !first && !hasWord(s.text[at:line.Start]) {
			line.Start = at
		}
		if private {
			s.add(line)
		}
		at = line.End
	}
}

// nextKeyLine finds base64 close ahead that is long and random, or ends in its padding, or is the last of a key.
func (s *scanner) nextKeyLine(from int) Span {
	const long = 16
	limit := min(from+longestKeyGap, len(s.text))
	var short Span
	for at := from; at < limit; {
		rest := s.text[at:]
		switch {
		case strings.HasPrefix(rest, "--END "):
			return short
		case strings.HasPrefix(rest, "--BEGIN "):
			return Span{}
		case isEscapedSpace(rest):
			at += 2
		case !base64Bytes[rest[0]]:
			at++
		default:
			run := Span{at, s.skip(at, base64Bytes)}
			after := s.text[run.End:]
			isLast := endsLine(after) && run.End-run.Start > 1
			if run.End-run.Start >= long && (isLast || isRandom(s.of(run))) || strings.HasPrefix(after, cutMark) {
				return run
			}
			if isLast && short.End == 0 {
				short = run
			}
			at = run.End
		}
	}
	return Span{}
}

func endsLine(rest string) bool { return rest == "" || startsWithAny(rest, "\n\r\"\\") }

func hasWord(text string) bool {
	for i := range len(text) {
		if (isLower(text[i]) || isUpper(text[i])) && !isEscapedSpace(text[max(i-1, 0):]) || text[i] == '`' || text[i] == '$' {
			return true
		}
	}
	return false
}
