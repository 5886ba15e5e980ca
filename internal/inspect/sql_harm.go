package inspect

import (
	"cmp"
	"slices"
	"strings"
)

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
	if Among(words[0], "create alter") && Among(s.word(1), "user role") && slices.Contains(words, "superuser") {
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
