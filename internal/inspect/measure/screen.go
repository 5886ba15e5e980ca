package main

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/views"
)

// screen is one place in which the detail is read. around is the lines that the Inbox and a step's box take there.
type screen struct {
	name   string
	size   views.Size
	around int
	inStep bool
}

var screens = []screen{
	{"80x24 step", views.Size{Width: 80, Height: 24}, 7, true},
	{"80x24 detail", views.Size{Width: 80, Height: 24}, 4, false},
	{"120x40 step", views.Size{Width: 120, Height: 40}, 10, true},
	{"120x40 detail", views.Size{Width: 120, Height: 40}, 4, false},
}

// stateOf is a recorded call as an approval whose context has been read.
func (r run) stateOf(call recordedCall) views.ApprovalState {
	subject, _ := json.Marshal(struct { // the arguments were read as JSON
		Agent     string          `json:"agentId"`
		Tool      string          `json:"toolId"`
		CallID    string          `json:"callId"`
		Arguments json.RawMessage `json:"arguments"`
	}{"agent", call.Tool, call.CallID, call.Arguments})
	entry := approval.NewEntry(&client.Approval{
		Status: client.Pending, RequiredRole: client.Standard, ProjectID: "project",
		SubjectKind: client.KindToolCall, SubjectRef: subject,
	})
	var context approval.Context
	context.ReadConversation(entry, r.Messages[:call.At+1])
	return views.ApprovalState{Viewpoint: views.Viewpoint{Now: time.Unix(0, 0)}, Entry: entry, Context: &context}
}

// firstScreen is what a pane shows before it is scrolled.
type firstScreen struct {
	lines []string
	// request is the lines up to the end of the call, and wholeCall is true if that is on the screen.
	request   []string
	wholeCall bool
}

func (s screen) show(state views.ApprovalState) firstScreen {
	_, pane, _ := views.Size{Width: s.size.Width, Height: s.size.Height - s.around}.Split()
	inner := pane.Inner()
	state.InStep = s.inStep
	doc := views.Detail(state)(new(views.Theme).InPane(inner.Height), inner.Width, 2*inner.Height)
	shown := firstScreen{wholeCall: doc.RequestEnd <= inner.Height}
	for _, line := range doc.InView(0, inner.Height) {
		shown.lines = append(shown.lines, line.String())
	}
	shown.request = shown.lines[:min(doc.RequestEnd, len(shown.lines))]
	return shown
}

// hasWords reports whether the first words of a text are on the screen, after the label of a user's message.
func (s firstScreen) hasWords(text string) bool {
	const opening = 20
	start := []rune("user " + strings.Join(strings.Fields(text), " "))
	shown := strings.Join(strings.Fields(strings.Join(s.request, " ")), " ")
	return text != "" && strings.Contains(shown, string(start[:min(len(start), len("user ")+opening)]))
}

// describes reports whether one of some facts stands in an aside on an id's line, or on the lines of asides below it.
func (s firstScreen) describes(id string, facts inspect.Facts) bool {
	follows := false
	for _, line := range s.request {
		literal, aside, _ := strings.Cut(line, "┊")
		follows = strings.Contains(literal, id) || follows && strings.TrimSpace(literal) == ""
		if follows && slices.ContainsFunc(facts, func(fact inspect.Fact) bool { return strings.Contains(aside, fact.Text) }) {
			return true
		}
	}
	return false
}

// showsChange reports whether all of a change is on the screen: each old value, and each item that comes or goes.
func (s firstScreen) showsChange(change inspect.Meaning) bool {
	text := strings.Join(s.request, "\n")
	all := true
	change.Walk(func(_ string, meaning *inspect.Meaning) {
		if old := meaning.Old; old.Type != jsonvalue.Absent {
			unquoted := strings.ReplaceAll(text, `"`, "")
			hasArrow := strings.Contains(unquoted, old.Text+" → "+meaning.Value.Text)
			all = all && (hasArrow || strings.Contains(unquoted, "┊ was "+old.Text))
		}
		for _, dropped := range meaning.Dropped {
			all = all && len(dropped) > 0 && strings.Contains(text, "not in the new list: "+inspect.Facts{dropped[0]}.String())
		}
		if meaning.Effect == inspect.Inserted {
			first, _ := meaning.Value.List(1)
			all = all && s.describes(append(first, meaning.Value)[0].Text, inspect.Facts{{Text: "new"}})
		}
	})
	return all
}
