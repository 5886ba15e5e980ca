package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/rules/condition"
	"signoff/internal/safetext"
)

// hiddenText is the one finding that the Inbox takes from safetext, and not from inspect.
const hiddenText inspect.Word = "hidden text"

// subject is a call being judged. What takes work is read once, and only if a rule needs it.
type subject struct {
	Call
	// arguments is Absent if they are not JSON.
	arguments jsonvalue.Value
	// runsIn is what a rule that allows must hold for, and mayBe what one that denies or asks is tried on.
	runsIn, mayBe func() []*condition.Facts
	// projectKeys starts with the project's own.
	projectKeys []string
	shell       func() *shellLine
	identity    func() inspect.Identity
}

func newSubject(call Call) *subject {
	s := &subject{Call: call}
	for _, project := range s.projects() {
		s.projectKeys = append(s.projectKeys, projectKey(project))
	}
	if len(call.Arguments) == 0 {
		s.Arguments = json.RawMessage("{}")
	}
	if json.Valid(s.Arguments) {
		s.arguments = jsonvalue.ParseBytes(s.Arguments)
	}
	s.OutsideSandbox = s.OutsideSandbox || inspect.AsksToLeaveSandbox(s.arguments)
	s.runsIn = sync.OnceValue(s.factsInEachFolder)
	s.mayBe = sync.OnceValue(s.factsUnderEachName)
	s.shell = sync.OnceValue(func() *shellLine { return readShell(call, s.arguments) })
	s.identity = sync.OnceValue(call.Identity)
	return s
}

// obstacle says why no rule can allow the call, or gives "".
func (s *subject) obstacle() string {
	if s.arguments.Type == jsonvalue.Absent {
		return "its arguments are not JSON"
	}
	for value := range s.arguments.Walk() {
		// Programs differ on which of the values counts.
		for key := range value.Repeats() {
			return fmt.Sprintf("it repeats the key %q", safetext.Clip(key, longestQuote))
		}
	}
	return s.shell().obstacle
}

// findings gives those of the call's own text, or says why some may have been missed.
func (s *subject) findings() (findings []inspect.Finding, unchecked string) {
	inspected := inspect.NewCall(s.Tool, s.arguments)
	if len(inspected.Unchecked) > 0 {
		sentence := strings.TrimSuffix(inspected.Unchecked[0], ".")
		return nil, strings.ToLower(sentence[:1]) + sentence[1:]
	}
	findings = slices.Concat(inspected.Findings, inspect.FindingsOf(inspect.Plain, s.Tool))
	for _, line := range s.shell().disguised {
		findings = append(findings, inspect.FindingsOf(inspect.Shell, line)...)
	}
	hidden := safetext.HasHidden(s.Tool)
	for value := range s.arguments.Walk() {
		hidden = hidden || safetext.HasHidden(value.Key) || !value.Container() && safetext.HasHidden(value.Text)
	}
	if hidden {
		findings = append(findings, inspect.Finding{Word: hiddenText, Evidence: "characters that do not show"})
	}
	return findings, ""
}

