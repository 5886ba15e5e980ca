package decide

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/inbox"
	"signoff/internal/safetext"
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
}

// Target is one approval to decide.
type Target struct {
	*inbox.Entry
	// Refusal, if set, is why it is reported as refused without being sent.
	Refusal string
	// Closed is true if that is because it waits no more.
	Closed bool
}

// CheckRationale refuses one that is too long, since cutting it could change its meaning.
func CheckRationale(rationale string) error {
	if length := utf8.RuneCountInString(strings.TrimSpace(rationale)); length > MaxRationale {
		return fmt.Errorf("the rationale is %s over the limit of %d: shorten it", inbox.Count(length-MaxRationale, "character"), MaxRationale)
	}
	return nil
}

// Start journals the plan, claims its approvals and sends them in the background.
// It returns the batch's id. With an error, nothing is sent.
func (e *Engine) Start(plan Plan) (string, error) {
	if err := CheckRationale(plan.Rationale); err != nil {
		return "", err
	}
	claims, err := lockClaims(e.dir)
	if err != nil {
		return "", journalError(err)
	}
	defer claims.Close()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sending.Err() != nil {
		return "", errors.New("signoff is closing")
	}
	if err := e.refresh(); err != nil {
		return "", journalError(err)
	}

	header := &beginEvent{
		Version: journalVersion, ID: uuid.NewString(), Verdict: plan.Verdict,
		Rationale: strings.TrimSpace(plan.Rationale), StartedAt: time.Now().Round(0),
	}
	attempts := inbox.Attempts(e.batches())
	if header.Items, err = plan.items(attempts); err != nil {
		return "", err
	}
	e.prune()
	file, lock, err := begin(e.dir, header)
	if err != nil {
		return "", journalError(err)
	}

	r := &record{file: file, batch: header.batch()}
	r.batch.Live = true
	e.records[file] = r
	e.notify()
	s := &sender{
		engine: e, record: r, verdict: plan.Verdict, rationale: sentRationale(r.batch), items: slices.Clone(header.Items),
		earlierUnsettled: attempts[header.Items[0].ApprovalID].Unsettled(),
	}
	e.working.Go(func() { s.run(lock) })
	return header.ID, nil
}

func sentRationale(batch *inbox.Batch) string {
	if len(batch.Items) == 1 {
		return batch.Rationale
	}
	return strings.TrimSpace(batch.Rationale + "\n\n" + inbox.Marker(len(batch.Items), batch.ID))
}

// items checks the plan against what every process of this user has sent.
func (p Plan) items(attempts map[string]inbox.Attempt) ([]inbox.Item, error) {
	if len(p.Targets) == 0 {
		return nil, errors.New("there is nothing to decide")
	}
	items := make([]inbox.Item, 0, len(p.Targets))
	listed := map[string]bool{}
	for _, target := range p.Targets {
		item := inbox.Item{ApprovalID: target.ID, Subject: clip(target.Phrase()), RunID: target.Provenance.RunID}
		name := item.Subject + " (" + inbox.ShortID(target.ID) + ")"
		switch attempt := attempts[target.ID]; {
		case listed[target.ID]:
			continue
		case target.Refusal != "":
			item.Result = inbox.Result{Outcome: inbox.Refused, Note: target.Refusal, Closed: target.Closed}
		case attempt.Busy():
			return nil, fmt.Errorf("%s is being decided already, perhaps by another signoff of yours: wait for that outcome", name)
		case attempt.Unsettled() && (!p.Again || len(p.Targets) > 1):
			return nil, fmt.Errorf("an earlier attempt on %s may have landed: look at it, then decide it alone", name)
		default:
			item.Outcome = inbox.Queued
		}
		listed[target.ID] = true
		items = append(items, item)
	}
	return items, nil
}

// clip keeps a runaway tool id or title from swelling the journal.
func clip(text string) string { return safetext.Clip(text, 200) }

func journalError(err error) error {
	return fmt.Errorf("the journal cannot be written (%w): free some space or mend its folder's permissions", err)
}
