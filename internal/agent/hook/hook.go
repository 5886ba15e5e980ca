package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"signoff/internal/agent"
	"signoff/internal/loop"
)

// grace is how long a hook may take to withdraw its request once its wait is over, or a signal has come.
const grace = 4 * time.Second

var errStuck = errors.New("the hook did not finish in time")

// Hook is one run of a host's hook.
type Hook struct {
	Host *Host
	// Wait is how long a person has to answer.
	Wait time.Duration
	// AsRelay has Gemini CLI's hook ask only in place of a prompt, or where a rule says so.
	AsRelay bool
	// Connect is called only if there is something to ask.
	Connect func() (gate *agent.Gate, done func(), err error)
	// Token is kept out of the conversation that is sent.
	Token  string
	Stdin  io.Reader
	Stdout *os.File

	mu sync.Mutex
	// input is zero until it has been read.
	input   input
	replied bool
	// decided is true if the reply was more than word of a failure.
	decided bool
	// unanswerable is why the host could not be answered in its own form.
	unanswerable error
}

// Run answers the host, whatever goes wrong. A host runs the call of a hook that hangs or crashes, so the work is done
// on another goroutine, and a failure is answered from this one.
// After an error the process must exit with code 2, which every host's gate takes for a denial.
func (h *Hook) Run(ctx context.Context) error {
	giveUpAt := time.Now().Add(h.Wait)
	waiting, stop := context.WithDeadlineCause(ctx, giveUpAt, errStuck)
	defer stop()
	err := loop.Await(waiting, grace, func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the hook crashed: %v", cause)
			}
		}()
		return h.work(ctx, giveUpAt)
	})
	if err != nil {
		h.fail(err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.unanswerable
}

func (h *Hook) work(ctx context.Context, giveUpAt time.Time) error {
	in, err := readInput(h.Stdin)
	h.mu.Lock()
	h.input = in
	h.mu.Unlock()
	h.Host.erasePass(in)
	if slices.Contains(h.Host.AfterEvents, in.Event) {
		in.noteMoved()
		return h.deliverNotes(in)
	}
	if err != nil {
		return err
	}
	event, decides := h.Host.event(in.Event)
	if !decides {
		return fmt.Errorf("%s is not an event of %s that signoff answers", in.Event, h.Host.Title)
	}

	if h.Host == &codex && event == codex.Relay {
		in.placePatch()
	}
	gate, done, err := h.Connect()
	if err != nil {
		return err
	}
	defer done()
	ctx, stop := whileHostListens(ctx, h.Stdout)
	defer stop()
	e := &exchange{hook: h, input: in, event: event, gate: gate, giveUpAt: giveUpAt}
	e.run(ctx)
	e.noteOutcome()
	return nil
}

// fail denies a gate's call, and leaves a relay's to the host's own prompt.
// Input that names no event is answered as a gate's: a relay's host finds that answer invalid, and prompts.
func (h *Hook) fail(cause error) {
	h.mu.Lock()
	eventName := cmp.Or(h.input.Event, h.Host.Gate.Name)
	h.mu.Unlock()
	reason := fmt.Sprintf("signoff could not ask for approval: %v.", cause)
	switch {
	case eventName == h.Host.Gate.Name || eventName == h.Host.SkillGate.Name:
		reason = "The tool did not run. " + reason + " Stop, and tell the user."
		h.reply(h.Host.form(answer{decision: deny, text: reason}, eventName, false))
	case eventName == h.Host.Relay.Name:
		h.reply(output{SystemMessage: reason})
	case slices.Contains(h.Host.AfterEvents, eventName):
		h.reply(output{SystemMessage: fmt.Sprintf("signoff could not pass on a reviewer's note: %v.", cause)})
	default:
		h.mu.Lock()
		defer h.mu.Unlock()
		h.unanswerable = cause
	}
}

// reply writes the one answer that a host gets, and reports whether this was it.
func (h *Hook) reply(out output) (delivered bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.replied {
		return false
	}
	h.replied, h.decided = true, out.SystemMessage == ""
	h.unanswerable = out.writeTo(h.Stdout)
	return h.unanswerable == nil
}

func (h *Hook) deliverNotes(in input) error {
	notes, err := collectNotes(in)
	if notes != "" {
		h.reply(contextOutput(in.Event, notes))
	}
	return err
}
