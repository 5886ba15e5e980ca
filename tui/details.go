package tui

import (
	"context"
	"maps"
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// details gathers what the views show of an approval. It follows the context of the one in view.
type details struct {
	deployments *deploymentSet
	// shown is the approval in view, and next the one below it in its list.
	shown, next shownApproval
	// found is nil until it has been read.
	found *approval.Context
	// inView ends when the approval goes out of view, which is what leave does.
	inView context.Context
	leave  context.CancelFunc
	// prose holds the results of Renderings. A nil value marks text that has to stay literal.
	prose map[string]views.Text
	// proseIsDue is true when there is new text to render.
	proseIsDue bool
	// exact shows JSON as it was sent, and prose as it was written.
	exact bool
}

func viewpoint(source *inbox.Source) views.Viewpoint {
	return views.Viewpoint{Viewer: source.Viewer, Names: source.Names, Now: source.Now(time.Now())}
}

// describe gathers what the views show of an approval. row may be nil.
func (d *details) describe(shown shownApproval, row *inbox.Row) views.ApprovalState {
	described := views.ApprovalState{
		Viewpoint: viewpoint(shown.source), Entry: shown.entry, Prose: d.prose, Exact: d.exact,
		HandOver: shown.source.HandOver(shown.entry),
	}
	if shown.same(d.shown) {
		described.Context = d.found
	}
	if row != nil {
		described.Departure = row.Departure
		described.HowGone = row.HowGone()
		described.Attempt = row.LatestAttempt()
	}
	return described
}

// detail is the document for an approval's detail pane. row may be nil.
func (d *details) detail(shown shownApproval, row *inbox.Row) document {
	return detailOf(shown.source, d.describe(shown, row))
}

func detailOf(source *inbox.Source, described views.ApprovalState) document {
	return document{
		name:    source.Name + " " + described.ID,
		version: versionOf(described),
		layout:  func() views.Layout { return views.Detail(described) },
	}
}

// callHints offers the keys that only some calls have a use for. The reader shows the call in view.
func (d *details) callHints(r *reader, canType bool) []views.Hint {
	var hints []views.Hint
	mayHaveMore := len(r.doc.Changes) > 1 || len(r.doc.Changes) == 1 && r.requestIsPartial()
	if mayHaveMore && r.query == "" {
		hints = append(hints, views.Hint{Action: keymap.NextMatch, Label: "next change"})
	}
	if found := d.found; !canType && found != nil && found.HasSources() {
		hints = append(hints, views.Hint{Action: keymap.ShowSources})
	}
	return hints
}

// keptProse is how many rendered texts may gather before they are dropped.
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
