package tui

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"signoff/internal/console"
	"signoff/keymap"
	"signoff/views"
)

func (a *app) paste(text string) {
	a.noteInput(false)
	field := a.field()
	if field == nil {
		return
	}
	a.runOn.end()
	a.do(field.paste(text))
}

// press routes a key: past the guards against slips, then to the field or the screen on top.
func (a *app) press(key tea.KeyPressMsg) {
	afterIgnoredEnter := a.noteInput(key.Code == tea.KeyEnter)
	pressed := keymap.Lookup(a.top().scope(), key.String())
	ranOn := a.catchRunOn(key, pressed)
	if ranOn {
		return
	}
	if opened, inStep := a.top().(*step); inStep && key.Text != "" {
		opened.noteTyping()
	}
	pasted := a.takeAsPasted(key, pressed, afterIgnoredEnter)
	if pasted {
		return
	}
	// An Enter that is delayed leaves the notice up. A line of findings in its place would count as seen.
	_, confirms := a.top().(confirmer)
	delayed := confirms && pressed == keymap.Confirm
	if !afterIgnoredEnter && !delayed {
		a.status.flash = nil
	}
	a.dispatch(key, pressed)
}

// takeAsPasted reports whether the key belongs to a paste that the terminal did not bracket.
// Such a paste keeps its tabs, and each of its line ends counts once.
func (a *app) takeAsPasted(key tea.KeyPressMsg, pressed keymap.Action, afterIgnoredEnter bool) bool {
	field := a.field()
	if field == nil || a.terminal.Arrival().Alone {
		return false
	}
	switch {
	case key.Code == tea.KeyTab && !field.oneLine:
		a.do(field.typeSoon("\t"))
	case pressed == keymap.NewLine && afterIgnoredEnter:
	case pressed == keymap.None && key.Text != "":
		a.do(field.typeSoon(key.Text))
	default:
		return false
	}
	return true
}

func (a *app) dispatch(key tea.KeyPressMsg, pressed keymap.Action) {
	top, field := a.top(), a.field()
	if field != nil {
		a.do(field.settle())
	}
	confirmer, confirms := top.(confirmer)
	switch {
	case pressed == keymap.None && field != nil:
		a.do(field.send(key))
	case pressed == keymap.None:
		a.do(explainUnbound(key, top.scope()))
	case leavesStep(pressed) && a.stepIsOpen():
		a.do(say(views.Warn, "A step is still open: "+keymap.Key(keymap.Back)+" goes back to it."))
	case pressed == keymap.Confirm && confirms:
		a.guardEnter(confirmer)
	default:
		answer := top.press(pressed)
		// In a step, an arrow that picks nothing moves the text's cursor.
		movesCursor := field != nil &&
			slices.Contains([]keymap.Action{keymap.Up, keymap.Down, keymap.Wider, keymap.Narrower}, pressed)
		if passedOn(answer) && movesCursor {
			answer = field.send(key)
		} else if passedOn(answer) {
			answer = a.pressAnywhere(pressed)
		}
		a.do(answer)
	}
}

func explainUnbound(key tea.KeyPressMsg, scope keymap.Scope) action {
	otherScript := func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) }
	switch {
	case key.Code == tea.KeyEnter && scope == keymap.Review:
		back := keymap.Of(keymap.Review, keymap.Focus).Keys[0]
		return say(views.Dim, "Enter records from the rationale: "+back+" goes back to it.")
	case strings.ContainsFunc(key.Text, otherScript):
		return say(views.Warn, key.Text+" does nothing here. The keys are Latin letters: switch your keyboard layout.")
	}
	return nil
}

// leavesStep reports whether a key, on a page that lies over a step, would start something else.
// Otherwise a rationale that is typed without the focus, such as "not allowed", could approve.
func leavesStep(pressed keymap.Action) bool {
	_, decides := verdictOf(pressed)
	return decides || slices.Contains([]keymap.Action{
		keymap.ShowInbox, keymap.ShowHistory, keymap.ShowReviewers, keymap.ShowStanding, keymap.ShowAgents,
		keymap.GoToPane, keymap.Always, keymap.ShowOutcomes, keymap.TakeBack, keymap.Quit, keymap.SaveBundle,
	}, pressed)
}

// pressAnywhere does what a key means on every screen.
func (a *app) pressAnywhere(pressed keymap.Action) action {
	switch pressed {
	case keymap.ShowInbox, keymap.ShowHistory, keymap.ShowReviewers, keymap.ShowStanding, keymap.ShowAgents:
		return showTab{pressed}
	case keymap.ShowKeys:
		return openScreen{newHelpScreen(a.display, a.deployments, a.top().scope())}
	case keymap.ShowOutcomes:
		return openScreen{newOutcomesScreen(a.display, a.deployments, a.inbox, a.batchLog)}
	case keymap.Stop:
		return a.batchLog.stop(a.batchLog.batches)
	case keymap.TakeBack:
		return takeBack{}
	case keymap.Retry:
		return openRetry{a.batchLog.batches}
	case keymap.Refresh:
		a.readAgain()
	case keymap.Bell:
		return a.notifier.toggle()
	case keymap.Back:
		return a.back()
	case keymap.Quit:
		return askToQuit(a.display.theme, a.batchLog, a.inbox)
	case keymap.Suspend:
		return a.suspend()
	case keymap.Interrupt:
		return quit{}
	default:
		return a.pressOnApproval(a.inView(), pressed)
	}
	return nil
}

// back closes the screen on top. In the Inbox it clears the notices, and once those are gone, the filters.
func (a *app) back() action {
	if len(a.stack) > 0 {
		return closeScreen{a.top()}
	}
	hadNews := a.status.clear()
	hadOutcomes := a.batchLog.dismiss()
	if !hadNews && !hadOutcomes {
		return a.inboxTab().filter(clearedFilter(a.inbox.Filter()))
	}
	return nil
}

func (a *app) readAgain() {
	a.details.forget()
	for _, d := range a.deployments.live {
		d.ReadAgain()
	}
	a.reloadTop()
}

func (a *app) suspend() action {
	// Ctrl+Z is undo in many programs, and the approval would leave whenever the shell resumed signoff.
	if len(a.batchLog.waiting()) > 0 {
		return say(views.Warn, "Not suspended, as an approval is about to be sent.")
	}
	if !console.UnderJobControl() {
		return say(views.Dim, "There is no shell to suspend to.")
	}
	a.terminal.Restore()
	return command(tea.Suspend)
}
