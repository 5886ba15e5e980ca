package tui

import (
	"fmt"
	"slices"

	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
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

// turnPage replaces the page in view with that of the next approval in the list beneath it, or of the previous one.
func (a *app) turnPage(pressed keymap.Action) action {
	page, isPage := a.top().(*pageScreen)
	beneath, isList := a.tabs[a.tab].(interface{ browsing() *browser })
	if !isPage || !isList || len(a.stack) > 1 {
		return say(views.Dim, "Only an approval that was opened from the Inbox or History has a next and a previous.")
	}
	list := beneath.browsing().list
	listed := slices.Contains(list.Shown(), list.Row(page.key))
	if listed {
		list.Select(page.key)
	}
	var answer action
	// Once the page's approval has left the list, the cursor is on the next one already.
	if listed || pressed == keymap.PreviousApproval || list.Current() == nil {
		answer = a.tabs[a.tab].press(pressed)
	}
	next := list.Current()
	if next == nil || next.Key() == page.key {
		return answer
	}
	return sequence{closeScreen{page}, openPage{key: next.Key(), known: next.Entry}}
}

func (a *app) narrowInbox(search string) action {
	filter := a.inbox.Filter()
	filter.Search = search
	hint := fmt.Sprintf("Only this agent's approvals. %s shows all, and %s goes back to the agents.",
		keymap.Key(keymap.Back), keymap.Key(keymap.ShowAgents))
	a.inboxTab().onDetail = false
	return sequence{showTab{keymap.ShowInbox}, a.inboxTab().filter(filter), say(views.Dim, hint)}
}
