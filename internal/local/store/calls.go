package store

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/safetext"
)

const (
	// MaxCallReports bounds one batch of reports.
	MaxCallReports = 1000
	// maxResultLength is how many characters of a tool's error are kept.
	maxResultLength = 500
)

// ReportCalls adds an agent's calls to the audit trail, and gives those that were approved their results.
func (tx *Tx) ReportCalls(agent string, calls []client.CallReport) error {
	if len(calls) > MaxCallReports {
		return BadInput("calls holds more than %d reports: send them in parts", MaxCallReports)
	}
	statuses := []client.CallStatus{client.CallSucceeded, client.CallFailed, client.CallCancelled, client.CallNotRun}
	for _, call := range calls {
		if !slices.Contains(statuses, call.Status) {
			return BadInput("A call's status must be one of %v", statuses)
		}
		tx.reportCall(agent, call)
	}
	return nil
}

func (tx *Tx) reportCall(agent string, call client.CallReport) {
	age := time.Duration(min(max(call.AgeMs, 0), resultWait.Milliseconds())) * time.Millisecond
	result := client.CallResult{
		Status: call.Status, Message: safetext.Clip(call.Message, maxResultLength), At: tx.Now.Add(-age),
	}
	event := Event{
		At: result.At, Kind: EventToolCall, Outcome: string(call.Status), Message: result.Message,
		Agent: agent, About: fmt.Sprintf("%.*s", MaxNameLength, call.Tool), DurationMs: call.DurationMs,
	}
	approval, err := tx.requestApproval(agent, strings.ToLower(call.RequestID))
	if err != nil {
		// A call whose request never arrived is still a call, so an unknown id only goes unlinked.
		tx.record(event)
		return
	}
	if missedApproval(approval) && call.Status == client.CallNotRun {
		return // the trail says so already
	}
	tx.recordAbout(approval, event)
	tx.endCall(approval, result)
}

// endCall applies a report to the request that it is about.
func (tx *Tx) endCall(approval *client.Approval, result client.CallResult) {
	approved := approval.Status == client.Approved
	awaited := approval.Extras.Delivery == client.DeliveryAwaited
	if !approved && !awaited {
		return
	}
	if result.Status != client.CallNotRun {
		approval.Extras.Delivery = client.DeliveryTaken
	} else if awaited {
		approval.Extras.Delivery = client.DeliveryMissed
	}
	if approved {
		approval.Extras.Result = &result
	}
	tx.save(approval)

	runID := approval.Provenance.RunID
	switch result.Status {
	case client.CallSucceeded:
		tx.check(tx.EndRun(runID, client.RunCompleted, nil))
	case client.CallFailed:
		message := cmp.Or(result.Message, "The tool ran and reported an error")
		tx.check(tx.EndRun(runID, client.RunFailed, &client.RunFailure{Code: client.FailureTool, Message: message}))
	case client.CallCancelled, client.CallNotRun:
		tx.check(tx.EndRun(runID, client.RunCancelled, nil))
	}
}
