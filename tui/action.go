package tui

import (
	"context"
	"time"

	"signoff/keymap"
	"signoff/views"
)

// action is a screen's answer: what the root should do next. nil means that nothing more is needed.
type action interface{ isAction() }

type (
	// passOn leaves a key to the root, for what it means on every screen.
	passOn struct{}
	// openScreen lays a screen over the others.
	openScreen  struct{ screen screen }
	closeScreen struct{ screen screen }
	showTab     struct{ tab keymap.Action }
	// showRow closes a page, if that is still in view, and shows its approval in the Inbox.
	showRow struct{ page *pageScreen }
	// flash shows a line until the next key.
	flash struct{ text views.Text }
	// copyText puts text on the terminal's clipboard.
	copyText struct{ text string }
	quit     struct{}
	// tellFollowers has the open screens look again at what they follow.
	tellFollowers struct{}
	// task is slow work. What it returns runs back on the loop.
	task func(context.Context) func() action
	// delayed runs on the loop after a wait.
	delayed struct {
		wait time.Duration
		then func() action
	}
	// sequence is several actions in order.
	sequence []action
)

func (passOn) isAction()        {}
func (openScreen) isAction()    {}
func (closeScreen) isAction()   {}
func (showTab) isAction()       {}
func (showRow) isAction()       {}
func (flash) isAction()         {}
func (copyText) isAction()      {}
func (quit) isAction()          {}
func (tellFollowers) isAction() {}
func (task) isAction()          {}
func (delayed) isAction()       {}
func (sequence) isAction()      {}

func say(style views.Style, text string) action { return flash{style.Of(text)} }

func passedOn(answer action) bool {
	_, passed := answer.(passOn)
	return passed
}

// fetch does work off the loop, and hands its result to then, back on it.
func fetch[T any](work func(context.Context) (T, error), then func(T, error) action) action {
	return task(func(ctx context.Context) func() action {
		result, err := work(ctx)
		return func() action { return then(result, err) }
	})
}
