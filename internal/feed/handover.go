package feed

import (
	"context"

	"signoff/client"
	"signoff/internal/approval"
)

const (
	// handOverRequests is the most that one call of HandOvers takes from a rate limit.
	handOverRequests = 15
	// handOverPages is how many of those may be pages of the list.
	handOverPages = 8
	// handOversPerPage is how many must be missing for a page to be worth more than reading each on its own.
	handOversPerPage = 5
	// longestChain ends a chain that runs in a circle.
	longestChain = 10
)

// chains is one reading of the approvals that others were sent on from.
type chains struct {
	*Feed
	// earlier is those that the pages gave, by id.
	earlier  map[string]*client.Approval
	requests int
}

func (f *Feed) newChains(requests int) *chains {
	return &chains{Feed: f, earlier: map[string]*client.Approval{}, requests: requests}
}

// HandOvers reads how entries that were sent on got to their tier, by their ids.
// It leaves out those that it could not read for now, which a later call may.
func (f *Feed) HandOvers(
	ctx context.Context, entries []*approval.Entry, viewer approval.Viewer,
) map[string]*approval.HandOver {
	c, pages := f.newChains(handOverRequests), handOverPages
	if viewer.TellsChanges {
		// signoff's own runtime has no rate limit.
		c.requests, pages = MaxLimit, MaxLimit/client.PageSize
	}
	c.scan(ctx, entries, pages)
	found := map[string]*approval.HandOver{}
	for _, entry := range entries {
		handOver, err := c.read(ctx, entry)
		if err == nil {
			found[entry.ID] = handOver
		} else {
			// What the pages gave is still of use, but a runtime that fails is asked no more.
			c.requests = 0
		}
	}
	return found
}

// scan looks for the earlier approvals among the latest that were sent on.
func (c *chains) scan(ctx context.Context, entries []*approval.Entry, pages int) {
	wanted := map[string]bool{}
	for _, entry := range entries {
		wanted[entry.EscalatedFrom] = true
	}
	query := client.Query{Statuses: []client.Status{client.Escalated}, Order: client.NewestFirst}
	pager := c.api.Approvals(query)
	for page := 0; page < pages && page < len(wanted)/handOversPerPage && !pager.Done() && c.mayRead(); page++ {
		c.requests--
		read, err := pager.Next(ctx)
		if err != nil {
			return
		}
		// The newest come first, so each approval comes before the one that it was sent on from.
		for _, wire := range read.Data {
			if !wanted[wire.ID] {
				continue
			}
			delete(wanted, wire.ID)
			c.earlier[wire.ID] = stepOf(&wire)
			if wire.EscalatedFrom != "" {
				wanted[wire.EscalatedFrom] = true
			}
		}
	}
}

func (c *chains) read(ctx context.Context, entry *approval.Entry) (*approval.HandOver, error) {
	handOver := &approval.HandOver{}
	id := entry.EscalatedFrom
	for id != "" && len(handOver.Earlier) < longestChain {
		earlier, err := c.step(ctx, id)
		if earlier == nil {
			return handOver, err
		}
		handOver.Earlier = append(handOver.Earlier, earlier)
		id = earlier.EscalatedFrom
	}
	handOver.Whole = id == ""
	return handOver, nil
}

// step gives nil, and no error, for an approval that the viewer cannot read.
func (c *chains) step(ctx context.Context, id string) (*client.Approval, error) {
	if earlier, known := c.earlier[id]; known {
		return earlier, nil
	}
	if c.requests <= 0 || !c.mayRead() {
		return nil, errYielding
	}
	c.requests--
	wire, err := c.api.Approval(ctx, id)
	switch {
	case err == nil:
		return stepOf(wire), nil
	case client.Transient(err):
		return nil, err
	}
	return nil, nil // a refusal that lasts means that the viewer may not read it
}

// stepOf keeps what a hand-over tells of an approval, and lets go of its body.
func stepOf(a *client.Approval) *client.Approval {
	return &client.Approval{
		ID: a.ID, Status: a.Status, RequiredRole: a.RequiredRole, EscalatedFrom: a.EscalatedFrom,
		CreatedAt: a.CreatedAt, UpdatedAt: a.UpdatedAt, Decision: a.Decision,
	}
}

func (r *contextRead) handOver(ctx context.Context) error {
	handOver, err := r.newChains(longestChain).read(ctx, r.entry)
	if err == nil {
		r.found.HandOver = handOver
	}
	return err
}
