package decide

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/journal"
	"signoff/internal/lists"
	"signoff/internal/safetext"
	"signoff/internal/wording"
)

// MaxRationale is the longest rationale, in characters, not counting a batch's marker.
const MaxRationale = 10_000

// Plan is what a person confirmed.
type Plan struct {
	Verdict   client.Verdict
	Rationale string
	Targets   []Target
	// Again says that the one target was read afresh, and that the person was told an earlier attempt may have landed.
	Again bool
	// SendsAt, if set, has the plan wait in the journal until then, so that it can be taken back.
	SendsAt time.Time
	// Journalled, if set, is called on another goroutine once the rationale is on disk and the wait is over.
	// It is not called for a plan that was taken back or stopped while it waited.
	Journalled func()
}

// Target is one approval to decide.
type Target struct {
	*approval.Entry
	// Obstacle, if there is one, has it reported as refused without being sent.
	Obstacle approval.Obstacle
	// Arguments, if set, runs in place of the call's own. Standing, if set, also approves calls like it.
	Arguments json.RawMessage
	Standing  *client.NewStanding
	// Mode, if set, is how the agent goes on after its plan.
	Mode client.Mode
	// Review is nil if nobody was shown the approval.
	Review *client.Review
}

// CheckRationale refuses one that is too long, since cutting it could change its meaning.
func CheckRationale(rationale string) error {
	excess := utf8.RuneCountInString(strings.TrimSpace(rationale)) - MaxRationale
	if excess > 0 {
		const format = "the rationale is %s over the limit of %d: shorten it"
		return fmt.Errorf(format, wording.Count(excess, "character"), MaxRationale)
	}
	return nil
}

// Start journals the plan, claims its approvals and sends them in the background.
// It returns the batch's id. With an error, nothing is sent.
func (e *Engine) Start(plan Plan) (string, error) {
	batchID, claimed, err := e.submit(plan)
	if err != nil {
		return "", err
	}
	if err := <-claimed; err != nil {
		e.change(batchID, func(r *record) { delete(e.records, r.file) })
		return "", err
	}
	return batchID, nil
}

// Submit is Start without the wait for the disk. If the plan then cannot be journalled or claimed,
// its items end as unsent, with the reason.
func (e *Engine) Submit(plan Plan) (string, error) {
	batchID, _, err := e.submit(plan)
	return batchID, err
}

func (e *Engine) submit(plan Plan) (batchID string, claimed <-chan error, err error) {
	if err := CheckRationale(plan.Rationale); err != nil {
		return "", nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sending.Err() != nil {
		return "", nil, errors.New("signoff is closing")
	}
	items, err := plan.items(e.viewer, journal.Attempts(e.batches()))
	if err != nil {
		return "", nil, err
	}
	header := &beginEvent{
		Version: journalVersion(), ID: uuid.NewString(), Verdict: plan.Verdict,
		Rationale: strings.TrimSpace(plan.Rationale), StartedAt: time.Now().Round(0), Items: items,
	}
	r := &record{file: fileOf(e.dir, header.ID), batch: header.batch(), noFile: true}
	r.batch.Live = true
	if r.batch.Remaining() > 0 {
		r.batch.SendsAt = plan.SendsAt
	}
	e.records[r.file] = r
	e.notify()

	s := &sender{engine: e, record: r, verdict: plan.Verdict, items: items}
	s.terms = plan.terms(sentRationale(r.batch), e.viewer)
	claim := make(chan error, 1)
	e.background(func() {
		lock, err := s.claim(plan, header)
		if err != nil {
			s.giveUp(err)
			claim <- err
			return
		}
		claim <- nil
		s.run(lock, plan.Journalled)
	})
	return header.ID, claim, nil
}

// terms gives, by id, what goes with each decision. A runtime that keeps no reviews is sent none.
func (p Plan) terms(rationale string, viewer approval.Viewer) map[string]client.Approving {
	terms := make(map[string]client.Approving, len(p.Targets))
	for _, target := range p.Targets {
		sent := client.Approving{Rationale: rationale}
		if p.Verdict == client.Approve {
			sent.Arguments, sent.Standing, sent.Mode = target.Arguments, target.Standing, target.Mode
		}
		if sent.Arguments != nil && target.Rewordable() {
			sent.FactText, sent.Arguments = approval.Reworded(string(sent.Arguments)), nil
		}
		if viewer.KeepsReviews {
			sent.Review = target.Review
		}
		terms[target.ID] = sent
	}
	return terms
}

// claim checks the plan against what every process of this user has sent, and puts it in the journal.
func (s *sender) claim(plan Plan, header *beginEvent) (io.Closer, error) {
	e := s.engine
	e.disk.Lock()
	defer e.disk.Unlock()
	claims, err := lockClaims(e.dir)
	if err != nil {
		return nil, journalError(err)
	}
	defer claims.Close()
	if err := e.refresh(); err != nil {
		return nil, journalError(err)
	}

	others := slices.DeleteFunc(e.Batches(), func(batch *journal.Batch) bool { return batch.ID == header.ID })
	attempts := journal.Attempts(others)
	_, err = plan.items(e.judge(plan.Verdict).viewer, attempts)
	if err != nil {
		return nil, err
	}
	s.earlierUnsettled = attempts.On(plan.Targets[0].Approval).Unsettled()

	e.prune()
	lock, err := s.record.file.begin(header)
	if err != nil {
		return nil, journalError(err)
	}
	e.change(header.ID, func(r *record) { r.noFile = false })
	return lock, nil
}

// giveUp ends a batch that could not be claimed.
func (s *sender) giveUp(why error) {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	batch := s.record.edit()
	batch.Live, batch.Stopping = false, false
	s.record.endQueued(journal.Result{Outcome: journal.Unsent, Note: notSent(why)})
	s.engine.notify()
}

func sentRationale(batch *journal.Batch) string {
	if len(batch.Items) == 1 {
		return batch.Rationale
	}
	marker := client.Marker{Size: len(batch.Items), Batch: batch.ID}
	return strings.TrimSpace(batch.Rationale + "\n\n" + marker.String())
}

// items refuses the whole plan if it could send a decision twice. A target with any other obstacle is refused alone.
func (p Plan) items(viewer approval.Viewer, attempts journal.AttemptIndex) ([]journal.Item, error) {
	if len(p.Targets) == 0 {
		return nil, errors.New("there is nothing to decide")
	}
	items := make([]journal.Item, 0, len(p.Targets))
	for _, target := range lists.Distinct(p.Targets, func(target Target) string { return target.ID }) {
		obstacle := approval.Proposal{
			Viewer: viewer, Verdict: p.Verdict, Entry: target.Entry, Attempt: attempts.On(target.Approval),
			InBatch: len(p.Targets) > 1, Again: p.Again,
		}.Check()
		item := journal.Item{
			ApprovalID: target.ID, Phrase: clip(target.Phrase()), RunID: target.Provenance.RunID, CallID: clip(target.CallID),
		}
		if target.Arguments != nil {
			item.Phrase += ", with your change"
			item.Changed = true
		}
		name := item.Phrase + " (" + approval.ShortID(target.ID) + ")"
		switch {
		case target.Obstacle.Blocks():
			item.Result = target.Obstacle.Refusal()
			item.Note += " Nothing was sent for it."
		case obstacle.Reason == approval.SendingHere, obstacle.Reason == approval.SendingElsewhere:
			const format = "%s is being decided already, perhaps by another signoff of yours: wait for that outcome"
			return nil, fmt.Errorf(format, name)
		case obstacle.Reason == approval.MayHaveBeenSent:
			return nil, fmt.Errorf("an earlier attempt on %s may have landed: look at it, then decide it alone", name)
		case obstacle.Blocks():
			item.Result = obstacle.Refusal()
		default:
			item.Outcome = journal.Queued
		}
		items = append(items, item)
	}
	return items, nil
}

// clip keeps a runaway tool id or title from swelling the journal, or from keeping its approval's body in memory.
func clip(text string) string { return strings.Clone(safetext.Clip(text, 200)) }

func journalError(err error) error {
	return fmt.Errorf("the journal cannot be written (%w): free some space or mend its folder's permissions", err)
}
