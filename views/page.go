package views

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/jsonvalue"
	"signoff/keymap"
)

// Decisions pairs each verdict with its action, in the order they are offered.
var Decisions = []struct {
	Verdict client.Verdict
	Action  keymap.Action
}{
	{client.Approve, keymap.Approve},
	{client.Reject, keymap.Reject},
	{client.Escalate, keymap.SendOn},
	{client.Withdraw, keymap.Withdraw},
}

// Page is an approval in full.
type Page struct {
	ApprovalState
	Link string
	// Draft is a rationale that was typed for it and not sent.
	Draft string
	// Keys is false for plain output, where no key can be pressed.
	Keys bool
}

// Layout lays out the page.
func (p Page) Layout() Layout {
	return layout(func(w *writer) {
		w.brief(p.ApprovalState, pageDecisions)
		if p.Draft != "" {
			w.section("Your unsent rationale")
			w.quote(Data.Of(p.Draft), 0)
		}
		if p.waits() {
			w.offers(p)
		}
		w.request(p)
		w.withSecrets(func() { w.context(p.ApprovalState, true) })
		if !w.full() && p.Whole().HasBody() {
			w.section("Every field")
			w.withSecrets(func() { w.value(p.otherFields(), 0, p.RepeatedKey) })
		}
	})
}

func (p Page) keyed(action keymap.Action, text string) Text {
	if !p.Keys {
		return Dim.Of(text)
	}
	return Accent.Of(keymap.Key(action)).And(Dim, " "+text)
}

func (w *writer) offers(p Page) {
	w.section("Your decision")
	if why := p.Viewer.WhyNot(p.Approval, client.Reject); why != "" {
		w.para(Warn.Of(why))
		return
	}
	for _, offer := range Decisions {
		text := Plain.Of(approval.Effect(p.Entry, offer.Verdict))
		if why := p.Viewer.WhyNot(p.Approval, offer.Verdict); why != "" {
			text = Dim.Of("Not on offer. " + why)
		}
		w.labelled(p.keyed(offer.Action, offer.Verdict.Verb()), labelCells, text)
	}
}

func (w *writer) request(p Page) {
	requester := cmp.Or(p.contextOrEmpty().Requester, p.Names.Actor(p.RequestedBy))
	if p.Viewer.Asked(p.Approval) {
		requester = "you"
	}
	w.section("Request")
	w.field("asked by", Plain.Of(requester))
	w.field("asked at", p.moment(p.CreatedAt))
	w.field("from", Plain.Of(p.Origin))
	w.field("project", Plain.Of(p.Names.Project(p.ProjectID)))
	w.field("tier", Plain.Of(string(p.RequiredRole)))
	if p.waits() {
		w.field("assigned to", Plain.Of(strings.ToLower(p.Viewer.Assignee(p.Approval))))
		w.field("deadline", dotted(p.moment(p.ExpiresAt), Dim.Of(approval.Deadline(p.Approval, p.Now))))
	} else {
		w.field("deadline", p.moment(p.ExpiresAt))
	}
	w.field("sent from", p.linked(p.EscalatedFrom, keymap.OpenEarlier))
	w.field("sent on to", p.linked(p.EscalatedTo, keymap.OpenLater))
	w.field("run", p.linked(p.Provenance.RunID, keymap.OpenRun))
	w.field("link", Plain.Of(p.Link))
}

// linked is an id, with the key that opens it where keys can be pressed.
func (p Page) linked(id string, opens keymap.Action) Text {
	if !p.Keys {
		return Plain.Of(id)
	}
	return slices.Concat(Plain.Of(id), Plain.Of("  "), p.keyed(opens, "opens it"))
}

// otherFields is the approval as the runtime sent it, less the arguments that are shown above.
func (p Page) otherFields() jsonvalue.Value {
	wire := p.Whole().Wire
	if p.IsCall() && !p.RepeatedKey {
		wire, _ = sjson.DeleteBytes(wire, "subjectRef.arguments") // only a malformed path fails
	}
	return jsonvalue.ParseBytes(wire)
}

// RunPage is a run in full. from is the approval that it was opened from, or nil.
func RunPage(viewpoint Viewpoint, run *client.Run, from *approval.Entry) Layout {
	return layout(func(w *writer) {
		lead := Plain.Of("A run of ").And(Title, run.FlowID).And(Dim, " "+run.FlowVersion)
		if run.Agent != nil {
			lead = Plain.Of("A turn of ").And(Title, run.Agent.ID).And(Dim, " "+run.Agent.Version)
		}
		w.para(lead)
		w.gap()
		w.run(run, "")
		if from != nil && from.Decision != nil {
			w.decision(ApprovalState{Viewpoint: viewpoint, Entry: from})
			w.rationale(from.Decision.Rationale)
		}
		w.section("Details")
		w.field("id", Plain.Of(run.ID))
		w.field("project", Plain.Of(viewpoint.Names.Project(run.ProjectID)))
		w.field("status", Plain.Of(string(run.Status)))
		w.field("started", viewpoint.moment(run.CreatedAt))
		w.field("ended", viewpoint.moment(run.CompletedAt))
		if run.Failure != nil {
			w.field("code", Plain.Of(strings.TrimSpace(run.Failure.Code+" "+run.Failure.Reason)))
		}
		w.field("part of", Page{Keys: true}.linked(run.ParentRunID, keymap.OpenRun))
	})
}

// Message is a pane that holds only some paragraphs.
func Message(paragraphs ...Text) Layout {
	return layout(func(w *writer) {
		for _, paragraph := range paragraphs {
			w.gap()
			w.para(paragraph)
		}
	})
}
