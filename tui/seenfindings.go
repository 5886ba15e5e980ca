package tui

import (
	"strings"
	"time"

	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/inspect"
	"signoff/internal/lists"
)

// readingTime is how long something that appears by itself has to be on the screen before Enter can approve it.
const readingTime = 700 * time.Millisecond

// findingKey identifies a finding across the rewordings of its evidence.
type findingKey struct {
	approval inbox.Key
	word     inspect.Word
}

func keysOf(row *inbox.Row, findings []inspect.Finding) []findingKey {
	return lists.Map(findings, func(finding inspect.Finding) findingKey { return findingKey{row.Key(), finding.Word} })
}

// uncheckedAside says in a line what a step could not check. The pane above has all of it.
// That there is no conversation holds for every call of some agents, so it is left to the pane.
func uncheckedAside(unchecked []string) string {
	isNews := func(sentence string) bool { return sentence != approval.NoConversation }
	return strings.Join(lists.Filter(unchecked, isNews), " ")
}

// seenFindings follows how much of a step's findings has been on the screen. They lead its main document.
type seenFindings struct {
	// counts is nil until the step has been drawn.
	counts map[findingKey]int
	// version is that of the document when counts was made.
	version version
	// upTo is the line up to which the document has been shown without a gap.
	upTo  int
	whole bool
}

// renew takes in a new layout of the document. It reports whether that has a finding that was not there before.
func (s *seenFindings) renew(v version, findings []findingKey) (arrived bool) {
	counts := map[findingKey]int{}
	for _, finding := range findings {
		counts[finding]++
		arrived = arrived || s.counts != nil && counts[finding] > s.counts[finding]
	}
	// Other findings, or another width, put other text on the lines that were seen.
	if arrived || len(counts) != len(s.counts) || v.pane.Width != s.version.pane.Width {
		s.upTo = 0
	}
	s.whole = s.whole && !arrived
	s.counts = counts
	s.version = v
	return arrived
}

// noteShown notes the lines that the reader shows.
func (s *seenFindings) noteShown(r *reader) {
	if r.top <= s.upTo {
		s.upTo = max(s.upTo, r.top+r.inner.Height)
	}
	s.whole = s.whole || len(s.counts) == 0 || s.upTo >= r.doc.FindingsEnd
}

// watchFindings runs whenever the step's main document is about to be drawn.
func (s *step) watchFindings(refit func()) {
	main := s.targets.main()
	if s.seen.counts == nil || main.version != s.seen.version {
		arrived := s.seen.renew(main.version, s.targets.findings())
		if arrived {
			s.changedAt = time.Now()
			main.top = 0
			refit()
		}
	}
	s.seen.noteShown(main)
}
