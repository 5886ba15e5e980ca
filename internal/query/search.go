package query

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/match"

	"signoff/internal/approval"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/lists"
	"signoff/internal/wording"
)

// termKind is what a search term asks about.
type termKind uint8

const (
	plainWord termKind = iota
	byTool
	byAgent
	byProject
	bySession
	byRun
	byFlag
	byAmount
	byOutcome
	byDecider
	bySince
	byUntil
)

// term is one part of a filter. One that comes from a search is in lower case.
type term struct {
	kind    termKind
	negated bool
	// exact is true if a name's letter case counts.
	exact bool
	// text is the word, the pattern after a prefix, or the whole comparison.
	text string
	// key, operator and bound are the parts of a comparison such as cents<5000.
	key, operator string
	bound         float64
	// namesProject is true if the word is in any project's name, and namesFinding if it is a finding's word.
	// Most words are neither, which spares each row two look-ups.
	namesProject, namesFinding bool
}

// parseSearch never fails: what is no special term is a plain word.
func parseSearch(search string) []term {
	return lists.Map(splitSearch(strings.ToLower(search)), parseTerm)
}

// splitSearch cuts at spaces, except between a pair of double quotes.
func splitSearch(search string) []string {
	paired := strings.Count(search, `"`)%2 == 0
	quoted := false
	var spaced strings.Builder
	for _, r := range search {
		if r == '"' && paired {
			quoted = !quoted
		}
		if unicode.IsSpace(r) && !quoted {
			r = 0
		}
		spaced.WriteRune(r)
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return r == 0 })
}

func parseTerm(word string) term {
	var t term
	// A flag such as --force, or a number such as -5, is looked for as it is.
	if len(word) > 1 && word[0] == '-' && !strings.ContainsRune("-0123456789", rune(word[1])) {
		t.negated, word = true, word[1:]
	}
	t.text = unquoted(word)
	prefix, pattern, _ := strings.Cut(word, ":")
	kind := map[string]termKind{
		"tool": byTool, "agent": byAgent, "project": byProject, "by": byDecider, "since": bySince, "until": byUntil,
		"session": bySession, "run": byRun,
	}[prefix]
	switch {
	case word == "is:flagged":
		t.kind = byFlag
	case prefix == "is" && outcomeNamed(pattern) != "":
		t.kind, t.text = byOutcome, pattern
	case kind != plainWord && pattern != "":
		t.kind, t.text = kind, unquoted(pattern)
	case t.text == word:
		t.readComparison()
	}
	t.namesFinding = t.kind == plainWord && slices.Contains(inspect.Words, inspect.Word(t.text))
	return t
}

func unquoted(word string) string {
	if len(word) > 2 && word[0] == '"' && word[len(word)-1] == '"' {
		return word[1 : len(word)-1]
	}
	return word
}

// readComparison makes the term a comparison, if its text is one.
func (t *term) readComparison() {
	at := strings.IndexAny(t.text, "<>")
	if at <= 0 {
		return
	}
	number := strings.TrimPrefix(t.text[at+1:], "=")
	bound, isNumber := inspect.Amount(jsonvalue.OfString(number))
	if isNumber {
		t.kind, t.key, t.operator, t.bound = byAmount, t.text[:at], t.text[at:len(t.text)-len(number)], bound
	}
}

func (t term) needsBody() bool { return t.kind == plainWord || t.kind == byAmount }

// shortestID is the length from which a word can be the start of an id. A shorter one would match some id by chance.
const shortestID = 8

// lengthens reports whether the term is an earlier word with more letters, and so finds nothing new.
// That does not hold for a word that has become a finding's word, or long enough for an id.
func (t term) lengthens(earlier term) bool {
	areWords := t.kind == plainWord && earlier.kind == plainWord && !t.negated && !earlier.negated
	becameID := len(earlier.text) < shortestID && len(t.text) >= shortestID
	return areWords && strings.HasPrefix(t.text, earlier.text) && !becameID && !t.namesFinding
}

// matches is false, negated or not, where only a body that was dropped could tell.
func (t term) matches(e *approval.Entry, names approval.Names) bool {
	var found bool
	switch {
	case t.kind == byTool:
		found = e.IsCall() && t.fits(e.Tool)
	case t.kind == byAgent:
		found = t.fits(e.Agent)
	case t.kind == byProject:
		found = t.fits(names.Of(e.ProjectID)) || approval.SameID(t.text, e.ProjectID) ||
			t.text == approval.ShortID(e.ProjectID)
	case t.kind == bySession:
		found = e.Session != "" && t.fits(e.Session)
	case t.kind == byRun:
		found = t.fits(e.Provenance.RunID) || t.text == approval.ShortID(e.Provenance.RunID)
	case t.kind == byFlag:
		found = e.Flagged()
	case t.namesProject && t.isIn(names.Of(e.ProjectID)), t.namesFinding && hasFinding(e, t.text):
		found = true
	case len(t.text) >= shortestID && strings.HasPrefix(e.ID, t.text):
		found = true
	case e.HasBody():
		found = t.inBody(e)
	default:
		answer, known := e.Matched[t.text]
		return known && answer != t.negated
	}
	return found != t.negated
}

func (t term) isIn(name string) bool {
	return t.kind == plainWord && strings.Contains(strings.ToLower(name), t.text)
}

// hasFinding lets people search for a finding by its words, such as destructive or "same call".
func hasFinding(e *approval.Entry, words string) bool {
	return slices.ContainsFunc(e.Findings, func(f inspect.Finding) bool { return string(f.Word) == words })
}

// inBody compares the largest number under the key, so that a small item cannot carry a large one past "<".
// Where there is no such key, a comparison is text like any other, such as id>0 in a statement.
func (t term) inBody(e *approval.Entry) bool {
	if t.kind == byAmount {
		largest, hasKey := largestUnder(t.key, "", e.Details)
		if hasKey {
			equal := largest == t.bound && strings.HasSuffix(t.operator, "=")
			return equal || t.operator[0] == '<' && largest < t.bound || t.operator[0] == '>' && largest > t.bound
		}
	}
	return strings.Contains(e.SearchText(), t.text)
}

// largestUnder looks at every value whose dotted path ends in key. It gives NaN if one of them is no number.
func largestUnder(key, path string, value jsonvalue.Value) (largest float64, hasKey bool) {
	if value.Key != "" {
		path += "." + strings.ToLower(value.Key)
	}
	largest = math.Inf(-1)
	if !value.Container() && strings.HasSuffix(path, "."+key) {
		amount, isNumber := inspect.Amount(value)
		if !isNumber {
			amount = math.NaN()
		}
		return amount, true
	}
	for item := range value.Items() {
		amount, found := largestUnder(key, path, item)
		largest, hasKey = max(largest, amount), hasKey || found
	}
	return largest, hasKey
}

// fits reports whether a name is the term's text, in which only * is special: it stands for any text.
func (t term) fits(name string) bool {
	if !t.exact {
		name = strings.ToLower(name)
	}
	escaped := strings.ReplaceAll(strings.ReplaceAll(t.text, `\`, `\\`), "?", `\?`)
	return match.Match(name, escaped)
}

// WithoutBody gives a small copy of an entry that still answers this one search.
func WithoutBody(e *approval.Entry, search string) *approval.Entry {
	if !e.HasBody() {
		return e
	}
	small := e.WithoutBody()
	for _, t := range parseSearch(search) {
		if t.needsBody() {
			small.Matched[t.text] = t.inBody(e)
		}
	}
	return small
}

// Answers reports whether an entry can tell if it matches a search. One with its body always can.
func Answers(e *approval.Entry, search string) bool {
	return e.HasBody() || !slices.ContainsFunc(parseSearch(search), func(t term) bool {
		_, known := e.Matched[t.text]
		return t.needsBody() && !known
	})
}

// Unsearched counts the entries that have to be read again before the filter's search covers them.
func Unsearched(entries []*approval.Entry, filter Filter) int {
	return lists.Count(entries, func(e *approval.Entry) bool { return !Answers(e, filter.Search) })
}

// WithoutFindings takes is:flagged and the words of findings out of the search, and reports whether it had any.
func (f Filter) WithoutFindings() (rest Filter, had bool) {
	words := splitSearch(strings.ToLower(f.Search))
	others := lists.Filter(words, func(word string) bool {
		t := parseTerm(word)
		return t.kind != byFlag && !t.namesFinding
	})
	f.Search = strings.Join(others, " ")
	return f, len(others) < len(words)
}

// UnreviewedNote says how many entries a search for findings could judge only by their own text, or is "".
func UnreviewedNote(entries []*approval.Entry, filter Filter) string {
	if _, byFindings := filter.WithoutFindings(); !byFindings {
		return ""
	}
	count := lists.Count(entries, (*approval.Entry).LacksReview)
	if count == 0 {
		return ""
	}
	return "This search checks only the text of " + wording.Count(count, "call") + " with no findings on record."
}
