// Package keymap is the one table of actions. Dispatch, the footer, the ? screen and docs/keys.md all read it.
package keymap

import "slices"

// Scope is a set of places in which a key applies.
type Scope uint16

// The places. No key that types a character applies in Step, Search or Picker, where a field has the focus.
const (
	Inbox Scope = 1 << iota
	History
	Reviewers
	Page
	Outcomes
	Help
	// Step is a decision's rationale, and Review the targets or arguments above it.
	Step
	Review
	Search
	Picker
	Prompt

	lists    = Inbox | History
	subjects = lists | Page
	browsing = subjects | Reviewers | Outcomes | Help
	moving   = browsing | Review
	anywhere = moving | Step | Search | Picker | Prompt
)

// Action is something that a key does.
type Action uint8

// The actions. None is what an unbound key does.
const (
	None Action = iota
	Down
	Up
	PageDown
	PageUp
	Top
	Bottom
	ScrollDown
	ScrollUp
	Focus
	Approve
	Reject
	SendOn
	Withdraw
	Choose
	ChooseAll
	ChooseAlike
	Confirm
	NewLine
	Recall
	ShowOutcomes
	Stop
	Retry
	Open
	OpenRun
	OpenEarlier
	OpenLater
	Exact
	CopyLink
	SaveBundle
	Find
	NextMatch
	PreviousMatch
	Filter
	Sort
	ReadOn
	Everyone
	AddReviewer
	ChangeRole
	RemoveReviewer
	ShowInbox
	ShowHistory
	ShowReviewers
	Refresh
	Bell
	ShowKeys
	Back
	Quit
	Suspend
	Interrupt
)

// Binding ties keys to an action in some places.
type Binding struct {
	Action Action
	// Keys are named as Bubble Tea names them. The first is the one that hints show.
	Keys  []string
	Where Scope
	// Hint is a word or two for the footer, and Label the whole story.
	Hint, Label string
}

// Group is bindings under a heading.
type Group struct {
	Title    string
	Bindings []Binding
}

func keys(names ...string) []string { return names }

// Groups is the table.
var Groups = []Group{
	{"Decide", []Binding{
		{Approve, keys("a"), Inbox | Page, "approve", "Approve the chosen, else this one"},
		{Reject, keys("r"), Inbox | Page, "reject", "Reject the chosen, else this one"},
		{SendOn, keys("e"), Inbox | Page, "send on", "Send this one on to the next tier"},
		{Withdraw, keys("w"), Inbox | Page, "withdraw", "Withdraw this one"},
		{Choose, keys("x"), Inbox, "choose", "Choose this one for a batch"},
		{ChooseAll, keys("X"), Inbox, "choose all", "Choose all that are shown"},
		{ChooseAlike, keys("*"), Inbox, "choose alike", "Choose all of this tool and agent"},
	}},
	{"Move", []Binding{
		{Down, keys("j", "down"), moving | Prompt, "down", "Down"},
		{Up, keys("k", "up"), moving | Prompt, "up", "Up"},
		{PageDown, keys("pgdown", "ctrl+f"), moving, "page down", "A page down"},
		{PageUp, keys("pgup", "ctrl+b"), moving, "page up", "A page up"},
		{Top, keys("g", "home"), moving, "top", "To the start"},
		{Bottom, keys("G", "end"), moving, "end", "To the end"},
		{Focus, keys("tab", "enter"), lists, "detail", "Focus the list or the detail"},
		{ScrollDown, keys("ctrl+d"), moving, "scroll", "Scroll the detail down"},
		{ScrollUp, keys("ctrl+u"), moving, "scroll", "Scroll the detail up"},
	}},
	{"In a step", []Binding{
		{Confirm, keys("enter"), Step | Prompt, "record", "Record it"},
		{NewLine, keys("ctrl+j", "alt+enter", "shift+enter"), Step, "new line", "Add a line"},
		{Focus, keys("tab"), Step, "review", "Go to the targets or arguments"},
		{Focus, keys("tab"), Review, "rationale", "Go back to the rationale"},
		{ScrollDown, keys("pgdown"), Step, "scroll", "Scroll what is decided down"},
		{ScrollUp, keys("pgup"), Step, "scroll", "Scroll what is decided up"},
		{Choose, keys("x"), Review, "drop", "Drop a target, or take it back"},
		{Recall, keys("ctrl+r"), Step, "recall", "Bring back an earlier rationale"},
	}},
	{"Outcomes", []Binding{
		{ShowOutcomes, keys("l"), subjects | Reviewers, "outcomes", "Show the latest outcomes"},
		{Stop, keys("s"), Inbox | Outcomes, "stop", "Stop a batch after this one"},
		{Retry, keys("t"), Inbox | Outcomes, "try again", "Try again what failed"},
	}},
	{"Look closer", []Binding{
		{Open, keys("o"), lists | Outcomes | Review, "open", "Open its own page"},
		{OpenRun, keys("u"), subjects | Outcomes, "run", "Open its run, then that run's parent"},
		{OpenEarlier, keys("["), subjects, "sent on from", "Open the one it was sent on from"},
		{OpenLater, keys("]"), subjects | Outcomes, "sent on to", "Open the one it was sent on to"},
		{Exact, keys("v"), subjects | Review, "exact", "Show exact JSON and literal text"},
		{CopyLink, keys("y"), subjects, "link", "Copy its link, and show it"},
		{SaveBundle, keys("B"), History | Page, "audit bundle", "Save its signed audit bundle"},
	}},
	{"Find", []Binding{
		{Find, keys("/"), subjects, "search", "Search the list, or the focused text"},
		{NextMatch, keys("n"), subjects, "next match", "Next match in the text"},
		{PreviousMatch, keys("N"), subjects, "previous match", "Previous match in the text"},
		{Filter, keys("f"), lists, "filter", "Filter by project, tier or assignee"},
		{Sort, keys("S"), Inbox, "sort", "Sort by waiting time or by deadline"},
		{ReadOn, keys("m"), lists, "read on", "Read more of a list that is cut"},
		{Everyone, keys("E"), History, "everyone's", "History: yours or everyone's"},
		{Confirm, keys("enter"), Search | Picker, "keep", "Keep a search, or pick from a menu"},
		{Down, keys("down", "ctrl+n", "tab"), Search | Picker, "down", "Down, while typing"},
		{Up, keys("up", "ctrl+p", "shift+tab"), Search | Picker, "up", "Up, while typing"},
	}},
	{"Reviewers", []Binding{
		{AddReviewer, keys("a"), Reviewers, "add", "Add a reviewer"},
		{ChangeRole, keys("c"), Reviewers, "change role", "Change this one's role"},
		{RemoveReviewer, keys("d"), Reviewers, "remove", "Remove this one"},
	}},
	{"Everywhere", []Binding{
		{ShowInbox, keys("1"), browsing, "Inbox", "Inbox"},
		{ShowHistory, keys("2"), browsing, "History", "History"},
		{ShowReviewers, keys("3"), browsing, "Reviewers", "Reviewers"},
		{Refresh, keys("R"), browsing, "read again", "Read again now"},
		{Bell, keys("b"), browsing, "bell", "Turn notifications off or on"},
		{ShowKeys, keys("?"), browsing, "all keys", "Show these keys"},
		{Back, keys("esc"), anywhere, "back", "Go back, or clear; drafts are kept"},
		{Quit, keys("q"), browsing, "quit", "Quit"},
		{Suspend, keys("ctrl+z"), anywhere, "suspend", "Suspend to the shell"},
		{Interrupt, keys("ctrl+c"), anywhere, "quit", "Quit at once, sending nothing more"},
	}},
}

// Lookup gives what a key does in a place.
func Lookup(where Scope, key string) Action {
	return find(func(b Binding) bool { return b.Where&where != 0 && slices.Contains(b.Keys, key) }).Action
}

// Of gives an action's binding in a place, or the zero Binding if it has none there.
func Of(where Scope, action Action) Binding {
	return find(func(b Binding) bool { return b.Where&where != 0 && b.Action == action })
}

// Key is the key to name for an action in a sentence.
func Key(action Action) string { return Of(anywhere, action).Keys[0] }

func find(match func(Binding) bool) Binding {
	for _, group := range Groups {
		if at := slices.IndexFunc(group.Bindings, match); at >= 0 {
			return group.Bindings[at]
		}
	}
	return Binding{}
}
