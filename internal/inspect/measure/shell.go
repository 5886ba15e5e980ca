package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"time"
	"unicode"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
	"signoff/views"
)

func measureShell(out io.Writer, lines []string, seed uint64, sample int) {
	var flagged, unflagged []string
	evidence := tally{}
	unchecked, altered := 0, 0
	var slowest time.Duration
	for _, line := range lines {
		arguments, _ := json.Marshal(map[string]string{"command": line}) // strings always encode
		start := time.Now()
		call := inspect.NewCall("shell", jsonvalue.Parse(string(arguments)))
		if !showsWhole(line, arguments) {
			altered++
			fmt.Fprintf(out, "altered by its view: %s\n", safetext.Line(line))
		}
		slowest = max(slowest, time.Since(start))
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
	fmt.Fprintf(out, "lose or gain a character in their view: %s\n", share(altered, len(lines)))
	fmt.Fprintf(out, "slowest to check and show: %s\n", slowest.Round(10*time.Microsecond))
	fmt.Fprintf(out, "not checked in full: %s\n", share(unchecked, len(lines)))
	fmt.Fprintf(out, "with a finding: %s\n", share(len(flagged), len(lines)))
	for _, label := range evidence.byCount() {
		fmt.Fprintf(out, "%7d  %s\n", evidence[label], safetext.Line(label))
	}
	random := rand.New(rand.NewPCG(seed, 0))
	printSample(out, "flagged", flagged, sample, random)
	printSample(out, "unflagged", unflagged, sample, random)
}

// showsWhole reports whether the detail pane holds exactly the characters of a line, in order, at two widths.
func showsWhole(line string, arguments []byte) bool {
	subject := `{"toolId":"shell","arguments":` + string(arguments) + `}`
	entry := approval.NewEntry(&client.Approval{SubjectKind: client.KindToolCall, SubjectRef: []byte(subject)})
	for _, width := range []int{views.MinWidth - 4, 76} {
		doc := views.Brief(views.ApprovalState{Entry: entry})(&views.Theme{Stream: true}, width, math.MaxInt)
		var shown strings.Builder
		inCommand := false
		for _, drawn := range doc.Lines[:doc.RequestEnd] {
			inCommand = inCommand || strings.HasPrefix(drawn.String(), "command")
			if inCommand {
				shown.WriteString(drawn.Content())
			}
		}
		// A command that is drawn below its key follows the key, and one that could pass for JSON is in quotes.
		got := withoutLayout(shown.String())
		want := withoutLayout(strings.ReplaceAll(safetext.BlockWithSecrets(line), "\t", "→"))
		if got != want && got != "command"+want && got != `"`+want+`"` {
			return false
		}
	}
	return true
}

// withoutLayout drops spaces, of which a view adds some to indent, and spells the unusual ones as a view of code does.
func withoutLayout(text string) string {
	var kept strings.Builder
	for _, r := range text {
		switch {
		case r == ' ':
		case unicode.Is(unicode.Zs, r):
			kept.WriteString(safetext.Spell(r))
		default:
			kept.WriteRune(r)
		}
	}
	return kept.String()
}

func printSample(out io.Writer, label string, lines []string, size int, random *rand.Rand) {
	for i, at := range random.Perm(len(lines))[:min(max(size, 0), len(lines))] {
		fmt.Fprintf(out, "%s %d\t%s\n", label, i+1, safetext.Line(lines[at]))
	}
}
