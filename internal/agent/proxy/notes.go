package proxy

import (
	"fmt"
	"slices"
	"strings"

	"signoff/internal/agent"
)

// noteKey holds signoff's words in a structured result. Claude Code shows a model nothing else of one.
const noteKey = "signoffNote"

// approvalNote is what the model must know beside the result of an approved call, if anything.
func approvalNote(ticket *agent.Ticket) string {
	request := ticket.Request
	if request.Arguments == nil && ticket.Note() == "" {
		return ""
	}
	note := agent.Ending(request)
	if request.Arguments != nil {
		note += " The tool ran with these, and not with yours: " + string(request.Arguments)
	}
	if ticket.Note() != "" {
		note += " Note: " + ticket.Note()
	}
	return note
}

// sharedNote tells callers that they share one request.
func sharedNote(h *heldCall, callers int) string {
	switch {
	case callers < 2:
		return ""
	case h.running == nil:
		return fmt.Sprintf("%d identical calls shared one request, and each gets this answer.", callers)
	}
	return fmt.Sprintf("%d identical calls shared one request. The tool ran once, and each gets this result.", callers)
}

// withNote adds signoff's words beside the tool's own.
func (p *proxy) withNote(h *heldCall, response message, note string) message {
	if note == "" || response.result.get("resultType").Str == "input_required" {
		return response
	}
	text := "From signoff: " + note
	if response.failure != "" {
		response.failure = response.failure.with("message", toJSON(response.failure.get("message").Str+"\n\n"+text))
		return response
	}
	result := response.result
	if !result.get("content").IsArray() {
		result = result.with("content", `[]`)
	}
	result = result.with("content.-1", textContent(text))
	if result.get("structuredContent").IsObject() && p.catalog.hasRoomForNote(h.call.name) {
		const path = "structuredContent." + noteKey
		result = result.with(path, toJSON(strings.TrimSpace(result.get(path).Str+" "+note)))
	}
	response.result = result
	return response
}

// hasRoomForNote reports whether a result with noteKey still fits the schema that the client was given.
func (c *catalog) hasRoomForNote(name string) bool {
	entry := c.tools[name]
	return entry.plainOutput() && (c.widened[name] || !entry.closedOutput())
}

// canTellOfChange is false where a model might read a changed call's result without the note that says so.
func (c *catalog) canTellOfChange(name string) bool {
	kind := c.tools[name].get("outputSchema.type")
	return c.hasRoomForNote(name) && (!kind.Exists() || kind.Str == "object")
}

// makeRoomForNote names noteKey in an output schema that would refuse it.
func (c *catalog) makeRoomForNote(entry tool) tool {
	if !entry.plainOutput() || !entry.closedOutput() {
		return entry
	}
	c.widened[entry.get("name").Str] = true
	return tool(rawJSON(entry).with("outputSchema.properties."+noteKey, `{"type":"string"}`))
}

func (t tool) closedOutput() bool {
	return t.outputHas("additionalProperties", "unevaluatedProperties")
}

// plainOutput is false for a schema that could refuse a key even though its properties name it.
func (t tool) plainOutput() bool {
	return !t.outputHas("$ref", "allOf", "anyOf", "oneOf", "not", "if", "enum", "const", "propertyNames",
		"maxProperties", "patternProperties", "dependentSchemas")
}

func (t tool) outputHas(keywords ...string) bool {
	schema := t.get("outputSchema").Map()
	return slices.ContainsFunc(keywords, func(keyword string) bool { return schema[keyword].Exists() })
}
