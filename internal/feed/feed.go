// Package feed does the reading: polls, history, identity and context, within the tenant's rate limit.
package feed

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/loop"
)

// Feed reads from one runtime. Polls must not overlap; everything else is safe for concurrent use.
type Feed struct {
	api *client.Client
	// last is what the latest poll found. It is nil before the first.
	last atomic.Pointer[snapshot]
	// awaited is true once AwaitChange has had an answer.
	awaited atomic.Bool
	known   *knownCalls
	quota   quota

	conversations cache[*conversation]
	contexts      cache[*approval.Context]
	tools         cache[*client.Tool]
}

// New makes a feed.
func New(api *client.Client) *Feed { return &Feed{api: api, known: newKnownCalls()} }

// The rate limit is tenant-wide. When it lifts, decisions go first, then polls, then context.
const (
	pollsYield   = 250 * time.Millisecond
	contextYield = 2 * time.Second
)

var errYielding = errors.New("the runtime asked for a pause")

// awaitBudget waits out the runtime's Retry-After.
func (f *Feed) awaitBudget(ctx context.Context) error {
	for {
		wait := time.Until(f.api.BusyUntil().Add(pollsYield))
		if wait <= 0 {
			return nil
		}
		if !loop.Sleep(ctx, wait) {
			return ctx.Err()
		}
	}
}

// ContextAllowedAt is when context may be read again after a rate limit.
func (f *Feed) ContextAllowedAt() time.Time { return f.api.BusyUntil().Add(contextYield) }

// Entry reads one approval, and gives it the findings that are known so far.
func (f *Feed) Entry(ctx context.Context, id string) (*approval.Entry, error) {
	if err := f.awaitBudget(ctx); err != nil {
		return nil, err
	}
	wire, err := f.api.Approval(ctx, id)
	if err != nil {
		return nil, err
	}
	entry := approval.NewEntry(wire)
	f.known.learn(entry)
	return f.known.annotate([]*approval.Entry{entry}, f.api.Now())[0], nil
}

// nextPage waits out a rate limit in mid-walk, since starting over might never get further.
func (f *Feed) nextPage(
	ctx context.Context, pager *client.ApprovalPager, midWalk bool,
) (*client.Page[client.Approval], error) {
	const retries = 2
	for try := 0; ; try++ {
		if err := f.awaitBudget(ctx); err != nil {
			return nil, err
		}
		page, err := pager.Next(ctx)
		if !midWalk || try == retries || client.AsError(err).RetryAfter == 0 {
			return page, err
		}
	}
}
