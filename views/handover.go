package views

import (
	"cmp"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/wording"
)

// This file has what leads an approval: who sent it on and why, or the decision that closed it.

// whyLines is the most that a reason for sending on takes above the call. The rest follows the call.
const whyLines = 3

// handOver is nil until the earlier approvals have been read, for the list or with the context.
func (s ApprovalState) handOver() *approval.HandOver {
	return cmp.Or(s.HandOver, s.contextOrEmpty().HandOver)
}

// FirstAsked is when the agent began to wait, as far as is known.
func (s ApprovalState) FirstAsked() time.Time { return s.Entry.FirstAsked(s.handOver()) }

// Times is each length of time that the detail shows, so that it can be laid out again just when one changes.
func (s ApprovalState) Times() string {
	moments := append(s.decisionTimes(), s.FirstAsked(), s.CreatedAt, s.ClosedAt())
	if handOver := s.handOver(); handOver != nil {
		for _, earlier := range handOver.Earlier {
			moments = append(moments, earlier.UpdatedAt)
		}
	}
	ages := wording.Join(moments, ",", func(moment time.Time) string { return wording.Span(s.Now.Sub(moment)) })
	return approval.Deadline(s.Approval, s.Now) + "," + ages
}

// lead puts first what a person would ask first.
func (w *writer) lead(s ApprovalState) {
	if s.Decision != nil {
		w.para(s.departure())
		w.rationale(s.Decision.Rationale)
		w.gap()
	}
	if s.EscalatedFrom != "" {
		w.handOver(s)
	}
}

func (w *writer) rationale(text string) {
	if text != "" {
		w.quote(Data.Of(text), 0)
	}
}

func (w *writer) handOver(s ApprovalState) {
	handOver := cmp.Or(s.handOver(), &approval.HandOver{})
	for _, earlier := range handOver.Earlier {
		when := Dim.Of(wording.Span(s.Now.Sub(earlier.UpdatedAt)) + " ago")
		w.labelled(Accent.Of("↑"), 2, dotted(Strong.Of(s.howSentOn(earlier)), when))
		w.why(earlier)
	}
	switch {
	case s.handOver() == nil:
		w.labelled(Accent.Of("↑"), 2, Strong.Of("Sent on").And(Dim, ". By whom, and why, has not been read yet."))
	case !handOver.Whole:
		w.labelled(Accent.Of("↑"), 2, Plain.Of(approval.SentFromOutOfReach))
	}
	if s.waits() {
		w.labelled(nil, 2, Plain.Of(s.waited(handOver)))
	}
	if !s.InStep {
		w.gap()
	}
}

func (s Viewpoint) howSentOn(earlier *client.Approval) string {
	return wording.Capital(approval.HowSentOn(earlier, s.Viewer, s.Names))
}

// waited says how long the agent has waited, as far as the hand-over tells.
func (s ApprovalState) waited(handOver *approval.HandOver) string {
	waited := s.Now.Sub(s.FirstAsked())
	switch {
	case handOver.Whole:
		return "The agent has waited " + wording.Span(waited) + " in all."
	case waited < time.Minute:
		return "How long the agent has waited is not known."
	}
	return "The agent has waited at least " + wording.Span(waited) + "."
}

// whyOf lays out the reason for sending on, as far as it takes to tell whether that is long.
func (w *writer) whyOf(earlier *client.Approval) (lines []Line, long bool) {
	if earlier.Decision == nil || earlier.Decision.Rationale == "" {
		return nil, false
	}
	start := w.writer(w.width, whyLines+1)
	start.quote(Data.Of(earlier.Decision.Rationale), 2)
	return start.lines, start.full()
}

func (w *writer) why(earlier *client.Approval) {
	lines, long := w.whyOf(earlier)
	if long {
		lines = append(lines[:whyLines-1], w.Fit(Dim.Of("  … all of it is below the request"), w.width))
	}
	for _, line := range lines {
		w.put(line)
	}
}

// longReasons gives whole the reasons that were too long to lead with.
func (w *writer) longReasons(s ApprovalState) {
	for _, earlier := range cmp.Or(s.handOver(), &approval.HandOver{}).Earlier {
		_, long := w.whyOf(earlier)
		if long {
			w.section(s.howSentOn(earlier))
			w.rationale(earlier.Decision.Rationale)
		}
	}
}

// HandOverNote says only how an approval that was sent on got here, for a command's list of targets.
func HandOverNote(s ApprovalState) Layout {
	s.InStep = true
	return layout(func(w *writer) {
		w.handOver(s)
		w.longReasons(s)
	})
}
