package hook

import (
	"encoding/json"
	"io"

	"signoff/client"
	"signoff/internal/jsonvalue"
)

// decision is what a host is told to do with a call. The hosts share these words.
type decision string

const (
	allow decision = "allow"
	deny  decision = "deny"
)

// answer is what signoff has to say, before it is put in a host's form.
type answer struct {
	decision decision
	// text is the reason for a denial or the note on an approval, for the model.
	text string
	// arguments replace those of an allowed call.
	arguments json.RawMessage
	// mode, if set, is the session's from here on. Only Claude Code's relay can say so.
	mode client.Mode
}

// answerForm puts a decision in one host's form.
type answerForm func(a answer, eventName string, isRelay bool) output

// output has every field that signoff writes. Each host knows only some.
type output struct {
	Decision      decision    `json:"decision,omitempty"`
	Reason        string      `json:"reason,omitempty"`
	SystemMessage string      `json:"systemMessage,omitempty"`
	ForEvent      eventOutput `json:"hookSpecificOutput,omitzero"`
}

type eventOutput struct {
	EventName         string          `json:"hookEventName"`
	Prompt            promptOutput    `json:"decision,omitzero"`
	Permission        decision        `json:"permissionDecision,omitempty"`
	PermissionReason  string          `json:"permissionDecisionReason,omitempty"`
	UpdatedInput      json.RawMessage `json:"updatedInput,omitempty"`
	MergedInput       json.RawMessage `json:"tool_input,omitempty"`
	AdditionalContext string          `json:"additionalContext,omitempty"`
}

type promptOutput struct {
	Behavior     decision        `json:"behavior"`
	Message      string          `json:"message,omitempty"`
	UpdatedInput json.RawMessage `json:"updatedInput,omitempty"`
	Permissions  []modeChange    `json:"updatedPermissions,omitempty"`
}

type modeChange struct {
	Type        string      `json:"type"`
	Mode        client.Mode `json:"mode"`
	Destination string      `json:"destination"`
}

func claudeAnswer(a answer, eventName string, isRelay bool) output {
	forEvent := eventOutput{EventName: eventName}
	switch {
	case isRelay:
		forEvent.Prompt = promptOutput{Behavior: a.decision, Message: a.text, UpdatedInput: a.arguments}
		if a.mode != "" {
			forEvent.Prompt.Permissions = []modeChange{{Type: "setMode", Mode: a.mode, Destination: "session"}}
		}
	case a.decision == deny:
		forEvent.Permission = deny
		forEvent.PermissionReason = a.text
	default:
		forEvent.Permission = allow
		forEvent.UpdatedInput = a.arguments
		forEvent.AdditionalContext = a.text
	}
	return output{ForEvent: forEvent}
}

// codexAnswer is Claude Code's form, except that Codex takes a gate's "allow" without new arguments for a failure.
func codexAnswer(a answer, eventName string, isRelay bool) output {
	switch {
	case isRelay || a.decision == deny || a.arguments != nil:
		return claudeAnswer(a, eventName, isRelay)
	case a.text != "":
		return contextOutput(eventName, a.text)
	}
	return output{}
}

func geminiAnswer(a answer, eventName string, _ bool) output {
	out := output{Decision: a.decision, Reason: a.text}
	if a.arguments != nil {
		out.ForEvent = eventOutput{EventName: eventName, MergedInput: a.arguments}
	}
	return out
}

// contextOutput gives the model a text, and decides nothing.
func contextOutput(eventName, text string) output {
	return output{ForEvent: eventOutput{EventName: eventName, AdditionalContext: text}}
}

// writeTo prints nothing at all for an empty output.
func (o output) writeTo(host io.Writer) error {
	text, err := jsonvalue.Encode(o)
	if err != nil || string(text) == "{}" {
		return err
	}
	_, err = host.Write(append(text, '\n'))
	return err
}
