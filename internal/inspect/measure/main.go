// Measure reports how the findings and the views fare on a file of recorded calls or of shell lines.
// It only reads the commands in the file, and runs none. docs/findings.md describes the formats and the method.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func main() {
	seed := flag.Uint64("seed", 1, "seeds the altered ids and the sample")
	sample := flag.Int("sample", 0, "also lists this many flagged calls, and of shell lines as many unflagged ones")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: measure [-seed N] [-sample N] FILE")
		os.Exit(2)
	}
	if err := measure(os.Stdout, flag.Arg(0), *seed, *sample); err != nil {
		fmt.Fprintln(os.Stderr, "measure:", err)
		os.Exit(1)
	}
}

func measure(out io.Writer, file string, seed uint64, sample int) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	text := string(bytes.TrimPrefix(data, []byte("\ufeff")))
	lines := strings.FieldsFunc(strings.ReplaceAll(text, "\r\n", "\n"), func(r rune) bool { return r == '\n' })
	switch {
	case len(lines) == 0:
		return errors.New(file + " is empty")
	case gjson.Get(lines[0], "tool").Exists() && gjson.Valid(lines[0]):
		return measureCoding(out, lines, seed, sample)
	case strings.HasPrefix(lines[0], `{"`):
		return measureRuns(out, lines, seed, sample)
	}
	measureShell(out, lines, seed, sample)
	return nil
}

// tally counts calls under labels.
type tally map[string]int

// byCount gives the labels, the commonest first.
func (t tally) byCount() []string {
	labels := slices.Sorted(maps.Keys(t))
	slices.SortStableFunc(labels, func(a, b string) int { return t[b] - t[a] })
	return labels
}

// shares keeps, under each label, whether something holds in each case.
type shares map[string][]bool

func (s shares) count(label string, holds bool) { s[label] = append(s[label], holds) }

func (s shares) of(label string) string {
	holding := slices.DeleteFunc(slices.Clone(s[label]), func(holds bool) bool { return !holds })
	return share(len(holding), len(s[label]))
}

func share(part, total int) string {
	return fmt.Sprintf("%d of %d (%.1f%%)", part, total, 100*float64(part)/float64(max(total, 1)))
}
