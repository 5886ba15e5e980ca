package tui

import (
	"time"

	"signoff/internal/console"
	"signoff/views"
)

const (
	// repeatGap is how long after one Enter the next is taken for a double tap, or for a held key's first repeat.
	repeatGap = 700 * time.Millisecond
	// repeatQuiet is longer than the time between two repeats of a held key, however late the first one comes.
	repeatQuiet = 250 * time.Millisecond
)

// enterGuard lets an Enter count only if a person pressed it once, on its own, for what is on the screen.
type enterGuard struct {
	// inputs numbers the keys and pastes. held is the number of the Enter that waits for its silence, or 0.
	inputs, held int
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
	if g.held != 0 && isEnter && a.terminal.Arrival().OneKey {
		a.ignoreRepeat()
	} else if g.held != 0 {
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

// guardEnter holds an Enter back until the silence after it has passed.
func (a *app) guardEnter(target confirmer) {
	g, arrival := &a.enter, a.terminal.Arrival()
	followsEnter := !g.previousAt.IsZero()
	switch {
	case !a.visible || a.size.TooSmall():
		a.do(say(views.Warn, "Enter does not count while its step is out of sight."))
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
	this := g.inputs
	g.held = this
	a.loop.After(silence, func() {
		if g.held == this {
			a.releaseEnter(target, arrival)
		}
	})
}

func (a *app) releaseEnter(target confirmer, arrival console.Arrival) {
	if a.terminal.Arrival().Reads != arrival.Reads || a.terminal.Unread() {
		a.ignoreEnter()
		return
	}
	a.enter.held = 0
	// Nothing is confirmed that is not on the screen.
	top, _ := a.top().(confirmer)
	if top == target && !a.size.TooSmall() {
		a.status.flash = nil
		a.do(target.confirm())
	}
}

// ignoreEnter says so, because a slow link merges a person's keys too. In a field it was a pasted line end.
func (a *app) ignoreEnter() {
	a.enter.held = 0
	a.enter.ignored = true
	if field := a.field(); field != nil {
		a.do(field.typeSoon("\n"))
	}
	a.do(say(views.Warn, "Enter came along with other input, so it did not count. Press it again on its own."))
}

func (a *app) ignoreRepeat() {
	a.enter.held = 0
	a.do(say(views.Warn, "Enter was held or pressed twice, so it did not count. Read this, then press it once."))
}
