package proxy

import (
	"fmt"
	"slices"
)

// knownVersions are those of MCP, newest first. All but the first have a handshake.
var knownVersions = []string{"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// fixedResults has the lists that some clients read whatever a server says that it offers.
var fixedResults = map[string]rawJSON{
	"ping":                     `{}`,
	"logging/setLevel":         `{}`,
	methodList:                 `{"ttlMs":0,"cacheScope":"public","tools":[]}`,
	"prompts/list":             `{"ttlMs":0,"cacheScope":"public","prompts":[]}`,
	"resources/list":           `{"ttlMs":0,"cacheScope":"public","resources":[]}`,
	"resources/templates/list": `{"ttlMs":0,"cacheScope":"public","resourceTemplates":[]}`,
}

// builtin is a server with no tools. Behind it, escalate_to_human works as it does in front of any other.
type builtin struct {
	version string
	receive func(message)
}

func (*builtin) names() (fallback, host string) { return "", "" }
func (*builtin) close()                         {}

func (b *builtin) start(receive func(message), _ func(error)) (connection, error) {
	b.receive = receive
	return b, nil
}

func (b *builtin) write(m message) error {
	if m.isRequest() {
		b.receive(b.answer(m))
	}
	return nil
}

func (b *builtin) answer(m message) message {
	info := rawJSON(`{"name":"signoff"}`).with("version", toJSON(b.version))
	result := fixedResults[m.method]
	switch version := m.params.get(metaPath(versionKey)).Str; {
	case stateless(m.params) && !slices.Contains(knownVersions, version):
		refusal := errorResponse(m.id, codeUnsupportedVersion, "unsupported protocol version")
		data := rawJSON(`{}`).with("supported", toJSON(knownVersions)).with("requested", toJSON(version))
		refusal.failure = refusal.failure.with("data", data)
		return refusal
	case m.method == methodInitialize:
		version = m.params.get("protocolVersion").Str
		if !slices.Contains(knownVersions[1:], version) {
			version = knownVersions[1]
		}
		result = rawJSON(`{"capabilities":{"tools":{}}}`).with("protocolVersion", toJSON(version)).with("serverInfo", info)
	case m.method == methodDiscover && stateless(m.params):
		result = `{"ttlMs":0,"cacheScope":"public","capabilities":{"tools":{}}}`
		result = result.with("supportedVersions", toJSON(knownVersions))
	case m.method == methodSubscribe:
		// Nothing here ever changes, so a subscription ends as soon as it has begun.
		result = rawJSON(`{}`).with(metaPath("io.modelcontextprotocol/subscriptionId"), rawJSON(m.id))
		b.receive(message{method: "notifications/subscriptions/acknowledged", params: result.with("notifications", `{}`)})
	case m.method == methodCall:
		return errorResponse(m.id, codeInvalidParams, fmt.Sprintf("unknown tool %q", m.params.get("name").Str))
	case result == "":
		return errorResponse(m.id, codeMethodNotFound, fmt.Sprintf("method not found: %q", m.method))
	}
	if stateless(m.params) {
		result = result.with("resultType", `"complete"`).with(metaPath(serverInfoKey), info)
	}
	return message{id: m.id, result: result}
}
