package views

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/inspect"
	"signoff/internal/journal"
	"signoff/internal/wording"
)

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
		return statusStyle(row.Status).Of(cmp.Or(statusMarks[row.Status], "·") + " ")
	case row.Gone() || row.Kind.Answered:
		return Plain.Of("  ")
	case row.Chosen:
		return Accent.Of("◉ ")
	}
	return Dim.Of("○ ")
}

var statusMarks = map[client.Status]string{client.Approved: "✓", client.Rejected: "✗", client.Escalated: "↑"}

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

// asker is who asks: a coding agent's folder, or else the agent. further is its branch or its project.
func (r Rows) asker(row *inbox.Row) (who, further Text) {
	if r.Named {
		who = SourceName(row.Source).And(Plain, " ")
	}
	folder := r.Contrast.Folder(row.Entry)
	switch {
	case folder != "" && r.Contrast.Hosts():
		who = who.And(Dim, row.Agent+" · "+folder)
	case folder != "":
		who = who.And(Dim, folder)
	case row.Agent != "" && (row.IsCall() || !strings.Contains(row.Heading, " "+row.Agent)):
		who = who.And(Dim, row.Agent)
	case r.Contrast.Projects():
		return who, Dim.Of(row.Source.Names.Project(row.ProjectID))
	}
	if branch := row.Setting.Place.Branch; branch != "" {
		return who, Dim.Of(" " + branch)
	}
	if folder == "" && r.Contrast.Projects() {
		return who, Dim.Of(" · " + row.Source.Names.Project(row.ProjectID))
	}
	return who, nil
}

// tags is all that is marked on a row. None of it is ever cut off.
func (r Rows) tags(row *inbox.Row) []Text {
	if row.Gone() {
		return []Text{Warn.Of("No longer waiting: " + row.HowGone())}
	}
	var tags []Text
	add := func(applies bool, style Style, text string) {
		if applies {
			tags = append(tags, style.Of(text))
		}
	}
	open, viewer := !row.Status.Closed(), row.Source.Viewer
	if open && row.Attempt.Item != nil {
		tags = append(tags, attemptText(row.Attempt, r.Now))
	}
	if !open {
		fate := row.Fate()
		add(fate.Trouble, Warn, fate.Note)
	}
	add(row.Hidden, Bad, "▲ hidden text")
	add(row.RepeatedKey, Bad, "▲ repeated key")
	findings, inBatch := r.InBatch[row]
	if !inBatch {
		findings = row.Findings
	}
	for _, word := range inspect.WordsOf(findings) {
		add(true, findingStyle(word), "▲ "+string(word))
	}
	if !open {
		return tags
	}
	taker := viewer.Taker(row.Approval)
	assigned := r.Contrast.Assignees() && row.AssignedTo != "" && row.Extras.Taken == nil
	add(row.HandedOver(), Accent, "↑ sent on")
	add(taker != "", Accent, "taken by "+taker)
	add(row.SeparateApprover && viewer.Asked(row.Approval), Warn, "you asked")
	tiersMatter := r.Contrast.Tiers() && !inbox.Alone(row.Source)
	add(tiersMatter && row.RequiredRole != client.Standard, Dim, string(row.RequiredRole))
	add(assigned && viewer.Owns(row.Approval), Accent, "yours")
	add(assigned && !viewer.Owns(row.Approval), Dim, "assigned")
	add(row.New, Good, "● new")
	return tags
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

// closedAs is a closed row's rationale, and who decided it or how it closed. The row's sign has the verdict.
func (r Rows) closedAs(row *inbox.Row) (why, how Text) {
	if !row.Status.Closed() || row.Gone() {
		return nil, nil
	}
	viewer, names := row.Source.Viewer, row.Source.Names
	how = Dim.Of(approval.HowClosed(row.Approval, viewer, names))
	if row.Decision == nil {
		return nil, how
	}
	if hasSign := row.Status == client.Approved || row.Status == client.Rejected; hasSign && !row.Fate().Trouble {
		how = Dim.Of("by " + approval.DecidedBy(row.Approval, viewer, names))
		if viewer.Made(row.Decision) && row.Extras.DecidedBy == nil && !r.Contrast.Deciders() {
			how = nil
		}
	}
	if typed, _ := client.SplitMarker(row.Decision.Rationale); strings.TrimSpace(typed) != "" {
		why = Text{{`"`, Dim}, {typed, Data}, {`"`, Dim}}
	}
	return why, how
}

// timeLeft agrees with approval.Deadline, which the detail shows.
func timeLeft(a *client.Approval, now time.Time) string {
	if !a.ExpiresAt.After(now) {
		return "due now"
	}
	return wording.Span(a.ExpiresAt.Sub(now)) + " left"
}
