package decide

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/crash"
	"signoff/internal/journal"
	"signoff/internal/loop"
	"signoff/internal/wording"
)

const (
	// probeAfter is how long an answer may take before a read is tried in its place.
	probeAfter   = 2 * time.Second
	slowestProbe = 15 * time.Second
	// maxOpenCalls bounds the calls of a batch that are left to finish.
	maxOpenCalls = 8
	// rateLimitTries counts the first try. A wait longer than longestWait is not sat out.
	rateLimitTries = 3
	longestWait    = 5 * time.Minute
	// failuresToHalt in a row show a runtime that is not worth sending more to.
	failuresToHalt = 3
)

// sender works through one batch, on one goroutine.
type sender struct {
	engine           *Engine
	record           *record
	verdict          client.Verdict
	items            []journal.Item
	terms            map[string]client.Approving
	earlierUnsettled bool

	// openCalls are calls whose decision is proven while their run still resumes.
	openCalls    []openCall
	limitedUntil time.Time
}

type openCall struct {
	runID string
	done  chan struct{}
}

// answer is what came back from one call.
type answer struct {
	completion *client.Completion
	err        error
}

func (s *sender) run(lock io.Closer, journalled func()) {
	halt := ""
	if err := s.record.file.syncName(); err != nil {
		halt = notSent(journalError(err))
	}
	withheld, cutShort := s.sitOutWait()
	if journalled != nil && withheld == nil && !cutShort {
		journalled()
	}
	failures := 0
	for i, item := range s.items {
		if item.Outcome != journal.Queued {
			continue
		}
		if withheld != nil {
			s.report(i, *withheld)
			continue
		}
		if halt != "" {
			s.report(i, journal.Result{Outcome: journal.Unsent, Note: halt})
			continue
		}
		var result journal.Result
		result, halt = s.decide(i)
		if result.Outcome == journal.NotKnown || result.Retry {
			failures++
		} else {
			failures = 0
		}
		if halt == "" && failures == failuresToHalt {
			halt = fmt.Sprintf("The batch stopped after %d failures in a row.", failuresToHalt)
		}
	}
	for _, call := range s.openCalls {
		<-call.done
	}

	e := s.engine
	interrupted := e.sending.Err() != nil
	// Without this line the next start reports the batch again, which loses nothing.
	_ = s.record.file.append(event{Seen: !interrupted}, true)
	_ = lock.Close()
	size := s.record.file.size()

	e.mu.Lock()
	defer e.mu.Unlock()
	batch := s.record.edit()
	batch.Live, batch.Stopping, batch.Interrupted = false, false, interrupted
	s.record.size = size
	e.notify()
}

// decide takes one item to its result, and reports it. halt, if set, is why the rest stay unsent.
func (s *sender) decide(i int) (result journal.Result, halt string) {
	key := uuid.NewString()
	for try := 1; ; try++ {
		halt = s.prepare(i, key)
		switch {
		case halt != "" && try > 1:
			return s.report(i, refusedForNow("Rate-limited, and stopped before the next try.")), halt
		case halt != "":
			return s.report(i, journal.Result{Outcome: journal.Unsent, Note: halt}), halt
		}

		answered, pending := s.call(i, key)
		proof, proven := s.probe(pending, i)
		if proven {
			s.leaveToFinish(i, proof, answered)
			return proof, ""
		}
		got := <-answered
		wait, limited := rateLimited(got.err)
		if !limited {
			result, halt = s.resultOf(i, got)
			return s.report(i, result), halt
		}

		s.limitedUntil = time.Now().Add(wait)
		if wait > longestWait {
			halt = fmt.Sprintf("The rate limit holds for %s.", wording.Span(wait))
		}
		if halt != "" || try == rateLimitTries {
			return s.report(i, refusedForNow(fmt.Sprintf("Still rate-limited: %v.", got.err))), halt
		}
		s.report(i, journal.Result{Outcome: journal.Limited, Until: s.limitedUntil})
	}
}

// prepare waits for the item's turn and journals it as sent, since a crash must not offer it again.
// It gives the reason to stop, if one comes.
func (s *sender) prepare(i int, key string) (halt string) {
	halt = s.awaitTurn(i)
	if halt != "" {
		return halt
	}
	sending := itemEvent{Index: i, IdempotencyKey: key, Result: journal.Result{Outcome: journal.Sending}}
	if err := s.journal(sending, true); err != nil {
		return notSent(journalError(err))
	}
	return ""
}

func (s *sender) resultOf(i int, got answer) (result journal.Result, halt string) {
	if errors.Is(got.err, context.Canceled) && !client.NeverLeft(got.err) {
		return abandoned(journal.Result{Outcome: journal.Sending}), noteEnded
	}
	readBack := func() (*client.Approval, error) { return s.engine.api.Approval(s.engine.calls, s.items[i].ApprovalID) }
	result, halt = s.engine.judge(s.verdict).answer(got, s.earlierUnsettled, readBack)
	if s.terms[s.items[i].ApprovalID].FactText != "" && got.err == nil && got.completion.Decision.FactText == "" {
		result.Note = "The runtime did not confirm your wording, so the fact may be kept in the agent's words."
		result.RunTrouble = true
	}
	return result, halt
}

// awaitTurn waits for room among the open calls and for a rate limit to lift.
// It gives the reason to stop, if one comes.
func (s *sender) awaitTurn(i int) string {
	runID := s.items[i].RunID
	if time.Now().Before(s.limitedUntil) {
		s.show(i, journal.Result{Outcome: journal.Limited, Until: s.limitedUntil})
	}
	for {
		switch {
		case s.engine.sending.Err() != nil:
			return noteEnded
		case s.stopRequested():
			return "You stopped before its turn."
		}
		s.openCalls = slices.DeleteFunc(s.openCalls, openCall.finished)
		sameRun := slices.ContainsFunc(s.openCalls, func(call openCall) bool { return runID != "" && call.runID == runID })
		if !sameRun && len(s.openCalls) < maxOpenCalls && !time.Now().Before(s.limitedUntil) {
			return ""
		}
		loop.Sleep(s.engine.sending, watchEvery/4)
	}
}

func (c openCall) finished() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

func (s *sender) stopRequested() bool {
	s.engine.mu.Lock()
	stopping := s.record.batch.Stopping
	s.engine.mu.Unlock()
	return stopping || s.record.file.stopRequested()
}

// call sends the decision. pending ends when the answer is there.
func (s *sender) call(i int, key string) (answered <-chan answer, pending context.Context) {
	answers := make(chan answer, 1)
	pending, done := context.WithCancel(s.engine.calls)
	go func() {
		defer crash.Guard()
		defer done()
		completion, err := s.post(s.items[i].ApprovalID, key)
		answers <- answer{completion, err}
	}()
	return answers, pending
}

func (s *sender) post(id, key string) (*client.Completion, error) {
	terms := s.terms[id]
	if terms.Arguments != nil || terms.Standing != nil || terms.Mode != "" {
		return s.engine.api.ApproveWith(s.engine.calls, id, terms, key)
	}
	d := client.Deciding{Verdict: s.verdict, Rationale: terms.Rationale, FactText: terms.FactText, Review: terms.Review}
	return s.engine.api.Complete(s.engine.calls, id, d, key)
}

// probe reads the approval while the answer takes long: the decision is recorded before the run resumes.
func (s *sender) probe(pending context.Context, i int) (proof journal.Result, proven bool) {
	for wait := probeAfter; loop.Sleep(pending, wait); wait = min(wait*3/2, slowestProbe) {
		if s.engine.rateLimited() {
			continue
		}
		approval, err := s.engine.api.Approval(pending, s.items[i].ApprovalID)
		if err != nil {
			continue
		}
		proof = s.engine.judge(s.verdict).read(approval)
		if proof.Outcome == journal.Recorded && leftToRun(approval) && proof.NextID == "" {
			proof.Resuming, proof.Note = true, "Recorded; the run is resuming."
		}
		if proof.Closed && proof.Outcome != journal.NotKnown {
			return proof, true
		}
	}
	return journal.Result{}, false
}

// leaveToFinish reports a proven outcome now, and the run's fate when the call ends.
func (s *sender) leaveToFinish(i int, proof journal.Result, answered <-chan answer) {
	s.report(i, proof)
	call := openCall{runID: s.items[i].RunID, done: make(chan struct{})}
	s.openCalls = append(s.openCalls, call)
	go func() {
		defer crash.Guard()
		defer close(call.done)
		got := <-answered
		judge := s.engine.judge(s.verdict)
		switch {
		case got.err == nil:
			s.report(i, judge.completion(got.completion))
		case proof.Resuming:
			s.report(i, judge.lateError(proof, got.err))
		}
	}()
}

// report need not be durable: a result that is lost reads as "not known", which a read settles.
func (s *sender) report(i int, result journal.Result) journal.Result {
	if err := s.journal(itemEvent{Index: i, Result: result}, false); err != nil {
		s.show(i, result)
	}
	return result
}

func (s *sender) journal(item itemEvent, durably bool) error {
	err := s.record.file.append(event{Item: &item}, durably)
	if err == nil {
		s.show(item.Index, item.Result)
	}
	return err
}

func (s *sender) show(i int, result journal.Result) {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	s.record.edit().Items[i].Result = result
	s.engine.notify()
}

func notSent(err error) string { return "Not sent: " + err.Error() + "." }
