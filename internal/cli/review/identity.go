package review

import (
	"context"
	"sync"

	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/views"
)

// startIdentifying reads who the viewer is beside whatever else is read. The function it gives waits for that.
func startIdentifying(ctx context.Context, c *cmdutil.Connection) (await func() error) {
	result := make(chan error, 1)
	go func() { result <- c.Identify(ctx) }()
	return sync.OnceValue(func() error { return <-result })
}

// readEntries reads approvals by id, and identifies the viewer.
func readEntries(ctx context.Context, c *cmdutil.Connection, ids []string) ([]*approval.Entry, error) {
	awaitIdentity := startIdentifying(ctx, c)
	entries, err := c.Feed.Entries(ctx, ids)
	if err != nil {
		return nil, err
	}
	return entries, awaitIdentity()
}

// subjectOn is an approval as the views take it. The viewer must have been identified.
func subjectOn(c *cmdutil.Connection, entry *approval.Entry) views.Subject {
	viewpoint := views.Viewpoint{Viewer: c.Source.Viewer, Names: c.Source.Names, Now: c.API.Now()}
	return views.Subject{Viewpoint: viewpoint, Entry: entry, HandOver: c.Source.HandOver(entry)}
}

// examine gives entries with their findings. The viewer must have been identified.
func examine(ctx context.Context, c *cmdutil.Connection, entries []*approval.Entry) []*approval.Entry {
	return c.Feed.Examine(ctx, entries, c.Source.Viewer, c.Source.Names)
}

// inFull is an approval with its findings and its context. The viewer must have been identified.
func inFull(ctx context.Context, c *cmdutil.Connection, entry *approval.Entry) views.Subject {
	subject := subjectOn(c, examine(ctx, c, []*approval.Entry{entry})[0])
	subject.Context = c.Feed.Context(ctx, subject.Entry, subject.Viewer, subject.Names)
	return subject
}
