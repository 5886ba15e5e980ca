package inspect

import (
	"strings"
	"unicode"

	"signoff/internal/jsonvalue"
	"signoff/internal/lazy"
	"signoff/internal/secret"
)

// maxIDs is the most ids of one call that are looked for.
const maxIDs = 200

// reference is an id, account, address or link in a call.
type reference struct{ path, text string }

// referenceList collects the references of a call, each text once.
type referenceList struct {
	found      []reference
	seen       map[string]bool
	valuesLeft int
	// partial is true if the call has more than were collected.
	partial bool
}

func referencesIn(arguments jsonvalue.Value) *referenceList {
	list := &referenceList{seen: map[string]bool{}, valuesLeft: maxCheckedValues}
	list.visit(ItemPart(arguments, "", ""), "")
	return list
}

func (l *referenceList) visit(part Part, path string) {
	l.valuesLeft--
	l.partial = l.partial || l.valuesLeft < 0
	switch value := part.Value; {
	case l.partial || part.Kind == Edit || part.Kind == Patch || part.Kind == Code || part.Kind == Path:
		// Code is full of names that its author has to make up.
	case value.Type == jsonvalue.Object:
		parts, all := Parts(value, part.File)
		for _, member := range parts {
			l.visit(member, childPath(path, member.Value.Key))
		}
		l.partial = l.partial || !all
	case value.Type == jsonvalue.Array:
		for item := range value.Items() {
			l.visit(ItemPart(item, value.Key, part.File), path+"[]")
			if l.partial {
				return
			}
		}
	case part.Kind != Shell && isID(path, value):
		l.add(path, value.Text)
	case value.Type == jsonvalue.String && !secret.Named(path):
		for _, link := range linksIn(value.Text) {
			l.add(path, link)
		}
	}
}

func (l *referenceList) add(path, text string) {
	switch {
	case l.seen[text]:
	case len(l.found) == maxIDs:
		l.partial = true
	default:
		l.seen[text] = true
		l.found = append(l.found, reference{strings.Clone(path), strings.Clone(text)})
	}
}

// madeUpKeys name what the caller is meant to invent, and the settings that only look like ids.
const madeUpKeys = "idempotency nonce request trace correlation dedup dedupe new title subject slug branch tag label " +
	"labels version format encoding algorithm model type mode size locale timezone color colour pattern query"

// isID reports whether a value names something that has to exist already: by its key, or by its form.
func isID(path string, value jsonvalue.Value) bool {
	const longestID = 128
	text, words := value.Text, keyWords(path)
	if value.Type != jsonvalue.String && value.Type != jsonvalue.Number || text == "" || len(text) > longestID ||
		secret.Named(path) || strings.Contains(text, "://") || strings.Contains(text, "@") {
		return false
	}
	hasDigit := strings.ContainsFunc(text, unicode.IsDigit)
	switch {
	case anyAmong(words, "idempotency nonce trace correlation") || lastAmong(words, "id") && words[0] == "request":
		return false
	case namesID(words) || lastAmong(words, "address street"):
		// A plain word, such as "primary" or "me", is a keyword of the tool.
		return hasDigit || !Among(strings.ToLower(text), "primary default me self all none auto main head latest")
	case anyAmong(words, madeUpKeys) || IsMoney(path) || !hasDigit || strings.ContainsAny(text, " /\n"):
		return false
	case value.Type == jsonvalue.Number || !strings.ContainsFunc(text, isNotDigit):
		const shortestAccount = 8
		return lastAmong(words, "order invoice ticket customer user to from payee recipient") ||
			value.Type == jsonvalue.String && len(text) >= shortestAccount && !anyAmong(words, "date time timestamp at")
	}
	const shortestID = 4
	return (len(text) >= shortestID || strings.Contains(text, "-")) && !measurementPattern().MatchString(text)
}

var (
	// Dates, times, amounts, versions, quantities with a unit, phrases such as last-90-days,
	// and short technical names such as utf-8.
	measurementPattern = lazy.Regexp(`^(?:\d{4}-\d\d(?:-\d\d.*)?|\d\d?[-.]\d\d?[-.]\d{2,4}|\d\d?:\d\d.*` +
		`|[^\pL\d]{0,2}v?\d+(?:[.,]\d+){0,2}(?:[a-z%]{0,7}|[A-Z]i?B?)|\d+[a-z]\d+[a-z]?|P[\dTYMWDHS]+|#[[:xdigit:]]+` +
		`|[a-z]{3,}\d|[a-z]+[-_]\d{1,3}(?:[-_][a-z]+)+` +
		`|(?i:utf-?\d+|sha-?\d+|base\d+|x86.*|a[rm][md]64|[a-z]+(?:-[a-z]+)+-\d[a-z]?))$`)
	moneyPattern = lazy.Regexp(`\p{Sc} ?\d(?:[\d.,]*\d)?|\d(?:[\d.,]*\d)? ?(?:\p{Sc}|USD|EUR|GBP|dollars|euros)`)
	linkPattern  = lazy.Regexp(`(?i:https?)://[^\s"'<>()\[\]\\` + "`" +
		`]+|[\pL\d._%+-]+@[\pL\d-]+(?:\.[\pL\d-]+)*\.\pL{2,}`)
)

// linksIn finds the links and email addresses in free text.
func linksIn(text string) []string {
	const longestSearched = 64 << 10
	if !strings.Contains(text, "://") && !strings.Contains(text, "@") {
		return nil
	}
	var links []string
	for _, link := range linkPattern().FindAllString(text[:min(len(text), longestSearched)], maxIDs+1) {
		link = strings.TrimRight(link, ".,;:!?*")
		host, _, _ := strings.Cut(destination(jsonvalue.OfString(link)), ":")
		// A link with a variable in it is not yet the one that is used.
		if !Among(host, "localhost 127.0.0.1 0.0.0.0") && !strings.ContainsAny(link, "${") {
			links = append(links, link)
		}
	}
	return links
}
