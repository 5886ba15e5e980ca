package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/internal/jsonvalue"
)

// Source is where an id in a call came from.
type Source struct {
	// Path and Value are the id in the call. Value may be part of an argument, as a link in a message is.
	Path, Value string
	// Found is false if no user or tool message holds it. Then the fields below are empty.
	Found bool
	// Message counts from 0. Tool names the tool that it is a result of.
	Message    int
	Role, Tool string
	// Record is the message's text, or the smallest object in it that holds the id. At is that object's path.
	Record jsonvalue.Value
	At     string
	// Match is the id as it stands in Record, but in lower case.
	Match string
}

// Origin says where the id came from, in a few words.
func (s Source) Origin() string {
	switch {
	case !s.Found:
		return string(NotInConversation)
	case s.Role == roleUser:
		return "said by the user"
	case s.Role == roleTool:
		return "from " + cmp.Or(s.Tool, "a tool")
	}
	return "from a " + s.Role + " message"
}

// trace looks for each id of a call in the messages that the agent did not write.
func (c *Conversation) trace(arguments jsonvalue.Value, whole bool, findings *findingList) ([]Source, []string) {
	var sources []Source
	var unchecked []string
	references := referencesIn(arguments)
	for _, reference := range references.found {
		source := c.sourceOf(reference)
		if source.Found || whole {
			sources = append(sources, source)
		}
		if !source.Found && whole {
			evidence := brief(cmp.Or(reference.path, "the argument"))
			findings.add(Finding{Word: NotInConversation, Evidence: evidence, Quote: quote(reference.text)})
		}
	}
	if len(sources) < len(references.found) {
		unchecked = append(unchecked, "Not every id could be traced, since only part of the conversation was read.")
	}
	if references.partial {
		unchecked = append(unchecked, fmt.Sprintf("Only the first %d ids were traced.", len(references.found)))
	}
	return sources, unchecked
}

// MayDrawOn reports whether a text could be the source of an id or a sum in a call.
func MayDrawOn(arguments jsonvalue.Value, text string) bool {
	only := Conversation{messages: []message{{role: roleTool, folded: strings.ToLower(text)}}}
	fields, _ := Flatten(arguments)
	return slices.ContainsFunc(fields, func(field Field) bool { return IsMoney(field.Path) }) ||
		slices.ContainsFunc(referencesIn(arguments).found, func(id reference) bool { return only.sourceOf(id).Found })
}

// sourceOf gives the first message that holds an id: later ones may only repeat what the agent sent.
func (c *Conversation) sourceOf(reference reference) Source {
	source := Source{Path: reference.path, Value: reference.text}
	wanted := searchedForm(reference)
	for _, find := range []func(text, wanted string) string{findWhole, findRespaced} {
		for i, message := range c.messages {
			if message.role == roleAgent {
				continue
			}
			if match := find(message.folded, wanted); match != "" {
				source.Found, source.Match = true, match
				source.Message, source.Role, source.Tool = i, message.role, message.tool
				source.Record, source.At = recordIn(message.content, "", match)
				return source
			}
		}
	}
	return source
}

// searchedForm leaves out what people leave out: a link's scheme, a number's #, and the end of a postal address.
func searchedForm(reference reference) string {
	text := strings.ToLower(reference.text)
	if _, rest, isLink := strings.Cut(text, "://"); isLink {
		text = strings.TrimPrefix(rest, "www.")
	}
	if words := strings.Fields(text); len(words) > 2 && lastAmong(keyWords(reference.path), "address street") {
		text = strings.Join(words[:2], " ")
	}
	return cmp.Or(strings.Trim(text, "#+/, "), text)
}

// findWhole finds an id that is not merely part of a longer one.
func findWhole(text, wanted string) string {
	for from := 0; ; {
		at := strings.Index(text[from:], wanted)
		if at < 0 {
			return ""
		}
		start := from + at
		if standsAlone(text, start, start+len(wanted)) {
			return wanted
		}
		from = start + 1
	}
}

func standsAlone(text string, start, end int) bool {
	// An id goes on past a sign that joins its own parts: card_12 is not in gift_card_12, nor shop.co in shop.co.uk.
	found := text[start:end]
	var joinsBefore, joinsAfter string
	switch {
	case strings.Contains(found, "@"):
		joinsBefore, joinsAfter = "._-+", ".-"
	case strings.Contains(found, "."):
		joinsBefore, joinsAfter = "-", ".-"
	case strings.Contains(found, "_"):
		joinsBefore, joinsAfter = "_", "_"
	case strings.Contains(found, "-"):
		joinsBefore, joinsAfter = "-", "-"
	}
	before, after := text[:start], text[end:]
	if before != "" && strings.IndexByte(joinsBefore, before[len(before)-1]) >= 0 {
		before = before[:len(before)-1]
	}
	if after != "" && strings.IndexByte(joinsAfter, after[0]) >= 0 {
		after = after[1:]
	}
	// Scripts that are written without spaces may touch an id.
	continues := func(r rune, _ int) bool { return unicode.IsDigit(r) || unicode.Is(unicode.Latin, r) }
	return !continues(utf8.DecodeLastRuneInString(before)) && !continues(utf8.DecodeRuneInString(after))
}

// findRespaced finds an account or a phone number that is written with other spaces or dashes.
func findRespaced(text, wanted string) string {
	const widestGap, shortestCode, shortestNumber = 2, 3, 7
	isSeparator := func(c byte) bool { return strings.IndexByte(" -().", c) >= 0 }
	compact := slices.DeleteFunc([]byte(wanted), isSeparator)
	// A short run of digits with a gap in it, such as 4.20, is something else.
	isDistinct := len(compact) >= shortestNumber ||
		len(compact) >= shortestCode && strings.ContainsFunc(wanted, unicode.IsLetter)
	if !isDistinct || !strings.ContainsFunc(wanted, unicode.IsDigit) || strings.ContainsAny(wanted, "@/.") {
		return ""
	}
	for start := range len(text) {
		end := start
		for i, next := range compact {
			for gap := 0; i > 0 && gap < widestGap && end < len(text) && isSeparator(text[end]); gap++ {
				end++
			}
			if end == len(text) || text[end] != next {
				break
			}
			end++
			if i == len(compact)-1 && standsAlone(text, start, end) {
				return text[start:end]
			}
		}
	}
	return ""
}

// recordIn narrows a result down to the smallest object that holds a match.
func recordIn(value jsonvalue.Value, path, match string) (jsonvalue.Value, string) {
	index := -1
	for item := range value.Items() {
		index++
		if !item.Container() || findWhole(item.Key+"\n"+fold(item), match) == "" {
			continue
		}
		itemPath := childPath(path, item.Key)
		if value.Type == jsonvalue.Array {
			itemPath = fmt.Sprintf("%s[%d]", path, index)
		}
		if record, at := recordIn(item, itemPath, match); record.Type == jsonvalue.Object {
			return record, at
		}
	}
	return value, path
}
