package proxy

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/agent"
)

const (
	// screenPatience is how long a call that no pattern holds waits for the runtime.
	screenPatience = 2 * time.Second
	// screenRest is how long calls go by the rules as they were last read, after the runtime could not be asked.
	screenRest = 10 * time.Second
)

// screen makes deny and ask rules hold for calls that no pattern does. The runtime first says which tools its rules
// name, so the arguments of any other tool never go to it.
type screen struct {
	// restrictedTools are patterns. They were read after the message numbered screenedUpTo came.
	restrictedTools []string
	// everRead is set once they have been read. Until then any tool may be denied, and unread says what went wrong.
	everRead     bool
	unread       error
	screenedUpTo int
	screening    bool
	restUntil    time.Time
	// judged is the number of the last call that was judged whole, and cleared is set if no rule applies to it.
	judged  int
	cleared bool
}

// mayBeRestricted reports whether a rule names the tool.
func (s *screen) mayBeRestricted(name string) bool {
	return slices.ContainsFunc(s.restrictedTools, func(pattern string) bool { return matches(name, pattern) })
}

// restricted is for the call that has just been screened.
func (s *screen) restricted(name string) bool { return s.mayBeRestricted(name) && !s.cleared }

// screened reports whether it is known that a call is held, or that it is not. Otherwise it starts to find out.
func (p *proxy) screened(next deferred) bool {
	if len(p.config.Patterns) == 0 {
		return true
	}
	call, err := parseCall(next.message)
	switch {
	case err != nil || p.catalog.isQuestion(call.name) || p.catalog.holds(call.name) || p.judged == next.number:
		return true
	case p.screening:
	case p.screenedUpTo < next.number && time.Now().After(p.restUntil):
		p.askRules(client.Screening{}, 0)
	case p.mayBeRestricted(call.name):
		p.askRules(client.Screening{Tool: call.name, Arguments: json.RawMessage(call.arguments)}, next.number)
	default:
		return true
	}
	return false
}

// askRules reads the rules' patterns, and has the call with this number judged if there is one.
// If that fails the call is held, and so does not run until the runtime answers.
func (p *proxy) askRules(screening client.Screening, number int) {
	screening.Project = p.gate.Project
	screening.Server = p.serverName()
	p.screening = true
	upTo := p.received
	p.waiting.Go(func() {
		ctx, stop := context.WithTimeout(context.Background(), screenPatience)
		defer stop()
		found, err := p.gate.API.Screen(ctx, screening)
		p.locked(func() {
			p.screening = false
			p.screenedUpTo = upTo
			p.judged = number
			p.cleared = err == nil && !found.Applies
			switch {
			case err == nil:
				p.restrictedTools = found.Tools
				p.everRead = true
			case !p.everRead:
				p.missRules(err)
			case number == 0:
				p.rest(err)
			}
			p.resume()
		})
	})
}

// missRules notes why the rules have still not been read. The next call tries again.
func (p *proxy) missRules(cause error) {
	if p.unread == nil {
		p.gate.Log("The rules could not be read, and no tool runs until they are. " + agent.Explain(cause))
	}
	p.unread = cause
}

// lacksRules reports whether a call that no pattern holds cannot be told from one that a rule denies.
func (p *proxy) lacksRules() bool { return len(p.config.Patterns) > 0 && !p.everRead }

// refuseForLackOfRules tells the model why its call did not run.
func (p *proxy) refuseForLackOfRules(call toolCall) {
	response := p.ownResponse(&heldCall{call: call}, agent.Outcome{
		Status: agent.StatusFailed, Stop: true,
		Message: "The tool did not run, since signoff has not been able to read its rules. " + agent.Explain(p.unread) +
			" Stop, and tell the user.",
	})
	response.id = call.id
	p.tell(response)
}

// rest keeps a runtime that is away from slowing every call.
func (p *proxy) rest(cause error) {
	if p.restUntil.IsZero() {
		p.gate.Log("The rules could not be read, so calls that no pattern holds go by those last read. " +
			agent.Explain(cause))
	}
	p.restUntil = time.Now().Add(screenRest)
}
