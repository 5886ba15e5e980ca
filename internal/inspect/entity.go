package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"signoff/internal/jsonvalue"
)

const (
	// envelopeKeys hold what a result is about, and say nothing of its kind.
	envelopeKeys = "content text structuredcontent data result results response output body value " +
		"items records rows entries matches hits nodes node edges"
	// groupKeys hold fields that belong to the object around them.
	groupKeys = "fields attributes properties options details changes updates update patch values data input params body"
	// logWords name lists of events. An id in an event is that of something else.
	logWords = "history log event transaction ledger activity audit movement"
)

// entity is an object in a tool's result that is the record of an id, and does not merely mention it.
type entity struct {
	id     string
	fields members
	// kinds is what its key and its place call it, and kind the word that does so best.
	kind  string
	kinds []string
	place
	source Source
}

// place is where in a result an object stands.
type place struct {
	tool toolName
	// asked is the arguments of the call that gave the result.
	asked members
	// names is the nouns of the key or the tool that it stands under.
	names []string
	// owner is the nearest record around it.
	owner         *entity
	path          string
	inList, inner bool
	depth         int
}

// entityFinder collects the records of some ids, oldest first.
type entityFinder struct {
	ids   []string
	found map[string][]*entity
	// crowded has the ids with too many records in one result to choose among.
	crowded map[string]bool
	source  Source
}

// entities reads each result that holds one of the ids, once.
func (c *Conversation) entities(ids []string) map[string][]*entity {
	finder := entityFinder{ids: ids, found: map[string][]*entity{}, crowded: map[string]bool{}}
	var folded []string
	for _, id := range ids {
		finder.found[id] = nil
		folded = append(folded, strings.ToLower(id))
	}
	arguments := map[int]jsonvalue.Value{}
	for _, made := range c.calls {
		arguments[made.result] = made.arguments
	}
	for i, message := range c.messages {
		if message.role == roleAgent || message.role == roleUser {
			continue
		}
		asked := membersOf(arguments[i])
		isAbout := func(id string) bool { return strings.Contains(message.folded, id) }
		if !slices.ContainsFunc(folded, isAbout) && !slices.ContainsFunc(ids, asked.holds) {
			continue
		}
		tool := readToolName(message.tool)
		if !failed(tool, message.content) && !isRehearsal(tool, asked) {
			finder.source = Source{Found: true, Message: i, Role: message.role, Tool: message.tool}
			finder.visit(payload(message.content), place{tool: tool, asked: asked, names: tool.nouns})
		}
	}
	maps.DeleteFunc(finder.found, func(id string, _ []*entity) bool { return finder.crowded[id] })
	return finder.found
}

// payload takes a result out of a string, and out of MCP's one text block.
func payload(result jsonvalue.Value) jsonvalue.Value {
	result = unwrap(result)
	blocks := result
	if result.Type == jsonvalue.Object {
		if structured := result.Get("structuredContent"); structured.Container() {
			return structured
		}
		blocks = result.Get("content")
	}
	if first, only := blocks.List(1); only && len(first) == 1 && first[0].Get("type").Text == "text" {
		return unwrap(first[0].Get("text"))
	}
	return result
}

// failed reports whether a call did not go through. A record whose own status is "failed" does not say so.
func failed(tool toolName, result jsonvalue.Value) bool {
	inner := payload(result)
	fields := membersOf(inner)
	status, _ := fields.get("status")
	isOwnStatus := status.Text == "rejected" && !fields.has("rationale") ||
		tool.action == reads && strings.EqualFold(status.Text, "failed")
	if isOwnStatus && slices.ContainsFunc(fields, isKeyedAsID) {
		return false
	}
	return isRejection(result) || ErrorIn(result) != "" || inner.Text != result.Text && ErrorIn(inner) != ""
}

// isRehearsal reports whether a call only tried a change out. Its answer is how a record would be.
func isRehearsal(tool toolName, arguments members) bool {
	isDry := func(flag jsonvalue.Value) bool {
		return flag.Text == "true" && Among(PlainKey(flag.Key), "dryrun preview simulate validateonly")
	}
	return anyAmong(tool.nouns, "preview simulate") || slices.ContainsFunc(arguments, isDry)
}

func (f *entityFinder) visit(value jsonvalue.Value, at place) {
	const deepest = 10
	value = unwrap(value)
	if _, isKey := f.found[bare(value.Key)]; isKey && isShort(value) && value.Type == jsonvalue.String {
		// A table of names, as in {"R-40": "Garden suite"}.
		name := jsonvalue.Value{Type: jsonvalue.String, Key: "name", Text: value.Text}
		f.keep(&entity{id: value.Key, fields: members{name}, kind: lastOf(at.names), kinds: at.names, place: at}, value)
	}
	if !value.Container() || at.depth == deepest {
		return
	}
	if (at.inList || at.inner) && !f.mayHoldID(value) {
		return
	}
	var own *entity
	if value.Type == jsonvalue.Object {
		own = f.entityAt(value, at)
	}
	index := 0
	for item := range value.Items() {
		_, isID := f.found[bare(item.Key)]
		if isID || item.Container() || item.Type == jsonvalue.String && strings.Contains(item.Text, "{") {
			f.visit(item, at.enter(item, index, own, isID))
		}
		index++
	}
}

// mayHoldID saves reading most of a long list. An escape could hide an id from a plain search.
func (f *entityFinder) mayHoldID(value jsonvalue.Value) bool {
	return strings.Contains(value.Text, `\`) ||
		slices.ContainsFunc(f.ids, func(id string) bool { return bare(value.Key) == id || strings.Contains(value.Text, id) })
}

// enter gives the place of an item. own is the record that holds it, if what holds it is one.
func (p place) enter(item jsonvalue.Value, index int, own *entity, keyIsID bool) place {
	p.depth++
	p.owner = cmp.Or(own, p.owner)
	if item.Key == "" {
		p.path = fmt.Sprintf("%s[%d]", p.path, index)
		p.inList = true
		return p
	}
	p.path = childPath(p.path, item.Key)
	switch {
	case keyIsID || isDistinct(item.Key):
		p.inList = true
	case own == nil && Among(PlainKey(item.Key), envelopeKeys):
	default:
		// {"order": {…}} from get_order is still the result itself.
		p.inner = p.inner || own != nil || !p.tool.mentions(item.Key)
		p.names = nounsOf(item.Key)
	}
	return p
}

// entityAt makes an object a record if it has an id of its own, and keeps it if that id is wanted.
func (f *entityFinder) entityAt(object jsonvalue.Value, at place) *entity {
	fields := membersOf(object)
	ids := ownIDs(object.Key, fields, at)
	if _, isKey := f.found[bare(object.Key)]; isKey && !ids.holds(object.Key) {
		ids = append(ids, jsonvalue.OfString(object.Key))
	}
	var first *entity
	for _, id := range ids {
		kinds := slices.Concat(at.names, nounsOf(id.Key))
		found := &entity{id: id.Text, fields: fields, kind: lastOf(kinds), kinds: kinds, place: at}
		f.keep(found, object)
		first = cmp.Or(first, found)
	}
	return first
}

func (f *entityFinder) keep(found *entity, object jsonvalue.Value) {
	const most = 64
	id := bare(found.id)
	known, wanted := f.found[id]
	if !wanted {
		return
	}
	if len(known) == most {
		f.crowded[id] = known[0].source.Message == f.source.Message
		known = known[1:]
	}
	found.fields = ungrouped(found.fields)
	found.source = f.source
	found.source.Record, found.source.At, found.source.Match = object, found.path, strings.ToLower(id)
	f.found[id] = append(known, found)
}

// ownIDs gives the members that name an object itself. An order's customer_id does not.
func ownIDs(key string, fields members, at place) members {
	noun := lastOf(at.names)
	ids := fields.where(func(field jsonvalue.Value) bool {
		// An id that is not called one comes first, or is called what its object is.
		return isKeyedAsID(field) || (field == fields[0] || sameKey(field.Key, noun)) && looksLikeID(field)
	})
	own := ids.where(func(id jsonvalue.Value) bool {
		nouns := nounsOf(id.Key)
		// The parent_ticket_id of a ticket is another's.
		return len(nouns) == 0 || id.Text == key ||
			lastOf(nouns) == noun && (len(nouns) == 1 || slices.Contains(at.names, nouns[0]))
	})
	isResult := !at.inList && !at.inner
	switch {
	case len(own) > 0:
		return own
	case Among(noun, logWords) || len(ids) == 0 && isEnvelope(fields, at):
		return nil
	case len(ids) > 0 && at.inList && at.asked.holds(ids[0].Text) && noun != "":
		// The list was asked for by that id, so it is of things that belong to it.
		return ids[1:min(len(ids), 2)]
	case isResult && at.tool.action == reads:
		// What was looked up need not repeat its id.
		asked := at.asked.where(func(id jsonvalue.Value) bool {
			kind := lastOf(nounsOf(id.Key))
			return (isKeyedAsID(id) || looksLikeID(id)) && (kind == noun || len(at.asked) == 1 && (kind == "" || noun == ""))
		})
		if len(asked) == 1 {
			return asked
		}
		if len(ids) > 0 && at.asked.holds(ids[0].Text) && !at.tool.mentions(ids[0].Key) {
			return ids[1:min(len(ids), 2)]
		}
	}
	return ids[:min(len(ids), 1)]
}

func looksLikeID(value jsonvalue.Value) bool {
	return isShort(value) && isDistinct(value.Text) && !strings.Contains(value.Text, " ") &&
		(isID(value.Key, value) || strings.Contains(value.Text, "@") && destination(value) != "")
}

// isEnvelope reports whether an object only wraps what was asked for, as {"ok": true, "data": {…}} does.
func isEnvelope(fields members, at place) bool {
	return !at.inList && !at.inner && slices.ContainsFunc(fields, func(field jsonvalue.Value) bool {
		isWrapper := Among(PlainKey(field.Key), envelopeKeys) && field.Key != "items" ||
			slices.Equal(nounsOf(field.Key), []string{at.tool.noun()})
		return isWrapper && unwrap(field).Container()
	})
}

// ungrouped adds the fields that an object keeps one level down, as under "attributes".
func ungrouped(fields members) members {
	all := slices.Clip(fields)
	for _, group := range fields {
		if Among(PlainKey(group.Key), groupKeys) {
			all = append(all, membersOf(group).where(func(inner jsonvalue.Value) bool { return !fields.has(inner.Key) })...)
		}
	}
	return all
}

// conditions is the values under which a record was read: the look-up's arguments, and the fields of its owner.
func (e *entity) conditions() members {
	var conditions members
	if e.tool.action == reads {
		conditions = e.asked
	}
	if e.owner != nil {
		id := jsonvalue.Value{Type: jsonvalue.String, Key: e.owner.kind + "_id", Text: e.owner.id}
		conditions = append(e.owner.fields.over(conditions), id)
	}
	return conditions.where(func(value jsonvalue.Value) bool {
		return isShort(value) && len(nounsOf(value.Key)) > 0 && !e.fields.has(value.Key) && value.Text != e.id
	})
}

// address is what a look-up needed beside an id, such as a region. Elsewhere the id is another thing's.
func (e *entity) address() members {
	const placeWords = "region zone namespace cluster environment env"
	if e.tool.action != reads {
		return nil
	}
	byID := e.asked.holds(e.id) && !e.inList && !e.inner
	return e.asked.where(func(value jsonvalue.Value) bool {
		isPlace := lastAmong(nounsOf(value.Key), placeWords)
		return isShort(value) && value.Text != e.id && (isPlace || byID && e.fields.has(value.Key) && !isDate(value))
	})
}

// isReceipt reports whether this is the answer of a tool that acted on the id. It may hold only part of the record.
func (e *entity) isReceipt() bool {
	return e.tool.action != reads && e.owner == nil && !e.inner && e.asked.holds(e.id)
}
