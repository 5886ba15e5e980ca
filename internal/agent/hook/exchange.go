package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/agent/hook/permission"
	"signoff/internal/agent/hook/setup"
	"signoff/internal/loop"
)

// exchange puts one event of a host to the gate.
type exchange struct {
	hook     *Hook
	input    input
	event    setup.Event
	gate     *agent.Gate
	giveUpAt time.Time
	// watcher is nil until a person has to be asked.
	watcher *watcher
	// checkFiles, if set, says why an approval no longer holds for the files that were shown.
	checkFiles func(*agent.Ticket) error
	// earlier is from an approval that came after its files had changed.
	earlier typed
	// left is why the request was given up, if the hook knows more than that its wait ended.
	left   client.Leaving
	gemini geminiCall
}

func (e *exchange) isRelay() bool { return e.event == e.hook.Host.Relay }

func (e *exchange) isPlan() bool {
	return e.hook.Host == &claude && e.input.Tool == permission.PlanTool
}

func (e *exchange) run(ctx context.Context) {
	if questions := e.questions(); len(questions) > 0 {
		e.askQuestions(ctx, questions)
		return
	}
	if e.turnHasEnded() {
		const why = "The agent's turn had ended"
		e.gate.Report(client.CallReport{Tool: e.input.Tool, Status: client.CallNotRun, Message: why})
		e.reply(answer{decision: deny, text: "The tool did not run. " + why + "."})
		return
	}
	if e.bringsPass() {
		e.reply(answer{decision: deny, text: ownPassDenial})
		return
	}
	draft := e.input.call(e.hook.Host)
	e.gemini = e.readGeminiCall(draft.Call.Place)
	draft.Call.OutsideSandbox = e.leavesSandbox()
	draft.Call.HostReason = e.hostReason(draft.Call.Place)
	// A gate asks this too, which keeps an earlier call's approval from counting for this one.
	if mode, approved := e.approvedAtGate(draft.Call.Setting); approved && e.isRelay() {
		repeated := answer{decision: allow, mode: mode}
		if e.isPlan() {
			repeated.arguments = e.input.Arguments
		}
		e.reply(repeated)
		return
	}
	e.decide(ctx, draft)
}

func (e *exchange) decide(ctx context.Context, draft client.NewRequest) {
	// Rules come first, since most calls end there and need no transcript.
	e.limitWait()
	ticket := e.gate.OpenByRule(ctx, draft)
	if ticket == nil && e.leavesToGemini(ctx, draft) {
		return
	}
	if ticket == nil || agent.Invalid(ticket.Err) {
		draft.Asker = e.abilities()
		draft.Call.HostReason = cmp.Or(draft.Call.HostReason, e.comingReason(draft.Call.Place))
		ticket = e.askAboutCall(ctx, draft)
	} else {
		e.take(ctx, ticket)
	}
	if !ticket.Approved() {
		e.refuse(ticket)
		if client.AnsweredAtHost(e.left.Because) && e.watcher.hasTwin() {
			e.repeatTwinsAnswer(ctx)
		}
		return
	}
	if ticket.Request.Rule != nil && e.keepsQuiet(draft.Call.Place) {
		return
	}
	if ticket.Request.Rule == nil && e.isBeforeRelay() {
		e.rememberApproval(draft.Call, ticket.Request)
	}
	approval := e.approval(ticket)
	approval.arguments = e.withPass(approval.arguments, draft.Call.Place)
	if delivered := e.reply(approval); !delivered {
		ticket.Report(client.CallNotRun, "The agent did not take the answer.")
	}
}

// limitWait gives the next request what is left of the hook's wait.
func (e *exchange) limitWait() { e.gate.Wait = max(time.Until(e.giveUpAt), time.Millisecond) }

// abilities says what an approval can carry. A change counts only where the model can be told of it.
func (e *exchange) abilities() client.Asker {
	tellsModel := e.event.TellsModel || e.hook.Host.RunsAfterTools()
	return client.Asker{
		CarriesNote: tellsModel, CarriesChange: tellsModel && e.event.ChangesCall, KeepsArguments: e.event.MergesChange,
		SetsMode: e.isPlan(),
	}
}

// askPerson waits for an answer. It takes one only if the model will get it, since that tells the reviewer so.
func (e *exchange) askPerson(ctx context.Context, draft client.NewRequest) *agent.Ticket {
	if e.watcher == nil {
		e.watcher = e.newWatcher()
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	go e.watcher.watch(ctx, end)

	ticket := e.open(ctx, draft)
	e.wait(ctx, ticket)
	e.earlier.addTo(ticket.Request)
	var notePath string
	if ticket.Request.Delivery == client.DeliveryAwaited {
		var err error
		if notePath, err = e.prepare(ctx, ticket); err != nil {
			end(err)
		}
	}
	if errors.As(context.Cause(ctx), &e.left) && ticket.Request.Delivery == client.DeliveryAwaited {
		ticket.GiveUp(ctx)
	}
	e.take(ctx, ticket)
	e.earlier.addTo(ticket.Request) // the ticket has read its request anew
	if notePath != "" && !ticket.Approved() {
		_ = os.Remove(notePath) // it is in a folder that was just written to
	}
	return ticket
}

// wait is the ticket's Wait. If that is cut short, the runtime is told why.
func (e *exchange) wait(ctx context.Context, ticket *agent.Ticket) {
	waiting, end := context.WithCancelCause(context.WithoutCancel(ctx))
	defer end(nil)
	stopFollowing := context.AfterFunc(ctx, func() { end(e.watcher.explain(context.Cause(ctx))) })
	defer stopFollowing()
	if e.isRelay() {
		var stop context.CancelFunc
		waiting, stop = context.WithDeadlineCause(waiting, e.giveUpAt, errLeftToHost)
		defer stop()
	}
	ticket.Wait(waiting)
	if ticket.Request.Delivery != client.DeliveryAwaited {
		e.left, _ = errors.AsType[client.Leaving](context.Cause(waiting))
	}
}

// prepare does all that can fail before an answer is taken. It gives the file in which it left a note, if it did.
func (e *exchange) prepare(ctx context.Context, ticket *agent.Ticket) (notePath string, err error) {
	stopKeeping := loop.Start(ctx, ticket.Keep)
	err = e.watcher.awaitModel(ctx, e.giveUpAt)
	if err == nil && e.checkFiles != nil && ticket.Request.Status == client.Approved && ticket.Request.Rule == nil {
		err = e.checkFiles(ticket)
	}
	stopKeeping()
	note := e.note(ticket)
	if err != nil || ctx.Err() != nil || note == "" || e.event.TellsModel || !e.abilities().CarriesNote {
		return "", err
	}
	notePath, err = e.input.notes().add([]byte(note))
	if err != nil {
		message := fmt.Sprintf("The reviewer's note could not be passed on (%v)", err)
		return "", client.Leaving{Because: client.BecauseUnusable, Message: message}
	}
	return notePath, nil
}

// open sends a request with its conversation.
func (e *exchange) open(ctx context.Context, draft client.NewRequest) *agent.Ticket {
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
	case e.left.Because == client.BecauseMovedOn || e.left.Because == client.BecauseUnusable:
		e.reply(answer{decision: deny, text: "The tool did not run. " + e.left.Message + ". Stop, and tell the user."})
	case e.left.Because != "" && ticket.Request.Status.Closed():
		// The host's own prompt has been answered, or will be.
	case !e.isRelay() || ticket.Request.Status == client.Rejected:
		e.reply(answer{decision: deny, text: ticket.Outcome().Text()})
	case ticket.Err != nil:
		e.hook.reply(output{SystemMessage: "signoff got no answer. " + agent.Explain(ticket.Err)})
	}
}

// approval is the answer for an approved call.
func (e *exchange) approval(ticket *agent.Ticket) answer {
	approval := answer{decision: allow, arguments: ticket.Request.Arguments, mode: ticket.Request.Mode}
	// A gate cannot set a mode. It lets the prompt come, and the relay answers that.
	leavesToRelay := approval.mode != "" && !e.isRelay()
	if approval.arguments == nil && e.isPlan() && !leavesToRelay {
		// Claude Code prompts for this tool all the same, unless its input comes back.
		approval.arguments = e.input.Arguments
	}
	if e.event.TellsModel {
		approval.text = e.note(ticket)
	}
	return approval
}

// note is what the model must be told of a person's approval of its call, or "".
func (e *exchange) note(ticket *agent.Ticket) string {
	request, outcome := ticket.Request, ticket.Decision()
	if request.Status != client.Approved || request.Rule != nil || request.Arguments == nil && outcome.Rationale == "" {
		return ""
	}
	note := fmt.Sprintf("About your call of %s: %s", e.input.Tool, outcome.Text())
	if request.Arguments != nil {
		note += "\nThe call was made with those arguments, so do not repeat it."
	}
	return note
}

func (e *exchange) reply(a answer) (delivered bool) {
	out := e.hook.Host.form(a, e.event.Name, e.isRelay())
	if e.watcher != nil && e.watcher.hasTwin() {
		e.input.shareAnswer(out)
	}
	return e.hook.reply(out)
}
