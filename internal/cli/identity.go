package cli

import (
	"context"
	"sync"

	"signoff/client"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/views"
)

// identify starts to read who the viewer is and what things are called. The function it gives waits for that.
func (c *connection) identify(ctx context.Context) func() (views.Setting, error) {
	var identity feed.Identity
	var projects []client.Project
	var err error
	var reading sync.WaitGroup
	reading.Go(func() { identity, err = c.feed.Identify(ctx) })
	reading.Go(func() { projects, _ = c.feed.Projects(ctx) }) // without names, ids are shown
	return func() (views.Setting, error) {
		reading.Wait()
		names := inbox.NewNames(projects, identity.Roster.Items, nil)
		return views.Setting{Viewer: identity.Viewer, Names: names, Now: c.api.Now()}, err
	}
}

// entries reads approvals by id, and who the viewer is beside them.
func (c *connection) entries(ctx context.Context, ids []string) ([]*inbox.Entry, views.Setting, error) {
	awaitIdentity := c.identify(ctx)
	entries, err := c.feed.Entries(ctx, ids)
	if err != nil {
		return nil, views.Setting{}, err
	}
	setting, err := awaitIdentity()
	return entries, setting, err
}
