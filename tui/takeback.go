package tui

import (
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/internal/journal"
	"signoff/keymap"
	"signoff/views"
)

const (
	// deadlineMargin is the time that is left for sending before a target's deadline.
	deadlineMargin = 3 * time.Second
	// overdue is how long after its deadline an approval that is still open counts as having none.
	overdue = time.Minute
)

// wait is how long the step's decision can be taken back after Enter. shortened is true if a deadline cuts into that.
func (s *step) wait() (wait time.Duration, shortened bool) {
	if s.verdict != client.Approve || s.takeBackFor == 0 {
		return 0, false
	}
	planner := s.targets.planner()
	if !planner.InBatch && !isFlagged(planner.Targets[0]) {
		return 0, false
	}
	wait = s.takeBackFor
	now := time.Now()
	for _, target := range planner.Targets {
		left := target.ExpiresAt.Sub(target.Source.Now(now))
		if !target.ExpiresAt.IsZero() && !target.Gone() && left > -overdue {
			wait = max(min(wait, left-deadlineMargin), 0)
		}
	}
	return wait, wait < s.takeBackFor
}

func isFlagged(target deployment.Target) bool {
	return len(target.Shown.Findings) > 0 || target.Shown.Entry.Flagged() || len(target.LeftOutFor) > 0
}

// describeWait warns only of the exception. The usual wait shows itself after Enter.
func (s *step) describeWait(box *views.Box) {
	if _, shortened := s.wait(); shortened && box.Obstacle == "" {
		box.Warnings = append(box.Warnings, "A deadline is close, so there is little or no time to take this back.")
	}
}

// takeBack asks the root for batchLog.takeBack.
type takeBack struct{}

func (takeBack) isAction() {}

// takeBack stops the latest approval that still waits to be sent, and opens its step as it was at Enter.
func (l *batchLog) takeBack() action {
	waiting := l.waiting()
	if len(waiting) == 0 && slices.ContainsFunc(l.batches, sentBatch.running) {
		return say(views.Warn, "Too late to take it back. "+keymap.Key(keymap.Stop)+" stops the rest of the batch.")
	}
	if len(waiting) == 0 {
		return say(views.Warn, "Nothing was taken back: no approval is waiting to be sent.")
	}
	latest := waiting[len(waiting)-1]
	confirmed := l.notes[latest.key()].confirmed
	anyTaken, missedOn := false, ""
	for _, batch := range l.where(func(batch sentBatch) bool { return l.sameStep(batch, latest) }) {
		taken := batch.on.TakeBack(batch.ID)
		anyTaken = anyTaken || taken
		if !taken && batch.Count(journal.Refused, journal.Unsent) < len(batch.Items) {
			batch.on.Engine().Stop(batch.ID)
			missedOn = batch.on.Source.Name
		}
	}
	switch {
	case !anyTaken:
		return say(views.Warn, "Too late to take it back. A batch stops after the current decision.")
	case missedOn != "":
		partly := "Taken back, but too late on " + missedOn + ", where it stops after the current decision."
		return sequence{confirmed.reopen(), say(views.Warn, partly)}
	}
	return sequence{confirmed.reopen(), say(views.Good, "Taken back: nothing was sent.")}
}

// withholdNewlyFlagged stops each waiting approval for which a finding has come that its step did not show.
// It opens no step, since the person may be typing in another.
func (l *batchLog) withholdNewlyFlagged() {
	for _, batch := range l.waiting() {
		confirmed := l.notes[batch.key()].confirmed
		if confirmed != nil && confirmed.hasNewFinding() {
			batch.on.Engine().Withhold(batch.ID, "A finding came after your Enter, so nothing was sent.")
		}
	}
}

// rowFindings is the findings that the step's targets have in the inbox now.
func (s *step) rowFindings() map[findingKey]int {
	counts := map[findingKey]int{}
	for _, row := range s.targets.planner().Rows() {
		for _, key := range keysOf(row, row.Findings) {
			counts[key]++
		}
	}
	return counts
}

func (s *step) hasNewFinding() bool {
	for key, count := range s.rowFindings() {
		if count > max(s.seen.counts[key], s.findingsAtEnter[key]) {
			return true
		}
	}
	return false
}

// waiting is the batches that can still be taken back, oldest first.
func (l *batchLog) waiting() []sentBatch { return l.where(sentBatch.Waits) }

// postpone keeps the batch that takeBack would stop, and those sent with it, waiting at least until then.
func (l *batchLog) postpone(until time.Time) {
	waiting := l.waiting()
	for _, batch := range waiting {
		if l.sameStep(batch, waiting[len(waiting)-1]) {
			batch.on.Engine().Postpone(batch.ID, until)
		}
	}
}

// reopen brings back a step whose decision was taken back. A poll then tells which targets closed meanwhile.
func (s *step) reopen() action {
	s.rationale.save()
	s.targets.takenBack()
	rows := s.targets.planner().Rows()
	s.deployments.focusOn(rows)
	for _, share := range deployment.Shares(s.targets.planner(), s.deployments.live) {
		share.On.PollNow()
	}
	if slices.Contains(s.inbox.Shown(), rows[0]) {
		s.inbox.Select(rows[0].Key())
	}
	return sequence{openScreen{s}, s.follow(deployment.Event{})}
}

// takeBackHint names the keys that take a waiting batch back, if it is the next that they would.
func (a *app) takeBackHint(batch sentBatch) views.Text {
	waiting := a.batchLog.waiting()
	if !a.batchLog.sameStep(batch, waiting[len(waiting)-1]) {
		return nil
	}
	keys := keymap.Key(keymap.TakeBack)
	_, quitting := a.top().(*quitPrompt)
	_, confirms := a.top().(confirmer)
	if !quitting && (confirms || a.field() != nil || a.stepIsOpen()) {
		keys = keymap.Key(keymap.Back) + ", then " + keys
	}
	return views.Accent.Of("  "+keys).And(views.Dim, " takes it back")
}
