package proxy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"signoff/internal/safetext"
)

const (
	// tasksProtocol is the one version of MCP that has tasks in its core. Later ones have tasksExtension.
	tasksProtocol  = "2025-11-25"
	tasksExtension = "io.modelcontextprotocol/tasks"

	heldWords = "waits until a person approves its exact arguments, which can take hours. " +
		"Call it as usual, without asking first. " +
		"If it is rejected, the tool has not run: follow the rationale, and do not work around it."
	callAgainWords = "If the result's status is pending, make the same call again to go on waiting."
)

// introduce adds what signoff offers to the result of initialize or server/discover.
func (p *proxy) introduce(result rawJSON) rawJSON {
	p.catalog.learnServerName(result)
	switch result.get("protocolVersion").Str {
	case tasksProtocol:
		p.catalog.offersTasks = true
		result = result.with("capabilities.tasks.requests.tools.call", `{}`).with("capabilities.tasks.cancel", `{}`)
	case "":
		// It is the result of server/discover, so of MCP 2026-07-28 or later.
		result = result.with("capabilities.extensions."+gjson.Escape(tasksExtension), `{}`)
	}
	instructions := result.get("instructions").Str + "\n\n" + p.instructions()
	return result.with("instructions", toJSON(strings.TrimSpace(instructions)))
}

func (p *proxy) instructions() string {
	switch {
	case p.catalog.serverless:
		return questionInstructions
	case len(p.config.Patterns) == 0:
		return "Every call of this server's tools " + heldWords + " " + questionInstructions
	}
	patterns := strings.Join(p.config.Patterns, ", ")
	return "These tools need approval: " + patterns + ". Each call " + heldWords + " " + questionInstructions
}

func (c *catalog) learnServerName(result rawJSON) {
	given := cmp.Or(result.get("serverInfo.name").Str, result.get(metaPath(serverInfoKey)+".name").Str)
	c.serverName = cmp.Or(given, c.serverName)
}

// serverName tells a reviewer which server a call is for. Staging and production often give the same name,
// so it adds the host where that is known.
func (p *proxy) serverName() string {
	if p.config.ServerName != "" || p.catalog.serverless {
		return p.config.ServerName
	}
	fallback, host := p.config.Server.names()
	name := safetext.LineWithSecrets(cmp.Or(strings.TrimSpace(p.catalog.serverName), fallback))
	if host == "" || name == "" {
		return fmt.Sprintf("%.60s", name+host)
	}
	return fmt.Sprintf("%.60s at %.60s", name, host)
}

// offerTools edits a page of tools/list. It also learns from it, so that reviewers read what the model was told.
func (p *proxy) offerTools(page rawJSON, firstPage bool) rawJSON {
	p.catalog.learn(page)
	lastPage := page.get("nextCursor").Str == ""
	if firstPage && lastPage {
		p.markListed()
	}
	var offered []rawJSON
	for _, entry := range page.get("tools").Array() {
		if p.catalog.holds(entry.Get("name").Str) {
			offered = append(offered, p.markHeld(p.catalog.makeRoomForNote(tool(entry.Raw)), "Each call "+heldWords))
		} else {
			offered = append(offered, rawJSON(entry.Raw))
		}
	}
	if lastPage && p.catalog.isQuestion(questionTool) {
		offered = append(offered, p.markHeld(questionEntry(), ""))
	}
	if len(offered) == 0 {
		return page
	}
	return page.with("tools", toJSON(offered))
}

// markHeld puts the notice into the tool's description, since some frameworks drop a server's instructions.
func (p *proxy) markHeld(entry tool, notice string) rawJSON {
	if p.config.Hold > 0 {
		notice += " " + callAgainWords
	}
	description := entry.get("description").Str + "\n\n" + strings.TrimSpace(notice)
	marked := rawJSON(entry).with("description", toJSON(strings.TrimSpace(description)))
	if p.catalog.offersTasks && !entry.runsAsTask() {
		marked = marked.with("execution.taskSupport", `"optional"`)
	}
	return marked
}
