package tui

import (
	"slices"
	"time"

	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/keymap"
	"signoff/views"
)

// reasonLines is the height of the pane that gives one outcome in full.
const reasonLines = 8

// outcomesScreen lists decisions with their outcomes, the latest batch first.
type outcomesScreen struct {
	theme       *views.Theme
	deployments *deploymentSet
	inbox       *inbox.Inbox
	batchLog    *batchLog

	rows []views.OutcomeRow
	// batchOf has each row's batch.
	batchOf []sentBatch
	cursor  int
	// moved is true once the person has taken the cursor over. Until then it follows the batch.
	moved  bool
	window window
	reason reader
}

func newOutcomesScreen(display *display, deployments *deploymentSet, in *inbox.Inbox, sent *batchLog) *outcomesScreen {
	s := &outcomesScreen{theme: display.theme, deployments: deployments, inbox: in, batchLog: sent}
	s.reason = reader{display: display}
	s.list()
	return s
}

func (s *outcomesScreen) follow(event deployment.Event) action { //nolint:unparam // follower asks for an action
	if event.Tracked {
		s.list()
	}
	return nil
}

func (s *outcomesScreen) list() {
	var before views.OutcomeRow
	if s.moved && len(s.rows) > 0 {
		before = s.rows[s.cursor]
	}
	s.rows = nil
	s.batchOf = nil
	for _, batch := range slices.Backward(s.batchLog.batches) {
		// Once a batch is through, what went wrong comes first.
		through := batch.Remaining() == 0
		s.add(batch, func(item *journal.Item) bool { return through && item.Troubled() })
		s.add(batch, func(item *journal.Item) bool { return !through || !item.Troubled() })
	}
	s.cursor = 0
	for i, row := range s.rows {
		same := before.Item != nil && row.Batch.ID == before.Batch.ID && row.ApprovalID == before.ApprovalID
		needsLook := row.Busy() || row.Troubled() && row.Batch.Remaining() == 0 && s.batchLog.onShow(s.batchOf[i])
		if same || before.Item == nil && needsLook {
			s.cursor = i
			break
		}
	}
}

func (s *outcomesScreen) add(batch sentBatch, wanted func(*journal.Item) bool) {
	where := s.deployments.label(batch.on.Source)
	for i := range batch.Items {
		item := &batch.Items[i]
		if wanted(item) {
			attempt := journal.Attempt{Item: item, Batch: batch.Batch}
			s.rows = append(s.rows, views.OutcomeRow{Attempt: attempt, Entry: batch.on.Decided(item.ApprovalID), Where: where})
			s.batchOf = append(s.batchOf, batch)
		}
	}
}

// close counts as having looked, so earlier outcomes stop asking for it. The latest stays in the status line.
func (s *outcomesScreen) close() {
	all := s.batchLog.batches
	for _, batch := range all {
		if !batch.Live && s.batchLog.onShow(batch) && !s.batchLog.sameStep(batch, all[len(all)-1]) {
			s.batchLog.dismissOne(batch)
		} else {
			batch.on.Engine().Acknowledge(batch.ID)
		}
	}
}

func (s *outcomesScreen) scope() keymap.Scope { return keymap.Outcomes }

// currentStep is the batches that were sent together with the one under the cursor.
func (s *outcomesScreen) currentStep() []sentBatch {
	return s.batchLog.where(func(batch sentBatch) bool { return s.batchLog.sameStep(batch, s.batchOf[s.cursor]) })
}

func (s *outcomesScreen) press(pressed keymap.Action) action {
	if len(s.rows) == 0 {
		return passOn{}
	}
	if scrolls(pressed) {
		return s.reason.press(pressed)
	}
	if by, moves := distance(pressed, s.window.height); moves {
		s.cursor = within(s.cursor+by, len(s.rows))
		s.moved = true
		return nil
	}
	row, source := s.rows[s.cursor], s.batchOf[s.cursor].on.Source
	switch pressed {
	case keymap.Open:
		return openLinked(inbox.Key{Source: source, ID: row.ApprovalID}, link{absent: "It names no approval."})
	case keymap.OpenRun:
		return openRun{shownApproval{source: source}, row.RunID}
	case keymap.OpenLater:
		return openLinked(inbox.Key{Source: source, ID: row.NextID}, sentOnTo)
	case keymap.Stop:
		return s.batchLog.stop(s.currentStep())
	case keymap.Retry:
		return openRetry{s.currentStep()}
	default:
		return passOn{}
	}
}

func (s *outcomesScreen) banners() []views.Text {
	if len(s.rows) == 0 || len(s.currentStep()) == 1 && len(s.rows[s.cursor].Batch.Items) == 1 {
		return []views.Text{views.Strong.Of("Outcomes").And(views.Dim, " · what you sent, the latest first")}
	}
	var banners []views.Text
	for _, batch := range s.currentStep() {
		banners = append(banners, s.deployments.about(batch.on.Source, views.Outcome(batch.named(), time.Now())))
	}
	return banners
}

func splitOutcomes(size views.Size) (above, below views.Size) {
	below = views.Size{Width: size.Width, Height: min(size.Height/2, reasonLines)}
	return views.Size{Width: size.Width, Height: size.Height - below.Height}, below
}

func (s *outcomesScreen) fit(size views.Size) {
	if len(s.rows) == 0 {
		return
	}
	above, below := splitOutcomes(size)
	s.window.follow(s.cursor, len(s.rows), above.Inner().Height)
	row, now := s.rows[s.cursor], time.Now()
	s.reason.fit(document{
		name:    row.Batch.ID + row.ApprovalID,
		version: version{result: row.Result, revision: int(now.Unix())},
		layout:  func() views.Layout { return views.OutcomeDetail(row, now) },
	}, below)
}

func (s *outcomesScreen) draw(size views.Size) body {
	if len(s.rows) == 0 {
		return onePane(messagePane(s.theme, size, views.Plain.Of("You have sent no decision from this machine yet.")))
	}
	above, below := splitOutcomes(size)
	shown := s.rows[s.window.from:s.window.to]
	lines := s.theme.Outcomes(shown, s.cursor-s.window.from, time.Now(), above.Inner().Width+1)
	list := listPane(above, s.cursor, len(s.rows), lines)
	return body{columns: []views.Column{{list, *s.reason.draw(below, 0, false).first()}}}
}

func (s *outcomesScreen) footer() (views.Text, []views.Hint) {
	hints := views.Hints(keymap.Back)
	if len(s.rows) == 0 {
		return nil, hints
	}
	batches := s.currentStep()
	switch {
	case len(s.batchLog.waiting()) > 0:
		hints = append(hints, views.Hint{Action: keymap.TakeBack})
	case slices.ContainsFunc(batches, func(batch sentBatch) bool { return batch.Remaining() > 0 }):
		hints = []views.Hint{
			{Action: keymap.Stop, Label: "stop after this one"}, {Action: keymap.Back, Label: "back, while it goes on"},
		}
	case slices.ContainsFunc(batches, func(batch sentBatch) bool { return batch.offersRetry(s.inbox) }):
		hints = append(hints, views.Hint{Action: keymap.Retry, Label: "try again what failed"})
	}
	hints = append(hints, views.Hints(keymap.Open, keymap.OpenRun)...)
	if s.rows[s.cursor].NextID != "" {
		hints = append(hints, views.Hint{Action: keymap.OpenLater})
	}
	return nil, hints
}

// outcomeLine is a batch's line above the footer, with the keys that act on it.
func (a *app) outcomeLine(batch sentBatch) views.Text {
	outcome := a.deployments.about(batch.on.Source, views.Outcome(batch.named(), time.Now()))
	if batch.Waits() {
		return append(outcome, a.takeBackHint(batch)...)
	}
	var keys []keymap.Action
	if batch.running() && !batch.Stopping {
		keys = append(keys, keymap.Stop)
	} else if batch.offersRetry(a.inbox) {
		keys = append(keys, keymap.Retry)
	}
	if len(batch.Items) > 1 || batch.Troubled() || batch.Items[0].NextID != "" {
		keys = append(keys, keymap.ShowOutcomes)
	}
	return append(outcome, views.InlineHints(a.top().scope(), keys...)...)
}
