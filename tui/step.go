package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/internal/decide"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// targets is what a step decides: one approval, or a batch. They are fixed when the step opens.
type targets interface {
	rowUser
	follower
	// describe fills in the box's title, question, effect, obstacle and warnings.
	describe(*views.Box)
	// findings is those that the main document leads with.
	findings() []findingKey
	// verb is what Enter does, for the footer.
	verb() string
	// planner has the targets that Enter sends.
	planner() deployment.Planner
	// sent follows the recording, and takenBack undoes what it did.
	sent() action
	takenBack()

	// inView is the approval whose detail is shown, if any.
	inView(focused bool) shownApproval
	// press takes the keys while the targets, and not the rationale, have the focus.
	press(keymap.Action) action
	reviewHints() []views.Hint
	// main is the reader in the pane above the box while the rationale has the focus.
	main() *reader
	// fit and draw are for that pane and, on a wide screen, the one to its left.
	fit(side, above views.Size, focused bool)
	draw(side, above views.Size, focused bool) (left, top body)
}

// step is where every decision is confirmed.
type step struct {
	display     *display
	deployments *deploymentSet
	inbox       *inbox.Inbox
	overview    *overview
	details     *details
	batchLog    *batchLog
	takeBackFor time.Duration

	verdict client.Verdict
	targets targets
	// single is the one approval that the step was opened on, or nil. With likeIt, the targets can be more.
	single *singleTarget
	likeIt likeIt
	// mode is the one in which an agent goes on after its plan.
	mode client.Mode
	// rationale is there even if there is an obstacle: that may pass, and typing ahead is kept.
	rationale *rationale
	reviewing bool
	seen      seenFindings
	// findingsAtEnter is what rowFindings gave when the step was confirmed.
	findingsAtEnter map[findingKey]int
	// changedAt is when the step last changed what it shows without a key: Enter right after that does not count.
	changedAt time.Time
	// alwaysAt is when the always key opened the step, if it did. typedOver is true if text followed at once.
	alwaysAt  time.Time
	typedOver bool

	// box is as fit laid it out, and fieldTop the line in it on which the rationale starts.
	box        views.Pane
	fieldTop   int
	hasField   bool
	showsTerms bool
}

func verdictOf(pressed keymap.Action) (client.Verdict, bool) {
	for _, decision := range views.Decisions {
		if decision.Action == pressed {
			return decision.Verdict, true
		}
	}
	return "", false
}

// selectTargets is the selection for a step. A batch approves calls as they were asked, so it leaves out
// those whose arguments the person has changed.
func selectTargets(
	in *inbox.Inbox, deployments *deploymentSet, verdict client.Verdict, pick func(*inbox.Row) bool,
) inbox.Selection {
	selection := in.Batch(verdict, pick)
	if verdict == client.Approve && !selection.Lone() {
		changed := func(row *inbox.Row) bool { return deployments.draftFor(row, verdict).Arguments != "" }
		selection.LeaveOut(changed, "whose arguments you changed: approve each alone")
	}
	return selection
}

// openOn fixes the step's targets, and opens it. sent is the rationale of an earlier try, if this is another.
func (s *step) openOn(selection inbox.Selection, sent string) action {
	if selection.Lone() {
		return s.openOnOne(selection.Rows[0])
	}
	s.rationale = batchRationale(s.deployments, selection.Rows, s.verdict, sent)
	batch := newBatchTargets(s, selection)
	s.targets = batch
	s.deployments.focusOn(selection.Rows)
	return sequence{openScreen{s}, s.rationale.notice(batch.droppedByHand())}
}

func (s *step) openOnOne(row *inbox.Row) action {
	s.rationale = singleRationale(s.deployments, row, s.verdict)
	s.single = newSingleTarget(s, row)
	s.targets = s.single
	s.deployments.focusOn([]*inbox.Row{row})
	return sequence{openScreen{s}, s.rationale.notice(0), s.follow(deployment.Event{})}
}

func (s *step) describe() views.Box {
	box := views.Box{Bar: views.VerdictStyle(s.verdict), Focused: !s.reviewing, Limit: decide.MaxRationale}
	s.targets.describe(&box)
	s.describeChoices(&box)
	s.describeLikeIt(&box)
	s.describeMode(&box)
	s.describeWait(&box)
	if s.rationale.draftWarning != "" {
		box.Warnings = append(box.Warnings, s.rationale.draftWarning)
	}
	return box
}

func (s *step) scope() keymap.Scope {
	if s.reviewing {
		return keymap.Review
	}
	return keymap.Step
}

func (s *step) field() *field {
	if s.reviewing {
		return nil
	}
	return &s.rationale.field
}

func (s *step) inView() shownApproval                { return s.targets.inView(s.reviewing) }
func (s *step) uses(row *inbox.Row) bool             { return s.targets.uses(row) }
func (s *step) follow(event deployment.Event) action { return s.targets.follow(event) }

func (s *step) update(msg tea.Msg) action {
	switch msg := msg.(type) {
	case offersMsg:
		if msg.step == s {
			return s.addOffers(msg)
		}
	case entryMsg:
		if msg.asker == s.single {
			return s.single.noteReread(msg)
		}
	case rereadDueMsg:
		return s.follow(deployment.Event{})
	}
	return nil
}

func (s *step) close() {
	s.rationale.settle()
	s.deployments.focusOn(nil)
}

func (s *step) press(pressed keymap.Action) action {
	switch {
	case pressed == keymap.Focus:
		s.reviewing = !s.reviewing
		return nil
	case pressed == keymap.Edit:
		return s.edit()
	case pressed == keymap.LikeIt:
		return s.nextScope()
	case s.reviewing:
		return s.targets.press(pressed)
	case pressed == keymap.Up || pressed == keymap.Down:
		return s.pressArrow(pressed)
	case pressed == keymap.Wider || pressed == keymap.Narrower:
		return s.pressSideways(pressed)
	case pressed == keymap.NextMatch || pressed == keymap.PreviousMatch:
		// In a batch these go to a flagged target, which takes the focus.
		_, s.reviewing = s.targets.(*batchTargets)
		return s.targets.press(pressed)
	case scrolls(pressed):
		return s.targets.main().press(pressed)
	case pressed == keymap.NewLine:
		return s.rationale.paste("\n")
	case pressed == keymap.Recall:
		return s.rationale.recall(s.deployments, s.batchLog)
	default:
		return passOn{}
	}
}

func (s *step) pressArrow(pressed keymap.Action) action {
	by, _ := distance(pressed, 1)
	if s.likeIt.on() {
		return s.lengthen(-by)
	}
	if s.offersModes() {
		s.pickMode(by)
		return nil
	}
	return s.pickChoice(by)
}

// findingsUnseen reports whether Enter would approve a finding that has not been on the screen.
func (s *step) findingsUnseen() bool { return s.verdict == client.Approve && !s.seen.whole }

// holdBack gives what Enter does in place of recording, or nil if it records.
func (s *step) holdBack() action {
	switch {
	case s.describe().Obstacle != "":
		return say(views.Warn, "Nothing was sent.")
	case !s.showsTerms:
		return say(views.Warn, "Nothing was sent: make the window larger, to read what you would agree to.")
	case s.lacksAnswer():
		return say(views.Warn, "Nothing was sent: pick a choice, or type an answer.")
	case s.verdict == client.Approve && time.Since(s.changedAt) < readingTime:
		return say(views.Warn, "Nothing was sent: this has just changed. Read it, then press Enter again.")
	case s.findingsUnseen():
		s.targets.main().top = s.seen.upTo
		return say(views.Warn, "Nothing was sent yet: here are more findings.")
	}
	return nil
}

func (s *step) confirm() action {
	s.rationale.settle()
	instead := s.holdBack()
	if instead != nil {
		return instead
	}
	s.findingsAtEnter = s.rowFindings()
	started, failures := s.submit()
	if len(started) == 0 {
		return failures
	}
	s.inbox.Advance()
	return sequence{closeScreen{s}, s.targets.sent(), s.rationale.recorded(), failures}
}

// submit hands each deployment its plan. failure says why the first one that was not taken was not.
func (s *step) submit() (started []batchKey, failure action) {
	// A batch whose failures have all been taken up again asks for nothing more.
	offering := s.batchLog.where(func(b sentBatch) bool { return s.batchLog.onShow(b) && b.offersRetry(s.inbox) })
	var sendsAt time.Time
	if wait, _ := s.wait(); wait > 0 {
		sendsAt = time.Now().Add(wait)
	}
	for _, share := range deployment.Shares(s.targets.planner(), s.deployments.live) {
		plan := share.Plan(s.answer())
		plan.SendsAt = sendsAt
		for i := range plan.Targets {
			plan.Targets[i].Mode = s.mode
			if s.likeIt.on() && plan.Targets[i].ID == s.single.row.ID {
				plan.Targets[i].Standing = s.likeIt.request()
			}
		}
		plan.Journalled = s.rationale.discarder(share.On)
		batchID, err := share.On.Submit(plan)
		if err == nil {
			started = append(started, batchKey{share.On, batchID})
		} else if failure == nil {
			failure = flash{s.deployments.about(share.On.Source, views.Bad.Of("Nothing was sent: "+err.Error()+"."))}
		}
	}
	s.batchLog.joinStep(s, started)
	for _, batch := range offering {
		if !batch.offersRetry(s.inbox) && !batch.Unsettled() {
			s.batchLog.dismissOne(batch)
		}
	}
	return started, failure
}
