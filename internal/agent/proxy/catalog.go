package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/match"

	"signoff/client"
)

const (
	// probeTimeout leaves time for a launcher such as npx to fetch the server first.
	probeTimeout = 2 * time.Minute
	// lastHandshakeProtocol is the newest version of MCP that starts with initialize.
	lastHandshakeProtocol = "2025-11-25"
)

// UnmatchedError is a pattern that would hold nothing, which is most likely a typing mistake.
type UnmatchedError struct {
	Pattern string
	Tools   []string
}

func (e *UnmatchedError) Error() string {
	return fmt.Sprintf("the pattern %q matches none of the server's tools, which are: %.2000s", e.Pattern, strings.Join(e.Tools, ", "))
}

// catalog is the server's tools, and which of them wait.
type catalog struct {
	patterns []string
	mu       sync.Mutex
	tools    map[string]*mcp.Tool
}

// probe reads the tools in a session of its own. The real session then belongs to the client
// from its first message, with whatever protocol version and capabilities the two agree on.
func probe(ctx context.Context, server mcp.Transport, version string, patterns []string) (*catalog, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	// The handshake comes first, since an older server may exit or go silent on any other first message.
	prober := mcp.NewClient(Implementation(version), nil)
	session, err := prober.Connect(ctx, server, &mcp.ClientSessionOptions{ProtocolVersion: lastHandshakeProtocol})
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused {
		session, err = prober.Connect(ctx, server, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("the server did not start, or does not speak MCP over stdio: %w", err)
	}
	defer session.Close()
	c := &catalog{patterns: patterns, tools: map[string]*mcp.Tool{}}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, fmt.Errorf("the server did not list its tools: %w", err)
		}
		c.learn(tool)
	}
	names := c.names()
	if len(names) == 0 {
		return nil, errors.New("the server has no tools, so there is nothing to hold")
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(name, pattern) }) {
			return nil, &UnmatchedError{Pattern: pattern, Tools: names}
		}
	}
	return c, nil
}

// matches is as lenient as any server could be about a name, so that no spelling slips past.
func matches(name, pattern string) bool {
	return match.Match(strings.ToLower(strings.TrimSpace(name)), strings.ToLower(pattern))
}

// holds goes by the name alone, so it also covers tools that the server adds later.
func (c *catalog) holds(name string) bool {
	return len(c.patterns) == 0 || slices.ContainsFunc(c.patterns, func(pattern string) bool { return matches(name, pattern) })
}

func (c *catalog) learn(tool *mcp.Tool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tools[tool.Name] = tool
}

func (c *catalog) tool(name string) *mcp.Tool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tools[name]
}

func (c *catalog) names() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.tools))
}

// addsQuestionTool is false only for a server that has a tool of that name itself.
func (c *catalog) addsQuestionTool() bool { return c.tool(ToolName) == nil }

func (c *catalog) instructions() string {
	which := "Every call of this server's tools"
	if len(c.patterns) > 0 {
		held := slices.DeleteFunc(c.names(), func(name string) bool { return !c.holds(name) })
		which = "These tools need approval: " + strings.Join(held, ", ") + ". Each call"
	}
	text := which + " waits until a person approves its exact arguments, which can take hours. Call them as usual, without asking first. " +
		"If a call is rejected, the tool has not run: follow the rationale, and do not work around it."
	if c.addsQuestionTool() {
		text += " " + Instructions
	}
	return text
}

// describe puts MCP's hints into the terms of Kindgi's tool registry, which the Inbox reads.
func (c *catalog) describe(name string, arguments json.RawMessage) *client.HeldCall {
	call := &client.HeldCall{Tool: name, Arguments: arguments}
	tool := c.tool(name)
	if tool == nil {
		call.Description = "The server has not listed a tool of this name."
		return call
	}
	call.Description = tool.Description
	hints := tool.Annotations
	if hints == nil {
		return call
	}
	call.Mutating = new(!hints.ReadOnlyHint)
	effect := client.Effect{Kind: "reads", Notes: "read-only, the server says"}
	switch {
	case hints.ReadOnlyHint:
	// MCP takes a tool to be destructive and open to the world unless it says otherwise.
	case hints.DestructiveHint == nil || *hints.DestructiveHint:
		effect = client.Effect{Kind: "deletes", Notes: "may delete or overwrite"}
	default:
		effect = client.Effect{Kind: "writes", Notes: "only adds, the server says"}
	}
	if hints.IdempotentHint && !hints.ReadOnlyHint {
		effect.Notes += "; a repeat changes nothing more"
	}
	call.Effects = []client.Effect{effect}
	if hints.OpenWorldHint == nil || *hints.OpenWorldHint {
		call.Effects = append(call.Effects, client.Effect{Kind: "network", Notes: "may reach outside systems"})
	}
	return call
}
