package views

import (
	"fmt"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/inspect"
	"signoff/internal/journal"
	"signoff/internal/wording"
)

// RowHeight is the lines that a row of approvals takes.
const RowHeight = 2

// Rows is the visible part of a list of approvals.
type Rows struct {
	Now     time.Time
	Rows    []*inbox.Row
	Current *inbox.Row
	// Contrast is what tells the rows of the whole list apart.
	Contrast *inbox.Contrast
	// InBatch holds the findings of a batch's flagged targets, which stand in for their own.
	InBatch map[*inbox.Row][]inspect.Finding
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
		// The bar and the mark take three cells, and the clock about five.
		const beforeFacts, aroundSummary = 3, 8
		var source Text
		if r.Named {
			source = SourceName(row.Source).And(Plain, " ")
		}
		facts := slices.Concat(source, t.facts(r, row, width-beforeFacts-t.Fit(source, width).width))
		asks := summaryAmong(row.Entry, style, r.Contrast, width-aroundSummary)
		lines = append(lines,
			t.Spread(slices.Concat(bar, r.mark(row), asks), r.clock(row), width),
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
	case !r.Choosable && row.Fate().Trouble:
		return Warn.Of("▲ ")
	case !r.Choosable:
		return statusStyle(row.Status).Of(statusMark(row.Status) + " ")
	case row.Gone() || row.Kind.Answered:
		return Plain.Of("  ")
	case row.Chosen:
		return Accent.Of("◉ ")
	}
	return Dim.Of("○ ")
}

func statusMark(status client.Status) string {
	switch status {
	case client.Approved:
		return "✓"
	case client.Rejected:
		return "✗"
	case client.Escalated:
		return "↑"
	default:
		return "·"
	}
}

func (r Rows) clock(row *inbox.Row) Text {
	now := row.Source.Now(r.Now)
	switch {
	case row.Status.Closed():
		return Dim.Of(wording.Span(now.Sub(row.ClosedAt())))
	case approval.Urgent(row.Approval, now):
		return Warn.Of(timeLeft(row.Approval, now))
	case r.ByDeadline && !row.ExpiresAt.IsZero():
		return Dim.Of(timeLeft(row.Approval, now))
	}
	return Dim.Of(wording.Span(now.Sub(row.Source.FirstAsked(row.Entry))))
}

// facts leads with what must not be missed, since the end of the line may be cut.
// It leaves out what is the same for every row, except the agent.
func (t *Theme) facts(r Rows, row *inbox.Row, width int) Text {
	if row.Gone() {
		return Warn.Of("No longer waiting: " + row.HowGone())
	}
	viewer, names := row.Source.Viewer, row.Source.Names
	var project, tier, assignee, origin Text
	if r.Contrast.Projects() {
		project = Dim.Of(names.Project(row.ProjectID))
	}
	if folder := row.FolderInTree(); folder != "" && r.Contrast.Folders() {
		project = Dim.Of(folder)
	}
	if row.Status.Closed() {
		var trouble Text
		if fate := row.Fate(); fate.Trouble {
			trouble = Warn.Of(fate.Note)
		}
		return dotted(trouble, findingTags(row.Findings), t.closedAs(row, width), Dim.Of(row.Agent), project)
	}
	if r.Contrast.Tiers() {
		tier = Dim.Of(string(row.RequiredRole))
	}
	switch {
	case !r.Contrast.Assignees() || row.AssignedTo == "" || row.Extras.Taken != nil:
	case viewer.Owns(row.Approval):
		assignee = Accent.Of(viewer.Assignee(row.Approval))
	default:
		assignee = Dim.Of(viewer.Assignee(row.Approval))
	}
	if r.Contrast.Origins() {
		origin = Dim.Of(row.Origin)
	}
	return dotted(r.tags(row), Dim.Of(row.Agent), project, tier, assignee, origin)
}

// tags is the viewer's attempt on an open row, and all that is marked on it.
func (r Rows) tags(row *inbox.Row) Text {
	var tags []Text
	if row.Attempt.Item != nil {
		tags = append(tags, attemptText(row.Attempt, r.Now))
	}
	if row.Hidden {
		tags = append(tags, Bad.Of("▲ hidden text"))
	}
	if row.RepeatedKey {
		tags = append(tags, Bad.Of("▲ repeated key"))
	}
	findings, inBatch := r.InBatch[row]
	if !inBatch {
		findings = row.Findings
	}
	tags = append(tags, findingTags(findings), handOverTags(row))
	if row.New {
		tags = append(tags, Good.Of("● new"))
	}
	if row.SeparateApprover && row.Source.Viewer.Asked(row.Approval) {
		tags = append(tags, Warn.Of("you asked"))
	}
	return dotted(tags...)
}

// attemptText is where a decision stands, in a mark and a word or two.
func attemptText(a journal.Attempt, now time.Time) Text {
	word := a.Word(a.Batch.Verdict)
	switch a.Outcome {
	case journal.Recorded:
		if a.RunTrouble {
			return Warn.Of("▲ " + word)
		}
		return Good.Of("✓ " + word)
	case journal.Refused:
		return Bad.Of("✗ " + word)
	case journal.NotKnown:
		return Warn.Of("▲ " + word)
	case journal.Limited:
		left := a.Until.Sub(now)
		if left > 0 {
			word = fmt.Sprintf("%s, %d s", word, (left+time.Second-1)/time.Second)
		}
		return Warn.Of("… " + word)
	case journal.Sending:
		return Accent.Of("→ " + word)
	case journal.Queued, journal.Unsent:
	}
	return Dim.Of("· " + word)
}

// handOverTags marks a row that was sent on, or that someone has taken.
func handOverTags(row *inbox.Row) Text {
	var sentOn, taken Text
	if row.HandedOver() {
		sentOn = Accent.Of("↑ sent on")
	}
	taker := row.Source.Viewer.Taker(row.Approval)
	if taker != "" {
		taken = Accent.Of("taken by " + taker)
	}
	return dotted(sentOn, taken)
}

// closedAs leads a closed row with its rationale. Where that is long, it leaves room for the decider's name.
func (t *Theme) closedAs(row *inbox.Row, width int) Text {
	viewer, names := row.Source.Viewer, row.Source.Names
	how := Dim.Of(approval.HowClosed(row.Approval, viewer, names))
	if row.Decision == nil {
		return how
	}
	typed, _ := client.SplitMarker(row.Decision.Rationale)
	if typed == "" {
		return how
	}
	why := Data.Of(typed)
	_, fits := t.fill(dotted(why, how), width)
	if fits {
		return dotted(why, how)
	}
	by := Dim.Of(" · " + approval.DecidedBy(row.Approval, viewer, names))
	// The last cell is for the mark that the rest of the line is cut.
	room := width - t.Fit(by, width/2).width - 1
	return slices.Concat(Text(t.Fit(why, room).spans), by)
}

// timeLeft agrees with approval.Deadline, which the detail shows.
func timeLeft(a *client.Approval, now time.Time) string {
	if !a.ExpiresAt.After(now) {
		return "due now"
	}
	return wording.Span(a.ExpiresAt.Sub(now)) + " left"
}
