package views

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/journal"
	"signoff/internal/jsonvalue"
	"signoff/internal/wording"
)

// This file has the lines above the findings. What would be the same for every call is left to the page.

// nearDeadline is how close a deadline is when it is shown: it falls within a shift.
const nearDeadline = 8 * time.Hour

// situation says who asks for what, where, and how the approval stands.
func (w *writer) situation(s ApprovalState) {
	facts := dotted(s.project(), s.tier(), s.assignment(), Dim.Of(s.program()), s.pressing())
	lead := leadText(s.Lead())
	w.withSecrets(func() {
		_, fits := w.fill(slices.Concat(lead, Plain.Of("  "), facts), w.width)
		switch {
		case fits && len(facts) > 0 && !w.Stream:
			w.put(w.Spread(lead, facts, w.width))
		case s.InStep:
			// A step's question names the call, so there the lead only comes along where it takes no line of its own.
			w.paraIfAny(facts)
		default:
			w.para(lead)
			w.paraIfAny(facts)
		}
	})
	if s.Kind.ShowsTitle && s.Title != "" {
		w.para(Strong.Of(s.Whole().Title))
	}
	if !s.waits() && s.Decision == nil {
		w.para(s.departure())
	}
	w.connection(s)
	w.setting(s.Entry)
	w.trouble(s)
}

func (w *writer) paraIfAny(text Text) {
	if len(text) > 0 {
		w.para(text)
	}
}

// project is left out if there is no other, or if it is named after the repository, which is shown.
func (s ApprovalState) project() Text {
	name, place := s.Names.Of(s.ProjectID), s.Setting.Place
	if name != "" && (len(s.Names.Projects) == 1 || name == path.Base(cmp.Or(place.Repo, place.Folder))) {
		return nil
	}
	return Dim.Of(s.Names.Project(s.ProjectID))
}

func (s ApprovalState) tier() Text {
	if s.RequiredRole == client.Standard {
		return nil
	}
	return Dim.Of(string(s.RequiredRole))
}

// program is the host and the subagent that asked. It leaves out a host that the agent is named after.
func (s ApprovalState) program() string {
	parts := slices.DeleteFunc(strings.Split(s.Origin, ", "), func(part string) bool {
		firstWord, _, _ := strings.Cut(strings.ToLower(part), " ")
		return firstWord == "session" || firstWord != "subagent" && strings.HasPrefix(s.Agent, firstWord)
	})
	return strings.Join(parts, ", ")
}

func (s ApprovalState) assignment() Text {
	switch {
	case s.Status.Closed():
		return nil
	case s.Extras.Taken != nil:
		return Accent.Of("taken by " + s.Viewer.Taker(s.Approval))
	case s.Viewer.Owns(s.Approval):
		return Accent.Of("assigned to you")
	case s.AssignedTo == "":
		return nil
	case !s.Viewer.KnowsOwn():
		return Dim.Of("assigned")
	}
	return Dim.Of("assigned to " + strings.ToLower(s.Viewer.Assignee(s.Approval)))
}

// pressing is the deadline, if it is near.
func (s ApprovalState) pressing() Text {
	switch {
	case !s.waits() || s.ExpiresAt.IsZero() || s.ExpiresAt.Sub(s.Now) > nearDeadline:
		return nil
	case approval.Urgent(s.Approval, s.Now):
		return Warn.Of("▲ " + approval.Deadline(s.Approval, s.Now))
	}
	return Dim.Of(approval.Deadline(s.Approval, s.Now))
}

// departure says how an approval stopped waiting.
func (s ApprovalState) departure() Text {
	if !s.Status.Closed() {
		return Warn.Of("No longer waiting: " + s.HowGone)
	}
	how := wording.Capital(approval.HowClosed(s.Approval, s.Viewer, s.Names))
	return dotted(statusStyle(s.Status).Of(how), Dim.Of(wording.Span(s.Now.Sub(s.ClosedAt()))+" ago"))
}

// setting says where a coding agent's call runs, and why it was sent to a person.
func (w *writer) setting(e *approval.Entry) {
	var where, worktree, sandbox, host, rule Text
	if place := e.Setting.Place; place.Folder != "" {
		where = Dim.Of("in ").And(Plain, e.Folder())
		if place.Branch != "" {
			where = where.And(Dim, " on ").And(Plain, place.Branch)
		}
		if place.Repo != "" && place.Repo != place.Root {
			worktree = Dim.Of("a worktree of " + place.Short(place.Repo))
		}
	}
	if e.Setting.OutsideSandbox {
		sandbox = Warn.Of("outside the agent's sandbox")
	}
	w.paraIfAny(dotted(where, worktree, sandbox))
	if e.Setting.HostReason != "" {
		host = Plain.Of("It needs a person because " + e.Setting.HostReason + ".")
	}
	if held := e.Extras.HeldBy; held != nil {
		rule = dotted(Dim.Of("Sent to a person by "+held.Name), Dim.Of(held.Reason))
	}
	if why := e.Extras.Unallowed; why != "" {
		rule = Dim.Of("Asked because ").And(Plain, why)
	}
	w.paraIfAny(dotted(host, rule))
}

// trouble says what became of the call or of the viewer's decision, or why the viewer cannot approve.
func (w *writer) trouble(s ApprovalState) {
	fate := s.fate()
	switch {
	case fate.Trouble:
		w.labelled(Bad.Of("▲"), 2, Bad.Of(fate.Note))
	case fate.Note != "":
		w.para(Dim.Of(fate.Note))
	}
	if s.Status.Closed() {
		return
	}
	attempt := s.Attempt
	whyNot := s.Viewer.WhyNot(s.Approval, client.Approve)
	switch {
	case attempt.Item != nil && (attempt.Outcome != journal.Recorded || attempt.RunTrouble):
		w.para(attemptText(attempt, s.Now).And(Plain, " "+attempt.Note))
	case s.waits() && s.Viewer.Known && whyNot != "":
		w.para(Warn.Of(whyNot))
	}
}

// fate is what became of a closed approval's call, by the approval, its run or the viewer's own outcome.
func (s ApprovalState) fate() approval.Fate {
	fate := approval.FateAfter(s.Attempt, s.Approval)
	if fate.Note == "" && s.Status == client.Approved && s.RunWaits() && s.Context != nil {
		return approval.FateInRun(s.Context.Run, s.Context.Result)
	}
	return fate
}

// connection shows the account that a call acts as. Its keys differ between runtimes, so all are shown.
func (w *writer) connection(s ApprovalState) {
	connection := jsonvalue.ParseBytes(s.Connection)
	if connection.Empty() {
		return
	}
	parts := []Text{Strong.Of(cmp.Or(connection.Get("appName").Text, connection.Get("app").Text))}
	for member := range connection.Items() {
		if member.Key != "appName" && member.Key != "app" && member.Key != "connectionId" {
			parts = append(parts, slices.Concat(Dim.Of(member.Key+" "), valueText(member)))
		}
	}
	w.para(slices.Concat(Plain.Of("Acts through "), dotted(parts...)))
}

func leadText(lead approval.Lead) Text {
	var text Text
	if lead.Who != "" {
		text = Strong.Of(lead.Who).And(Plain, " ")
	}
	if lead.Verb != "" {
		text = text.And(Plain, lead.Verb+" ")
	}
	return dotted(text.And(Title, lead.What), Dim.Of(lead.Aside))
}
