package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tidwall/gjson"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// The labels of what is counted on a first screen.
const (
	userWords = "the user's last words"
	wholeCall = "those words and the whole call"
	anyID     = "the meaning of an id, where one has a record"
	everyID   = "the meaning of every id that has a record"
	changed   = "old and new, where a field differs from its record"
	stray     = "a change, or none, where no record shares a field"
)

// measureMeaning counts the calls that are explained on each first screen, among those that the rules in this
// file say could be.
func measureMeaning(out io.Writer, runs []run, seed uint64, sample int) error {
	got := shares{}
	var drawn []string
	for line, r := range runs {
		for _, call := range r.Calls {
			state := r.stateOf(call)
			var shown firstScreen
			for _, screen := range screens {
				shown = screen.show(state)
				for label, holds := range r.explained(call, state.Context.Explanation.Arguments, shown) {
					got.count(screen.name+label, holds)
				}
			}
			heading := fmt.Sprintf("line %d, message %d\n", line+1, call.At)
			drawn = append(drawn, heading+strings.Join(shown.lines, "\n")+"\n")
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "\nOn the first screen")
	for _, screen := range screens {
		fmt.Fprint(table, "\t"+screen.name)
	}
	for _, label := range []string{userWords, wholeCall, anyID, everyID, changed, stray} {
		fmt.Fprint(table, "\n"+label)
		for _, screen := range screens {
			fmt.Fprint(table, "\t"+got.of(screen.name+label))
		}
	}
	fmt.Fprintln(table)
	if err := table.Flush(); err != nil {
		return err
	}
	chosen := rand.New(rand.NewPCG(seed, 0)).Perm(len(drawn))[:min(max(sample, 0), len(drawn))]
	for _, at := range slices.Sorted(slices.Values(chosen)) {
		fmt.Fprint(out, "\n"+drawn[at])
	}
	return nil
}

// explained says, for each label that applies to a call, whether the screen has it.
func (r run) explained(call recordedCall, arguments inspect.Meaning, shown firstScreen) map[string]bool {
	hasWords := shown.hasWords(r.lastWordsBefore(call))
	found := map[string]bool{userWords: hasWords, wholeCall: hasWords && shown.wholeCall}
	described, changes, hasEffect := map[string]bool{}, map[string]bool{}, false
	arguments.Walk(func(path string, meaning *inspect.Meaning) {
		if shown.describes(meaning.Value.Text, meaning.Is) {
			described[meaning.Value.Text] = true
		}
		changes[path] = meaning.Effect == inspect.Replaced && shown.showsChange(*meaning)
		hasEffect = hasEffect || meaning.Effect != inspect.NotKnown
	})
	results := r.resultsBefore(call)
	if ids := slices.DeleteFunc(idsIn(call), func(id string) bool { return !hasRecord(results, id) }); len(ids) > 0 {
		found[anyID] = slices.ContainsFunc(ids, func(id string) bool { return described[id] })
		found[everyID] = !slices.ContainsFunc(ids, func(id string) bool { return !described[id] })
	}
	shared, differing := sharedFields(results, arguments.Value)
	if len(differing) > 0 {
		found[changed] = !slices.ContainsFunc(differing, func(key string) bool { return !changes[key] })
	}
	if len(shared) == 0 {
		found[stray] = hasEffect
	}
	return found
}

// lastWordsBefore is the last message with the user's role. It is "" if there is none, which no screen has.
func (r run) lastWordsBefore(call recordedCall) string {
	for _, message := range slices.Backward(r.Messages[:call.At]) {
		if message.Role == "user" {
			return gjson.ParseBytes(message.Content).String()
		}
	}
	return ""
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
