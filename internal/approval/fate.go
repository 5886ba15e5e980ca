package approval

import (
	"fmt"
	"strings"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/journal"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

// Fate is what became of a request after it was decided. The zero Fate says nothing.
type Fate struct {
	// Note is whole sentences, with the tool's own message if it failed.
	Note string
	// Trouble is true if what was approved did not happen, or may not have.
	Trouble bool
	// Untaken is true if the only trouble is that the agent has yet to take the answer.
	Untaken bool
	// Open is true while a later read may tell more.
	Open bool
}

// NoteUnconfirmed is all that is ever known of an agent that does not promise to take its answers.
const NoteUnconfirmed = "The answer was sent to the agent, which does not confirm it."

// RunGoesOn is what a run does once it has the answer.
func RunGoesOn(verdict client.Verdict) string {
	switch verdict {
	case client.Approve:
		return "The run continues."
	case client.Reject:
		return "The run was told no."
	case client.Withdraw:
		return "The run has ended."
	default:
		return ""
	}
}

// FateOf reads what signoff's own runtime says on the approval. Kindgi says nothing there.
func FateOf(a *client.Approval) Fate {
	extras := a.Extras
	approved := a.Status == client.Approved
	resultComes := approved && extras.Asker.Reports
	switch {
	case extras.MissedBecause != "":
		return givenUpFate(extras, approved)
	case extras.Delivery == client.DeliveryMissed && approved:
		return Fate{Note: "The agent had gone before it took the answer, so it was not run.", Trouble: true}
	case extras.Delivery == client.DeliveryMissed:
		return Fate{Note: "The agent had gone, so it never read the answer."}
	case extras.Result != nil && approved:
		return resultFate(extras.Result.Status, extras.Result.Message)
	case extras.Delivery == client.DeliveryAwaited && extras.Durable:
		return Fate{Note: "The answer is kept until the agent comes for it.", Open: true}
	case extras.Delivery == client.DeliveryAwaited:
		const note = "The agent has not taken the answer yet. It may have gone."
		return Fate{Note: note, Trouble: approved, Untaken: approved, Open: true}
	case extras.Delivery == client.DeliverySent:
		return Fate{Note: NoteUnconfirmed, Open: resultComes}
	case extras.Delivery == client.DeliveryTaken && approved:
		return Fate{Note: RunGoesOn(client.Approve), Open: resultComes}
	case extras.Delivery == client.DeliveryTaken:
		return Fate{Note: RunGoesOn(client.Reject)}
	}
	return Fate{}
}

// givenUpFate is for an answer that its asker gave up, and said why.
func givenUpFate(extras client.Extras, approved bool) Fate {
	switch because := extras.MissedBecause; {
	case because == client.BecauseAllowedAtHost:
		otherwise := !approved || extras.Arguments != nil
		return Fate{Note: "It had been " + howLeft[because] + ", and ran as it was asked.", Trouble: otherwise}
	case because == client.BecauseRefusedAtHost:
		return Fate{Note: "It had been " + howLeft[because] + ", so it was not run.", Trouble: approved}
	case because == client.BecauseAnsweredAtHost || because == client.BecauseLeftToHost:
		return Fate{Note: "It had been " + howLeft[because] + ", so this answer did not count.", Trouble: true}
	case extras.Result != nil:
		return resultFate(extras.Result.Status, extras.Result.Message)
	}
	return Fate{Note: "The agent had gone on without waiting, so it never read the answer."}
}

// FateAfter is FateOf, unless the viewer's own outcome has learnt of trouble that this reading of the approval lacks.
func FateAfter(a journal.Attempt, approval *client.Approval) Fate {
	if a.Item != nil && a.Outcome == journal.Recorded && a.RunTrouble && !a.Untaken {
		return Fate{Note: a.Note, Trouble: true}
	}
	return FateOf(approval)
}

func resultFate(status client.CallStatus, message string) Fate {
	switch status {
	case client.CallSucceeded:
		return Fate{Note: RunGoesOn(client.Approve) + " The call succeeded."}
	case client.CallFailed:
		return troubleWith("The call failed", message)
	case client.CallCancelled:
		return troubleWith("The call was cancelled while it ran, and may have had its effect", message)
	case client.CallNotRun:
		return troubleWith("The call was not run", message)
	default:
		return troubleWith("The call ended as "+string(status), message)
	}
}

// troubleWith masks secrets in the message, since it goes into rows and the journal.
func troubleWith(what, message string) Fate {
	const longestMessage = 500
	message = strings.TrimSpace(message)
	if message != "" {
		what += ": " + safetext.MaskedStart("", message, longestMessage)
	}
	return Fate{Note: strings.TrimSuffix(what, ".") + ".", Trouble: true}
}

// FateInRun reads what an approved call came to from its run and from the tool's message, which Kindgi stores
// only for a call that returned or that the agent may try again. Either may be nil. Only trouble has a Note.
func FateInRun(run *client.Run, result *client.Message) Fate {
	switch {
	case result != nil:
		message := inspect.ErrorIn(jsonvalue.ParseBytes(result.Content))
		if message != "" {
			return resultFate(client.CallFailed, message)
		}
		return Fate{}
	case run == nil:
		return Fate{}
	case run.Status == client.RunFailed && run.Failure.ByTool():
		return resultFate(client.CallFailed, run.Failure.Message)
	case run.Status == client.RunFailed, run.Status == client.RunCancelled:
		return troubleWith("Its run "+RunState(run), "")
	}
	return Fate{Open: run.Status == client.RunRunning || run.Status == client.RunPending}
}

// RunState says where a run stands, or how it ended, in a person's words.
func RunState(run *client.Run) string {
	switch run.Status {
	case client.RunPending:
		return "has not started"
	case client.RunRunning:
		return "is running"
	case client.RunSuspended:
		return "is waiting"
	case client.RunCompleted:
		return "finished"
	case client.RunCancelled:
		return "was cancelled"
	case client.RunFailed:
	default:
		return "is " + string(run.Status)
	}
	if run.Failure == nil {
		return "failed"
	}
	if run.Failure.ByTool() {
		return "ended because a tool failed: " + run.Failure.Message
	}
	switch run.Failure.Code {
	case client.FailureRejected:
		return "ended at its approval, which a reviewer rejected"
	case client.FailureWithdrawn:
		return "ended at its approval, which was withdrawn"
	case client.FailureTimedOut:
		if run.Failure.Reason == "timeout" {
			return "ended at its approval, which nobody decided in time"
		}
		return "ended at its approval, which was closed"
	}
	return fmt.Sprintf("failed: %s (%s)", run.Failure.Message, run.Failure.Code)
}
