package inspect

import (
	"slices"
	"strings"

	"signoff/internal/jsonvalue"
	"signoff/internal/lists"
)

// Effect is what a call does to a value of a record.
type Effect uint8

// The effects.
const (
	// NotKnown claims nothing.
	NotKnown Effect = iota
	// Kept is the same in the record. So is all inside it that the record has.
	Kept
	// Replaced is otherwise in the record. Of a list or an object, Items and Dropped say how.
	Replaced
	// Inserted is an item that the record's list has not.
	Inserted
)

const (
	// maxComparedItems is the length of the longest list that is compared.
	maxComparedItems = 128
	// commonWords are keys that things of every kind have, so that a shared one proves nothing.
	commonWords = "status state name title type kind date description amount total quantity price currency"
	// remarkWords are about the call, and not about what it changes.
	remarkWords = "reason note comment message memo"
)

// compare sets the effects of a call's arguments on the one record that it changes, if there is one.
func (e explainer) compare(root *Meaning, records map[*Meaning]*state) {
	if e.tool.action == reads || e.tool.action == creates {
		return
	}
	arguments := e.argumentsOf(root)
	id := e.changedID(arguments, records)
	if id == nil {
		return
	}
	record := records[id]
	for _, argument := range arguments {
		old, ok := e.oldValue(argument, record)
		// Beside "new_seat", "seat" only says which one. Beside "new_seats", the list is not all that there are.
		hasTwin := slices.ContainsFunc(arguments, func(other *Meaning) bool {
			return other != argument && (PlainKey(withoutNew(other.Value.Key)) == PlainKey(argument.Value.Key) ||
				argument.Value.Container() && PlainKey(withoutNew(argument.Value.Key)) == PlainKey(other.Value.Key))
		})
		if ok && argument != id && !hasTwin && e.mayChange(argument.Value, record) {
			argument.compare(old, record.sources)
		}
	}
	record.leaveOutOld(arguments)
	root.Walk(func(_ string, holder *Meaning) {
		items := e.argumentsOf(holder)
		for _, item := range items {
			if holder != root && records[item] != nil && item.Effect == Kept {
				records[item].leaveOutOld(items)
			}
		}
	})
}

// leaveOutOld drops what the arguments show as old and new, which need not describe the id too.
func (s *state) leaveOutOld(arguments []*Meaning) {
	s.fields = s.fields.where(func(field jsonvalue.Value) bool {
		return !slices.ContainsFunc(arguments, func(argument *Meaning) bool {
			return argument.Old.Type != jsonvalue.Absent && (argument.Old == field || sameKey(argument.Value.Key, field.Key))
		})
	})
}

// argumentsOf gives a call's arguments, with those inside {"changes": {…}} in its place.
func (e explainer) argumentsOf(parent *Meaning) []*Meaning {
	var arguments []*Meaning
	for i := range parent.Items {
		item := &parent.Items[i]
		isGroup := Among(PlainKey(item.Value.Key), groupKeys) || slices.Equal(nounsOf(item.Value.Key), e.tool.nouns) &&
			slices.ContainsFunc(membersOf(item.Value), isKeyedAsID)
		if isGroup && item.Value.Type == jsonvalue.Object {
			arguments = append(arguments, e.argumentsOf(item)...)
		} else if parent.Value.Type == jsonvalue.Object {
			arguments = append(arguments, item)
		}
	}
	return arguments
}

// changedID finds the id whose record has most of the other arguments, and the tool's name breaks a tie.
func (e explainer) changedID(arguments []*Meaning, records map[*Meaning]*state) *Meaning {
	var best, named *Meaning
	most, isTied := 0, false
	for _, id := range arguments {
		isNamed := (isKeyedAsID(id.Value) || records[id] != nil) && lastOf(e.kindsOf(id)) == e.tool.noun()
		if isNamed && named == nil {
			named = id
		}
		if records[id] == nil || withoutNew(id.Value.Key) != id.Value.Key {
			continue
		}
		score := 0
		for _, other := range arguments {
			if _, ok := e.oldValue(other, records[id]); ok && other != id {
				score += 2
			}
		}
		if score > 0 && shareWord(e.kindsOf(id), e.tool.nouns) {
			score++
		}
		if score >= most {
			best, most, isTied = id, score, score == most
		}
	}
	if best == nil || isTied {
		return nil
	}
	// change_plan may set a line's plan, but update_ticket does not change the user that it assigns.
	if named != nil && named != best && !e.isOwnedHere(records[best].entity) {
		old, ok := e.oldValue(named, records[best])
		if !ok || old.Container() || sameValue(old, named.Value) {
			return nil
		}
	}
	return best
}

// mayChange reports whether an argument is meant as the new value of the field that has its name.
func (e explainer) mayChange(argument jsonvalue.Value, record *state) bool {
	nouns := nounsOf(argument.Key)
	isNamed := e.tool.mentions(argument.Key)
	isOwn := e.tool.noun() == "" || slices.Contains(record.kinds, e.tool.noun()) && e.tool.noun() == record.kind
	_, isNumber := Amount(argument)
	switch {
	case withoutNew(argument.Key) != argument.Key:
		return true
	case e.tool.action == actsOtherwise:
		return isOwn && lastAmong(nouns, "status state priority assignee")
	case e.tool.action == shifts && (isNumber && !isKeyedAsID(argument) || argument.Type == jsonvalue.Array):
		return false
	case paysWith(argument.Key) || anyAmong(nouns, remarkWords):
		return isNamed && !isOwn || paysWith(e.tool.noun())
	case len(nouns) == 1 && Among(nouns[0], commonWords):
		_, isInPart := e.namedPart(record).get(argument.Key)
		return isOwn || isNamed || isInPart
	}
	return true
}

// namedPart gives the fields of the part of a record that the tool is named after, such as its address.
func (e explainer) namedPart(record *state) members {
	var part members
	most := 0
	for _, field := range record.fields {
		shared := len(slices.DeleteFunc(nounsOf(field.Key), func(noun string) bool {
			return noun == record.kind || !slices.Contains(e.tool.nouns, noun)
		}))
		switch {
		case field.Type != jsonvalue.Object || shared == 0:
		case shared > most:
			part, most = membersOf(field), shared
		case shared == most:
			part = nil
		}
	}
	return part
}

// oldValue finds the field of a record that an argument stands for.
func (e explainer) oldValue(argument *Meaning, record *state) (jsonvalue.Value, bool) {
	key := withoutNew(argument.Value.Key)
	for _, fields := range []members{e.namedPart(record), record.fields, record.partWith(key)} {
		old, ok := fields.get(key)
		if !ok && isKeyedAsID(argument.Value) && len(nounsOf(key)) > 0 {
			// "room_id" may be kept as "room". A name there could not be compared with an id.
			old, ok = fields.get(strings.Join(nounsOf(key), ""))
			ok = ok && (old.Type == jsonvalue.Object || form(old) == form(argument.Value))
		}
		if ok && old.Type == jsonvalue.Object && !argument.Value.Container() {
			return plainForm(old, argument.Value)
		}
		if ok {
			return old, bare(old.Text) != bare(record.id)
		}
	}
	return jsonvalue.Value{}, false
}

// partWith gives the one part of a record that has a key, unless that part is a thing of its own.
func (s *state) partWith(key string) members {
	parts := s.fields.where(func(field jsonvalue.Value) bool { return membersOf(field).has(key) })
	if len(parts) != 1 || Among(lastOf(nounsOf(key)), commonWords) {
		return nil
	}
	part := membersOf(parts[0])
	if part.has("name") || slices.ContainsFunc(part, isKeyedAsID) {
		return nil
	}
	return part
}

// plainForm gives the id or the name by which an argument would stand for an object of a record.
func plainForm(object, argument jsonvalue.Value) (jsonvalue.Value, bool) {
	fields := membersOf(object)
	if same := fields.where(func(field jsonvalue.Value) bool { return sameValue(field, argument) }); len(same) > 0 {
		return same[0], true
	}
	if !isKeyedAsID(argument) && !isDistinct(argument.Text) {
		return fields.get("name")
	}
	if id, ok := fields.get("id"); ok {
		return id, true
	}
	return fields.get(withoutNew(argument.Key))
}

func withoutNew(key string) string {
	if words := nameWords(brief(key)); len(words) > 1 && words[0] == "new" {
		return strings.TrimLeft(key[len("new"):], "_- ")
	}
	return key
}

// compare sets the effect of putting a value in the place of an old one.
func (m *Meaning) compare(old jsonvalue.Value, sources []Source) {
	switch {
	case !m.Value.Container() && !old.Container():
		if isSecret(m.path, old) || isSecret(m.path, m.Value) {
			return
		}
		m.Effect = Kept
		if !sameValue(m.Value, old) {
			m.Effect, m.Old = Replaced, old
		}
	case m.Value.Type != old.Type || len(m.Items) < m.Value.Len() || isSecret(m.path, jsonvalue.Value{}):
		return
	case old.Type == jsonvalue.Array:
		m.compareList(old, sources)
	default:
		m.compareObject(membersOf(old), sources)
	}
	if m.Effect != NotKnown {
		m.EffectFrom = m.cite(sources)
	}
}

func (m *Meaning) compareObject(old members, sources []Source) {
	isAllKnown := true
	for i := range m.Items {
		item := &m.Items[i]
		if field, ok := old.get(item.Value.Key); ok {
			item.compare(field, sources)
		}
		m.Effect = max(m.Effect, item.Effect)
		isAllKnown = isAllKnown && item.Effect != NotKnown
	}
	// A field that the record lacks may be a change, and so may one that is left out. A list's item is only named.
	leavesOut := len(m.Items) < len(old) && !strings.HasSuffix(m.path, "[]")
	if m.Effect == Kept && (!isAllKnown || leavesOut) {
		m.Effect = NotKnown
	}
}

func (m *Meaning) compareList(list jsonvalue.Value, sources []Source) {
	old, all := list.List(maxComparedItems)
	if !all || len(old) > 0 && len(m.Items) > 0 && !areComparable(m.Items[0].Value, old[0]) {
		return
	}
	pairs := pairItems(m.Items, old)
	m.Effect = Kept
	for i, at := range pairs {
		item := &m.Items[i]
		if at < 0 {
			item.Effect = Inserted
			item.EffectFrom = item.cite(sources)
		} else {
			item.compare(old[at], sources)
		}
		if at != i || item.Effect == Replaced {
			m.Effect = Replaced
		} else if item.Effect == NotKnown && m.Effect == Kept {
			m.Effect = NotKnown
		}
	}
	for at, item := range old {
		if !slices.Contains(pairs, at) {
			m.Effect = Replaced
			m.Dropped = append(m.Dropped, identify(item, nounsOf(list.Key)))
		}
	}
}

// areComparable reports whether two lists write their items alike, and not one as ids and one as objects.
func areComparable(item, old jsonvalue.Value) bool {
	same, different := membersOf(item).compare(membersOf(old))
	return !item.Container() && !old.Container() || same+different > 0
}

// pairItems gives for each item the index of the old one that it stands for, or -1.
func pairItems(items []Meaning, old []jsonvalue.Value) []int {
	const mostFields = 16
	oldFields := lists.Map(old, membersOf)
	pairs := slices.Repeat([]int{-1}, len(items))
	taken := make([]bool, len(old))
	// Equal items pair first, so that one of two with the same id is not taken for a change of the other.
	for _, exactly := range []bool{true, false} {
		for i, item := range items {
			fields := membersOf(item.Value)
			fields = fields[:min(len(fields), mostFields)]
			ids := fields.where(isKeyedAsID)
			for at := 0; at < len(old) && pairs[i] < 0; at++ {
				sameIDs, otherIDs := ids.compare(oldFields[at])
				if taken[at] || otherIDs > 0 {
					continue
				}
				same, different := fields.compare(oldFields[at])
				isEqual := same > 0 && different == 0 || !item.Value.Container() && sameValue(item.Value, old[at])
				if isEqual || !exactly && (sameIDs > 0 || at == i && same > different) {
					pairs[i], taken[at] = at, true
				}
			}
		}
	}
	return pairs
}
