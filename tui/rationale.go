package tui

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/internal/safetext"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

// wipedAtOnce is how many bytes one key has to remove before the text that was there is kept for recall.
const wipedAtOnce = 20

// rationale is a step's field. It saves what is typed, and what is dropped from a batch, as a draft.
type rationale struct {
	*textArea
	key     string
	verdict client.Verdict
	// keptOn is the deployments of the step's targets. Each keeps the text, and the drops among its own.
	keptOn  []*deployment.Live
	dropped map[inbox.Key]bool
	// arguments is the call as it was edited, or "".
	arguments string
	// replaces is the key of a draft that this one took over, or "".
	replaces string
	// draftWarning tells of a draft that was not, or may not have been, written for this verdict.
	draftWarning string

	// typed is the text as it was last edited, and earlier what recall has been going through since.
	typed   string
	earlier []string
	// edited is true once the text has been changed in this step.
	edited bool
}

// storedDraft is a text that was written for one approval. Its verdict is "" if that is not known.
type storedDraft struct {
	verdict   client.Verdict
	key, text string
}

// draftsOn gives an approval's drafts. The first journal format kept one under the bare id, for any verdict.
func draftsOn(d *deployment.Live, approvalID string) []storedDraft {
	drafts := []storedDraft{{key: approvalID}}
	for _, decision := range views.Decisions {
		drafts = append(drafts, storedDraft{verdict: decision.Verdict, key: deployment.KeyFor(approvalID, decision.Verdict)})
	}
	for i := range drafts {
		drafts[i].text = d.Drafts.Load(drafts[i].key).Text
	}
	return slices.DeleteFunc(drafts, func(draft storedDraft) bool { return draft.text == "" })
}

// singleRationale starts from what was written for this verdict. It tells of text for another, and leaves that out.
func singleRationale(deployments *deploymentSet, row *inbox.Row, verdict client.Verdict) *rationale {
	d := deployments.of(row.Source)
	r := &rationale{key: deployment.KeyFor(row.ID, verdict), verdict: verdict, keptOn: []*deployment.Live{d}}
	r.dropped = map[inbox.Key]bool{}
	r.restore(r.key)
	drafts := draftsOn(d, row.ID)
	// A rationale that was sent and not recorded is in the journal, not among the drafts.
	if attempt := row.Attempt; attempt.Item != nil && attempt.Troubled() && attempt.Outcome != journal.Recorded {
		drafts = append(drafts, storedDraft{verdict: attempt.Batch.Verdict, text: attempt.Batch.Rationale})
	}
	for _, draft := range drafts {
		switch {
		case draft.text == "":
		case draft.verdict == verdict:
			r.typed = cmp.Or(r.typed, draft.text)
		case draft.verdict == "":
			r.typed = draft.text
			r.replaces = draft.key
			r.draftWarning = "You wrote this rationale earlier, perhaps for another decision."
		default:
			r.draftWarning = otherDraftWarning(draft, "it")
		}
	}
	r.textArea = newTextArea(r.typed, r.edit)
	return r
}

func otherDraftWarning(draft storedDraft, what string) string {
	return "You began to " + draft.verdict.Verb() + " " + what + `, and wrote "` + safetext.Clip(draft.text, 40) +
		`". ` + keymap.Key(keymap.Recall) + " brings that back."
}

// batchRationale starts from the draft for this verdict on these targets, or else from what was sent before.
func batchRationale(deployments *deploymentSet, rows []*inbox.Row, verdict client.Verdict, sent string) *rationale {
	ids := make([]string, len(rows))
	r := &rationale{verdict: verdict, dropped: map[inbox.Key]bool{}}
	for i, row := range rows {
		ids[i] = row.ID
		if d := deployments.of(row.Source); !slices.Contains(r.keptOn, d) {
			r.keptOn = append(r.keptOn, d)
		}
	}
	slices.Sort(ids)
	allIDs := strings.Join(ids, " ")
	r.key = deployment.KeyOf(string(verdict) + allIDs)
	r.restore(r.key)
	if r.typed == "" && len(r.dropped) == 0 {
		r.takeOverDrops(rows)
	}
	r.draftWarning = r.opposedWarning(deployments, rows, allIDs)
	r.typed = cmp.Or(r.typed, sent)
	r.textArea = newTextArea(r.typed, r.edit)
	return r
}

// takeOverDrops restores a draft that dropped some of these rows from a batch with other members.
// Approvals come and go while a step is closed, and that must not bring a dropped target back.
func (r *rationale) takeOverDrops(rows []*inbox.Row) {
	for _, d := range r.keptOn {
		isTarget := map[string]bool{}
		for _, row := range rows {
			if row.Source == d.Source {
				isTarget[deployment.KeyFor(row.ID, r.verdict)] = true
			}
		}
		r.replaces = d.Drafts.Dropping(isTarget)
		if r.replaces != "" {
			r.restore(r.replaces)
			return
		}
	}
}

// opposedWarning tells of text that was written for the opposite verdict, on this batch or on single targets of it.
func (r *rationale) opposedWarning(deployments *deploymentSet, rows []*inbox.Row, allIDs string) string {
	other := storedDraft{verdict: client.Reject}
	if r.verdict == client.Reject {
		other.verdict = client.Approve
	}
	for _, d := range r.keptOn {
		other.text = cmp.Or(other.text, d.Drafts.Load(deployment.KeyOf(string(other.verdict)+allIDs)).Text)
	}
	if other.text != "" {
		return otherDraftWarning(other, "these")
	}
	begun := 0
	for _, row := range rows {
		text := deployments.draftFor(row, other.verdict).Text
		if text != "" && !r.dropped[row.Key()] {
			other.text = text
			begun++
		}
	}
	if begun == 0 {
		return ""
	}
	return otherDraftWarning(other, fmt.Sprintf("%d of these", begun))
}

// restore takes in what the deployments keep of a draft.
func (r *rationale) restore(key string) {
	for _, d := range r.keptOn {
		draft := d.Drafts.Load(key)
		r.typed = cmp.Or(r.typed, draft.Text)
		r.arguments = draft.Arguments
		for _, target := range draft.Dropped {
			id := strings.TrimSuffix(target, deployment.KeyFor("", r.verdict))
			r.dropped[inbox.Key{Source: d.Source, ID: id}] = true
		}
	}
}

// notice says that the step does not start afresh. dropped counts those of its targets that are.
func (r *rationale) notice(dropped int) action {
	switch {
	case r.arguments != "":
		return say(views.Dim, "As you left it earlier, with your change to the arguments.")
	case dropped > 0:
		return say(views.Dim, "As you left it earlier, with "+wording.Count(dropped, "target")+" dropped.")
	case r.typed != "" && r.replaces == "":
		return say(views.Dim, "The rationale is one that you wrote earlier.")
	}
	return nil
}

// edit saves the draft. Text that one key replaces or wipes is kept too, for recall.
func (r *rationale) edit(text string) action {
	recalled := r.earlier != nil
	if recalled || max(len(r.typed)-len(text), r.replaced) > wipedAtOnce {
		r.keepForRecall(r.typed)
	}
	r.typed = text
	r.earlier = nil
	r.edited = true
	r.save()
	return nil
}

func (r *rationale) setArguments(text string) {
	r.arguments = text
	r.save()
}

// change gives the edited arguments as they would be sent. It is nil if they were not edited.
func (r *rationale) change() (json.RawMessage, error) {
	if r.arguments == "" {
		return nil, nil
	}
	return approval.ReadChange(r.arguments)
}

// pick puts one of a question's choices in the field. Unlike typed text, it cannot run on.
func (r *rationale) pick(choice string) {
	r.show(choice)
	r.typed = r.text
	r.edited = false
	r.save()
}

func (r *rationale) save() {
	for _, d := range r.keptOn {
		draft := deployment.Draft{Text: r.typed, Arguments: r.arguments}
		for key := range r.dropped {
			if key.Source == d.Source {
				draft.Dropped = append(draft.Dropped, deployment.KeyFor(key.ID, r.verdict))
			}
		}
		d.Drafts.Keep(r.key, draft)
		d.Drafts.Keep(r.replaces, deployment.Draft{})
	}
}

func (r *rationale) keepForRecall(text string) {
	for _, d := range r.keptOn {
		d.Drafts.KeepForRecall(text)
	}
}

// discarder gives what removes the draft from a deployment, to be called once its journal has the rationale.
// The journal holds no arguments, so a change stays until its approval has closed.
func (r *rationale) discarder(d *deployment.Live) func() {
	key, replaces, arguments := r.key, r.replaces, r.arguments
	return func() {
		d.Drafts.Keep(key, deployment.Draft{Arguments: arguments})
		d.Drafts.Keep(replaces, deployment.Draft{})
	}
}

// recorded follows the sending of the text in the field, which recall may have put in place of what was typed.
func (r *rationale) recorded() action {
	if r.typed != r.text {
		r.keepForRecall(r.typed)
	}
	return recorded{typed: r.edited && strings.TrimSpace(r.text) != "", drafts: r.keptOn[0].Drafts}
}

// recall goes through the drafts and the rationales that were sent, and comes round to what was typed.
func (r *rationale) recall(deployments *deploymentSet, sent *batchLog) action {
	if r.earlier == nil {
		var texts []string
		for _, d := range slices.Concat(r.keptOn, deployments.live) {
			texts = append(texts, d.Drafts.Recent()...)
		}
		for _, batch := range slices.Backward(sent.batches) {
			texts = append(texts, batch.Rationale)
		}
		r.earlier = []string{r.text}
		for _, text := range texts {
			if text != "" && !slices.Contains(r.earlier, text) {
				r.earlier = append(r.earlier, text)
			}
		}
	}
	if len(r.earlier) == 1 {
		r.earlier = nil
		return say(views.Dim, "There is no earlier rationale.")
	}
	r.earlier = append(r.earlier[1:], r.earlier[0])
	r.show(r.earlier[0])
	return nil
}
