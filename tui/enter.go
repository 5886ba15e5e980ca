package tui

import (
	"time"

	"signoff/internal/console"
	"signoff/views"
)

const (
	// repeatGap is how long after one Enter the next is taken for a double tap, or for a key's first repeat.
	repeatGap = 700 * time.Millisecond
	// repeatQuiet is longer than the time between two repeats of a key, however late the first one comes.
	repeatQuiet = 250 * time.Millisecond
)

// enterGuard lets an Enter count only if a person pressed it once, on its own, for what is on the screen.
type enterGuard struct {
	// inputs numbers the keys and pastes. waiting is the number of the Enter that waits for its silence, or 0.
	inputs, waiting int
	// handledAt is when the latest input had been handled. Input that queued up behind it comes right then.
	handledAt time.Time
	unhandled bool
	ignored   bool
	// latestAt is when the latest input came if it was an Enter, and previousAt the same for the one before it.
	latestAt, previousAt time.Time
}

func (g *enterGuard) handled() {
	if g.unhandled {
		g.handledAt = time.Now()
		g.unhandled = false
	}
}

// noteInput reports whether the input before this one was an Enter that did not count.
func (a *app) noteInput(isEnter bool) (afterIgnoredEnter bool) {
	g := &a.enter
	if g.waiting != 0 && isEnter && a.terminal.Arrival().OneKey {
		a.ignoreRepeat()
	} else if g.waiting != 0 {
		a.ignoreEnter()
	}
	afterIgnoredEnter = g.ignored && time.Since(g.handledAt) < console.Quiet
	g.inputs++
	g.unhandled = true
	g.ignored = false
	g.previousAt, g.latestAt = g.latestAt, time.Time{}
	if isEnter {
		g.latestAt = time.Now()
	}
	return afterIgnoredEnter
}

// enterSilenceMsg says that the silence after an Enter has passed.
type enterSilenceMsg struct {
	input   int
	arrival console.Arrival
	target  confirmer
}

// guardEnter delays an Enter until the silence after it has passed.
func (a *app) guardEnter(target confirmer) {
	g, arrival := &a.enter, a.terminal.Arrival()
	followsEnter := !g.previousAt.IsZero()
	switch {
	case !a.visible || a.display.size.TooSmall():
		a.do(say(views.Warn, "Enter does not count while its step is not on the screen."))
		return
	case followsEnter && arrival.OneKey && time.Since(g.previousAt) < repeatGap:
		a.ignoreRepeat()
		return
	case !arrival.Alone || time.Since(g.handledAt) < console.Quiet:
		a.ignoreEnter()
		return
	}
	silence := console.Quiet
	if followsEnter {
		silence = repeatQuiet
	}
	g.waiting = g.inputs
	a.do(after(silence, enterSilenceMsg{g.inputs, arrival, target}))
}

func (a *app) releaseEnter(enter enterSilenceMsg) {
	if a.enter.waiting != enter.input {
		return
	}
	if a.terminal.Arrival().Reads != enter.arrival.Reads || a.terminal.Unread() {
		a.ignoreEnter()
		return
	}
	a.enter.waiting = 0
	// Nothing is confirmed that is not on the screen.
	top, _ := a.top().(confirmer)
	if top == enter.target && !a.display.size.TooSmall() {
		a.status.flash = nil
		a.do(enter.target.confirm())
	}
}

// ignoreEnter says so, because a slow link merges a person's keys too. In a field it was a pasted line end.
func (a *app) ignoreEnter() {
	a.enter.waiting = 0
	a.enter.ignored = true
	if field := a.field(); field != nil {
		a.do(field.typeSoon("\n"))
	}
	a.do(say(views.Warn, "Enter came along with other input, so it did not count. Press it again on its own."))
}

func (a *app) ignoreRepeat() {
	a.enter.waiting = 0
	a.do(say(views.Warn, "Enter repeated or was pressed twice, so it did not count. Read this, then press it once."))
}
