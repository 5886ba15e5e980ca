package deployment

import (
	"context"
	"encoding/json"
	"fmt"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/feed"
)

// closedSearched bounds how far back an id is looked for on each of several runtimes.
const closedSearched = 1000

// Entry reads one approval. It may be called from any goroutine.
func (d *Deployment) Entry(ctx context.Context, id string) (*approval.Entry, error) {
	return d.feed.Entry(ctx, id)
}

// Entries reads approvals by id, and identifies the viewer. Of several, the large ones may lack their bodies.
func (d *Deployment) Entries(ctx context.Context, ids []string) ([]*approval.Entry, error) {
	awaitIdentity := d.startIdentifying(ctx)
	search := d.feed.Search(client.Query{Statuses: client.OpenStatuses, Order: client.OldestFirst}, approval.Viewer{})
	entries, err := search.ByID(ctx, ids, func(error) bool { return true })
	if err != nil {
		return nil, err
	}
	return entries, awaitIdentity()
}

// Wire gives an approval as the runtime sent it. It makes a request only for an entry that lacks its body.
func (d *Deployment) Wire(ctx context.Context, entry *approval.Entry) (json.RawMessage, error) {
	whole, err := d.feed.Whole(ctx, entry)
	if err != nil {
		return nil, err
	}
	return whole.Wire, nil
}

// Index is the ids that a runtime lists.
type Index = feed.Index

// Index reads the ids of the open approvals and of the latest closed, to learn which runtime has an id.
func (d *Deployment) Index(ctx context.Context) (Index, error) {
	var index Index
	// Open first: one that closes between the two reads is then in both, and not in neither.
	if err := d.feed.ReadIndex(ctx, &index, client.OpenStatuses, feed.MaxLimit); err != nil {
		return index, err
	}
	err := d.feed.ReadIndex(ctx, &index, client.ClosedStatuses, closedSearched)
	return index, err
}

// Expand turns the starts of ids into whole ones, looking among the open approvals and then the latest closed.
func (d *Deployment) Expand(ctx context.Context, prefixes []*string) error {
	for _, statuses := range [][]client.Status{client.OpenStatuses, client.ClosedStatuses} {
		var index Index
		if err := d.feed.ReadIndex(ctx, &index, statuses, feed.MaxLimit); err != nil {
			return err
		}
		var missing []*string
		for _, prefix := range prefixes {
			switch ids := index.Matching(*prefix); len(ids) {
			case 0:
				missing = append(missing, prefix)
			case 1:
				*prefix = ids[0]
			default:
				const format = "%d approvals start with %s, such as %s and %s: give more of the id"
				return fmt.Errorf(format, len(ids), *prefix, ids[0], ids[1])
			}
		}
		if missing == nil {
			return nil
		}
		prefixes = missing
	}
	const format = "no approval that you can read starts with %s: check it with `signoff list`, or give the whole id"
	return fmt.Errorf(format, *prefixes[0])
}
