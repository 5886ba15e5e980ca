package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"time"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

// codingCall is a call of a coding agent, with how many times it was made.
type codingCall struct {
	Set       string          `json:"set"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Folder    string          `json:"folder"`
	Times     int             `json:"times"`
}

// measureCoding asks for the calls of each set in a random order, and approves each before the next is asked.
func measureCoding(out io.Writer, lines []string, seed uint64, sample int) error {
	sets := map[string][]codingCall{}
	sizes := tally{}
	for i, line := range lines {
		var call codingCall
		if err := json.Unmarshal([]byte(line), &call); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
		for range max(call.Times, 1) {
			sets[call.Set] = append(sets[call.Set], call)
			sizes[call.Set]++
		}
	}
	random := rand.New(rand.NewPCG(seed, 0))
	var flagged []string
	total := 0
	for _, name := range sizes.byCount() {
		calls := sets[name]
		random.Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
		counts := tally{}
		for i, findings := range findingsInTurn(calls) {
			if len(findings) == 0 {
				continue
			}
			counts[anyFinding]++
			for _, word := range inspect.WordsOf(findings) {
				counts[string(word)]++
			}
			flagged = append(flagged, fmt.Sprintf("%s: %s\t%s", findings[0].Word, findings[0].Evidence, calls[i].Arguments))
		}
		for _, label := range counts.byCount() {
			fmt.Fprintf(out, "%s, %s: %s\n", safetext.Line(name), label, share(counts[label], len(calls)))
		}
		total += len(calls)
	}
	fmt.Fprintf(out, "all, %s: %s\n", anyFinding, share(len(flagged), total))
	for _, at := range random.Perm(len(flagged))[:min(sample, len(flagged))] {
		fmt.Fprintln(out, safetext.Line(flagged[at]))
	}
	return nil
}

// findingsInTurn gives each call's findings, with the history that an Inbox reads when it starts.
func findingsInTurn(calls []codingCall) [][]inspect.Finding {
	const remembered, pace = 300, 10 * time.Second
	var records []inspect.Record
	var now time.Time
	findings := make([][]inspect.Finding, len(calls))
	for i, made := range calls {
		now = now.Add(pace)
		call := inspect.NewCallAt(client.Place{Folder: made.Folder}, made.Tool, jsonvalue.ParseBytes(made.Arguments))
		history := inspect.NewHistory(records[max(i-remembered, 0):])
		findings[i] = inspect.Merge(call.Findings, history.Findings(call, "", now))
		records = append(records, inspect.Record{Call: call, ApprovalID: strconv.Itoa(i), Status: client.Approved, At: now})
	}
	return findings
}
