package hook

import (
	"context"
	"errors"
	"fmt"
	"time"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/agent/hook/permission"
)

// exchange puts one event of a host to the gate.
type exchange struct {
	hook     *Hook
	input    input
	event    event
	gate     *agent.Gate
	giveUpAt time.Time
	// watcher is nil until a person has to be asked.
	watcher *watcher
}

func (e *exchange) isRelay() bool { return e.event == e.hook.Host.relay }

func (e *exchange) run(ctx context.Context) {
	if questions := e.questions(); len(questions) > 0 {
		e.askQuestions(ctx, questions)
		return
	}
	draft := e.input.call(e.hook.Host)
	draft.Call.OutsideSandbox = e.leavesSandbox()
	draft.Call.HostReason = e.hostReason(draft.Call.Place)
	// Rules come first, since most calls end there and need no transcript.
	e.limitWait()
	ticket := e.gate.OpenByRule(ctx, draft)
	if ticket == nil || agent.Invalid(ticket.Err) {
		draft.Asker = e.abilities()
		ticket = e.askPerson(ctx, draft)
	} else {
		e.take(ctx, ticket)
	}
	if !ticket.Approved() {
		e.refuse(ticket)
		return
	}
	if ticket.Request.Rule != nil && e.leftToHost(draft.Call.Place) {
		return
	}
	approval, err := e.approval(ticket)
	if err != nil {
		ticket.Report(client.CallNotRun, err.Error())
		e.reply(answer{decision: deny, text: fmt.Sprintf("The tool did not run: %v. %s", err, ticket.Outcome().Text())})
		return
	}
	delivered := e.reply(approval)
	if !delivered {
		ticket.Report(client.CallNotRun, "The agent did not take the answer.")
	}
}

// limitWait gives the next request what is left of the hook's wait.
func (e *exchange) limitWait() { e.gate.Wait = max(time.Until(e.giveUpAt), time.Millisecond) }

// abilities says what an approval can carry. A change counts only where the model can be told of it.
func (e *exchange) abilities() client.Asker {
	tellsModel := e.event.tellsModel || e.hook.Host.runsAfterTools()
	return client.Asker{
		CarriesNote: tellsModel, CarriesChange: tellsModel && e.event.changesCall, KeepsArguments: e.event.mergesChange,
	}
}

// askPerson adds the conversation to a request, and waits for its answer.
func (e *exchange) askPerson(ctx context.Context, draft client.NewRequest) *agent.Ticket {
	if e.watcher == nil {
		e.watcher = newWatcher(e.hook.Host, e.input, e.hook.Token)
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	go e.watcher.watch(ctx, end)

	draft.Conversation = e.watcher.atStart.conversation(string(e.input.Arguments))
	e.limitWait()
	ticket := e.gate.Open(ctx, draft)
	if agent.Invalid(ticket.Err) && draft.Conversation != nil {
		// A fault in the conversation costs only that. The project stays, since a rule may ask for a tier by it.
		draft.Conversation = nil
		e.limitWait()
		ticket = e.gate.Open(ctx, draft)
	}
	if agent.Invalid(ticket.Err) {
		// The runtime may have no room for another project.
		draft.Project = ""
		if draft.Call != nil {
			// Rules go by the project, so none may allow a call that has lost its own.
			draft.Call.AlwaysAsk = true
		}
		e.limitWait()
		ticket = e.gate.Open(ctx, draft)
	}
	ticket.Wait(ctx)
	if e.watcher.settled() {
		end(errAnsweredInTerminal)
	}
	e.take(ctx, ticket)
	return ticket
}

// take leaves out a relay that got no decision. That would be audited as not run, and the host's prompt may yet run it.
func (e *exchange) take(ctx context.Context, ticket *agent.Ticket) {
	status := ticket.Request.Status
	if !e.isRelay() || status == client.Approved || status == client.Rejected {
		ticket.Take(ctx)
	}
}

// refuse answers for a ticket that was not approved.
func (e *exchange) refuse(ticket *agent.Ticket) {
	switch {
	case !e.isRelay() || ticket.Request.Status == client.Rejected:
		e.reply(answer{decision: deny, text: ticket.Outcome().Text()})
	case ticket.Err != nil && !errors.Is(ticket.Err, errAnsweredInTerminal):
		e.hook.reply(output{SystemMessage: "signoff got no answer. " + agent.Explain(ticket.Err)})
	}
}

// approval is the answer for an approved call. It fails if the reviewer's note cannot be passed on.
func (e *exchange) approval(ticket *agent.Ticket) (answer, error) {
	changed := ticket.Request.Arguments
	approval := answer{decision: allow, arguments: changed}
	if changed == nil && e.hook.Host == &claude && e.input.Tool == permission.PlanTool {
		// Claude Code prompts for this tool all the same, unless its input comes back.
		approval.arguments = e.input.Arguments
	}

	outcome := ticket.Outcome()
	if ticket.Request.Rule != nil || changed == nil && outcome.Rationale == "" {
		return approval, nil
	}
	note := fmt.Sprintf("About your call of %s: %s", e.input.Tool, outcome.Text())
	if changed != nil {
		note += "\nThe call was made with those arguments, so do not repeat it."
	}
	switch {
	case e.event.tellsModel:
		approval.text = note
	case e.abilities().CarriesNote:
		if err := leaveNote(e.input, note); err != nil {
			return answer{}, fmt.Errorf("the reviewer's note could not be passed on (%w)", err)
		}
	}
	return approval, nil
}

func (e *exchange) reply(a answer) (delivered bool) {
	return e.hook.reply(e.hook.Host.form(a, e.event.name, e.isRelay()))
}
