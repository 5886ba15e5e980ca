package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/keymap"
	"signoff/views"
)

// action is a screen's answer: what the root should do next. nil means that nothing more is needed.
// It is carried out before the next key is read, so no key can reach a screen that has already answered for good.
type action interface{ isAction() }

type (
	// passOn leaves a key to the root, for what it means on every screen.
	passOn struct{}
	// openScreen lays a screen over the others. open.go has the actions for the screens that the root builds.
	openScreen  struct{ screen screen }
	closeScreen struct{ screen screen }
	showTab     struct{ tab keymap.Action }
	// showRow closes a page, if that is still in view, and shows its approval in the Inbox.
	showRow struct{ page *pageScreen }
	// narrowInbox shows the Inbox with a search in force.
	narrowInbox struct{ search string }
	// flash shows a line until the next key. A command may return one as its message.
	flash struct{ text views.Text }
	// copyText puts text on the terminal's clipboard.
	copyText struct{ text string }
	quit     struct{}
	// command is slow work for Bubble Tea to run. The root and every open screen get the message that it returns.
	command tea.Cmd
	// sequence is several actions in order.
	sequence []action
)

func (passOn) isAction()      {}
func (openScreen) isAction()  {}
func (closeScreen) isAction() {}
func (showTab) isAction()     {}
func (showRow) isAction()     {}
func (narrowInbox) isAction() {}
func (flash) isAction()       {}
func (copyText) isAction()    {}
func (quit) isAction()        {}
func (command) isAction()     {}
func (sequence) isAction()    {}

func say(style views.Style, text string) action { return flash{style.Of(text)} }

func passedOn(answer action) bool {
	_, passed := answer.(passOn)
	return passed
}

// after gives a message once the time has passed.
func after(wait time.Duration, msg tea.Msg) action {
	return command(tea.Tick(wait, func(time.Time) tea.Msg { return msg }))
}
