package store

import (
	"fmt"
	"slices"
	"time"

	"signoff/client"
)

// MaxCallReports bounds one batch of reports.
const MaxCallReports = 1000

// ReportCalls adds an agent's proxied calls to the audit trail, and ends the runs of those that were approved.
func (tx *Tx) ReportCalls(agent string, calls []client.CallReport) error {
	if len(calls) > MaxCallReports {
		return BadInput("calls holds more than %d reports: send them in parts", MaxCallReports)
	}
	statuses := []client.CallStatus{client.CallSucceeded, client.CallFailed, client.CallCancelled, client.CallNotRun}
	for _, call := range calls {
		if !slices.Contains(statuses, call.Status) {
			return BadInput("A call's status must be one of %v", statuses)
		}
		age := time.Duration(min(max(call.AgeMs, 0), resultWait.Milliseconds())) * time.Millisecond
		event := Event{
			At: tx.Now.Add(-age), Kind: EventToolCall, Outcome: string(call.Status), Agent: agent,
			About: fmt.Sprintf("%.*s", MaxNameLength, call.Tool), DurationMs: call.DurationMs,
		}
		// A call whose request never arrived is still a call, so an unknown id only goes unlinked.
		if request, err := tx.Request(agent, call.RequestID); err == nil {
			event.ApprovalID, event.RunID = request.ApprovalID, request.ID
			if request.Status == client.Approved {
				tx.endCall(request.ID, call.Status)
			}
		}
		tx.record(event)
	}
	return nil
}

func (tx *Tx) endCall(runID string, status client.CallStatus) {
	switch status {
	case client.CallSucceeded:
		tx.ok(tx.EndRun(runID, client.RunCompleted, nil))
	case client.CallFailed:
		tx.ok(tx.EndRun(runID, client.RunFailed, &client.RunFailure{Code: "tool-failed", Message: "The tool ran and reported an error"}))
	case client.CallCancelled, client.CallNotRun:
		tx.ok(tx.EndRun(runID, client.RunCancelled, nil))
	}
}
