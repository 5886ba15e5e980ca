package proxy

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/match"

	"signoff/client"
)

// tool is an entry of the server's list. It is empty for a tool that has not been listed.
type tool rawJSON

func (t tool) get(path string) gjson.Result { return rawJSON(t).get(path) }
func (t tool) inputSchema() rawJSON         { return rawJSON(t.get("inputSchema").Raw) }

// runsAsTask reports whether the server takes a call of the tool as a task of MCP 2025-11-25.
func (t tool) runsAsTask() bool {
	support := t.get("execution.taskSupport").Str
	return support == "optional" || support == "required"
}

// catalog is what is known of the server and its tools, and which of them wait.
type catalog struct {
	patterns []string
	// unmatched are the patterns that no listed tool has matched yet. Each is most likely a typing mistake.
	unmatched []string
	// serverless is set when escalate_to_human is the only tool.
	serverless bool
	// serverName is the name that the server gives itself.
	serverName string
	tools      map[string]tool
	// widened is the tools whose output schema, as the client has it, names noteKey.
	widened map[string]bool
	// listed is set once a listing has ended, and fresh until the server says that its list has changed.
	listed, fresh bool
	// offersTasks is set if the client was told that calls can be tasks, which MCP 2025-11-25 asks for.
	offersTasks bool
}

func newCatalog(config Config) catalog {
	return catalog{
		patterns: config.Patterns, unmatched: slices.Clone(config.Patterns),
		serverless: config.Server == nil, fresh: config.Server == nil,
		tools: map[string]tool{}, widened: map[string]bool{},
	}
}

// matches is as lenient as any server could be about a name, so that no spelling slips past.
func matches(name, pattern string) bool {
	return match.Match(strings.ToLower(strings.TrimSpace(name)), strings.ToLower(pattern))
}

// learn reads one page of tools/list.
func (c *catalog) learn(page rawJSON) {
	c.learnServerName(page)
	for _, entry := range page.get("tools").Array() {
		name := entry.Get("name").Str
		c.tools[name] = tool(entry.Raw)
		c.unmatched = slices.DeleteFunc(c.unmatched, func(pattern string) bool { return matches(name, pattern) })
	}
}

// holds goes by the name alone, so it also covers tools that the server adds later.
func (c *catalog) holds(name string) bool {
	named := slices.ContainsFunc(c.patterns, func(pattern string) bool { return matches(name, pattern) })
	return !c.serverless && (named || len(c.patterns) == 0 || c.holdsAllBecause() != "")
}

// holdsAllBecause says why calls that match no pattern are held too, or nothing if they are not.
func (c *catalog) holdsAllBecause() string {
	if !c.listed || len(c.unmatched) == 0 {
		return ""
	}
	return fmt.Sprintf("The pattern %q matches none of the server's tools, so every call is held.", c.unmatched[0])
}

// isQuestion is true of signoff's own tool, unless the server has one of that name.
func (c *catalog) isQuestion(name string) bool { return name == questionTool && c.tools[name] == "" }

func (c *catalog) names() string {
	return fmt.Sprintf("%.2000s", strings.Join(slices.Sorted(maps.Keys(c.tools)), ", "))
}

// describe gives the reviewer what the server says of a tool.
func (c *catalog) describe(call toolCall) *client.HeldCall {
	held := &client.HeldCall{Tool: call.name, Arguments: json.RawMessage(call.arguments)}
	held.AlwaysAsk = len(c.patterns) > 0
	entry := c.tools[call.name]
	if entry == "" {
		held.Description = "The server has not listed a tool of this name."
		return held
	}
	held.Description = entry.get("description").Str
	if hints := entry.get("annotations"); hints.IsObject() {
		held.Mutating = new(!hints.Get("readOnlyHint").Bool())
		held.Effects = effectsOf(hints)
	}
	return held
}

// effectsOf puts MCP's hints into the terms of Kindgi's tool registry, which the Inbox reads.
// MCP takes a tool to be destructive and open to the world unless it says otherwise.
func effectsOf(hints gjson.Result) []client.Effect {
	readOnly := hints.Get("readOnlyHint").Bool()
	effect := client.Effect{Kind: "deletes", Notes: "may delete or overwrite"}
	if readOnly {
		effect = client.Effect{Kind: "reads", Notes: "read-only, the server says"}
	} else if hints.Get("destructiveHint").Type == gjson.False {
		effect = client.Effect{Kind: "writes", Notes: "only adds, the server says"}
	}
	if hints.Get("idempotentHint").Bool() && !readOnly {
		effect.Notes += "; a repeat changes nothing more"
	}
	effects := []client.Effect{effect}
	if hints.Get("openWorldHint").Type != gjson.False {
		effects = append(effects, client.Effect{Kind: "network", Notes: "may reach outside systems"})
	}
	return effects
}
