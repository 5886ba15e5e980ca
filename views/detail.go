package views

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inspect"
	"signoff/internal/journal"
	"signoff/internal/jsonvalue"
	"signoff/internal/wording"
)

// Viewpoint is who is looking, what things are called, and when, by the runtime's clock.
type Viewpoint struct {
	Viewer approval.Viewer
	Names  approval.Names
	Now    time.Time
}

// ApprovalState is one approval with all that is known around it.
type ApprovalState struct {
	Viewpoint
	*approval.Entry
	// Context is nil until it has been read.
	Context *approval.Context
	// HandOver is nil unless the list has read it. The context may hold it too.
	HandOver *approval.HandOver
	// Prose holds rendered Markdown by its source. Text that it lacks is shown literally.
	Prose map[string]Text
	// Departure, HowGone and Attempt are those of its row, if it has one.
	Departure approval.Departure
	HowGone   string
	Attempt   journal.Attempt
	// Exact shows JSON as it was sent, and prose as it was written.
	Exact bool
	// Change is arguments that the viewer is about to approve in place of the call's own.
	Change string
	// InStep leaves out what a step's question says already, to make room for the call.
	InStep bool
}

// Detail is the pane beside the list.
func Detail(s ApprovalState) Layout {
	return layout(func(w *writer) {
		w.brief(s, paneDecisions)
		w.withSecrets(func() { w.context(s, false) })
	})
}

// Brief is what is being approved and nothing around it.
func Brief(s ApprovalState) Layout { return layout(func(w *writer) { w.brief(s, paneDecisions) }) }

// Whole is what the views show: the entry with its body, as far as that has been read.
func (s ApprovalState) Whole() *approval.Entry { return s.WithBodyFrom(s.Context) }

// waits reports whether the approval is open, and not known to have left.
func (s ApprovalState) waits() bool {
	return !s.Status.Closed() && s.Departure == approval.StillWaiting
}

// Findings is the entry's, and those from the conversation in its context.
func (s ApprovalState) Findings() []inspect.Finding { return s.WithContext(s.Context).Findings }

// Unchecked says, in whole sentences, what has not been checked.
func (s ApprovalState) Unchecked() []string { return s.WithContext(s.Context).Unchecked }

// contextOrEmpty holds nothing until the context has been read.
func (s ApprovalState) contextOrEmpty() *approval.Context {
	return cmp.Or(s.Context, &approval.Context{})
}

// Sources says where the call's ids came from. It is empty until the conversation has been read.
func (s ApprovalState) Sources() []inspect.Source { return s.contextOrEmpty().Sources }

// brief shows at most so many earlier decisions on each thing that a call acts on.
func (w *writer) brief(s ApprovalState, decisions int) {
	w.lead(s)
	w.situation(s)
	for _, warning := range warningsOf(s.Entry) {
		w.labelled(Bad.Of("▲"), 2, Bad.Of(warning))
		w.findingsEnd = len(w.lines)
	}
	if files := s.Extras.Files; files != nil && files.Again {
		w.labelled(Warn.Of("▲"), 2, askedAgain(files))
		w.findingsEnd = len(w.lines)
	}
	w.findings(s.Findings(), s.Now)
	w.gap()
	w.askedAndBody(s)
	w.requestEnd = len(w.lines)
	if w.full() {
		return
	}
	w.longReasons(s)
	w.earlier(s, decisions)
	if reason := s.Whole().Reason; reason.Type != jsonvalue.Absent {
		w.section("Context from the agent")
		w.withSecrets(func() { w.value(reason, 0, s.RepeatedKey) })
	}
	extra := jsonvalue.ParseBytes(s.Whole().Context)
	if !extra.Empty() {
		w.section("Context from the runtime")
		w.withSecrets(func() { w.value(extra, 0, s.RepeatedKey) })
	}
	if s.Decision != nil {
		w.decision(s)
	}
	if !s.Status.Closed() || s.Decision != nil {
		w.unchecked(s.Unchecked())
	}
}

// unchecked keeps the lack of a finding from reading as a check that was passed.
func (w *writer) unchecked(sentences []string) {
	if len(sentences) > 0 {
		w.section("Not checked")
		w.para(Dim.Of(strings.Join(sentences, " ")))
	}
}

// body is what is being approved.
func (w *writer) body(s ApprovalState) {
	e := s.Whole()
	if !e.HasBody() {
		w.startOnly(s)
		return
	}
	if e.Rewordable() && s.Change != "" {
		w.rewordedFact(s)
	} else if e.Text != "" {
		w.quote(Data.Of(e.Text), 0)
		for i, choice := range e.Choices {
			w.labelled(Accent.Of(fmt.Sprint(i+1)), 3, Data.Of(choice))
		}
		w.gap()
	}
	if e.Kind.HoldsMessage {
		w.waitingMessage(s)
	}
	switch {
	case e.IsCall() && e.Details.Type == jsonvalue.Absent:
		w.para(Warn.Of("The approval holds no arguments. They may have been erased."))
	case e.IsCall() && s.changedArguments() != "":
		w.changedCall(s)
	case s.Exact && e.IsCall() && e.Details.Container():
		w.para(Data.Of(e.Details.Text))
	case s.Exact:
		w.para(Data.Of(string(e.SubjectRef)))
	case e.IsCall() && e.Details.Type == jsonvalue.Object && e.Details.Empty():
		w.para(Dim.Of("No arguments."))
	case e.IsCall():
		w.call(callView{
			arguments: e.Details, markRepeats: e.RepeatedKey, findings: s.Findings(), rendered: s.Prose,
			sources: s.Sources(), meaning: s.contextOrEmpty().Explanation.Arguments, edits: e.Edits,
		})
	case e.Details.Type != jsonvalue.Absent && !e.Kind.HoldsMessage:
		w.value(e.Details, 0, e.RepeatedKey)
	}
}

// startOnly stands in for a body that has not been read yet, or could not be.
func (w *writer) startOnly(s ApprovalState) {
	size := fmt.Sprintf("%d KiB", (s.Size+1023)/1024)
	if s.Context == nil {
		w.para(Dim.Of("Reading all " + size + " of it…"))
	} else {
		w.para(Warn.Of("▲ This is only the start of its " + size + ". The rest could not be read."))
	}
	w.put(w.Fit(summary(s.Entry, Plain), w.width))
}

var statusStyles = map[client.Status]Style{client.Approved: Good, client.Rejected: Bad, client.Escalated: Accent}

func statusStyle(status client.Status) Style { return cmp.Or(statusStyles[status], Warn) }

// warningsOf names what makes an entry read differently to a person and to a program.
func warningsOf(e *approval.Entry) []string {
	var warnings []string
	if e.Hidden {
		warnings = append(warnings, "Holds hidden characters, which are spelled out.")
	}
	if e.RepeatedKey {
		warnings = append(warnings, "Repeats a key. Programs differ on which value counts.")
	}
	return warnings
}

func (w *writer) waitingMessage(s ApprovalState) {
	details := s.Whole().Details
	threshold := details.Get("threshold")
	if threshold.Type != jsonvalue.Absent {
		w.para(Plain.Of("It has taken " + details.Get("turnCount").Text + " turns, and its limit is " + threshold.Text + "."))
		w.gap()
	}
	switch {
	case s.Context == nil:
		w.para(Dim.Of("Reading the message that waits…"))
	case s.Context.Waiting.Type == jsonvalue.String:
		w.para(Dim.Of("The message that waits"))
		w.quote(Data.Of(s.Context.Waiting.Text), 0)
	case s.Context.Waiting.Type != jsonvalue.Absent:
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

func (s Viewpoint) moment(at time.Time) Text {
	if at.IsZero() {
		return nil
	}
	return Plain.Of(at.In(s.Now.Location()).Format("2006-01-02 15:04:05 MST"))
}

func (w *writer) decision(s ApprovalState) {
	d := s.Decision
	name := approval.DecidedBy(s.Approval, s.Viewer, s.Names)
	if s.Viewer.Made(d) {
		name = cmp.Or(d.DeciderName, s.Viewer.Name) + " (you)"
	}
	w.section("Decision")
	w.field("by", dotted(Plain.Of(name), Dim.Of(string(d.ReviewerRole))))
	w.field("at", s.moment(d.DecidedAt))
	if review := s.Extras.Review; review != nil && s.IsCall() {
		w.field("was shown", Plain.Of(wording.Count(len(review.Findings), "finding")))
	}
	w.field("signed in", Plain.Of(d.SessionProvider))
	if d.FactText != "" {
		w.para(Dim.Of("The fact was kept in the reviewer's words:"))
		w.quote(Data.Of(d.FactText), 0)
	}
}
