// Package agent is the asking side: one gate that puts a question or a call to a person, waits, takes the answer
// and reports how the call ended. It knows no transport. The ask command, MCP and the hooks are fronts on it.
package agent

import (
	"cmp"
	"context"
	"time"

	"signoff/client"
)

// Settings say where a gate asks, and on what terms.
type Settings struct {
	API     *client.Client
	Project string
	Role    client.Role
	// Zero takes the runtime's default for Deadline and Lease, and sets no limit for Wait.
	Deadline, Lease, Wait time.Duration
	// Place names the runtime for a person: its address, or the path of its store.
	Place string
	// InboxCommand is how a reviewer opens the Inbox that the requests go to.
	InboxCommand string
	// Log takes one line for the person who runs the agent. It must not block.
	Log func(string)
}

// Gate asks through one runtime. It is safe for concurrent use.
type Gate struct {
	Settings
	reporter *reporter
}

// NewGate makes a gate, which must be closed.
func NewGate(settings Settings) *Gate {
	return &Gate{Settings: settings, reporter: startReporter(settings.API, settings.Log)}
}

// Close sends the reports that are still queued.
func (g *Gate) Close() { g.reporter.close() }

// Restricts reports whether a deny or an ask rule may apply to a call. It does, for all that is known, after a failure.
func (g *Gate) Restricts(ctx context.Context, draft client.NewRequest) bool {
	call := draft.Call
	found, err := g.API.Screen(ctx, client.Screening{
		Project: cmp.Or(g.Project, draft.Project), Server: call.Server,
		Tool: call.Tool, Arguments: call.Arguments, Setting: call.Setting,
	})
	return err != nil || found.Applies
}

// Report writes a call that was not held to the audit trail, in the background.
func (g *Gate) Report(report client.CallReport) { g.reporter.add(report) }
