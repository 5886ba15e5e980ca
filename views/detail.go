package views

import (
	"cmp"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/inbox"
)

// Setting is what every view of approvals needs.
type Setting struct {
	Viewer inbox.Viewer
	Names  inbox.Names
	Now    time.Time
}

// Subject is one approval with all that is known around it.
type Subject struct {
	Setting
	*inbox.Entry
	// Context is nil until it has been read.
	Context *inbox.Context
	// Prose holds rendered Markdown by its source. Text that it lacks is shown literally.
	Prose map[string]Text
	// Gone and Attempt are those of its row, if it has one.
	Gone    string
	Attempt inbox.Attempt
	// Exact shows JSON as it was sent, and prose as it was written.
	Exact bool
}

// Detail is the pane beside the list.
func Detail(s Subject) Layout {
	return layout(func(w *writer) {
		w.subject(s)
		w.context(s, false)
	})
}

// Brief is what is being approved and nothing around it.
func Brief(s Subject) Layout { return layout(func(w *writer) { w.subject(s) }) }

func (w *writer) subject(s Subject) {
	w.para(s.lead())
	w.para(dotted(Dim.Of(s.Names.Project(s.ProjectID)), Dim.Of(string(s.RequiredRole)), s.assignment()))
	w.para(s.standing())
	for _, warning := range s.warnings() {
		w.labelled(Bad.Of("▲"), 2, Bad.Of(warning))
	}
	if attempt := s.Attempt; attempt.Item != nil && !s.Status.Closed() && (attempt.Outcome != inbox.Recorded || attempt.RunTrouble) {
		w.para(attemptText(attempt, s.Now).And(Plain, " "+attempt.Note))
	} else if !s.Status.Closed() && s.Gone == "" && s.Viewer.Known {
		if why := s.Viewer.WhyNot(s.Approval, client.Approve); why != "" {
			w.para(Warn.Of(why))
		}
	}
	w.gap()

	if s.Text != "" {
		w.quote(Data.Of(s.Text), 0)
		w.gap()
	}
	if s.Kind == inbox.SessionGate {
		w.waitingMessage(s)
	}
	switch {
	case s.Details.Type == inbox.Absent && s.Kind == inbox.ToolCall:
		w.para(Warn.Of("The approval holds no arguments. They may have been erased."))
	case s.Exact:
		w.para(Data.Of(s.exactJSON()))
	case s.Details.Type == inbox.Object && len(s.Details.Items) == 0 && s.Kind == inbox.ToolCall:
		w.para(Dim.Of("No arguments."))
	case s.Details.Type != inbox.Absent && s.Kind != inbox.SessionGate:
		w.value(s.Details, 0, s.RepeatedKey)
	}
	if w.subjectEnd = len(w.lines); w.full() {
		return
	}
	if extra := inbox.ParseValue(string(s.Approval.Context)); len(extra.Items) > 0 {
		w.section("Context from the runtime")
		w.value(extra, 0, s.RepeatedKey)
	}
	if s.Decision != nil {
		w.decision(s)
	}
}

// exactJSON is a call's arguments as they were sent, or else the whole subject.
func (s Subject) exactJSON() string {
	if s.Kind == inbox.ToolCall && s.Details.Container() {
		return s.Details.Text
	}
	return string(s.SubjectRef)
}

func (s Subject) lead() Text {
	agent := Strong.Of(cmp.Or(s.Agent, "An agent"))
	wants := " wants"
	if s.Status.Closed() {
		wants = " wanted"
	}
	switch s.Kind {
	case inbox.ToolCall:
		return agent.And(Plain, wants+" to call ").And(Title, s.Tool)
	case inbox.SessionGate:
		return agent.And(Plain, wants+" to take ").And(Title, "another turn")
	case inbox.Promotion:
		return Title.Of("Promote").And(Plain, " a version of ").And(Strong, cmp.Or(s.Agent, "an agent"))
	case inbox.Fact:
		return agent.And(Plain, wants+" to ").And(Title, "remember this")
	case inbox.Question:
		return agent.And(Plain, " has ").And(Title, "a question")
	case inbox.Other:
	}
	return dotted(Title.Of(s.Heading), Dim.Of(s.SubjectKind))
}

func (s Subject) assignment() Text {
	if s.Status.Closed() {
		return nil
	}
	switch assignee := s.Viewer.Assignee(s.Approval); {
	case s.Viewer.Owns(s.Approval):
		return Accent.Of("assigned to you")
	case assignee == "Assigned":
		return Dim.Of("assigned")
	default:
		return Dim.Of("assigned to " + strings.ToLower(assignee))
	}
}

func (s Subject) standing() Text {
	switch {
	case s.Status.Closed():
		how := inbox.Capital(inbox.HowClosed(s.Approval, s.Viewer, s.Names))
		return dotted(statusStyle(s.Status).Of(how), Dim.Of(inbox.Span(s.Now.Sub(s.ClosedAt()))+" ago"))
	case s.Gone != "":
		return Warn.Of("No longer waiting: " + s.Gone)
	case inbox.Urgent(s.Approval, s.Now):
		return Warn.Of("▲ " + inbox.Deadline(s.Approval, s.Now))
	}
	return Dim.Of(inbox.Deadline(s.Approval, s.Now))
}

func statusStyle(status client.Status) Style {
	return cmp.Or(map[client.Status]Style{client.Approved: Good, client.Rejected: Bad, client.Escalated: Accent}[status], Warn)
}

func (s Subject) warnings() []string {
	var warnings []string
	if s.Hidden {
		warnings = append(warnings, "Holds hidden characters, spelled out below.")
	}
	if s.RepeatedKey {
		warnings = append(warnings, "Repeats a key. Programs differ on which value counts.")
	}
	return warnings
}

func (w *writer) waitingMessage(s Subject) {
	subject := s.Details
	if threshold := subject.Get("threshold"); threshold.Type != inbox.Absent {
		w.para(Plain.Of("It has taken " + subject.Get("turnCount").Text + " turns, and its limit is " + threshold.Text + "."))
		w.gap()
	}
	switch {
	case s.Context == nil:
		w.para(Dim.Of("Reading the message that waits…"))
	case s.Context.Waiting.Type == inbox.String:
		w.para(Dim.Of("The message that waits"))
		w.quote(Data.Of(s.Context.Waiting.Text), 0)
	case s.Context.Waiting.Type != inbox.Absent:
		w.para(Dim.Of("The input that waits"))
		w.value(s.Context.Waiting, 0, true)
	}
	w.gap()
}

const labelCells = 12

func (w *writer) field(label string, text Text) {
	if len(text) > 0 && text[0].Text != "" {
		w.labelled(Dim.Of(label), labelCells, text)
	}
}

func (s Setting) moment(at time.Time) Text {
	if at.IsZero() {
		return nil
	}
	return Plain.Of(at.In(s.Now.Location()).Format("2006-01-02 15:04:05 MST"))
}

func (w *writer) decision(s Subject) {
	d := s.Decision
	name := s.Names.Decider(d)
	if s.Viewer.Made(d) {
		name = cmp.Or(d.DeciderName, s.Viewer.Name) + " (you)"
	}
	w.section("Decision")
	w.field("by", dotted(Plain.Of(name), Dim.Of(string(d.ReviewerRole))))
	w.field("at", s.moment(d.DecidedAt))
	w.field("signed in", Plain.Of(d.SessionProvider))
	if d.Rationale != "" {
		w.quote(Data.Of(d.Rationale), 0)
	}
}
