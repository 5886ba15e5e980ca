package inspect

import (
	"slices"
	"strings"

	"signoff/internal/jsonvalue"
	"signoff/internal/secret"
)

// Explanation is what a conversation says that a call is for, and what its arguments mean.
type Explanation struct {
	Asked     Asked
	Arguments Meaning
}

// Meaning is the conversation's word on one value of a call. It has the shape of that value.
type Meaning struct {
	Value jsonvalue.Value
	// Is describes what an id names, the most telling first.
	Is Facts
	// Effect is what the call does to the record's value. Old is that value, where a plain one is Replaced.
	Effect Effect
	Old    jsonvalue.Value
	// Dropped describes the items that the record's list has, and this list has not.
	Dropped []Facts
	// IsFrom and EffectFrom are the records that Is and Effect rest on, the latest first.
	IsFrom, EffectFrom []Source
	// Items stands for the first of Value's items, in their order.
	Items []Meaning

	path string
	// around is the plain arguments beside it and above it.
	around members
}

// Item is the meaning of one of the value's items. It is empty for one past those that were read.
func (m Meaning) Item(index int) Meaning {
	if index >= len(m.Items) {
		return Meaning{}
	}
	return m.Items[index]
}

// Walk visits the meaning and all those in it. path is like "lines[].cents".
func (m *Meaning) Walk(visit func(path string, meaning *Meaning)) {
	visit(m.path, m)
	for i := range m.Items {
		m.Items[i].Walk(visit)
	}
}

// The bounds on how much of a call is explained.
const (
	maxExplainedValues = 512
	maxExplainedIDs    = 64
)

// Explain says what was asked before a call, and what its arguments mean. It takes a call as Check does.
func (c *Conversation) Explain(tool string, arguments jsonvalue.Value, callID string) Explanation {
	before, _ := c.before(tool, Identify("", arguments), callID)
	left := maxExplainedValues
	root := outline(arguments, "", nil, &left)

	var ids []string
	var named []*Meaning
	root.Walk(func(path string, m *Meaning) {
		mayBeID := isID(path, m.Value) || m.Value.Type == jsonvalue.String && !strings.Contains(m.Value.Text, " ")
		if mayBeID && isShort(m.Value) && !isDate(m.Value) && !isSecret(path, m.Value) && len(ids) < maxExplainedIDs {
			ids = append(ids, bare(m.Value.Text))
			named = append(named, m)
		}
	})
	e := explainer{tool: readToolName(tool), entities: before.entities(ids), acts: before.actsOn(ids), ids: ids}
	parts, _ := partsOf(arguments)
	e.objects = idObjects(e.tool, parts)
	records := map[*Meaning]*state{}
	for _, id := range named {
		if record := e.stateOf(id); record != nil {
			records[id] = record
		}
	}
	e.compare(&root, records)
	for id, record := range records {
		if id.Is = record.describe(id, ids); len(id.Is) > 0 {
			id.IsFrom = id.cite(record.sources)
		}
	}
	return Explanation{Asked: before.asked(), Arguments: root}
}

// outline gives a Meaning, still empty, to each of the first values of a call.
func outline(value jsonvalue.Value, path string, around members, left *int) Meaning {
	meaning := Meaning{Value: value, path: path, around: around}
	if value.Type == jsonvalue.Object {
		around = membersOf(value).where(isShort).over(around)
	}
	// Each level is counted before those below it, so that a long list does not crowd out the arguments after it.
	items, _ := value.List(min(*left, maxComparedItems))
	*left -= len(items)
	for _, item := range items {
		itemPath := path + "[]"
		if value.Type == jsonvalue.Object {
			itemPath = childPath(path, item.Key)
		}
		meaning.Items = append(meaning.Items, outline(item, itemPath, around, left))
	}
	return meaning
}

// cite gives sources as those of this value.
func (m *Meaning) cite(sources []Source) []Source {
	sources = slices.Clone(sources)
	for i := range sources {
		sources[i].Path, sources[i].Value = m.path, m.Value.Text
	}
	return sources
}

// explainer holds what a conversation has on the ids of one call.
type explainer struct {
	tool     toolName
	objects  []Object
	ids      []string
	entities map[string][]*entity
	acts     map[string][]madeCall
}

// actsOn gives, by id, the calls that went through and may have changed what it names.
func (c *Conversation) actsOn(ids []string) map[string][]madeCall {
	acts := map[string][]madeCall{}
	for _, made := range c.calls {
		tool := readToolName(made.tool)
		result, answered := c.resultOf(made)
		if !answered || tool.action == reads || isRehearsal(tool, membersOf(made.arguments)) {
			continue
		}
		var named []string
		for value := range made.arguments.Walk() {
			code := codeIn(value)
			for _, id := range ids {
				if (bare(value.Text) == id || occursIn(code, id)) && !slices.Contains(named, id) {
					named = append(named, id)
				}
			}
		}
		if len(named) > 0 && !failed(tool, result) {
			for _, id := range named {
				acts[id] = append(acts[id], made)
			}
		}
	}
	return acts
}

// codeIn gives an argument's text if it is a statement, a command or an address, and else "".
func codeIn(argument jsonvalue.Value) string {
	const keys = "sql query statement command cmd script code url path"
	if argument.Type == jsonvalue.String && Among(PlainKey(argument.Key), keys) {
		return argument.Text
	}
	return ""
}

func occursIn(code, id string) bool { return strings.Contains(code, id) && isDistinct(id) }

func (m members) holdCodeOn(id string) bool {
	return slices.ContainsFunc(m, func(argument jsonvalue.Value) bool { return occursIn(codeIn(argument), id) })
}

// state is what is known of a thing when the call is made: its latest record, less what may have changed since.
type state struct {
	*entity
	fields  members
	sources []Source
}

// kindsOf gives the nouns by which a call names an id: those of its key, or else of what holds it.
func (e explainer) kindsOf(id *Meaning) []string {
	for _, key := range slices.Backward(strings.Split(id.path, ".")) {
		if nouns := nounsOf(key); len(nouns) > 0 && !Among(PlainKey(key), groupKeys) {
			return nouns
		}
	}
	return e.tool.nouns
}

// candidates gives the records that an id may mean, by their kind and by the arguments around it.
func (e explainer) candidates(id *Meaning) []*entity {
	all := e.entities[bare(id.Value.Text)]
	kinds := e.kindsOf(id)
	found := slices.DeleteFunc(slices.Clone(all), func(r *entity) bool { return !slices.Contains(kinds, r.kind) })
	isCode := isDistinct(id.Value.Text) || strings.ToLower(id.Value.Text) != id.Value.Text && isID(id.path, id.Value)
	if len(found) == 0 && isCode {
		found = slices.Clone(all)
	} else if len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(all), func(r *entity) bool {
			// A record of no known kind will do if it was asked for by this very key.
			asked, _ := r.asked.get(id.Value.Key)
			return r.owner != nil || asked.Text != r.id || r.kind != "" && len(nounsOf(asked.Key)) == 0
		})
	}
	isMixed := slices.ContainsFunc(found, func(r *entity) bool { return !shareWord(r.kinds, found[0].kinds) })
	if isMixed && len(found) > 1 && !slices.ContainsFunc(found, func(r *entity) bool { return r.kind == "" }) {
		return nil
	}
	found = slices.DeleteFunc(found, func(r *entity) bool { return e.scope(id, r).contradict(id.around) })
	// An item as the named order has it says more than the same in a catalogue, and that more than another order's.
	if slices.ContainsFunc(found, func(r *entity) bool { return !e.isAnothers(r) }) {
		found = slices.DeleteFunc(found, e.isAnothers)
	}
	if slices.ContainsFunc(found, e.isOwnedHere) {
		found = slices.DeleteFunc(found, func(r *entity) bool { return r.owner != nil && !e.isOwnedHere(r) })
	}
	return found
}

func (e explainer) isOwnedHere(r *entity) bool {
	return r.owner != nil && slices.Contains(e.ids, bare(r.owner.id))
}

// isAnothers reports whether a record is part of another thing of the kind that the call makes or changes.
func (e explainer) isAnothers(r *entity) bool {
	return r.owner != nil && !e.isOwnedHere(r) && slices.Contains(e.tool.nouns, r.owner.kind)
}

// mayBeChanged reports whether the call may give a record new dates, as opposed to choosing it by its dates.
func (e explainer) mayBeChanged(id *Meaning, r *entity) bool {
	changes := e.tool.action == sets || e.tool.action == shifts || id.around.hasNew()
	isFirst := len(e.objects) > 0 && e.objects[0].Name == id.Value.Text
	isNamed := r.kind == e.tool.noun() && !slices.ContainsFunc(r.asked, isDate)
	return changes && !strings.Contains(id.path, "[]") && (isFirst || isNamed)
}

// scope is what tells the records of one id apart: their dates, and the other ids that they were read under.
func (e explainer) scope(id *Meaning, r *entity) members {
	conditions := r.conditions()
	scope := conditions.where(func(value jsonvalue.Value) bool {
		return isKeyedAsID(value) || Among(PlainKey(value.Key), settingKeys)
	})
	scope = append(scope, r.address()...)
	if e.mayBeChanged(id, r) {
		return scope
	}
	return append(scope, r.fields.over(conditions).where(func(value jsonvalue.Value) bool {
		return isDate(value) && !anyAmong(nameWords(value.Key), "at created updated modified last timestamp")
	})...)
}

// stateOf gives nil where an id has no record, or two could be meant.
func (e explainer) stateOf(id *Meaning) *state {
	found := e.candidates(id)
	var known *state
	for start, end := 0, 0; start < len(found); start = end {
		for end < len(found) && found[end].source.Message == found[start].source.Message {
			end++
		}
		known = known.after(bestMatch(found[start:end], id.around))
	}
	if known == nil {
		return nil
	}
	// A room that was found for two dates stays in doubt if the call names neither.
	scope := e.scope(id, known.entity)
	isRival := func(other *entity) bool { return other.inList && e.scope(id, other).contradict(scope) }
	if agreed, _ := scope.compare(id.around); agreed == 0 && known.inList && slices.ContainsFunc(found, isRival) {
		return nil
	}
	known.forgetChanged(e.acts[bare(known.id)])
	if e.isAnothers(known.entity) || !e.mayBeChanged(id, known.entity) && known.conditions().contradict(id.around) {
		// A price holds only for what it was quoted for.
		known.fields = known.fields.where(func(field jsonvalue.Value) bool { return !IsMoney(field.Key) })
	}
	return known
}

func (m members) hasNew() bool {
	return slices.ContainsFunc(m, func(member jsonvalue.Value) bool { return withoutNew(member.Key) != member.Key })
}

// bestMatch chooses among the records in one result by the arguments around their id. It gives nil for a tie.
func bestMatch(records []*entity, around members) *entity {
	var best *entity
	most, isTied := -1, false
	for _, record := range records {
		same, _ := record.fields.compare(around)
		switch {
		case same > most:
			best, most, isTied = record, same, false
		case same == most && record.fields.contradict(best.fields):
			isTied = true
		}
	}
	if isTied {
		return nil
	}
	return best
}

// after gives the state once a later record is known. Where that one is in doubt, nothing is known any more.
func (s *state) after(later *entity) *state {
	if later == nil {
		return nil
	}
	whole := &state{entity: later, fields: later.fields, sources: []Source{later.source}}
	if s == nil {
		// The answer to a refund may name the order and an amount, and is still no record of the order.
		const fewestFields = 4
		news := later.fields.where(func(field jsonvalue.Value) bool { return !later.asked.has(field.Key) })
		if later.isReceipt() && later.tool.action != sets && len(news) < fewestFields {
			return nil
		}
		return whole
	}
	shared := later.fields.where(func(field jsonvalue.Value) bool { return s.fields.has(field.Key) })
	isPart := 3*len(shared) <= 2*len(s.fields) && (later.isReceipt() || len(later.fields) < len(s.fields))
	isAnswerToOther := later.isReceipt() && later.tool.action != sets && len(shared) < len(s.fields)
	// What an order paid for an item does not mix with what a catalogue asks for it.
	if later.owner != nil || !isPart && !isAnswerToOther {
		return whole
	}
	news := later.fields
	if later.isReceipt() {
		news = shared.where(func(field jsonvalue.Value) bool {
			if isStatus(field.Key) {
				return !Among(strings.ToLower(field.Text), "ok success succeeded done updated")
			}
			return later.tool.action == sets || !IsMoney(field.Key) && !later.asked.has(field.Key)
		})
	}
	if later.isReceipt() || later.tool.action != reads && later.asked.holdCodeOn(s.id) {
		s.forget(later.asked, later.tool)
	}
	s.fields = news.over(s.fields)
	s.sources = append([]Source{later.source}, s.sources...)
	return s
}

// forgetChanged drops what calls may have changed whose answers did not say.
func (s *state) forgetChanged(acts []madeCall) {
	oldest := s.sources[len(s.sources)-1].Message
	for _, made := range acts {
		isRead := slices.ContainsFunc(s.sources, func(source Source) bool { return source.Message == made.result })
		if made.result > oldest && !isRead {
			s.forget(ungrouped(membersOf(made.arguments)), readToolName(made.tool))
		}
	}
}

// forget drops what a call may have changed: what it was given or is named after, a status, a sum or a stock.
func (s *state) forget(arguments members, tool toolName) {
	var given, spelled []string
	for _, argument := range arguments {
		// A text that was given as it stood has not changed. A number may have been added.
		field, _ := s.fields.get(argument.Key)
		if bare(argument.Text) != bare(s.id) && (argument.Type != jsonvalue.String || argument.Text != field.Text) {
			given = append(given, strings.Join(nounsOf(argument.Key), " "))
		}
		// As in {"field": "limit"} or {"path": "/limit"}.
		for value := range argument.Walk() {
			if isShort(value) {
				spelled = append(spelled, PlainKey(strings.TrimPrefix(value.Text, "/")))
			}
		}
	}
	isGiven := func(field jsonvalue.Value) bool { return slices.Contains(given, strings.Join(nounsOf(field.Key), " ")) }
	isTarget := func(field jsonvalue.Value) bool {
		isNamed := tool.noun() != s.kind && slices.Contains(nounsOf(field.Key), tool.noun())
		return isNamed || isGiven(field) || slices.ContainsFunc(membersOf(field), isGiven) ||
			slices.Contains(spelled, PlainKey(field.Key))
	}
	changes := tool.action == sets || tool.action == shifts
	ids := arguments.where(isKeyedAsID)
	isFirst := len(ids) == 0 || bare(ids[0].Text) == bare(s.id)
	runsCode := arguments.holdCodeOn(s.id)
	if runsCode || (changes && isFirst || tool.noun() == s.kind) && !slices.ContainsFunc(s.fields, isTarget) {
		// It acted on the thing, and does not say on which field. Only what the thing is still holds.
		s.fields = s.fields.where(func(field jsonvalue.Value) bool {
			isName := nameIn(members{field}) != "" || nameIn(membersOf(field)) != ""
			return isName || !changes && !runsCode && rankOf(field) == rankKind
		})
	}
	s.fields = s.fields.where(func(field jsonvalue.Value) bool {
		return !isTarget(field) && !IsMoney(field.Key) && !anyAmong(nounsOf(field.Key), "available stock remaining used") &&
			(!isStatus(field.Key) || tool.action == sets)
	})
}

// describe leaves out what the call says itself, and adds whose it is where it has no name of its own.
func (s *state) describe(id *Meaning, ids []string) Facts {
	fields := s.fields.where(func(field jsonvalue.Value) bool {
		argument, isGiven := id.around.get(field.Key)
		isSaid := isGiven && sameValue(argument, field) && !IsMoney(field.Key) && !Among(field.Key, "origin destination")
		return field.Text != s.id && !isSaid
	})
	for _, table := range s.fields {
		// Of {"prices": {"single": 90, "double": 120}}, the one that the call asks for.
		chosen := membersOf(table).where(func(row jsonvalue.Value) bool { return id.around.holds(row.Key) })
		if len(chosen) == 1 {
			chosen[0].Key += " " + singularIfMoney(table.Key)
			fields = append(fields, chosen[0])
		}
	}
	facts := factsOf(fields)
	if s.owner != nil && len(facts) > 0 && nameIn(s.fields) == "" && !slices.Contains(ids, bare(s.owner.id)) {
		if name := nameIn(s.owner.fields); name != "" && !paysWith(id.path) {
			facts = slices.Insert(facts, min(len(facts), 2), Fact{Label: "of", Text: name})
		}
	}
	return facts
}

func singularIfMoney(key string) string {
	if IsMoney(singular(key)) {
		return singular(key)
	}
	return key
}

// isSecret also knows the keys of what is not to be shown about a person.
func isSecret(key string, value jsonvalue.Value) bool {
	const private = "pin cvv cvc ssn otp passcode secret security"
	return secret.Named(key) || anyAmong(keyWords(key), private) || len(secret.FindInValue(key, value.Text)) > 0
}
