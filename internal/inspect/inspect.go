// Package inspect says what a tool call is, and finds the facts about it that a reviewer should not miss.
// It is pure: no I/O, no clock and no model.
package inspect

import (
	"fmt"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
	"signoff/internal/wording"
)

// Word names a kind of finding. People search for these words, so they are fixed.
type Word = client.FindingWord

// The words.
const (
	Destructive       Word = "destructive"
	Interactive       Word = "interactive"
	LookAlike         Word = "look-alike"
	RejectedBefore    Word = "rejected before"
	NotInConversation Word = "not in the conversation"
	SameCall          Word = "same call"
	FailedBefore      Word = "failed before"
	Unusual           Word = "unusual"
)

// Words lists them in the order in which findings are shown.
var Words = []Word{
	Destructive, Interactive, LookAlike, RejectedBefore, NotInConversation, SameCall, FailedBefore, Unusual,
}

// Finding is a fact with its evidence.
type Finding = client.Finding

// Merge puts findings from several checks in the order of Words, each once.
func Merge(lists ...[]Finding) []Finding {
	var merged []Finding
	for _, finding := range slices.Concat(lists...) {
		// A rejection can be both in the history and in the conversation.
		known := slices.ContainsFunc(merged, func(other Finding) bool {
			return other == finding || other.Word == RejectedBefore && finding.Word == RejectedBefore
		})
		if !known {
			merged = append(merged, finding)
		}
	}
	slices.SortStableFunc(merged, func(a, b Finding) int {
		return slices.Index(Words, a.Word) - slices.Index(Words, b.Word)
	})
	return merged
}

// WordsOf gives each word of some findings once, in their order.
func WordsOf(findings []Finding) []Word {
	var words []Word
	for _, finding := range findings {
		words = appendNew(words, finding.Word, len(findings))
	}
	return words
}

// Call is what is kept of a tool call to compare it with others. It is small however large the arguments are,
// and never changes once made.
type Call struct {
	Tool string
	// Identity is equal for calls of one tool with the same arguments, whatever their key order.
	Identity Identity
	Gist     Gist
	// Routine is true if making the call again is no news.
	Routine bool
	// Findings are those of its own text: Destructive, Interactive and LookAlike.
	Findings []Finding
	// Unchecked says, in whole sentences, what these checks could not read.
	Unchecked []string
	// Fields is its first values, and MoreFields is true if there are others.
	Fields     []Field
	MoreFields bool
	// Objects is what it acts on.
	Objects []Object

	headline *lazyHeadline
	// job is equal for calls that are really alike.
	job Identity
}

// NewCall reads a call. Its work grows with the size of the arguments, up to a bound.
func NewCall(tool string, arguments jsonvalue.Value) *Call {
	return NewCallAt(client.Place{}, tool, arguments)
}

// NewCallAt is NewCall for a call whose place is known. Its folder is part of its identity, where that matters.
// It marks no harm to a scratch folder. Rules go by CheckText, so they still leave that to a person.
// edits, from SitedEdits, make its counts of lines those of its files.
func NewCallAt(place client.Place, tool string, arguments jsonvalue.Value, edits ...FileEdit) *Call {
	folder := place.Folder
	call := &Call{Tool: tool, Identity: Identify(tool, arguments)}
	call.Gist = gistOf(tool, arguments, call.Identity)
	call.Fields, call.MoreFields = Flatten(arguments)
	scratchFrom := folder
	if folder != "" && WorkingFolder(arguments) != "" {
		scratchFrom = ""
	}
	check := LineReader{}.checkText(scratchFrom, tool, ItemPart(arguments, "", ""))
	call.Findings, call.Unchecked = check.findings.all(), check.unchecked
	call.Routine = check.lines.isRoutine(arguments)
	if folder != "" && arguments.HasItem(dependsOnFolder) {
		call.Identity = call.Identity.In(folder)
		call.Gist.Identity = call.Gist.Identity.In(folder)
	}
	parts, _ := partsOf(arguments)
	call.Objects = objectsOf(parts, idObjects(readToolName(tool), parts), folder)
	call.headline = newLazyHeadline(tool, arguments, place, edits)
	call.job = check.lines.jobOf(call, parts)
	return call
}

// findingList keeps the first findings of each word, and counts the rest.
type findingList struct {
	kept  []Finding
	count map[Word]int
}

const maxFindingsOfAWord = 8

func (l *findingList) add(finding Finding) {
	if slices.Contains(l.kept, finding) {
		return
	}
	if l.count == nil {
		l.count = map[Word]int{}
	}
	l.count[finding.Word]++
	if l.count[finding.Word] <= maxFindingsOfAWord {
		l.kept = append(l.kept, finding)
	}
}

func (l *findingList) all() []Finding {
	var rest []Finding
	for word, count := range l.count {
		if count > maxFindingsOfAWord {
			rest = append(rest, Finding{Word: word, Evidence: fmt.Sprintf("and %d more", count-maxFindingsOfAWord)})
		}
	}
	return Merge(l.kept, rest)
}

// appendNew adds an item to a list that lacks it, unless the list has the most that it may hold.
func appendNew[T comparable](list []T, item T, most int) []T {
	if len(list) >= most || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// quote shortens evidence, and copies it so that it does not keep a huge argument in memory.
func quote(text string) string {
	const longest = 160
	return strings.Clone(safetext.Clip(strings.TrimSpace(text), longest))
}

// brief shortens a value inside a sentence.
func brief(text string) string {
	const longest = 48
	return safetext.Clip(text, longest)
}

// Among reports whether word is in a list that has spaces between its words.
func Among(word, list string) bool { return wording.Lists(list, ' ', word) }
