package tui

import (
	"context"
	"maps"

	tea "charm.land/bubbletea/v2"

	"signoff/internal/approval"
	"signoff/views"
)

const keptProse = 256

// proseMsg is more of details.prose.
type proseMsg map[string]views.Text

// forget has the context of the approval in view read again.
func (d *details) forget() { d.shown = shownApproval{} }

// show drops the read for the last approval in view, and starts one for this.
func (d *details) show(shown, next shownApproval) action {
	if shown.same(d.shown) {
		d.next = next
		return d.renderProse()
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
	d.proseIsDue = true
	on.FollowContext(d.inView, shown.entry, func(found *approval.Context) {
		d.found = found
		d.proseIsDue = true
	})
	if workingDown && next.entry != nil {
		d.deployments.of(next.source).ReadAhead(d.inView, next.entry)
	}
	return d.renderProse()
}

func (d *details) renderProse() action {
	if !d.proseIsDue || d.shown.entry == nil {
		return nil
	}
	d.proseIsDue = false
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
