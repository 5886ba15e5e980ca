package tui

import (
	"context"
	"maps"
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/internal/approval"
	"signoff/internal/loop"
	"signoff/views"
)

const (
	// cursorRest is how long the cursor has to rest before context is read, so that a repeating key makes no requests.
	cursorRest = 200 * time.Millisecond
	keptProse  = 256
)

type (
	// contextMsg is the context of the approval that was in view until inView ended.
	contextMsg struct {
		inView context.Context
		found  *approval.Context
	}
	// proseMsg is more of details.prose.
	proseMsg map[string]views.Text
)

// forget has the context of the approval in view read again.
func (d *details) forget() { d.shown = shownApproval{} }

// show drops the read for the last approval in view, and starts one for this.
func (d *details) show(shown, next shownApproval) action {
	if shown.same(d.shown) {
		d.next = next
		return nil
	}
	if d.leave != nil {
		d.leave()
	}
	workingDown := d.found != nil && shown.same(d.next)
	d.shown = shown
	d.next = next
	d.found = nil
	if shown.entry == nil {
		return nil
	}
	on := d.deployments.of(shown.source)
	d.inView, d.leave = context.WithCancel(on.Context())
	d.found = on.Feed.CachedContext(shown.entry)
	work := sequence{d.renderProse()}
	if d.found == nil {
		work = append(work, d.readContext(cursorRest))
	}
	if workingDown && next.entry != nil {
		work = append(work, d.readAhead(next))
	}
	return work
}

// readAhead caches the next approval's context for someone who works down the list, so that it comes with its row.
func (d *details) readAhead(next shownApproval) action {
	inView := d.inView
	on, viewer, names := d.deployments.of(next.source), next.source.Viewer, next.source.Names
	return command(func() tea.Msg {
		rested := loop.Sleep(inView, cursorRest)
		if rested && next.entry.HasBody() && on.Feed.CachedContext(next.entry) == nil {
			on.Feed.Context(on.Context(), next.entry, viewer, names)
		}
		return nil
	})
}

func (d *details) readContext(wait time.Duration) action {
	shown, inView := d.shown, d.inView
	on, viewer, names := d.deployments.of(shown.source), shown.source.Viewer, shown.source.Names
	return command(func() tea.Msg {
		rested := loop.Sleep(inView, wait)
		if !rested {
			return nil
		}
		return contextMsg{inView, on.Feed.Context(inView, shown.entry, viewer, names)}
	})
}

func (d *details) addContext(read contextMsg) action {
	if read.inView.Err() != nil {
		return nil
	}
	d.found = read.found
	on := d.deployments.of(d.shown.source)
	pause := time.Until(on.Feed.ContextAllowedAt())
	if pause > 0 && len(read.found.Notes) > 0 {
		return sequence{d.renderProse(), d.readContext(max(pause, on.Poll))}
	}
	return d.renderProse()
}

func (d *details) renderProse() action {
	jobs := d.describe(d.shown, nil).Renderings()
	for key := range d.prose {
		delete(jobs, key)
	}
	if len(jobs) == 0 {
		return nil
	}
	inView := d.inView
	return command(func() tea.Msg {
		rendered := proseMsg{}
		for key, render := range jobs {
			// A repeating key passes many approvals, and none of them is looked at.
			if inView.Err() != nil {
				return nil
			}
			rendered[key] = render()
		}
		return rendered
	})
}

func (d *details) addProse(rendered proseMsg) {
	if len(d.prose) < keptProse {
		maps.Copy(rendered, d.prose)
	}
	d.prose = rendered
}
