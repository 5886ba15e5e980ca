package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/rules/condition"
	"signoff/internal/safetext"
)

// hiddenText is the one finding that the Inbox takes from safetext, and not from inspect.
const hiddenText inspect.Word = "hidden text"

// judgedCall is a call being judged. What takes work is read once, and only if a rule needs it.
type judgedCall struct {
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

func newJudgedCall(call Call) *judgedCall {
	j := &judgedCall{Call: call}
	for _, project := range j.projects() {
		j.projectKeys = append(j.projectKeys, client.ProjectSlug(project))
	}
	if len(call.Arguments) == 0 {
		j.Arguments = json.RawMessage("{}")
	}
	if json.Valid(j.Arguments) {
		j.arguments = jsonvalue.ParseBytes(j.Arguments)
	}
	j.OutsideSandbox = j.OutsideSandbox || inspect.AsksToLeaveSandbox(j.arguments)
	j.runsIn = sync.OnceValue(j.factsInEachFolder)
	j.mayBe = sync.OnceValue(j.factsUnderEachName)
	j.shell = sync.OnceValue(func() *shellLine { return readShell(call, j.arguments) })
	j.identity = sync.OnceValue(call.Identity)
	return j
}

// obstacle says why no rule can allow the call, or gives "".
func (j *judgedCall) obstacle() string {
	if j.arguments.Type == jsonvalue.Absent {
		return "its arguments are not JSON"
	}
	for value := range j.arguments.Walk() {
		// Programs differ on which of the values counts.
		for key := range value.Repeats() {
			return fmt.Sprintf("it repeats the key %q", safetext.Clip(key, longestQuote))
		}
	}
	return j.shell().obstacle
}

// findings gives those of the call's own text, or says why some may have been missed.
func (j *judgedCall) findings() (findings []inspect.Finding, unchecked string) {
	own, notes := j.shell().reader.CheckText(j.Tool, j.arguments)
	if len(notes) > 0 {
		sentence := strings.TrimSuffix(notes[0], ".")
		return nil, strings.ToLower(sentence[:1]) + sentence[1:]
	}
	findings = slices.Concat(own, inspect.FindingsOf(inspect.Plain, j.Tool))
	for _, line := range j.shell().disguised {
		findings = append(findings, inspect.FindingsOf(inspect.Shell, line)...)
	}
	hidden := safetext.HasHidden(j.Tool)
	for value := range j.arguments.Walk() {
		hidden = hidden || safetext.HasHidden(value.Key) || !value.Container() && safetext.HasHidden(value.Text)
	}
	if hidden {
		findings = append(findings, inspect.Finding{Word: hiddenText, Evidence: "characters that do not show"})
	}
	return findings, ""
}
