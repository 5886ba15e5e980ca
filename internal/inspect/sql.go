package inspect

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// SQLTokenKind is the part that some text plays in SQL.
type SQLTokenKind uint8

// The kinds of token.
const (
	SQLSpace SQLTokenKind = iota
	SQLWord
	SQLQuoted
	SQLComment
	SQLSign
)

// SQLToken is a piece of SQL. Together the tokens of a text are that text.
type SQLToken struct {
	Kind SQLTokenKind
	Text string
}

// SQLTokens splits SQL as the standard does. A semicolon that is an SQLSign ends a statement.
func SQLTokens(sql string) iter.Seq[SQLToken] { return sqlTokens(sql, false) }

// sqlTokens can also read as MySQL does, where a backslash escapes a quote and # starts a comment.
func sqlTokens(sql string, mysql bool) iter.Seq[SQLToken] {
	return func(yield func(SQLToken) bool) {
		for rest := sql; rest != ""; {
			kind, size := nextSQLToken(rest, mysql)
			if !yield(SQLToken{kind, rest[:size]}) {
				return
			}
			rest = rest[size:]
		}
	}
}

func nextSQLToken(text string, mysql bool) (kind SQLTokenKind, size int) {
	through := func(from int, closing string) int {
		if at := strings.Index(text[from:], closing); at >= 0 {
			return from + at + len(closing)
		}
		return len(text)
	}
	switch first := text[0]; {
	case mysql && isDoubleMinus(text):
	case strings.HasPrefix(text, "--"), mysql && first == '#':
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return SQLComment, end
		}
		return SQLComment, len(text)
	case strings.HasPrefix(text, "/*!"), strings.HasPrefix(text, "/*M!"):
		// MySQL and MariaDB run what such a comment holds.
		_, inside, _ := strings.Cut(text, "!")
		return SQLSpace, len(text) - len(strings.TrimLeft(inside, "0123456789"))
	case strings.HasPrefix(text, "/*"):
		return SQLComment, through(len("/*"), "*/")
	case first == '\'' || first == '"' || first == '`':
		for i := 1; i < len(text); i++ {
			if text[i] == first {
				return SQLQuoted, i + 1
			}
			if mysql && text[i] == '\\' {
				i++
			}
		}
		return SQLQuoted, len(text)
	case first == '$':
		// PostgreSQL quotes with $$ or $tag$.
		if end := 1 + wordLength(text[1:]); end < len(text) && text[end] == '$' {
			return SQLQuoted, through(end+1, text[:end+1])
		}
	case isWordByte(first):
		return SQLWord, wordLength(text)
	case first <= ' ':
		return SQLSpace, max(1, len(text)-len(strings.TrimLeft(text, " \t\r\n")))
	}
	return SQLSign, 1
}

// isDoubleMinus is true of the --1 in 2--1, which is no comment to MySQL.
func isDoubleMinus(text string) bool {
	return len(text) > len("--") && strings.HasPrefix(text, "--") && isDigit(text[len("--")])
}

func isWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c >= 0x80
}

func wordLength(text string) int {
	length := 0
	for length < len(text) && isWordByte(text[length]) {
		length++
	}
	return length
}

// sqlStatement is a statement's text, and its tokens in lower case without spaces and comments.
type sqlStatement struct {
	text  string
	words []string
}

func sqlStatements(sql string, mysql bool) iter.Seq[sqlStatement] {
	return func(yield func(sqlStatement) bool) {
		var words []string
		start, offset := 0, 0
		for token := range sqlTokens(sql, mysql) {
			offset += len(token.Text)
			end := offset - len(token.Text)
			endsBatch := strings.EqualFold(token.Text, "go") && isWholeLine(sql, end, offset)
			switch {
			case token.Kind == SQLSign && token.Text == ";", endsBatch:
				if len(words) > 0 && !yield(sqlStatement{sql[start:end], words}) {
					return
				}
				words, start = nil, offset
			case token.Kind != SQLSpace && token.Kind != SQLComment:
				words = append(words, strings.ToLower(token.Text))
			case len(words) == 0:
				start = offset
			}
		}
		if len(words) > 0 {
			yield(sqlStatement{sql[start:], words})
		}
	}
}

// isWholeLine reports whether a part of a text has its line to itself, as the GO between SQL Server's batches does.
func isWholeLine(text string, start, end int) bool {
	after := strings.TrimLeft(text[end:], " \t\r")
	return strings.HasSuffix(strings.TrimRight(text[:start], " \t"), "\n") && (after == "" || after[0] == '\n')
}

const sqlObjects = "table database schema index view user role column function procedure trigger sequence type " +
	"extension materialized unique temporary temp owned keyspace tablespace partition constraint policy or default"

// sqlStarts is the words that a statement can start with.
const sqlStarts = "select insert replace merge delete update create drop alter truncate with grant revoke explain do " +
	"begin start set use pragma lock show describe desc call analyze vacuum commit rollback savepoint values table " +
	"declare execute flush optimize refresh reindex comment copy ("

// looksLikeSQL tells SQL from a search or a command, such as "update the docs" or "truncate -s 0 log".
// Any of several statements can tell. In what may be a shell line, each one before it must start as SQL does.
func looksLikeSQL(text string, mayBeShell bool) bool {
	const longestStart = 64 << 10
	hasSemicolon := strings.Contains(text, ";")
	for statement := range sqlStatements(text[:min(len(text), longestStart)], false) {
		if statement.isPlainlySQL(hasSemicolon) {
			return true
		}
		if mayBeShell && !Among(statement.words[0], sqlStarts) {
			return false
		}
	}
	// What was not read may be anything, so it is checked as SQL.
	return !mayBeShell && len(text) > longestStart
}

func (s sqlStatement) isPlainlySQL(hasSemicolon bool) bool {
	words := s.words
	first, second := words[0], ""
	if len(words) > 1 {
		second = words[1]
	}
	switch first {
	case "select":
		return slices.Contains(words, "from") || strings.HasPrefix(s.text, "SELECT") ||
			hasSemicolon && !slices.Contains(words, "in")
	case "insert", "replace", "merge":
		return second == "into" || second == "or" || second == "ignore" || second == "overwrite"
	case "delete":
		return second == "from" || strings.HasPrefix(s.text, "DELETE") && slices.Contains(words, "from")
	case "update":
		return slices.Contains(words, "set") && slices.Contains(words, "=")
	case "create", "drop", "alter":
		return Among(second, sqlObjects)
	case "truncate":
		return second == "table" || strings.HasPrefix(s.text, "TRUNCATE") || len(words) == 2
	case "with":
		return slices.Contains(words, "as") && slices.Contains(words, "(")
	case "grant":
		return strings.HasPrefix(s.text, "GRANT") || Among(second, "all select insert update delete") &&
			slices.Contains(words, "on") && slices.Contains(words, "to")
	case "use", "set", "if", "begin", "declare", "exec", "execute", "prepare":
		return strings.HasPrefix(s.text, strings.ToUpper(first)) && s.harm(deepestSQL) != ""
	case "revoke", "explain", "do":
		return strings.HasPrefix(s.text, strings.ToUpper(first))
	}
	return false
}

// deepestSQL is how far a statement is followed into the quoted ones that it runs.
const deepestSQL = 2

// destructiveSQL reports each statement that drops or empties something.
func destructiveSQL(sql string, report func(evidence, part string)) {
	readings := []bool{false}
	if strings.ContainsAny(sql, `\#`) || strings.Contains(sql, "--") {
		// Which database will read it is not known.
		readings = append(readings, true)
	}
	for _, mysql := range readings {
		for statement := range sqlStatements(sql, mysql) {
			statement = statement.afterClientCommands(mysql)
			if evidence := statement.harm(deepestSQL); evidence != "" {
				report(evidence, statement.text)
			}
		}
	}
}

// afterClientCommands drops the lines before a statement that are for psql or sqlite3 itself, such as \connect shop.
func (s sqlStatement) afterClientCommands(mysql bool) sqlStatement {
	rest := s.text
	for strings.IndexAny(rest, `\.`) == 0 {
		_, rest, _ = strings.Cut(rest, "\n")
		rest = strings.TrimSpace(rest)
	}
	if len(rest) < len(s.text) {
		for statement := range sqlStatements(rest, mysql) {
			return statement
		}
	}
	return s
}

// harm also looks past the start, since SQL Server needs no semicolon between statements.
func (s sqlStatement) harm(depthLeft int) string {
	words := s.words
	if evidence := s.wideGrant(); evidence != "" || s.runsNothing() {
		return evidence
	}
	// Looking for a WHERE reads to the statement's end, so it is done only so often.
	searchesLeft := 64
	for i, word := range words {
		before, next, evidence := s.word(i-1), s.word(i+1), ""
		// Elsewhere these words may be part of another clause, as in FOR UPDATE or ON DELETE.
		leads := next != "" && (i == 0 || Among(before, "( ) begin then else loop analyze") && words[0] != "create")
		switch {
		case word == "drop" && (leads || words[0] == "alter" && !Among(next, "default not")),
			word == "drop" && Among(next, "table database schema view index"),
			word == "replace" && before == "or" && Among(next, "table database schema"):
			evidence = "removes for good"
		case word == "truncate" && (leads && next != "(" || Among(next, "table partition")),
			word == "overwrite" && before == "insert":
			evidence = "empties a table"
		case (word == "delete" || word == "update") && words[0] != "merge" && searchesLeft > 0 && (leads || s.changesAt(i)):
			searchesLeft--
			evidence = unboundedChange(words[i:])
		case depthLeft > 0 && s.executesAt(i):
			for inner := range sqlStatements(unquoteSQL(word), false) {
				evidence = cmp.Or(evidence, inner.harm(depthLeft-1))
			}
		}
		if evidence != "" {
			return evidence
		}
	}
	return ""
}

// word gives "" past either end.
func (s sqlStatement) word(i int) string {
	if i < 0 || i >= len(s.words) {
		return ""
	}
	return s.words[i]
}

// runsNothing reports whether the statement only names other statements, or stores them for later.
func (s sqlStatement) runsNothing() bool {
	const longestHead = 12
	head := s.words[:min(len(s.words), longestHead)]
	if open := slices.Index(head, "("); open > 0 && s.words[0] == "create" {
		head = head[:open]
	}
	switch s.words[0] {
	case "create":
		return anyAmong(head, "function procedure proc trigger rule event policy task")
	case "explain":
		return !anyAmong(head, "analyze analyse")
	}
	return Among(s.words[0], "grant revoke")
}

// changesAt reports whether a DELETE or an UPDATE starts at a word, by what follows it.
func (s sqlStatement) changesAt(i int) bool {
	if before := s.word(i - 1); Among(before, ". , select") || before == "as" && s.words[0] != "prepare" {
		return false
	}
	if s.words[i] == "delete" {
		return Among(s.word(i+1), "from where")
	}
	return s.word(i+2) == "set" || s.word(i+2) == "." && s.word(i+4) == "set"
}

// executesAt reports whether a word is a quoted text that the database will run.
func (s sqlStatement) executesAt(i int) bool {
	if strings.IndexAny(s.words[i], "'$") != 0 {
		return false
	}
	before := s.word(i - 1)
	if Among(before, "( n") {
		before = s.word(i - 2)
	}
	return Among(before, "do exec execute immediate sp_executesql") || before == "from" && s.words[0] == "prepare" ||
		s.word(i-3) == "do" && s.word(i-2) == "language"
}

// unquoteSQL takes the quotes off 'text' or $tag$text$tag$.
func unquoteSQL(quoted string) string {
	if quoted[0] == '\'' {
		return strings.Trim(quoted, "'")
	}
	tag, body, _ := strings.Cut(quoted[1:], "$")
	return strings.TrimSuffix(body, "$"+tag+"$")
}

// wideGrant finds a statement that gives rights to every user, or every right to one.
func (s sqlStatement) wideGrant() string {
	const allRights = "gives every right over the database server"
	words := s.words
	if len(words) > 1 && Among(words[0], "create alter") && Among(words[1], "user role") &&
		slices.Contains(words, "superuser") {
		return allRights
	}
	start, to := slices.Index(words, "grant"), slices.Index(words, "to")
	if start < 0 || to < start || !Among(words[0], "grant alter") {
		return ""
	}
	granted := strings.Join(words[start+1:to], " ")
	// These rights are every user's by default.
	rights, _, _ := strings.Cut(granted, " on ")
	switch {
	case anyAmong(words[to+1:], `public "public" anon`) && !Among(rights, "usage connect execute"):
		return "gives every user access"
	case strings.HasPrefix(granted, "all ") && strings.HasSuffix(granted, "on * . *"):
		return allRights
	}
	return ""
}

// onlyQueries reports whether each statement is a query, or a command of sqlite3 that shows or copies a database.
func onlyQueries(sql string) bool {
	for statement := range sqlStatements(sql, false) {
		start := strings.Join(statement.words[:min(len(statement.words), 2)], "")
		isShown := Among(start, ".tables .schema .backup .dump") && !strings.Contains(statement.text, "\n")
		if statement.words[0] != "select" && !isShown {
			return false
		}
	}
	return true
}

// unboundedChange looks for the WHERE of a DELETE or an UPDATE itself, and not of a query inside it.
func unboundedChange(words []string) string {
	verb := strings.ToUpper(words[0])
	depth := 0
	for i := 0; i < len(words) && depth >= 0; i++ {
		depth += nesting(words[i])
		if words[i] == "where" && depth == 0 {
			if alwaysTrue(conditionAt(words[i+1:]), deepestCondition) {
				return verb + " with a WHERE that is always true"
			}
			return ""
		}
	}
	return verb + " with no WHERE"
}
