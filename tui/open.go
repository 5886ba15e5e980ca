package tui

import (
	"slices"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/query"
	"signoff/keymap"
	"signoff/views"
)

// A screen asks for these by what they show. The root builds them, so the asker needs none of their parts.
type (
	// openPage shows one approval in full. The fields are those of pageScreen.
	openPage struct {
		key      inbox.Key
		known    *approval.Entry
		notFound string
		atStart  bool
	}
	// openRun shows a run. from has its source, and the approval that it was opened from, if any.
	openRun struct {
		from shownApproval
		id   string
	}
	// openFilters offers the filters of the Inbox or of History.
	openFilters struct {
		scope   keymap.Scope
		inForce query.Filter
		set     func(query.Filter) action
	}
	openSingleStep struct {
		row     *inbox.Row
		verdict client.Verdict
	}
	// openAlwaysStep opens the approve step with calls like this one already covered.
	openAlwaysStep struct{ row *inbox.Row }
	// openStep opens a batch's step, or a single one for a lone approval.
	openStep struct {
		selection inbox.Selection
		verdict   client.Verdict
		// sent is the rationale of an earlier try, if this is another.
		sent string
	}
	// openRetry opens a step on what failed in the latest step, among these batches, that has any. It sends nothing.
	openRetry struct{ among []sentBatch }
)

func (openPage) isAction()       {}
func (openRun) isAction()        {}
func (openFilters) isAction()    {}
func (openSingleStep) isAction() {}
func (openAlwaysStep) isAction() {}
func (openStep) isAction()       {}
func (openRetry) isAction()      {}

// open builds the screen that an action asks for, if it asks for one.
func (a *app) open(answer action) {
	switch asked := answer.(type) {
	case openPage:
		a.do(openScreen{&pageScreen{
			documentPage: newDocumentPage(a.display), deployments: a.deployments, details: a.details,
			on: a.deployments.of(asked.key.Source), key: asked.key, entry: asked.known, row: a.inbox.Row(asked.key),
			notFound: asked.notFound, atStart: asked.atStart,
		}})
	case openRun:
		a.do(openRunScreen(a.display, a.deployments, asked))
	case openFilters:
		menu := &filterMenu{openFilters: asked, deployments: a.deployments, inbox: a.inbox}
		a.do(openScreen{newPicker(a.display.theme, "Filter", menu.list(a.searches))})
	case openSingleStep:
		a.do(a.newStep(asked.verdict).openOnOne(asked.row))
	case openAlwaysStep:
		a.do(a.newStep(client.Approve).openForAlways(asked.row))
	case openStep:
		a.do(a.newStep(asked.verdict).openOn(asked.selection, asked.sent))
	case openRetry:
		a.do(a.retry(asked.among))
	}
}

func (a *app) newStep(verdict client.Verdict) *step {
	return &step{
		display: a.display, deployments: a.deployments, inbox: a.inbox, overview: a.overview, details: a.details,
		batchLog: a.batchLog, verdict: verdict, takeBackFor: a.takeBackFor,
	}
}

func (a *app) retry(among []sentBatch) action {
	for _, latest := range slices.Backward(among) {
		if !latest.offersRetry(a.inbox) {
			continue
		}
		together := a.batchLog.where(func(b sentBatch) bool { return a.batchLog.sameStep(b, latest) && b.Remaining() == 0 })
		offered := func(row *inbox.Row) bool {
			return slices.ContainsFunc(together, func(batch sentBatch) bool { return batch.offers(row) })
		}
		return openStep{selectTargets(a.inbox, a.deployments, latest.Verdict, offered), latest.Verdict, latest.Rationale}
	}
	return say(views.Dim, "Nothing is left that can safely be tried again.")
}

func (a *app) resetTabs() {
	empty := newBrowser(a.display, a.deployments, a.details)
	a.tabs = map[keymap.Action]screen{
		keymap.ShowInbox:     newInboxScreen(empty, a.inbox, a.overview),
		keymap.ShowHistory:   newHistoryScreen(empty),
		keymap.ShowReviewers: &rosterScreen{theme: a.display.theme, deployments: a.deployments, on: a.deployments.live[0]},
		keymap.ShowStanding:  newStandingScreen(a.display.theme, a.deployments),
		keymap.ShowAgents: &agentsScreen{
			display: a.display, deployments: a.deployments, inbox: a.inbox, overview: a.overview,
			reader: reader{display: a.display},
		},
	}
	a.reloadTop()
}
