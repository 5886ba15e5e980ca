package tui

import (
	"slices"

	"signoff/client"
	"signoff/internal/decide"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// minTargetsPane is the lines that are left for what is decided, however much the box has to say.
const minTargetsPane = 4

// targets is what a step decides: one approval, or a batch. They are fixed when the step opens.
type targets interface {
	holder
	follower
	// describe fills in the box's title, question, effect, obstacle and warnings.
	describe(*views.Box)
	// verb is what Enter does, for the footer.
	verb() string
	// plans gives one plan for each deployment, less the verdict and the rationale.
	plans() []placedPlan
	// sent follows the recording, with the batches that it started.
	sent([]batchKey) action

	// inView is the approval whose detail is shown, if any.
	inView(focused bool) subject
	// press takes the keys while the targets, and not the rationale, have the focus.
	press(keymap.Action) action
	reviewHints() []views.Hint
	// main is the reader in the pane above the box while the rationale has the focus.
	main() *reader
	// fit and draw are for that pane and, on a wide screen, the one to its left.
	fit(side, above views.Size, focused bool)
	draw(side, above views.Size, focused bool) (left, top body)
}

// placedPlan is a plan with the deployment that it goes to.
type placedPlan struct {
	decide.Plan
	on *deployment.Live
}

// step is where every decision is confirmed.
type step struct {
	*workspace
	verdict client.Verdict
	targets targets
	// rationale is there even if there is an obstacle: that may pass, and typing ahead is kept.
	rationale *rationale
	reviewing bool

	// box is as fit laid it out, and fieldTop the line in it on which the rationale starts.
	box      views.Pane
	fieldTop int
	hasField bool
}

func verdictOf(pressed keymap.Action) (client.Verdict, bool) {
	for _, decision := range views.Decisions {
		if decision.Action == pressed {
			return decision.Verdict, true
		}
	}
	return "", false
}

// batches reports whether a verdict can be given on several approvals at once.
func batches(verdict client.Verdict) bool {
	return verdict == client.Approve || verdict == client.Reject
}

// openStep opens a batch's step, or a single one where the selection comes to one approval and nothing else.
// sent is the rationale of an earlier try, if this is another.
func openStep(w *workspace, selection inbox.Selection, verdict client.Verdict, sent string) action {
	if len(selection.Rows) == 1 && len(selection.LeftOut) == 0 {
		return openSingleStep(w, selection.Rows[0], verdict)
	}
	text := batchRationale(w, selection.Rows, verdict, sent)
	targets := newBatchTargets(w, selection, verdict, text)
	return sequence{openScreen{&step{workspace: w, verdict: verdict, targets: targets, rationale: text}}, text.notice()}
}

func openSingleStep(w *workspace, row *inbox.Row, verdict client.Verdict) action {
	text := singleRationale(w, row, verdict)
	s := &step{workspace: w, verdict: verdict, targets: newSingleTarget(w, row, verdict), rationale: text}
	return sequence{openScreen{s}, text.notice(), s.follow(deployment.Event{})}
}

func (s *step) describe() views.Box {
	box := views.Box{Bar: views.VerdictStyle(s.verdict), Focused: !s.reviewing, Limit: decide.MaxRationale}
	s.targets.describe(&box)
	if s.rationale.warning != "" {
		box.Warnings = append(box.Warnings, s.rationale.warning)
	}
	return box
}

func (s *step) question() string { return s.describe().Question }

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
	return s.rationale.field
}

func (s *step) inView() subject                      { return s.targets.inView(s.reviewing) }
func (s *step) holds(row *inbox.Row) bool            { return s.targets.holds(row) }
func (s *step) follow(event deployment.Event) action { return s.targets.follow(event) }
func (s *step) close()                               { s.rationale.settle() }

func (s *step) press(pressed keymap.Action) action {
	switch {
	case pressed == keymap.Focus:
		s.reviewing = !s.reviewing
		return nil
	case s.reviewing:
		return s.targets.press(pressed)
	case scrolls(pressed):
		return s.targets.main().press(pressed)
	case pressed == keymap.NewLine:
		return s.rationale.paste("\n")
	case pressed == keymap.Recall:
		return s.rationale.recall(s.workspace)
	default:
		return passOn{}
	}
}

func (s *step) confirm() action {
	s.rationale.settle()
	if s.describe().Obstacle != "" {
		return say(views.Warn, "Nothing was sent.")
	}
	started, failures := s.submit()
	if len(started) == 0 {
		return failures
	}
	s.inbox.Advance()
	return sequence{closeScreen{s}, s.targets.sent(started), s.rationale.recorded(), failures}
}

// submit hands each deployment its plan. failure says why the first one that was not taken was not.
func (s *step) submit() (started []batchKey, failure action) {
	// A batch whose failures have all been taken up again asks for nothing more.
	offering := s.ledger.where(func(batch sentBatch) bool { return s.ledger.onShow(batch) && batch.offersRetry(s.inbox) })
	for _, plan := range s.targets.plans() {
		plan.Verdict = s.verdict
		plan.Rationale = s.rationale.text
		plan.Journalled = s.rationale.discarder(plan.on)
		batchID, err := plan.on.Submit(plan.Plan)
		if err == nil {
			started = append(started, batchKey{plan.on, batchID})
		} else if failure == nil {
			failure = flash{s.about(plan.on.Source, views.Bad.Of("Nothing was sent: "+err.Error()+"."))}
		}
	}
	s.ledger.joinStep(started)
	for _, batch := range offering {
		if !batch.offersRetry(s.inbox) && !batch.Unsettled() {
			s.ledger.dismissOne(batch)
		}
	}
	return started, failure
}

// banners leaves a low screen to what is decided, unless that cannot be trusted.
func (s *step) banners() []views.Text {
	if s.size.Height < lowScreen {
		return s.troubles()
	}
	return slices.Concat([]views.Text{s.headline()}, s.troubles(), s.limits())
}

// split gives the sizes of the pane to the left, which is zero on a narrow screen, and of the one above the box.
func (s *step) split(size views.Size) (side, above views.Size) {
	side, column, wide := size.Split()
	if !wide {
		side = views.Size{}
	}
	return side, views.Size{Width: column.Width, Height: column.Height - s.box.Height}
}

func (s *step) fit(size views.Size) {
	_, column, _ := size.Split()
	s.rationale.fit(column.Inner().Width-views.FieldIndent, size.Height/4)
	box := s.describe()
	box.Length = s.rationale.length()
	s.hasField = box.Obstacle == "" || box.Length > 0
	if s.hasField {
		box.Field = s.rationale.lines()
	}
	box.Roomy = s.size.Height >= lowScreen
	s.box, s.fieldTop = s.theme.Box(box, views.Size{Width: column.Width, Height: column.Height - minTargetsPane})
	side, above := s.split(size)
	s.targets.fit(side, above, s.reviewing)
}

func (s *step) draw(size views.Size) body {
	side, above := s.split(size)
	left, top := s.targets.draw(side, above, s.reviewing)
	drawn := body{columns: []views.Column{{*top.first(), s.box}}}
	if s.hasField && !s.reviewing {
		drawn.cursor = s.rationale.cursor(side.Width+2+views.FieldIndent, above.Height+1+s.fieldTop)
	}
	if side.Width == 0 {
		return drawn
	}
	return left.beside(drawn)
}

// warnOfOverflow says in a pane's border that what is decided goes on below it.
func warnOfOverflow(pane *views.Pane, what string) {
	scroll := keymap.Of(keymap.Step, keymap.ScrollDown).Keys[0]
	pane.Note = views.Warn.Of("▲ " + what + " runs past the screen: " + scroll + " shows the rest")
}

func (s *step) footer() (views.Text, []views.Hint) {
	leave := views.Hint{Action: keymap.Back, Label: "leave"}
	if s.reviewing {
		return nil, slices.Concat(views.Hints(keymap.Focus), s.targets.reviewHints(), []views.Hint{leave})
	}
	if s.describe().Obstacle != "" {
		return nil, []views.Hint{leave}
	}
	newLine := views.Hint{Action: keymap.NewLine}
	if s.shiftEnter && keymap.Lookup(keymap.Step, "shift+enter") == keymap.NewLine {
		newLine.Key = "shift+enter"
	}
	confirm := views.Hint{Action: keymap.Confirm, Label: s.targets.verb()}
	hints := slices.Concat([]views.Hint{confirm, leave}, s.callHints(s.targets.main(), true))
	return nil, append(hints, views.Hint{Action: keymap.Focus}, newLine, views.Hint{Action: keymap.Recall})
}
