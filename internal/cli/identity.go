package cli

import (
	"context"
	"sync"

	"signoff/internal/inbox"
	"signoff/views"
)

// startIdentifying reads who the viewer is beside whatever else is read. The function it gives waits for that.
func (c *connection) startIdentifying(ctx context.Context) (await func() error) {
	result := make(chan error, 1)
	go func() { result <- c.Identify(ctx) }()
	return sync.OnceValue(func() error { return <-result })
}

// entries reads approvals by id, and identifies the viewer.
func (c *connection) entries(ctx context.Context, ids []string) ([]*inbox.Entry, error) {
	awaitIdentity := c.startIdentifying(ctx)
	entries, err := c.Feed.Entries(ctx, ids)
	if err != nil {
		return nil, err
	}
	return entries, awaitIdentity()
}

// subject is an approval as the views take it. The viewer must have been identified.
func (c *connection) subject(entry *inbox.Entry) views.Subject {
	viewpoint := views.Viewpoint{Viewer: c.Source.Viewer, Names: c.Source.Names, Now: c.API.Now()}
	return views.Subject{Viewpoint: viewpoint, Entry: entry, HandOver: c.Source.HandOver(entry)}
}

// examine gives entries with their findings. The viewer must have been identified.
func (c *connection) examine(ctx context.Context, entries []*inbox.Entry) []*inbox.Entry {
	return c.Feed.Examine(ctx, entries, c.Source.Viewer, c.Source.Names)
}

// inFull is an approval with its findings and its context. The viewer must have been identified.
func (c *connection) inFull(ctx context.Context, entry *inbox.Entry) views.Subject {
	subject := c.subject(c.examine(ctx, []*inbox.Entry{entry})[0])
	subject.Context = c.Feed.Context(ctx, subject.Entry, subject.Viewer, subject.Names)
	return subject
}
