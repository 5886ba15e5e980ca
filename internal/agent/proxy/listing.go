package proxy

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// listPatience is how long calls wait for the list of tools. After it, patterns that have not matched hold every call.
const listPatience = 20 * time.Second

// listing is signoff's own read of the server's tools, within the client's session.
type listing struct {
	// deferred is a call that needs the list, and what the client sent after it.
	deferred []message
	limit    *time.Timer
	done     chan struct{}
}

// listTools starts a listing. From MCP 2026-07-28 on, each request introduces its client, so it copies that from like.
func (p *proxy) listTools(like rawJSON) {
	if p.listing != nil || p.catalog.fresh {
		return
	}
	params := rawJSON(`{}`)
	for _, key := range []string{mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientInfo, mcp.MetaKeyClientCapabilities} {
		params = params.with(metaPath(key), rawJSON(like.get(metaPath(key)).Raw))
	}
	current := &listing{done: make(chan struct{})}
	current.limit = p.after(listPatience, func() {
		if p.listing == current {
			p.finishListing()
		}
	})
	p.listing = current
	p.listPage(current, params)
}

func metaPath(key string) string { return "_meta." + gjson.Escape(key) }

func (p *proxy) listPage(current *listing, params rawJSON) {
	p.request(message{id: p.ownID(), method: methodList, params: params}, func(response message) {
		p.learnServerName(response.result)
		p.catalog.learn(response.result)
		if p.listing != current {
			return
		}
		if cursor := response.result.get("nextCursor"); cursor.Str != "" {
			p.listPage(current, params.with("cursor", rawJSON(cursor.Raw)))
			return
		}
		p.finishListing()
		// A list that could not be read is tried again before the next call.
		p.catalog.fresh = response.failure == ""
	})
}

func (p *proxy) deferUntilListed(m message) { p.listing.deferred = append(p.listing.deferred, m) }

func (p *proxy) finishListing() {
	finished := p.listing
	if finished == nil {
		return
	}
	p.listing = nil
	finished.limit.Stop()
	p.markListed()
	for _, m := range finished.deferred {
		p.fromClient(m)
	}
	close(finished.done)
}

func (p *proxy) markListed() {
	first := !p.catalog.listed
	p.catalog.listed = true
	p.catalog.fresh = true
	cutShort := p.session.Err() != nil && len(p.catalog.tools) == 0
	if reason := p.catalog.holdsAllBecause(); first && reason != "" && !cutShort {
		p.gate.Log(reason + " Its tools are: " + p.catalog.names())
	}
}

// awaitListing gives the calls of a client that has left the chance to go out. It takes the lock.
func (p *proxy) awaitListing(ctx context.Context) {
	var done chan struct{}
	p.locked(func() {
		if p.listing != nil && len(p.listing.deferred) > 0 {
			done = p.listing.done
		}
	})
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}
