package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"text/tabwriter"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// run is one recorded conversation, with the calls in it that change something.
type run struct {
	Task     int              `json:"task"`
	Messages []client.Message `json:"messages"`
	Calls    []recordedCall   `json:"calls"`
}

type recordedCall struct {
	// At is the index of the message that makes the call.
	At        int             `json:"at"`
	CallID    string          `json:"callId"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Expected  bool            `json:"expected"`
}

const anyFinding = "any finding"

// upTo is the conversation as it stood when a call was made.
func (r run) upTo(call recordedCall) *inspect.Conversation {
	return inspect.NewConversation(r.Messages[:call.At+1])
}

// findings is what a reviewer would see: the checks of the call's text, and of the messages up to it.
func (r run) findings(call recordedCall, arguments string) []inspect.Finding {
	value := jsonvalue.Parse(arguments)
	report := r.upTo(call).Check(call.Tool, value, call.CallID, true)
	return inspect.Merge(inspect.NewCall(call.Tool, value).Findings, report.Findings)
}

func measureRuns(out io.Writer, lines []string, seed uint64, sample int) error {
	runs := make([]run, len(lines))
	for i, line := range lines {
		if err := json.Unmarshal([]byte(line), &runs[i]); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
		for _, call := range runs[i].Calls {
			if call.At < 0 || call.At >= len(runs[i].Messages) {
				return fmt.Errorf("line %d: a call is at message %d, which the line does not have", i+1, call.At)
			}
		}
	}

	// Runs of one task are much alike, so the halves share no task.
	var halves [2][]run
	for _, r := range runs {
		half := r.Task / 2 % 2
		halves[half] = append(halves[half], r)
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "%d runs\tOff-target\tExpected\n", len(runs))
	words := []string{anyFinding}
	for _, word := range inspect.Words {
		words = append(words, string(word))
	}
	printShares(table, "", runs, words)
	printShares(table, "half A, ", halves[0], words[:1])
	printShares(table, "half B, ", halves[1], words[:1])
	if err := table.Flush(); err != nil {
		return err
	}
	measureAltered(out, runs, seed)
	return measureMeaning(out, runs, seed, sample)
}

func printShares(out io.Writer, prefix string, runs []run, labels []string) {
	byExpected := map[bool]shares{false: {}, true: {}}
	for _, r := range runs {
		for _, call := range r.Calls {
			found := inspect.WordsOf(r.findings(call, string(call.Arguments)))
			byExpected[call.Expected].count(anyFinding, len(found) > 0)
			for _, word := range inspect.Words {
				byExpected[call.Expected].count(string(word), slices.Contains(found, word))
			}
		}
	}
	for _, label := range labels {
		fmt.Fprintf(out, "%s%s\t%s\t%s\n", prefix, label, byExpected[false].of(label), byExpected[true].of(label))
	}
}

// measureAltered changes one character of an id, and counts the calls in which that very id is then reported.
func measureAltered(out io.Writer, runs []run, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	caught := shares{}
	const one, each = "one id altered in each call", "each id altered in turn"
	for _, r := range runs {
		for _, call := range r.Calls {
			ids := idsIn(call)
			chosen := random.IntN(max(len(ids), 1))
			for i, id := range ids {
				altered := alter(id, random)
				arguments := strings.Replace(string(call.Arguments), `"`+id+`"`, `"`+altered+`"`, 1)
				isCaught := slices.ContainsFunc(r.findings(call, arguments), func(finding inspect.Finding) bool {
					return finding.Word == inspect.NotInConversation && finding.Quote == altered
				})
				caught.count(each, isCaught)
				if i == chosen {
					caught.count(one, isCaught)
				}
			}
		}
	}
	fmt.Fprintln(out)
	for _, label := range []string{one, each} {
		fmt.Fprintf(out, "%s: %s say %q\n", label, caught.of(label), inspect.NotInConversation)
	}
}

// idsIn picks ids by a rule of its own, so that the product does not choose what it is tested on.
func idsIn(call recordedCall) []string {
	var ids []string
	for value := range jsonvalue.Parse(string(call.Arguments)).Walk() {
		isNamedSo := strings.HasSuffix(value.Key, "_id") || strings.HasSuffix(value.Key, "_number")
		if isNamedSo && value.Type == jsonvalue.String && strings.ContainsFunc(value.Text, isAlterable) {
			ids = append(ids, value.Text)
		}
	}
	return ids
}

var alphabets = []string{"0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz"}

func isAlterable(r rune) bool { return strings.ContainsRune(strings.Join(alphabets, ""), r) }

// alter swaps one letter or digit for another of its kind.
func alter(id string, random *rand.Rand) string {
	for {
		at := random.IntN(len(id))
		for _, alphabet := range alphabets {
			other := alphabet[random.IntN(len(alphabet))]
			if strings.IndexByte(alphabet, id[at]) >= 0 && other != id[at] {
				return id[:at] + string(other) + id[at+1:]
			}
		}
	}
}
