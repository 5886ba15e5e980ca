package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"signoff/client"
)

// The limits of a request.
const (
	MaxQuestionLength = 10_000
	MaxChoices        = 20
	MaxChoiceLength   = 200
	MaxKeyLength      = 256
	MinWait           = time.Second
	MaxWait           = 365 * 24 * time.Hour
)

// checkRequest also trims the request's texts.
func checkRequest(r *client.NewRequest) error {
	r.Question = strings.TrimSpace(r.Question)
	r.Key = strings.TrimSpace(r.Key)
	if string(r.Context) == "null" {
		r.Context = nil
	}
	switch {
	case r.Key != "" && r.ID != "":
		return BadInput("A request has an id or a key, not both")
	case utf8.RuneCountInString(r.Key) > MaxKeyLength:
		return BadInput("The key is longer than %d characters", MaxKeyLength)
	case r.Role != "" && r.Role.Rank() == 0:
		return BadInput("requiredRole must be standard, senior or admin")
	case !validWait(r.DeadlineMs) || !validWait(r.LeaseMs):
		return BadInput("deadlineMs and leaseMs must be between a second and 365 days")
	}
	checkSubject := checkQuestion
	if r.Call != nil {
		checkSubject = checkCall
	}
	if err := checkSubject(r); err != nil {
		return err
	}
	if r.Context != nil && !isObject(r.Context) {
		return BadInput("The context must be a JSON object")
	}
	return cmp.Or(
		checkLength("host", r.Host), checkLength("session", r.Session), checkLength("subagent", r.Subagent),
		checkTranscript(r.Conversation),
	)
}

func validWait(ms int64) bool {
	return ms == 0 || ms >= MinWait.Milliseconds() && ms <= MaxWait.Milliseconds()
}

// checkLength keeps a name as it is, hidden characters and all: the reviewer must see what was sent.
func checkLength(field, name string) error {
	if utf8.RuneCountInString(name) > MaxNameLength {
		return BadInput("%s is longer than %d characters", field, MaxNameLength)
	}
	return nil
}

func checkQuestion(r *client.NewRequest) error {
	switch {
	case r.Question == "":
		return BadInput("The question is empty: say what a person should decide")
	case utf8.RuneCountInString(r.Question) > MaxQuestionLength:
		return BadInput("The question is longer than %d characters: move the details to its context", MaxQuestionLength)
	case len(r.Choices) > MaxChoices:
		return BadInput("A question can have up to %d choices", MaxChoices)
	}
	var choices []string
	for _, choice := range r.Choices {
		choice = strings.TrimSpace(choice)
		if choice == "" || utf8.RuneCountInString(choice) > MaxChoiceLength || strings.ContainsAny(choice, "\r\n") {
			return BadInput("A choice must be one line of 1 to %d characters", MaxChoiceLength)
		}
		if !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	r.Choices = choices
	return checkSetting(client.Setting{Place: r.Place})
}

// checkCall also moves a context that came inside the call to the request.
func checkCall(r *client.NewRequest) error {
	call := *r.Call
	switch {
	case r.Question != "":
		return BadInput("A request holds a question or a call, not both")
	case len(r.Choices) > 0:
		return BadInput("Choices go with a question, and a call is only approved or rejected")
	case call.Tool == "" || utf8.RuneCountInString(call.Tool) > MaxNameLength:
		return BadInput("A tool's name must have 1 to %d characters", MaxNameLength)
	case !isObject(call.Arguments):
		return BadInput("A call's arguments must be a JSON object")
	case call.Context != nil && r.Context != nil:
		return BadInput("The context goes inside the call or beside it, not both")
	case call.Context != nil && string(call.Context) != "null":
		r.Context = call.Context
	}
	call.Context = nil
	r.Call = &call
	return cmp.Or(checkLength("server", call.Server), checkSetting(call.Setting), checkFiles(call.Files))
}

func checkSetting(setting client.Setting) error {
	const mostNames, longestReason = 8, 500
	place := setting.Place
	switch {
	case len(place.Links) > client.MaxLinks || len(place.Names) > mostNames || len(place.Others) > client.MaxOthers:
		return BadInput("A place can have up to %d links, %d names and %d other repositories",
			client.MaxLinks, mostNames, client.MaxOthers)
	case utf8.RuneCountInString(setting.HostReason) > longestReason:
		return BadInput("hostReason is longer than %d characters", longestReason)
	case place.Root != "" && !client.Within(place.Folder, place.Root):
		return BadInput("A place's folder must be its root, or lie under it")
	}
	paths := append([]string{place.Folder, place.Root, place.Repo, place.Home}, place.Others...)
	for _, link := range place.Links {
		paths = append(paths, link.Path, link.Target)
	}
	for _, given := range paths {
		if given != "" && (!path.IsAbs(given) || path.Clean(given) != given || len(given) > client.MaxPathLength) {
			return BadInput("The paths of a place must start with /, have no . or .. or last slash, and at most %d bytes",
				client.MaxPathLength)
		}
	}
	return checkLength("branch", place.Branch)
}

func checkTranscript(transcript *client.Transcript) error {
	if transcript == nil {
		return nil
	}
	roles := []string{"user", "agent", "tool", "system"}
	size := 0
	for _, message := range transcript.Messages {
		if !slices.Contains(roles, message.Role) {
			return BadInput("A message's role must be one of %v", roles)
		}
		if len(message.Content) == 0 {
			return BadInput("A message must have content")
		}
		size += len(message.Content)
	}
	if len(transcript.Messages) > client.MaxTranscriptMessages || size > client.MaxTranscriptBytes {
		return BadInput("The conversation is longer than %d messages or %d KiB: send its end",
			client.MaxTranscriptMessages, client.MaxTranscriptBytes>>10)
	}
	return nil
}

func isObject(value json.RawMessage) bool { return bytes.HasPrefix(value, []byte("{")) }
