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
	case strings.HasPrefix(text, "--"), mysql && first == '#':
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return SQLComment, end
		}
		return SQLComment, len(text)
	case strings.HasPrefix(text, "/*!"):
		// MySQL runs what such a comment holds.
		return SQLSpace, len(text) - len(strings.TrimLeft(text[len("/*!"):], "0123456789"))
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
			switch {
			case token.Kind == SQLSign && token.Text == ";":
				if len(words) > 0 && !yield(sqlStatement{sql[start : offset-1], words}) {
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

const sqlObjects = "table database schema index view user role column function procedure trigger sequence type " +
	"extension materialized unique temporary temp owned keyspace tablespace partition constraint policy or"

// looksLikeSQL tells SQL from a search or a command, such as "update the docs" or "truncate -s 0 log".
func looksLikeSQL(text string) bool {
	const longestStart = 4 << 10
	for statement := range sqlStatements(text[:min(len(text), longestStart)], false) {
		words := statement.words
		first, second := words[0], ""
		if len(words) > 1 {
			second = words[1]
		}
		switch first {
		case "select":
			return slices.Contains(words, "from") || strings.HasPrefix(statement.text, "SELECT") ||
				strings.Contains(text, ";") && !slices.Contains(words, "in")
		case "insert", "replace", "merge":
			return second == "into" || second == "or" || second == "ignore"
		case "delete":
			return second == "from" || strings.HasPrefix(statement.text, "DELETE") && slices.Contains(words, "from")
		case "update":
			return slices.Contains(words, "set") && slices.Contains(words, "=")
		case "create", "drop", "alter":
			return Among(second, sqlObjects)
		case "truncate":
			return second == "table" || strings.HasPrefix(statement.text, "TRUNCATE") || len(words) == 2
		case "with":
			return slices.Contains(words, "as") && slices.Contains(words, "(")
		case "grant", "revoke", "explain", "do":
			return strings.HasPrefix(statement.text, strings.ToUpper(first))
		case "begin", "start", "set", "use", "pragma", "lock":
			// The next statement will tell.
		default:
			return false
		}
	}
	return false
}

// destructiveSQL reports each statement that drops or empties something.
func destructiveSQL(sql string, report func(evidence, part string)) {
	readings := []bool{false}
	if strings.ContainsAny(sql, `\#`) {
		// Which database will read it is not known.
		readings = append(readings, true)
	}
	for _, mysql := range readings {
		for statement := range sqlStatements(sql, mysql) {
			if evidence := statement.harm(); evidence != "" {
				report(evidence, statement.text)
			}
		}
	}
}

func (s sqlStatement) harm() string {
	words := s.words
	if words[0] == "do" && len(words) > 1 && strings.HasPrefix(words[1], "$") {
		evidence := ""
		_, body, _ := strings.Cut(words[1][1:], "$")
		for inner := range sqlStatements(body, false) {
			if evidence == "" && inner.words[0] != "do" {
				evidence = inner.harm()
			}
		}
		return evidence
	}
	if Among(words[0], "create grant revoke") || words[0] == "explain" && !slices.Contains(words, "analyze") {
		return ""
	}
	// Looking for a WHERE reads to the statement's end, so it is done only so often.
	searchesLeft := 64
	for i, word := range words[:len(words)-1] {
		next := words[i+1]
		// Elsewhere these words are part of another clause, as in FOR UPDATE or ON DELETE.
		leads := i == 0 || Among(words[i-1], "( ) begin then else loop analyze go")
		switch {
		case word == "drop" && (leads || words[0] == "alter" && !Among(next, "default not")):
			return "removes for good"
		case word == "truncate" && leads && next != "(":
			return "empties a table"
		case (word == "delete" || word == "update") && leads && words[0] != "merge" && searchesLeft > 0:
			searchesLeft--
			if evidence := unboundedChange(words[i:]); evidence != "" {
				return evidence
			}
		}
	}
	return ""
}

// unboundedChange looks for the WHERE of a DELETE or an UPDATE itself, and not of a query inside it.
func unboundedChange(words []string) string {
	verb := strings.ToUpper(words[0])
	depth := 0
	for i := 0; i < len(words) && depth >= 0; i++ {
		switch {
		case words[i] == "(":
			depth++
		case words[i] == ")":
			depth--
		case words[i] == "where" && depth == 0:
			if alwaysTrue(words[i+1:]) {
				return verb + " with a WHERE that is always true"
			}
			return ""
		}
	}
	return verb + " with no WHERE"
}

// alwaysTrue knows the conditions that are written to match every row, such as 1 = 1.
func alwaysTrue(condition []string) bool {
	for i := len(condition) - 1; i >= 0; i-- {
		if condition[i] == "or" {
			condition = condition[i+1:]
			break
		}
	}
	return len(condition) == 1 && Among(condition[0], "true 1") ||
		len(condition) == 3 && condition[1] == "=" && condition[0] == condition[2]
}
