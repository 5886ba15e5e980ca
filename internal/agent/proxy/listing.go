package proxy

import (
	"time"

	"github.com/tidwall/gjson"
)

// listPatience is how long calls wait for the list of tools. After it, patterns that have not matched hold every call.
const listPatience = 20 * time.Second

// listTools starts a listing. From MCP 2026-07-28 on, each request introduces its client, so it copies that from like.
func (p *proxy) listTools(like rawJSON) {
	if p.listing != nil || p.catalog.fresh {
		return
	}
	params := rawJSON(`{}`)
	for _, key := range []string{versionKey, clientInfoKey, capabilitiesKey} {
		params = params.with(metaPath(key), rawJSON(like.get(metaPath(key)).Raw))
	}
	var current *time.Timer
	current = p.after(listPatience, func() {
		if p.listing == current {
			p.finishListing()
		}
	})
	p.listing = current
	p.retryListAfter = 0
	p.listPage(current, params)
}

func metaPath(key string) string { return "_meta." + gjson.Escape(key) }

func (p *proxy) listPage(current *time.Timer, params rawJSON) {
	p.request(message{id: p.ownID(), method: methodList, params: params}, func(response message) {
		p.catalog.learn(response.result)
		if p.listing != current {
			return
		}
		if cursor := response.result.get("nextCursor"); cursor.Str != "" {
			p.listPage(current, params.with("cursor", rawJSON(cursor.Raw)))
			return
		}
		// A list that could not be read is tried again, for the calls that come after those that wait now.
		if response.failure != "" {
			p.retryListAfter = p.received
		}
		p.finishListing()
	})
}

func (p *proxy) finishListing() {
	p.listing.Stop()
	p.listing = nil
	p.markListed()
	p.resume()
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
