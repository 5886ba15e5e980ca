package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

// measureMeaning counts the calls that are explained, among those that the rules in this file say could be.
func measureMeaning(out io.Writer, runs []run, seed uint64, sample int) {
	const (
		asked    = "calls with the user's last words"
		anyID    = "calls with a record, in which an id is described"
		everyID  = "calls with a record, in which every id that has one is described"
		eachID   = "ids with a record that are described"
		compared = "calls that share a field with their record, in which each is marked as changed or not"
		changed  = "calls in which such a field differs, with old and new"
		stray    = "other calls, in which something is marked all the same"
	)
	got := shares{}
	count := func(label string, applies, holds bool) {
		if applies {
			got.count(label, holds)
		}
	}
	var claims []string
	for line, r := range runs {
		for _, call := range r.Calls {
			arguments := jsonvalue.ParseBytes(call.Arguments)
			explanation := r.upTo(call).Explain(call.Tool, arguments, call.CallID)
			described, effects := map[string]bool{}, map[string]inspect.Effect{}
			explanation.Arguments.Walk(func(path string, meaning *inspect.Meaning) {
				described[meaning.Value.Text] = described[meaning.Value.Text] || len(meaning.Is) > 0
				if meaning.Effect != inspect.NotKnown {
					effects[path] = meaning.Effect
				}
			})
			results := r.resultsBefore(call)
			ids := slices.DeleteFunc(idsIn(call), func(id string) bool { return !hasRecord(results, id) })
			for _, id := range ids {
				got.count(eachID, described[id])
			}
			shared, differing := sharedFields(results, arguments)
			got.count(asked, explanation.Asked.Last.Text != "")
			count(anyID, len(ids) > 0, slices.ContainsFunc(ids, func(id string) bool { return described[id] }))
			count(everyID, len(ids) > 0, !slices.ContainsFunc(ids, func(id string) bool { return !described[id] }))
			count(compared, len(shared) > 0, !slices.ContainsFunc(shared, func(key string) bool {
				return effects[key] == inspect.NotKnown
			}))
			count(changed, len(differing) > 0, !slices.ContainsFunc(differing, func(key string) bool {
				return effects[key] != inspect.Replaced
			}))
			count(stray, len(shared) == 0, len(effects) > 0)
			heading := fmt.Sprintf("line %d, message %d: %s\n", line+1, call.At, call.Tool)
			claims = append(claims, heading+claimsIn(explanation))
		}
	}
	fmt.Fprintln(out)
	for _, label := range []string{asked, anyID, everyID, eachID, compared, changed, stray} {
		fmt.Fprintf(out, "%s: %s\n", label, got.of(label))
	}
	chosen := rand.New(rand.NewPCG(seed, 0)).Perm(len(claims))[:min(max(sample, 0), len(claims))]
	for _, at := range slices.Sorted(slices.Values(chosen)) {
		fmt.Fprint(out, "\n"+safetext.Block(claims[at]))
	}
}

// result is a tool's answer in JSON, with the arguments of the message before it.
type result struct {
	jsonvalue.Value
	arguments jsonvalue.Value
}

func (r run) resultsBefore(call recordedCall) []result {
	var results []result
	for i := 1; i < call.At; i++ {
		text := gjson.ParseBytes(r.Messages[i].Content).String()
		if r.Messages[i].Role == "tool" && gjson.Valid(text) {
			arguments := gjson.GetBytes(r.Messages[i-1].Content, "toolCalls.0.arguments").String()
			results = append(results, result{jsonvalue.Parse(text), jsonvalue.Parse(arguments)})
		}
	}
	return results
}

// hasRecord reports whether a result has an object that holds an id or stands under it, or is the answer to it alone.
// That also counts an object that only mentions the id.
func hasRecord(results []result, id string) bool {
	return slices.ContainsFunc(results, func(r result) bool {
		for value := range r.Walk() {
			if value.Key == id || value.Key != "" && value.Text == id {
				return true
			}
		}
		asked, only := r.arguments.List(1)
		return only && len(asked) == 1 && asked[0].Text == id && r.Type == jsonvalue.Object
	})
}

// sharedFields takes the last result that starts with one of the arguments for the call's record.
// It gives the other keys that both have, and those under which the record lacks something of the argument.
func sharedFields(results []result, arguments jsonvalue.Value) (shared, differing []string) {
	for _, record := range slices.Backward(results) {
		first, _ := record.List(1)
		if len(first) == 0 || first[0].Key == "" || arguments.Get(first[0].Key).Text != first[0].Text {
			continue
		}
		for argument := range arguments.Items() {
			if old := record.Get(argument.Key); old.Type != jsonvalue.Absent && argument.Key != first[0].Key {
				shared = append(shared, argument.Key)
				if !contains(old, argument) {
					differing = append(differing, argument.Key)
				}
			}
		}
		break
	}
	return shared, differing
}

func contains(old, value jsonvalue.Value) bool {
	if !value.Container() {
		return old.Text == value.Text
	}
	oldItems := slices.Collect(old.Items())
	for i, item := range slices.Collect(value.Items()) {
		if value.Type == jsonvalue.Object && !contains(old.Get(item.Key), item) ||
			value.Type == jsonvalue.Array && (len(oldItems) != value.Len() || !contains(oldItems[i], item)) {
			return false
		}
	}
	return true
}

// claimsIn lists all that is said about a call, for someone to check against the conversation.
func claimsIn(explanation inspect.Explanation) string {
	const width = 160
	var text strings.Builder
	asked := explanation.Asked
	for i, said := range []inspect.Said{asked.Request, asked.Proposal, asked.Last} {
		if said.Text != "" {
			fmt.Fprintf(&text, "  %s: %s\n", [...]string{"request", "proposal", "last"}[i], said.Within(width))
		}
	}
	explanation.Arguments.Walk(func(path string, meaning *inspect.Meaning) {
		sources := slices.Concat(meaning.IsFrom, meaning.EffectFrom)
		if len(sources) == 0 {
			return
		}
		value := meaning.Value.Text
		if meaning.Value.Container() {
			value = ""
		}
		effect := [...]string{inspect.Kept: "unchanged", inspect.Replaced: "changed", inspect.Inserted: "added"}
		claim := fmt.Sprintf("%s %s %s", path, value, effect[meaning.Effect])
		if meaning.Old.Type != jsonvalue.Absent {
			claim += " from " + meaning.Old.Text
		}
		if len(meaning.Is) > 0 {
			claim += " (" + meaning.Is.String() + ")"
		}
		for _, item := range meaning.Dropped {
			claim += ", drops " + item.String()
		}
		fmt.Fprintf(&text, "  %s, message %d\n", strings.Join(strings.Fields(claim), " "), sources[0].Message)
	})
	return text.String()
}
