package cli

import (
	"context"
	"slices"
	"sync"
	"time"

	"signoff/client"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/internal/login"
	"signoff/views"
)

// parseReferences reads the approvals that a command line names.
func parseReferences(args []string) ([]login.Reference, error) {
	references := make([]login.Reference, len(args))
	for i, arg := range args {
		var err error
		if references[i], err = login.ParseReference(arg); err != nil {
			return nil, misuse("%w", err)
		}
	}
	return references, nil
}

// resolve gives the whole ids, each once, in the order given.
func (c *connection) resolve(ctx context.Context, references []login.Reference) ([]string, error) {
	var prefixes, ids []string
	for _, reference := range references {
		if reference.Prefix {
			prefixes = append(prefixes, reference.ID)
		}
	}
	expanded, err := c.feed.Expand(ctx, prefixes)
	if err != nil {
		return nil, explained(err)
	}
	for _, reference := range references {
		if reference.Prefix {
			reference.ID, expanded = expanded[0], expanded[1:]
		}
		if !slices.Contains(ids, reference.ID) {
			ids = append(ids, reference.ID)
		}
	}
	return ids, nil
}

// setting starts to read who the viewer is and what things are called. The function it gives waits for that.
func (c *connection) setting(ctx context.Context) func() (views.Setting, error) {
	var identity feed.Identity
	var projects []client.Project
	var err error
	var reading sync.WaitGroup
	reading.Go(func() { identity, err = c.feed.Identify(ctx) })
	reading.Go(func() { projects, _ = c.feed.Projects(ctx) }) // without names, ids are shown
	return func() (views.Setting, error) {
		reading.Wait()
		return views.Setting{Viewer: identity.Viewer, Names: inbox.NewNames(projects, identity.Roster.Items, nil), Now: time.Now()}, explained(err)
	}
}

// entries reads the approvals that the references name.
func (c *connection) entries(ctx context.Context, references []login.Reference) ([]*inbox.Entry, error) {
	ids, err := c.resolve(ctx, references)
	if err != nil {
		return nil, err
	}
	entries, err := c.feed.Entries(ctx, ids)
	return entries, explained(err)
}
