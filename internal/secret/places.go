package secret

import "strings"

// This file knows the secrets that only their place in an address or a command line gives away.

// inAddress finds the password in a link or a database's address, and the path of a webhook.
func (s *scanner) inAddress(word Span) Span {
	rest := s.text[word.End:]
	switch {
	case strings.HasPrefix(rest, "://"):
		return s.passwordBeforeHost(word.End + len("://"))
	case strings.HasPrefix(rest, ":"):
		// MySQL's drivers take user:password@tcp(host).
		head := s.ahead(word.End+1, 64)
		password, _, found := strings.Cut(head[:bareLength(head)], "@tcp")
		if found && !isPlaceholder(password) {
			return Span{word.End + 1, word.End + 1 + len(password)}
		}
	case strings.HasPrefix(rest, "/"):
		for _, hook := range []string{
			"hooks.slack.com/services", "hooks.slack.com/workflows", "hooks.slack.com/triggers",
			"discord.com/api/webhooks", "discordapp.com/api/webhooks", "webhook.office.com/webhookb2",
		} {
			if strings.HasSuffix(s.text[:word.End], hook) {
				return Span{word.End + 1, s.skip(word.End+1, webhookBytes)}
			}
		}
	}
	return Span{}
}

var webhookBytes = setOf(lettersAndDigits + "_-+/@")

func (s *scanner) passwordBeforeHost(start int) Span {
	const longest = 256
	address := s.ahead(start, longest)
	if end := strings.IndexAny(address, " \t\r\n\"'`\\"); end >= 0 {
		address = address[:end]
	}
	address, _, _ = strings.Cut(address, "://")
	colon := strings.IndexAny(address, ":/?#[")
	if colon < 0 || address[colon] != ':' {
		// A token can stand in the user's place.
		user, _, found := strings.Cut(address, "@")
		if found && wordBytes.span(user) == len(user) && isRandomKey(user) {
			return Span{start, start + len(user)}
		}
		return Span{}
	}
	password := address[colon+1:]
	port := digits.span(password)
	if port > 0 && startsWithAny(password[port:], "/?#,") || strings.Contains(password, "$(") {
		return Span{}
	}
	end := strings.IndexByte(password, '@')
	if end >= 0 {
		// A password may hold an @ too, but the host does not.
		host, _, _ := strings.Cut(password[end:], "/")
		end += strings.LastIndexByte(host, '@')
	} else if cut := strings.Index(password, cutMark); cut > port {
		end = cut
	}
	if end <= 0 || isPlaceholder(password[:end]) {
		return Span{}
	}
	return Span{start + colon + 1, start + colon + 1 + end}
}

// passwordOptionOf gives the short option by which a program takes a password, or a user and a password.
func passwordOptionOf(program string) string {
	switch program {
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "sshpass", "login", "mongo", "mongosh":
		return "-p"
	case "redis-cli":
		return "-a"
	case "sqlcmd":
		return "-P"
	}
	return ""
}

// inCommand finds a password that follows a short option, and a token that follows Bearer.
func (s *scanner) inCommand(word Span) Span {
	const identified = "identified by "
	text := s.of(word)
	switch {
	case text[0] != '-':
		if option := passwordOptionOf(text); option != "" {
			const longestCommand = 200
			line := s.ahead(word.End, longestCommand)
			if end := strings.IndexAny(line, ";|&\n"); end >= 0 {
				line = line[:end]
			}
			s.passwordOption, s.optionEnd = option, word.End+len(line)
			// mysql takes what follows a -p and a space for the name of a database.
			s.optionIsJoined = strings.HasPrefix(text, "mysql") || strings.HasPrefix(text, "mariadb")
		} else if strings.EqualFold(text, "bearer") {
			return s.credentialAfterScheme(word.End)
		} else if strings.EqualFold(s.ahead(word.Start, len(identified)), identified) {
			if value := s.valueAt(word.Start + len(identified)); value.quote != "" && value.isLiteral() {
				return s.whole(value)
			}
		}
	case word.Start < s.optionEnd && strings.HasPrefix(text, s.passwordOption) && text != "-print" && text != "-prune":
		start := word.Start + len(s.passwordOption)
		if !s.optionIsJoined {
			start = s.skip(start, blanks)
		}
		s.optionEnd = 0
		if value := s.valueAt(start); value.isLiteral() {
			return s.whole(value)
		}
	case text == "--user" || text == "--proxy-user":
		return s.passwordAfterUser(min(word.End+1, len(s.text)))
	case strings.HasPrefix(text, "-u"):
		return s.passwordAfterUser(s.skip(word.Start+len("-u"), blanks))
	}
	return Span{}
}

// passwordAfterUser reads curl's user:password, which docker's 1000:1000 and date's +%H:%M are not.
func (s *scanner) passwordAfterUser(start int) Span {
	value := s.valueAt(start)
	user, password, _ := strings.Cut(value.head, ":")
	if password == "" && isRandomKey(user) {
		// Some services take a key as the user, with no password.
		return Span{value.start, value.start + len(user)}
	}
	if password == "" || isPlaceholder(password) || password == user || password[0] == '/' ||
		user != "" && digits.span(user) == len(user) || strings.ContainsAny(user, "% ") {
		return Span{}
	}
	return Span{value.start + len(user) + 1, s.whole(value).End}
}

// credentialAfterScheme reads what follows Bearer or Basic, unless it is a word of a sentence.
func (s *scanner) credentialAfterScheme(end int) Span {
	const shortest, longestWord = 8, 16
	start := s.skip(end, blanks)
	head := s.ahead(start, longestWord+1)
	head = strings.TrimRight(head[:tokenBytes.span(head)], ".")
	if start == end || len(head) < shortest || len(head) <= longestWord && isPlainWord(head) {
		return Span{}
	}
	return s.tokenFrom(start)
}

// readSecretData notes the values of a Kubernetes Secret, whatever their names, and reports whether a word starts them.
func (s *scanner) readSecretData(word Span) bool {
	name := s.of(word)
	if name != "data" && name != "stringData" || !strings.HasPrefix(s.text[word.End:], ":") || !s.hasKubernetesSecret() {
		return false
	}
	const longestIndent = 16
	before := s.text[max(word.Start-longestIndent, 0):word.Start]
	indent := len(before) - len(strings.TrimRight(before, " "))
	at := word.End + 1
	if !strings.HasPrefix(s.text[at:], "\n") && !strings.HasPrefix(s.text[at:], "\r\n") {
		return false
	}
	for line := range strings.Lines(s.text[at:]) {
		entry := strings.TrimSpace(line)
		if entry != "" && blanks.span(line) <= indent {
			break
		}
		if _, value, isPair := strings.Cut(entry, ": "); isPair {
			entry = value
		}
		entry = strings.Trim(entry, `"' `)
		if entry != "" && !strings.HasSuffix(entry, ":") && !isPlaceholder(entry) && !strings.ContainsAny(entry, " |>`(") {
			start := at + strings.LastIndex(line, entry)
			s.add(Span{start, start + len(entry)})
		} else {
			// What is more than one word may hold a secret of another form.
			inner := scanner{text: line, kubernetes: new(false)}
			for _, span := range inner.scan() {
				s.add(Span{at + span.Start, at + span.End})
			}
		}
		at += len(line)
	}
	s.readTo = at
	return true
}

func (s *scanner) hasKubernetesSecret() bool {
	if s.kubernetes == nil {
		s.kubernetes = new(strings.Contains(s.text, "kind: Secret"))
	}
	return *s.kubernetes
}
