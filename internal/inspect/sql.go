package inspect

import (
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
	first, second := s.word(0), s.word(1)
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
