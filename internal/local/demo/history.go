package demo

import (
	"time"

	"signoff/client"
	"signoff/internal/local/sample"
	"signoff/internal/local/store"
)

// episode is a request of the past, and the decisions that followed it.
type episode struct {
	ask   sample.Ask
	steps []step
}

type step struct {
	by        store.Caller
	verdict   client.Verdict
	rationale string
}

func (e episode) play(tx *store.Tx) error {
	defer func(now time.Time) { tx.Now = now }(tx.Now)
	approval, err := sample.File(tx, e.ask)
	if err != nil {
		return err
	}
	for _, step := range e.steps {
		tx.Now = approval.CreatedAt.Add(14 * minute)
		done, err := tx.Decide(step.by, approval.ID, step.verdict, step.rationale)
		if err != nil {
			return err
		}
		approval = done.NextApproval
	}
	return nil
}

func (o *office) history() []episode {
	inBatch := []step{
		{o.ada, client.Approve, "The carrier lost the whole pallet.\n\nDecided in a batch of 3 (batch 7c41e9a2)."},
	}
	byBen := []step{{o.ben, client.Approve, ""}}
	return []episode{
		// Nobody decides this one, so the deadlines take it through every tier.
		{ask: restart("thumbnails", 3*day)},
		{refund("A-988", 32000, "sofa cover torn", 2*day, "The cover tore in the first week."), []step{
			{o.ben, client.Escalate, "Above what I may refund."},
			{o.ada, client.Approve, "A known fault in that batch of fabric."},
		}},
		{refund("A-991", 1575, "missing part", 45*hour), byBen},
		{refund("A-996", 6900, "arrived broken", 40*hour), byBen},
		{refund("B-4", 2999, "wrong size sent", 31*hour), byBen},
		{refund("B-12", 2199, "never arrived", 27*hour), inBatch},
		{refund("B-13", 4850, "never arrived", 27*hour-10*time.Second), inBatch},
		{refund("B-15", 990, "never arrived", 27*hour-20*time.Second), inBatch},
		{
			refund("B-40", 7800, "arrived broken", 21*hour, "The mirror is cracked."),
			[]step{{o.ben, client.Reject, "Ask for a photo first."}},
		},
		{restart("search", 7*hour), []step{{o.mei, client.Withdraw, "The fix is out, so no restart is needed."}}},
		{discount(), []step{{o.ben, client.Approve, "We missed two delivery dates."}}},
	}
}
