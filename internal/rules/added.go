package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/internal/lazy"
	"signoff/internal/safetext"
)

// This file adds a rule to a rules file, and finds and removes it again.

const (
	ruleHeading = "[[rule]]"
	// longestWritten keeps one-off texts, such as a pull request's body, out of the file.
	longestWritten = 120
)

// spentCommands start those that cannot come again with the same words: their file or process is gone, or they name a
// commit or hold a message. A rule for one would only clutter the file, and might delete a later file of that name.
var spentCommands = []string{
	"rm ", "rmdir ", "unlink ", "mv ", "kill ", "git rm ", "git mv ", "git commit ", "git revert ", "git cherry-pick ",
	"gh pr ", "gh issue ",
}

func isOneOff(command string) bool {
	isSpent := slices.ContainsFunc(spentCommands, func(start string) bool { return strings.HasPrefix(command, start) })
	return isSpent || len(command) > longestWritten || strings.Contains(command, "\n")
}

// RuleFor gives the keys of a rule that allows a scope for good. It gives "" if there is none that would be worth
// keeping, or if it would not allow the call.
func (s *Set) RuleFor(call Call, scope Standing) string {
	if scope.IsOneCall() || slices.ContainsFunc(slices.Concat(scope.Exactly, []string{scope.Line}), isOneOff) {
		return ""
	}
	keys := scope.keys(call.Place, "")
	if with := s.With(keys); with == nil || with.Judge(call).Verdict != Allow {
		return ""
	}
	return keys
}

// With gives the set with one more rule that allows, or nil if the keys make none.
func (s *Set) With(keys string) *Set {
	added, err := Parse("", []byte(ruleHeading+"\n"+keys))
	if err != nil {
		return nil
	}
	with := *s.versions()[0]
	with.allowing, with.others = slices.Concat(with.allowing, added.allowing), nil
	return &with
}

// Added is a rule that was added with an approval. A comment beside its heading says so.
type Added struct {
	ApprovalID, By string
	At             time.Time
	// Keys is its lines below the heading, as they are now.
	Keys string
	// Line is that of its heading.
	Line int

	// start and end are offsets in the file. The last line's ending is not included.
	start, end int
}

const addedComment = "  # added by %s at %s, with approval %s"

var addedHeading = lazy.Regexp(`# added by (.*) at (\S+), with approval ([0-9a-f-]{36})`)

// AddedIn lists the rules of the set that were added with an approval and still allow. text is the set's file.
func (s *Set) AddedIn(text string) (added []Added) {
	if s == nil || !strings.Contains(text, "with approval") {
		return nil
	}
	lines := strings.SplitAfter(text, "\n")
	starts := make([]int, len(lines)+1)
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line)
	}
	for _, r := range s.allowing {
		heading := r.line - 1
		found := addedHeading().FindStringSubmatch(lines[heading])
		if found == nil {
			continue
		}
		// The comments after its last key are the next rule's.
		last := heading
		for i := heading + 1; i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i]), "[["); i++ {
			if line := strings.TrimSpace(lines[i]); line != "" && line[0] != '#' {
				last = i
			}
		}
		end := starts[last] + len(strings.TrimRight(lines[last], "\r\n"))
		at, _ := time.Parse(time.RFC3339, found[2]) // a time that was edited is only left out
		added = append(added, Added{
			By: found[1], At: at, ApprovalID: found[3], Line: r.line, start: starts[heading], end: end,
			Keys: strings.ReplaceAll(text[starts[heading+1]:end], "\r\n", "\n"),
		})
	}
	return added
}

func lineEndingOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// AddTo gives a rules file with the rule at its end. RemoveFrom undoes that byte for byte.
func (a Added) AddTo(text string) string {
	comment := fmt.Sprintf(addedComment, safetext.Line(a.By), a.At.UTC().Format(time.RFC3339), a.ApprovalID)
	ending := lineEndingOf(text)
	rule := strings.ReplaceAll(ruleHeading+comment+"\n"+a.Keys, "\n", ending)
	switch {
	case text == "":
		return rule + ending
	case strings.HasSuffix(text, "\n"):
		return text + ending + rule + ending
	}
	return text + ending + ending + rule
}

// RemoveFrom gives the file that AddedIn found the rule in, less the rule and the empty line that set it apart.
func (a Added) RemoveFrom(text string) (string, error) {
	ending := lineEndingOf(text)
	before, after := text[:a.start], text[a.end:]
	if kept, isSetApart := strings.CutSuffix(before, ending+ending); isSetApart {
		before = kept
	} else if after = strings.TrimPrefix(after, ending); before == "" {
		after = strings.TrimPrefix(after, ending)
	}
	if _, err := Parse("", []byte(before+after)); err != nil {
		return "", errors.New("the rule has been edited so that its end is not clear: remove it in an editor")
	}
	return before + after, nil
}
