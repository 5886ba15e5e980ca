package inspect

import (
	"slices"
	"strings"
	"unicode/utf8"

	"signoff/internal/jsonvalue"
)

// The ordinary words of tools' names. A tool with none of these verbs may do anything.
const (
	readingVerbs  = "get list search find lookup look read fetch show view check query retrieve describe load"
	creatingVerbs = "create add insert append send submit duplicate copy clone"
	settingVerbs  = "update modify change set edit patch put amend correct replace rename reschedule rebook " +
		"assign reassign upgrade downgrade switch configure"
	// The number that shiftingVerbs are given may be a difference, and not the new value.
	shiftingVerbs = "adjust extend shorten move shift postpone increase decrease raise lower reduce escalate"
	fillerWords   = "details detail info information record records profile up all mcp api tool"
	idWords       = "id ids uuid guid number numbers no code key ref reference sku"
)

// action is what a tool's name says that it does.
type action uint8

const (
	actsOtherwise action = iota
	reads
	creates
	sets
	shifts
)

func actionOfVerb(word string) action {
	lists := []string{reads: readingVerbs, creates: creatingVerbs, sets: settingVerbs, shifts: shiftingVerbs}
	return action(max(slices.IndexFunc(lists, func(list string) bool { return Among(word, list) }), 0))
}

// toolName is a tool's name, read as a verb and its nouns. The nouns are in the singular.
type toolName struct {
	action action
	nouns  []string
}

func readToolName(tool string) toolName {
	// What comes before two underscores names a server.
	if at := strings.LastIndex(tool, "__"); at >= 0 {
		tool = tool[at:]
	}
	var name toolName
	words := nameWords(brief(tool))
	for i, word := range words {
		if Among(word, "by for from to with") {
			break
		}
		verb := actionOfVerb(word)
		if word == "check" && i+1 < len(words) && Among(words[i+1], "in out") {
			verb = actsOtherwise
		}
		switch {
		case verb != actsOtherwise && name.action == actsOtherwise:
			name.action = verb
		case !Among(word, fillerWords):
			name.nouns = append(name.nouns, singular(word))
		}
	}
	return name
}

// noun is what the tool is about: "address" for update_user_address.
func (n toolName) noun() string { return lastOf(n.nouns) }

func (n toolName) mentions(key string) bool { return shareWord(n.nouns, nounsOf(key)) }

// nounsOf gives what a key is about, in the singular: "new_item_ids" gives "item", and "id" gives nothing.
func nounsOf(key string) []string {
	var nouns []string
	for _, word := range nameWords(brief(key)) {
		if word != "new" && !Among(word, idWords) {
			nouns = append(nouns, singular(word))
		}
	}
	return nouns
}

func singular(word string) string {
	switch {
	case strings.HasSuffix(word, "ies"):
		return strings.TrimSuffix(word, "ies") + "y"
	case strings.HasSuffix(word, "sses"):
		return strings.TrimSuffix(word, "es")
	case strings.HasSuffix(word, "ss"), strings.HasSuffix(word, "us"):
		return word
	}
	return strings.TrimSuffix(word, "s")
}

func lastOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

func shareWord(a, b []string) bool {
	return slices.ContainsFunc(a, func(word string) bool { return slices.Contains(b, word) })
}

// isShort reports whether a value is a number or a short text on one line, as an id or a name is.
func isShort(value jsonvalue.Value) bool {
	const longest = 128
	return (value.Type == jsonvalue.String || value.Type == jsonvalue.Number) &&
		value.Text != "" && len(value.Text) <= longest && !strings.Contains(value.Text, "\n")
}

// isKeyedAsID reports whether a member's key says that it is an id.
func isKeyedAsID(member jsonvalue.Value) bool {
	words := nameWords(brief(member.Key))
	return isShort(member) && (namesID(words) || len(words) == 1 && Among(words[0], idWords)) &&
		!anyAmong(words, "request trace correlation idempotency")
}

// isDistinct reports whether an id is unlikely to name two kinds of thing, as 12 and "gold" well may.
func isDistinct(id string) bool {
	const shortest = 8
	return strings.ContainsAny(id, "0123456789@") && (len(id) >= shortest || strings.ContainsFunc(bare(id), isNotDigit))
}

// bare is an id without the sign that only some put before it.
func bare(id string) string { return strings.TrimPrefix(id, "#") }

func isDate(value jsonvalue.Value) bool {
	const date = "#-#-#"
	return value.Type == jsonvalue.String && len(value.Text) >= len("2006-01-02") && isShort(value) &&
		value.Text[4] == '-' && strings.HasPrefix(form(value), date)
}

// paysWith reports whether a key names the means of payment, which a call uses and seldom changes.
func paysWith(key string) bool { return anyAmong(nounsOf(key), "payment card wallet") }

// sameValue compares as a tool would read: 2, 2.0 and "2" are the same, but "02" is not.
func sameValue(a, b jsonvalue.Value) bool {
	plain := func(value jsonvalue.Value) string {
		if value.Type == jsonvalue.Number || a.Type != b.Type {
			if whole, fraction, ok := strings.Cut(value.Text, "."); ok && !strings.ContainsFunc(fraction, isNotDigit) {
				return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
			}
		}
		return value.Text
	}
	return plain(a) == plain(b)
}

// members is the first members of an object, read once.
type members []jsonvalue.Value

func membersOf(object jsonvalue.Value) members {
	const most = 128
	if object.Type != jsonvalue.Object {
		return nil
	}
	list, _ := object.List(most)
	return list
}

// get finds a key however it is spelled. Of a repeated key it gives the last.
func (m members) get(key string) (jsonvalue.Value, bool) {
	for _, member := range slices.Backward(m) {
		if sameKey(member.Key, key) {
			return member, true
		}
	}
	return jsonvalue.Value{}, false
}

// sameKey compares as PlainKey does, and copies nothing.
func sameKey(a, b string) bool {
	for a != "" && b != "" {
		switch {
		case a[0] == '_' || a[0] == '-':
			a = a[1:]
		case b[0] == '_' || b[0] == '-':
			b = b[1:]
		case a[0] == b[0] || strings.EqualFold(a[:1], b[:1]) && a[0] < utf8.RuneSelf:
			a, b = a[1:], b[1:]
		default:
			return false
		}
	}
	return a == b
}

func (m members) has(key string) bool {
	_, ok := m.get(key)
	return ok
}

// holds reports whether an id is among the values.
func (m members) holds(id string) bool {
	return slices.ContainsFunc(m, func(member jsonvalue.Value) bool { return bare(member.Text) == bare(id) })
}

// compare counts the keys under which both have the same plain value, and those under which they differ.
func (m members) compare(other members) (same, different int) {
	for _, member := range m {
		theirs, ok := other.get(member.Key)
		switch {
		case !ok || member.Container() || theirs.Container():
		case sameValue(member, theirs):
			same++
		default:
			different++
		}
	}
	return same, different
}

func (m members) contradict(other members) bool {
	_, different := m.compare(other)
	return different > 0
}

// over gives these members after those of another object that they do not replace.
func (m members) over(other members) members {
	return append(other.where(func(member jsonvalue.Value) bool { return !m.has(member.Key) }), m...)
}

func (m members) where(keep func(jsonvalue.Value) bool) members {
	return slices.DeleteFunc(slices.Clone(m), func(member jsonvalue.Value) bool { return !keep(member) })
}
