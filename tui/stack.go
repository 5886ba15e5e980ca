package tui

import (
	"slices"

	"signoff/internal/inbox"
	"signoff/keymap"
)

func (a *app) top() screen {
	if len(a.stack) > 0 {
		return a.stack[len(a.stack)-1]
	}
	return a.tabs[a.tab]
}

func (a *app) inboxTab() *inboxScreen { return a.tabs[keymap.ShowInbox].(*inboxScreen) }

// field is the one with the focus, or nil.
func (a *app) field() *field {
	if owner, owns := a.top().(fieldOwner); owns {
		return owner.field()
	}
	return nil
}

func (a *app) inView() shownApproval {
	if view, shows := a.top().(approvalView); shows {
		return view.inView()
	}
	return shownApproval{}
}

func (a *app) upNext() shownApproval {
	if lister, lists := a.top().(lister); lists {
		return lister.upNext()
	}
	return shownApproval{}
}

// uses reports whether any screen is open on the row.
func (a *app) uses(row *inbox.Row) bool {
	return slices.ContainsFunc(a.stack, func(s screen) bool {
		user, uses := s.(rowUser)
		return uses && user.uses(row)
	})
}

func (a *app) stepIsOpen() bool {
	return slices.ContainsFunc(a.stack, func(s screen) bool {
		_, isStep := s.(*step)
		return isStep
	})
}

func (a *app) close(s screen) {
	at := slices.Index(a.stack, s)
	if at < 0 {
		return
	}
	a.stack = slices.Delete(a.stack, at, at+1)
	if closer, closes := s.(closer); closes {
		closer.close()
	}
}

func (a *app) closeDownTo(depth int) {
	for len(a.stack) > depth {
		a.close(a.top())
	}
}

func (a *app) reloadTop() {
	if reloader, reloads := a.top().(reloader); reloads {
		a.do(reloader.reload())
	}
}

func (a *app) showRow(page *pageScreen) {
	if a.top() != screen(page) {
		return
	}
	a.close(page)
	a.inboxTab().reveal(page.key)
}
