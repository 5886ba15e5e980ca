// Package keymap is the one table of actions. Dispatch, the footer, the ? screen and docs/keys.md all read it.
package keymap

import "slices"

// Scope is a set of places in which a key applies.
type Scope uint16

// The places.
const (
	Inbox Scope = 1 << iota
	History
	Reviewers
	Standing
	Agents
	Page
	Outcomes
	Help
	// Step is a decision's rationale, and Review the targets or arguments above it.
	Step
	Review
	// RunOn takes the typing that goes on after a rationale was sent.
	RunOn
	// Editor changes a call's arguments.
	Editor
	Search
	Picker
	Prompt

	// Typing is where a field has the focus. No key that types a character applies there.
	Typing = Step | RunOn | Editor | Search | Picker

	lists     = Inbox | History
	approvals = lists | Page
	browsing  = approvals | Reviewers | Standing | Agents | Outcomes | Help
	moving    = browsing | Review
	anywhere  = moving | Typing | Prompt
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
	NextApproval
	PreviousApproval
	Focus
	Approve
	Reject
	SendOn
	Withdraw
	Take
	Choose
	ChooseAll
	ChooseAlike
	Confirm
	NewLine
	Recall
	Edit
	Always
	LikeIt
	Wider
	Narrower
	ShowOutcomes
	TakeBack
	Stop
	Retry
	Open
	OpenRun
	OpenEarlier
	OpenLater
	Exact
	ShowSources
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
	Revoke
	ShowInbox
	ShowHistory
	ShowReviewers
	ShowStanding
	ShowAgents
	Narrow
	GoToPane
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
	// Name is what the config file calls it. One without a name cannot be changed.
	Name   string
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
