package views

import (
	"cmp"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/approval"
)

// proseSources is the text that its views would render as Markdown.
func (s ApprovalState) proseSources() []string {
	sources, c := []string{s.description()}, s.contextOrEmpty()
	if c.Tool != nil {
		sources = append(sources, c.Tool.Description)
	}
	for _, message := range c.Messages {
		if message.Prose {
			sources = append(sources, message.Text)
		}
	}
	return sources
}

// description is left out where Kindgi fills it with boilerplate, or with the fact itself.
func (s ApprovalState) description() string {
	if s.Kind.ShowsDescription {
		return s.Whole().Description
	}
	return ""
}

func (s ApprovalState) prose(source string) Text {
	if rendered := s.Prose[source]; rendered != nil && !s.Exact {
		return rendered
	}
	return Data.Of(source)
}

func (w *writer) context(s ApprovalState, whole bool) {
	if description := s.description(); description != "" {
		w.section("Description")
		w.quote(s.prose(description), 0)
	}
	c := s.Context
	if c == nil || w.full() {
		return
	}
	if c.Tool != nil {
		w.tool(s, c.Tool)
	}
	if c.Promotion != nil {
		w.promotion(s, c.Promotion)
	}
	if len(c.Messages) > 0 && whole {
		w.conversation(s)
	} else {
		w.conversationEnd(s)
	}
	if c.Run != nil && (whole || !onlyWaitsFor(c.Run, s.ID)) {
		w.section("Run")
		w.run(c.Run, s.ID)
	}
	w.gap()
	for _, note := range c.Notes {
		w.para(Dim.Of(note))
	}
}

func (w *writer) tool(s ApprovalState, tool *client.Tool) {
	var effects []Text
	if tool.Mutating != nil && *tool.Mutating {
		effects = append(effects, Warn.Of("changes things"))
	} else if tool.Mutating != nil {
		effects = append(effects, Good.Of("declares that it only reads"))
	}
	for _, effect := range tool.Effects {
		text := Plain.Of(strings.TrimSpace(strings.ReplaceAll(effect.Kind, "-", " ") + " " + effect.Resource))
		if effect.Notes != "" {
			text = text.And(Dim, " ("+effect.Notes+")")
		}
		effects = append(effects, text)
	}
	isDescribed := tool.Description != "" && tool.Description != client.NoDescription
	if len(effects) == 0 && !isDescribed {
		return
	}
	w.section("Tool")
	w.paraIfAny(dotted(effects...))
	if isDescribed {
		w.para(s.prose(tool.Description))
	}
}

func (w *writer) promotion(s ApprovalState, p *client.Promotion) {
	version := func(v *string) string { return *cmp.Or(v, new("none")) }
	w.section("Promotion")
	w.field("version", Plain.Of(version(p.FromVersion)+" → ").And(Strong, version(p.ToVersion)))
	w.field("where", Plain.Of(scopeText(p.Scope, s.Names)))
	w.field("state", Plain.Of(p.Status))
	w.field("reason", Data.Of(p.Reason))
	for _, check := range p.Checks {
		verdict := Bad.Of("✗ failed")
		if check.Passed {
			verdict = Good.Of("✓ passed")
		}
		w.labelled(verdict, labelCells, dotted(Plain.Of(check.Name), Dim.Of(check.Message)))
	}
}

// scopeText says where a promotion applies, such as "segment Support, region=eu".
func scopeText(scope client.Scope, names approval.Names) string {
	parts := []string{scope.OrgID, names.Project(scope.ProjectID)}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	for _, segment := range scope.Path {
		parts = append(parts, segment.Key+"="+segment.Value)
	}
	return strings.TrimSpace(scope.Kind + " " + strings.Join(parts, ", "))
}

// onlyWaitsFor reports whether a run does what that of every open approval does.
func onlyWaitsFor(run *client.Run, approvalID string) bool {
	isOther := func(other client.AwaitedApproval) bool {
		return other.ApprovalID != approvalID && !other.Status.Closed()
	}
	waits := cmp.Or(run.WaitingFor, &client.WaitingFor{})
	return run.Status == client.RunSuspended && !run.DryRun && len(waits.Other) == 0 &&
		!slices.ContainsFunc(waits.Approvals, isOther)
}

// run says where a run stands, and what it waits for besides one approval.
func (w *writer) run(run *client.Run, besides string) {
	w.para(Plain.Of("The run " + strings.TrimSuffix(approval.RunState(run), ".") + "."))
	if run.DryRun {
		w.para(Dim.Of("It is a dry run."))
	}
	if run.WaitingFor == nil {
		return
	}
	label := "waits for"
	isThisOne := func(a client.AwaitedApproval) bool { return a.ApprovalID == besides }
	if slices.ContainsFunc(run.WaitingFor.Approvals, isThisOne) {
		label = "also for"
	}
	for _, other := range run.WaitingFor.Approvals {
		// An escalated one is listed beside its successor.
		if other.ApprovalID != besides && !other.Status.Closed() {
			title := Plain.Of(cmp.Or(other.Title, other.SubjectKind))
			w.field(label, dotted(title, Dim.Of(string(other.RequiredRole)), Dim.Of(approval.ShortID(other.ApprovalID))))
		}
	}
	for _, other := range run.WaitingFor.Other {
		what := map[string]string{
			"child-run":        "a run inside it, " + approval.ShortID(other.ChildRunID),
			"decided-approval": "an approval that is already decided",
			"unattributed":     "something that is not an approval",
			"no-open-wait":     "nothing that the runtime can name",
		}[other.What]
		w.field(label, Plain.Of(cmp.Or(what, other.What)))
	}
}
