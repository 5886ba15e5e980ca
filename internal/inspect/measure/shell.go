package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

func measureShell(out io.Writer, lines []string, seed uint64, sample int) error {
	var flagged, unflagged []string
	evidence := tally{}
	unchecked := 0
	for _, line := range lines {
		arguments, err := json.Marshal(map[string]string{"command": line})
		if err != nil {
			return err
		}
		call := inspect.NewCall("shell", jsonvalue.Parse(string(arguments)))
		if len(call.Unchecked) > 0 {
			unchecked++
		}
		if len(call.Findings) == 0 {
			unflagged = append(unflagged, line)
			continue
		}
		first := string(call.Findings[0].Word) + ": " + call.Findings[0].Evidence
		evidence[first]++
		flagged = append(flagged, "["+first+"] "+line)
	}
	fmt.Fprintf(out, "not checked in full: %s\n", share(unchecked, len(lines)))
	fmt.Fprintf(out, "with a finding: %s\n", share(len(flagged), len(lines)))
	for _, label := range evidence.byCount() {
		fmt.Fprintf(out, "%7d  %s\n", evidence[label], safetext.Line(label))
	}
	random := rand.New(rand.NewPCG(seed, 0))
	printSample(out, "flagged", flagged, sample, random)
	printSample(out, "unflagged", unflagged, sample, random)
	return nil
}

func printSample(out io.Writer, label string, lines []string, size int, random *rand.Rand) {
	for i, at := range random.Perm(len(lines))[:min(max(size, 0), len(lines))] {
		fmt.Fprintf(out, "%s %d\t%s\n", label, i+1, safetext.Line(lines[at]))
	}
}
