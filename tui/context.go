package tui

import (
	"context"
	"maps"
	"time"

	"signoff/internal/approval"
	"signoff/internal/loop"
	"signoff/views"
)

const (
	// cursorRest is how long the cursor has to rest before context is read, so that holding a key makes no requests.
	cursorRest = 200 * time.Millisecond
	keptProse  = 256
)

// contextReader holds the context of the approval in view.
type contextReader struct {
	subject subject
	// next is the approval below it in its list.
	next subject
	// found is nil until it has been read.
	found *approval.Context
	// dropped is closed when the subject goes out of view.
	dropped context.Context
	drop    context.CancelFunc
	// prose holds the results of Subject.Renderings. A nil value marks text that has to stay literal.
	prose map[string]views.Text
	// exact shows JSON as it was sent, and prose as it was written.
	exact bool
}

func (c *contextReader) forget() { c.subject = subject{} }

// followSubject drops the read for the last approval in view, and starts one for this.
func (w *workspace) followSubject(shown, next subject) action {
	c := &w.context
	if shown.same(c.subject) {
		c.next = next
		return nil
	}
	if c.drop != nil {
		c.drop()
	}
	workingDown := c.found != nil && shown.same(c.next)
	c.subject = shown
	c.next = next
	c.found = nil
	if shown.entry == nil {
		return nil
	}
	c.dropped, c.drop = context.WithCancel(context.Background())
	c.found = w.deploymentOf(shown.source).Feed.CachedContext(shown.entry)
	work := sequence{w.renderProse()}
	if c.found == nil {
		work = append(work, w.readContext(cursorRest))
	}
	if workingDown && next.entry != nil {
		work = append(work, w.readAhead(next))
	}
	return work
}

// readAhead caches the next approval's context for someone who works down the list, so that it comes with its row.
func (w *workspace) readAhead(next subject) action {
	dropped := w.context.dropped
	d, viewer, names := w.deploymentOf(next.source), next.source.Viewer, next.source.Names
	return task(func(ctx context.Context) func() action {
		rested := loop.Sleep(dropped, cursorRest)
		if rested && next.entry.HasBody() && d.Feed.CachedContext(next.entry) == nil {
			d.Feed.Context(ctx, next.entry, viewer, names)
		}
		return nil
	})
}

func (w *workspace) readContext(wait time.Duration) action {
	shown, ctx := w.context.subject, w.context.dropped
	d, viewer, names := w.deploymentOf(shown.source), shown.source.Viewer, shown.source.Names
	return task(func(context.Context) func() action {
		rested := loop.Sleep(ctx, wait)
		if !rested {
			return nil
		}
		found := d.Feed.Context(ctx, shown.entry, viewer, names)
		return func() action {
			if ctx.Err() != nil || !shown.same(w.context.subject) {
				return nil
			}
			w.context.found = found
			pause := time.Until(d.Feed.ContextAllowedAt())
			if pause > 0 && len(found.Notes) > 0 {
				return sequence{w.renderProse(), w.readContext(max(pause, d.Poll))}
			}
			return w.renderProse()
		}
	})
}

func (w *workspace) renderProse() action {
	c := &w.context
	jobs := w.describe(c.subject, nil).Renderings()
	for key := range c.prose {
		delete(jobs, key)
	}
	if len(jobs) == 0 {
		return nil
	}
	dropped := c.dropped
	return task(func(context.Context) func() action {
		rendered := map[string]views.Text{}
		for key, render := range jobs {
			// A held key passes many approvals, and none of them is looked at.
			if dropped.Err() != nil {
				return nil
			}
			rendered[key] = render()
		}
		return func() action {
			if len(c.prose) < keptProse {
				maps.Copy(rendered, c.prose)
			}
			c.prose = rendered
			w.layoutRevision++
			return nil
		}
	})
}
