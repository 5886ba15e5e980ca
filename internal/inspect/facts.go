package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"signoff/internal/jsonvalue"
	"signoff/internal/lazy"
	"signoff/internal/safetext"
	"signoff/internal/secret"
	"signoff/internal/wording"
)

// Fact is a value that describes something. It has a label only where it would not be understood without.
type Fact struct{ Label, Text string }

// Facts describes one thing, the most telling first. None is a secret.
type Facts []Fact

// String is like "Garden suite · price 240.00".
func (f Facts) String() string { return wording.Join(f, " · ", Fact.labelled) }

func (f Fact) labelled() string { return strings.TrimSpace(f.Label + " " + f.Text) }

// identify gives a value's id and the few values that say what it is. names is the nouns of what holds it.
func identify(value jsonvalue.Value, names []string) Facts {
	if value.Type != jsonvalue.Object {
		return Facts{{Text: oneLine(value.Key, value.Shown())}}
	}
	fields := ungrouped(membersOf(value))
	facts := factsOf(fields)
	ids := ownIDs("", fields, place{names: names, inList: true})
	if len(ids) > 0 && !isSecret(ids[0].Key, ids[0]) && !isCardNumber(ids[0]) {
		facts = slices.DeleteFunc(facts, func(fact Fact) bool { return fact.Text == ids[0].Text })
		facts = slices.Insert(facts, 0, Fact{Text: brief(ids[0].Text)})
	}
	return facts
}

// The ranks of a record's fields, by how much they say about what it is.
const (
	rankKind = iota
	rankStatus
	rankMoney
	rankOther
	rankNone
)

const nameKeys = "name fullname displayname title subject summary label nickname"

func factsOf(fields members) Facts {
	const most = 6
	var facts Facts
	name := nameIn(fields)
	if name != "" {
		facts = append(facts, Fact{Text: name})
	}
	fields = slices.Clone(fields)
	for i, field := range fields {
		// {"guest": {"name": "Lena"}} says as much as {"guest": "Lena"}.
		if inner := nameIn(membersOf(field)); inner != "" {
			fields[i] = jsonvalue.Value{Type: jsonvalue.String, Key: field.Key, Text: inner}
		}
	}
	fields = fields.where(func(field jsonvalue.Value) bool {
		isName := name != "" && (Among(PlainKey(field.Key), "firstname lastname givenname familyname") || field.Text == name)
		return !isName && rankOf(field) != rankNone
	})
	for _, ends := range [][2]string{{"origin", "destination"}, {"from", "to"}} {
		from, hasFrom := fields.get(ends[0])
		if to, hasTo := fields.get(ends[1]); hasFrom && hasTo {
			facts = append(facts, Fact{Text: brief(from.Text) + " to " + brief(to.Text)})
			fields = fields.where(func(field jsonvalue.Value) bool { return field != from && field != to })
		}
	}
	currency, _ := fields.get("currency")
	slices.SortStableFunc(fields, func(a, b jsonvalue.Value) int { return rankOf(a) - rankOf(b) })
	for _, field := range fields {
		fact := Fact{Label: strings.ReplaceAll(brief(field.Key), "_", " "), Text: brief(field.Text)}
		switch {
		case field == currency:
			continue
		case rankOf(field) == rankMoney:
			fact.Text = strings.TrimSpace(fact.Text + " " + brief(currency.Text))
		case rankOf(field) < rankMoney && isWord(field) && (rankOf(field) == rankKind || len(nounsOf(field.Key)) == 1):
			fact.Label = ""
		}
		facts = appendNew(facts, fact, most)
	}
	return facts
}

func rankOf(field jsonvalue.Value) int {
	words := nameWords(brief(field.Key))
	isID := isKeyedAsID(field) && !anyAmong(words, "phone") || isCardNumber(field)
	switch {
	case !isShort(field) && !Among(field.Text, "true false"), isID, isSecret(field.Key, field),
		strings.Contains(field.Text, "://"), anyAmong(words, "dob birth birthday etag hash ok success"):
		return rankNone
	case lastAmong(words, "type kind category brand source class tier membership model four last"):
		return rankKind
	case isStatus(field.Key):
		return rankStatus
	case IsMoney(field.Key) || lastAmong(words, "due rate"):
		return rankMoney
	}
	return rankOther
}

// isCardNumber holds for any number so long that it may be a card's.
func isCardNumber(value jsonvalue.Value) bool {
	const shortest = 13
	digits := strings.NewReplacer(" ", "", "-", "").Replace(brief(value.Text))
	return len(digits) >= shortest && !strings.ContainsFunc(digits, isNotDigit)
}

func isStatus(key string) bool {
	return lastAmong(nameWords(brief(key)), "status state available active enabled")
}

// isWord reports whether a value says something without its key.
func isWord(value jsonvalue.Value) bool {
	_, isNumber := Amount(value)
	return !isNumber && len(value.Text) > 2 && !Among(strings.ToLower(value.Text), "true false yes none")
}

// nameIn gives what a record is called, or "".
func nameIn(fields members) string {
	text := func(keys string) string {
		for key := range strings.SplitSeq(keys, " ") {
			field, _ := fields.get(key)
			if field.Type == jsonvalue.String && field.Text != "" {
				return brief(oneLine(key, field.Text))
			}
		}
		return ""
	}
	if name, _ := fields.get("name"); name.Type == jsonvalue.Object {
		fields = membersOf(name).over(fields)
	}
	person := text("firstname givenname first") + " " + text("lastname familyname last")
	return cmp.Or(text(nameKeys), strings.TrimSpace(person), nameInTags(fields))
}

// nameInTags reads the name that cloud services keep as a tag: [{"Key": "Name", "Value": "prod-db"}].
func nameInTags(fields members) string {
	const most = 64
	tags, _ := fields.get("tags")
	list, _ := tags.List(most)
	for _, tag := range list {
		key, _ := membersOf(tag).get("key")
		if name, _ := membersOf(tag).get("value"); sameKey(key.Text, "name") && isShort(name) {
			return brief(oneLine("name", name.Text))
		}
	}
	return ""
}

// oneLine is a short copy of the start of a text, with its secrets masked.
func oneLine(key, text string) string {
	const longest = 300
	return strings.Clone(strings.Join(strings.Fields(safetext.MaskedStart(key, text, longest)), " "))
}

// Outcome is a tool's result in one line.
type Outcome struct {
	Failed bool
	Text   string
}

// SumUp puts a tool's result in one line, with its secrets masked. Text is "" for an empty result.
func SumUp(result jsonvalue.Value) Outcome {
	result = unwrap(result)
	inner := payload(result)
	fields := membersOf(inner)
	if outcome, ok := sumUpCommand(inner, fields); ok {
		return outcome
	}
	if isRejection(result) && !slices.ContainsFunc(fields, isKeyedAsID) {
		reason := oneLine("", result.Get("rationale").Text)
		return Outcome{Failed: true, Text: strings.TrimSuffix("rejected: "+reason, ": ")}
	}
	if failure := cmp.Or(ErrorIn(inner), ErrorIn(result)); failure != "" {
		if text := jsonvalue.OfString(failure); unwrap(text).Container() {
			return Outcome{Failed: true, Text: cmp.Or(sumUpValue(inner), "failed")}
		}
		return Outcome{Failed: true, Text: oneLine("", failure)}
	}
	return Outcome{Text: sumUpValue(inner)}
}

func sumUpValue(value jsonvalue.Value) string {
	if value.Type == jsonvalue.Array {
		if first, only := value.List(1); only && len(first) == 1 {
			return "1 item: " + sumUpValue(first[0])
		}
		return fmt.Sprintf("%d items", value.Len())
	}
	if value.Type != jsonvalue.Object {
		text := strings.TrimSpace(value.Text)
		if lines := strings.Count(text, "\n") + 1; lines > 1 {
			first, _, _ := strings.Cut(safetext.MaskedStart("", text, maxHeadlineCharacters), "\n")
			return fmt.Sprintf("%d lines: %s", lines, oneLine("", first))
		}
		return oneLine("", text)
	}
	fields := membersOf(value)
	parts := fields.where(jsonvalue.Value.Container)
	facts := identify(value, nounsOf(value.Key))
	if len(parts) == 1 && len(facts) <= 1 && parts[0].Type == jsonvalue.Object {
		return sumUpValue(parts[0])
	}
	for _, list := range parts {
		if list.Type == jsonvalue.Array && len(facts) <= 2 {
			facts = append(facts, Fact{Label: brief(list.Key), Text: fmt.Sprint(list.Len())})
		}
	}
	switch {
	case len(facts) > 0:
		return facts.String()
	case len(fields) == 1:
		return brief(fields[0].Key) + " " + oneLine(fields[0].Key, fields[0].Text)
	}
	return fmt.Sprintf("%d fields", value.Len())
}

// sumUpCommand gives a command's exit code and the last line that it printed, if the result is a command's.
func sumUpCommand(result jsonvalue.Value, fields members) (Outcome, bool) {
	code, output := "", result.Text
	if failure, ok := fields.get("error"); ok && len(fields) == 1 {
		output = failure.Text
	} else if fields != nil {
		output = ""
		for _, field := range ungrouped(slices.Concat(fields, membersOf(result.Get("metadata")))) {
			switch key := PlainKey(field.Key); {
			case Among(key, "exitcode returncode") && field.Type == jsonvalue.Number:
				code = brief(field.Text)
			case Among(key, "stdout stderr output"):
				output += "\n" + field.Text
			}
		}
	}
	// Hosts put the code at one end of the output.
	const end = 256
	if code == "" {
		found := exitLine().FindStringSubmatch(bothEnds(output, end))
		if found == nil {
			return Outcome{}, false
		}
		code = found[1]
	}
	// Lines are masked together, since the last line of a private key could not be told alone.
	const maskedEnd = 8 << 10
	last := ""
	for _, line := range slices.Backward(strings.Split(secret.Mask(bothEnds(output, maskedEnd)), "\n")) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "Output:"))
		if line != "" && !isHostLine(line) && !exitLine().MatchString(line) {
			last = line
			break
		}
	}
	return Outcome{Failed: code != "0", Text: strings.TrimSuffix("exit "+code+" · "+oneLine("", last), " · ")}, true
}

// bothEnds keeps so many bytes at each end of a text, with a mark between them.
func bothEnds(text string, bytes int) string {
	if len(text) <= 2*bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes]+" … "+text[len(text)-bytes:], "")
}

// isHostLine reports whether a coding agent's host added a line to a command's output.
func isHostLine(line string) bool {
	label, _, _ := strings.Cut(line, ":")
	return slices.Contains([]string{"Chunk ID", "Wall time", "Original token count", "Process Group PGID"}, label)
}

var exitLine = lazy.Regexp(`(?m)^(?i:exit code:?|process exited with code) (-?\d+)\r?$`)
