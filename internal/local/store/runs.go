package store

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"signoff/client"
)

// StartRun records a run that has begun, from the starter's fields of run.
func (tx *Tx) StartRun(run client.Run, input json.RawMessage) *client.Run {
	run.ID = cmp.Or(run.ID, uuid.NewString())
	run.TenantID = tx.Tenant.ID
	run.FlowVersion = cmp.Or(run.FlowVersion, "1.0.0")
	run.Status = cmp.Or(run.Status, client.RunRunning)
	run.CreatedAt = tx.Now
	run.UpdatedAt = tx.Now
	tx.exec(`INSERT INTO runs VALUES (?, ?, ?)`, run.ID, optional(run.ParentRunID), tx.packed(run))
	tx.log(run.ID, "run.started", journalPayload{Input: input})
	if parent := tx.run(run.ParentRunID); parent != nil {
		tx.setStatus(parent, client.RunSuspended)
	}
	return &run
}

func (tx *Tx) run(id string) *client.Run {
	if id == "" {
		return nil
	}
	return document[client.Run](tx, `SELECT doc FROM runs WHERE id = ?`, id)
}

// Run reads a run, with what it waits for.
func (tx *Tx) Run(id string) (*client.Run, error) {
	run, err := found(tx.run(id), "run", id)
	if err != nil || run.Status != client.RunSuspended {
		return run, err
	}
	run.WaitingFor = &client.WaitingFor{Approvals: []client.AwaitedApproval{}, Other: []client.OtherWait{}}
	for _, a := range tx.awaited(id) {
		run.WaitingFor.Approvals = append(run.WaitingFor.Approvals, client.AwaitedApproval{
			ApprovalID: a.ID, Status: a.Status, RequiredRole: a.RequiredRole, SubjectKind: a.SubjectKind,
			Title: a.Title, CreatedAt: a.CreatedAt, ExpiresAt: a.ExpiresAt,
		})
	}
	for _, child := range tx.liveChildren(id) {
		wait := client.OtherWait{What: "child-run", ChildRunID: child.ID}
		run.WaitingFor.Other = append(run.WaitingFor.Other, wait)
	}
	return run, nil
}

// awaited reads the open approvals that a run waits on, not those that merely came from it.
func (tx *Tx) awaited(runID string) []client.Approval {
	return documents[client.Approval](tx, `
		SELECT doc FROM approvals INDEXED BY approvals_run
		WHERE run_id = ? AND open AND wait_token IS NOT NULL ORDER BY created_at`, runID)
}

func (tx *Tx) liveChildren(runID string) []client.Run {
	children := documents[client.Run](tx, `SELECT doc FROM runs WHERE parent_id = ? ORDER BY rowid`, runID)
	return slices.DeleteFunc(children, func(child client.Run) bool { return child.Status.Ended() })
}

func (tx *Tx) waits(runID string) bool {
	return len(tx.awaited(runID)) > 0 || len(tx.liveChildren(runID)) > 0
}

// setStatus moves a run on, unless it has ended.
func (tx *Tx) setStatus(run *client.Run, status client.RunStatus) {
	if run.Status.Ended() {
		return
	}
	run.Status = status
	run.UpdatedAt = tx.Now
	if status.Ended() {
		run.CompletedAt = tx.Now
	}
	tx.exec(`UPDATE runs SET doc = ? WHERE id = ?`, tx.packed(run), run.ID)
}

func (tx *Tx) suspend(approval *client.Approval) {
	run := tx.run(approval.Provenance.RunID)
	if run == nil || run.Status.Ended() {
		return
	}
	tx.setStatus(run, client.RunSuspended)
	tx.log(run.ID, "wait.suspended", journalPayload{TokenID: approval.WaitTokenID})
}

// release applies a closed approval to the run that waited on it.
func (tx *Tx) release(approval *client.Approval) *client.Resume {
	run := tx.run(approval.Provenance.RunID)
	if run == nil || run.Status.Ended() {
		return nil
	}
	if d := approval.Decision; d != nil && d.Verdict != client.Withdraw {
		value := &resumeValue{d.Verdict, d.Rationale, d.DecidedBy, approval.ID}
		tx.log(run.ID, "wait.resumed", journalPayload{TokenID: approval.WaitTokenID, Value: value})
	} else {
		tx.log(run.ID, "wait.cancelled", journalPayload{TokenID: approval.WaitTokenID})
	}
	if failure := failureFrom(approval); failure != nil {
		tx.end(run, client.RunFailed, failure)
		return &client.Resume{Kind: "failed", Code: failure.Code, Message: failure.Message}
	}
	if run.FlowID == requestFlow && expectsReport(approval) {
		tx.awaitResult(run)
	} else if !tx.waits(run.ID) {
		// No model runs here, so a run has nothing left to do after its last wait.
		tx.end(run, client.RunCompleted, nil)
	}
	return &client.Resume{Kind: "ok"}
}

// failureFrom is nil where the run goes on. A rejected tool call skips only the tool.
func failureFrom(approval *client.Approval) *client.RunFailure {
	switch {
	case approval.Status == client.Withdrawn:
		return &client.RunFailure{
			Code: client.FailureWithdrawn, Message: "A reviewer withdrew the approval", Reason: "approval-withdrawn",
		}
	case approval.Status == client.Expired:
		return &client.RunFailure{Code: client.FailureTimedOut, Message: "Nobody decided in time", Reason: "timeout"}
	case approval.Status == client.Rejected && approval.SubjectKind == client.KindSessionGate:
		return &client.RunFailure{Code: client.FailureRejected, Message: "A reviewer rejected the turn"}
	}
	return nil
}

// EndRun ends a run and the runs inside it, and withdraws what they wait on. An ended run stays as it is.
func (tx *Tx) EndRun(id string, status client.RunStatus, failure *client.RunFailure) error {
	run, err := found(tx.run(id), "run", id)
	if err == nil {
		tx.end(run, status, failure)
	}
	return err
}

func (tx *Tx) end(run *client.Run, status client.RunStatus, failure *client.RunFailure) {
	if run.Status.Ended() {
		return
	}
	run.Failure = failure
	tx.setStatus(run, status)
	tx.log(run.ID, "run."+string(status), journalPayload{Failure: failure})
	if run.FlowID == requestFlow {
		tx.endLease(run.ID)
		tx.missAnswer(run.ID)
	}
	event := Event{Kind: EventWithdrawn, Because: client.BecauseRunEnded}
	if status == client.RunCancelled {
		event.Because = client.BecauseRunCancelled
	}
	if failure != nil {
		event.Rationale = failure.Message
	}
	for _, approval := range tx.awaited(run.ID) {
		approval.WithdrawnBecause = event.Because
		tx.close(&approval, client.Withdrawn, event)
	}
	for _, child := range tx.liveChildren(run.ID) {
		tx.end(&child, status, failure)
	}
	// A flow fails with any of its steps, and otherwise ends with the last.
	parent := tx.run(run.ParentRunID)
	if parent != nil && (status == client.RunFailed || !tx.waits(parent.ID)) {
		tx.end(parent, status, failure)
	}
}

type journalPayload struct {
	Input   json.RawMessage    `json:"input,omitempty"`
	TokenID string             `json:"tokenId,omitempty"`
	Value   *resumeValue       `json:"value,omitempty"`
	Failure *client.RunFailure `json:"failure,omitempty"`
}

type resumeValue struct {
	Decided    client.Verdict `json:"decided"`
	Rationale  string         `json:"rationale,omitempty"`
	DecidedBy  string         `json:"decidedBy"`
	ApprovalID string         `json:"approvalId"`
}

func (tx *Tx) log(runID, kind string, payload journalPayload) {
	entry := client.JournalEntry{Kind: kind, Payload: tx.JSON(payload), Timestamp: tx.Now.Format(time.RFC3339Nano)}
	entry.Sequence, _ = one[int](tx, `SELECT coalesce(max(sequence) + 1, 0) FROM journal WHERE run_id = ?`, runID)
	tx.exec(`INSERT INTO journal VALUES (?, ?, ?)`, runID, entry.Sequence, tx.packed(entry))
}

// Journal reads a run's entries, oldest first.
func (tx *Tx) Journal(runID string) []client.JournalEntry {
	return documents[client.JournalEntry](tx, `SELECT doc FROM journal WHERE run_id = ? ORDER BY sequence`, runID)
}
