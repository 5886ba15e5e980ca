package views

import (
	"fmt"
	"slices"
	"time"

	"signoff/internal/inbox"
)

// RowHeight is the lines that a row of approvals takes.
const RowHeight = 2

// Rows is the visible part of a list of approvals.
type Rows struct {
	Now     time.Time
	Rows    []*inbox.Row
	Current *inbox.Row
	// Odd marks the rows that stand out in a batch.
	Odd map[*inbox.Entry]bool
	// Named gives each row the name of its deployment.
	Named bool
	// Choosable draws the mark that shows whether a row is chosen.
	Choosable bool
	// ByDeadline shows the time that is left in place of the time waited.
	ByDeadline bool
}

// Rows draws each row on two lines: what is asked, then where and of whom.
func (t *Theme) Rows(r Rows, width int) []Line {
	lines := make([]Line, 0, RowHeight*len(r.Rows))
	for _, row := range r.Rows {
		bar, style := cursorBar(row == r.Current), Strong
		if row == r.Current {
			style = Title
		}
		if row.Gone() {
			style = Dim
		}
		facts := r.facts(row)
		if r.Named {
			facts = slices.Concat(SourceName(row.Source), Plain.Of(" "), facts)
		}
		lines = append(lines,
			t.Spread(slices.Concat(bar, r.mark(row), summary(row.Entry, style)), r.clock(row), width),
			t.Fit(slices.Concat(bar, Plain.Of("  "), facts), width))
	}
	return lines
}

func cursorBar(current bool) Text {
	if current {
		return Accent.Of("▌")
	}
	return Plain.Of(" ")
}

func (r Rows) mark(row *inbox.Row) Text {
	switch {
	case !r.Choosable:
		return statusStyle(row.Status).Of(statusMark(row) + " ")
	case row.Gone() || row.Kind.Answered:
		return Plain.Of("  ")
	case row.Chosen:
		return Accent.Of("◉ ")
	}
	return Dim.Of("○ ")
}

func statusMark(row *inbox.Row) string {
	if mark, ok := map[string]string{"approved": "✓", "rejected": "✗", "escalated": "↑"}[string(row.Status)]; ok {
		return mark
	}
	return "·"
}

func (r Rows) clock(row *inbox.Row) Text {
	now := row.Source.Now(r.Now)
	switch {
	case row.Status.Closed():
		return Dim.Of(inbox.Span(now.Sub(row.ClosedAt())))
	case inbox.Urgent(row.Approval, now):
		return Warn.Of(inbox.Span(row.ExpiresAt.Sub(now)) + " left")
	case r.ByDeadline && !row.ExpiresAt.IsZero():
		return Dim.Of(inbox.Span(row.ExpiresAt.Sub(now)) + " left")
	}
	return Dim.Of(inbox.Span(now.Sub(row.CreatedAt)))
}

// facts leads with what must not be missed, since the end of the line may be cut.
func (r Rows) facts(row *inbox.Row) Text {
	if row.Gone() {
		return Warn.Of("No longer waiting: " + row.HowGone())
	}
	viewer, names := row.Source.Viewer, row.Source.Names
	project := Dim.Of(names.Project(row.ProjectID))
	if row.Status.Closed() {
		return dotted(Dim.Of(inbox.HowClosed(row.Approval, viewer, names)), Dim.Of(row.Agent), project)
	}
	var parts []Text
	for _, tag := range []struct {
		applies bool
		text    Text
	}{
		{r.Odd[row.Entry], Warn.Of("▲ stands out")},
		{row.Hidden, Bad.Of("▲ hidden text")},
		{row.RepeatedKey, Bad.Of("▲ repeated key")},
		{row.New, Good.Of("● new")},
		{row.SeparateApprover && viewer.Asked(row.Approval), Warn.Of("you asked")},
	} {
		if tag.applies {
			parts = append(parts, tag.text)
		}
	}
	if row.Attempt.Item != nil {
		parts = slices.Insert(parts, 0, attemptText(row.Attempt, r.Now))
	}
	assignee := Dim.Of(viewer.Assignee(row.Approval))
	if viewer.Owns(row.Approval) {
		assignee[0].Style = Accent
	}
	return dotted(append(parts, Dim.Of(row.Agent), project, Dim.Of(string(row.RequiredRole)), assignee)...)
}

// attemptText is where a decision stands, in a mark and a word or two.
func attemptText(a inbox.Attempt, now time.Time) Text {
	word := a.Word(a.Batch.Verdict)
	switch a.Outcome {
	case inbox.Recorded:
		if a.RunTrouble {
			return Warn.Of("▲ " + word)
		}
		return Good.Of("✓ " + word)
	case inbox.Refused:
		return Bad.Of("✗ " + word)
	case inbox.NotKnown:
		return Warn.Of("▲ " + word)
	case inbox.Limited:
		if left := a.Until.Sub(now); left > 0 {
			word = fmt.Sprintf("%s, %d s", word, (left+time.Second-1)/time.Second)
		}
		return Warn.Of("… " + word)
	case inbox.Sending:
		return Accent.Of("→ " + word)
	case inbox.Queued, inbox.Unsent:
	}
	return Dim.Of("· " + word)
}
