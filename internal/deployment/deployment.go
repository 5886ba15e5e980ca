// Package deployment is one connected runtime: who the viewer is there, its polls, its decisions and its drafts.
// It knows no UI. A command calls a Deployment directly, and the Inbox keeps it up to date with Watch.
package deployment

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/decide"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/internal/journal"
)

// Config is how to reach a runtime, and what to call it.
type Config struct {
	API *client.Client
	// Name is short and unique among the open deployments. Title also gives the address.
	Name, Title string
	Colour      string
	// Origin says where the login came from.
	Origin string
	// Key sets the runtime's journal apart from the others under StateDir.
	Key, StateDir string
	// Link gives the text that opens an approval.
	Link func(approvalID string) string
	// Poll is how often Watch reads what waits.
	Poll time.Duration
}

// Deployment is one connected runtime. One goroutine owns it, but Entry, Drafts and Close are safe on any.
type Deployment struct {
	Config
	// Source is what the lists know of it.
	Source *inbox.Source
	Drafts *Drafts

	feed      *feed.Feed
	directory Directory
	// engine is nil until the viewer is known.
	engine   atomic.Pointer[decide.Engine]
	openedAt time.Time
}

// New connects to nothing yet.
func New(config Config) *Deployment {
	return &Deployment{
		Config:   config,
		Source:   &inbox.Source{Name: config.Name, Title: config.Title, Colour: config.Colour},
		feed:     feed.New(config.API),
		Drafts:   &Drafts{},
		openedAt: time.Now(),
	}
}

// ReadClock tells the source what time it is on the runtime. It makes no request.
func (d *Deployment) ReadClock() {
	d.Source.Skew = d.API.Skew()
	d.Source.AsOf = d.API.Now()
}

// OpenEngine lets decisions be sent until ctx ends, if the viewer is known.
// An engine that is open already only learns the latest viewer and names.
func (d *Deployment) OpenEngine(ctx context.Context) {
	viewer := d.Source.Viewer
	if !viewer.Known {
		return
	}
	if d.Engine() == nil {
		d.engine.Store(decide.Open(ctx, d.API, d.journalDir(viewer), viewer))
	}
	d.Engine().Identify(viewer, d.Source.Names)
}

func (d *Deployment) journalDir(viewer approval.Viewer) string {
	return decide.Dir(d.StateDir, d.Key, viewer)
}

// Engine sends the viewer's decisions. It is nil until OpenEngine has opened it.
func (d *Deployment) Engine() *decide.Engine { return d.engine.Load() }

// Close ends all sending and saves the drafts. It gives the batches that are left unsettled or cut short.
func (d *Deployment) Close() ([]*journal.Batch, error) {
	engine := d.Engine()
	if engine == nil {
		return nil, nil
	}
	engine.Close()
	unfinished := slices.DeleteFunc(engine.Batches(), func(batch *journal.Batch) bool {
		cutShort := batch.Interrupted && batch.Troubled() && d.StartedHere(batch)
		return batch.Elsewhere || !batch.Unsettled() && !cutShort
	})
	return unfinished, d.Drafts.Flush()
}

// StartedHere reports whether a batch began after this deployment was opened.
func (d *Deployment) StartedHere(batch *journal.Batch) bool {
	return !batch.StartedAt.Before(d.openedAt)
}
