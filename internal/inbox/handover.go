package inbox

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"signoff/internal/approval"
	"signoff/internal/safetext"
	"signoff/internal/wording"
)

// HandOver is nil for an approval that was not sent on, and until the earlier ones have been read.
func (s *Source) HandOver(e *approval.Entry) *approval.HandOver {
	if e.EscalatedFrom == "" {
		return nil
	}
	return s.handOvers[e.ID]
}

// FirstAsked is when the agent began to wait for an approval, by the runtime's clock.
func (s *Source) FirstAsked(e *approval.Entry) time.Time { return e.FirstAsked(s.HandOver(e)) }

// LearnHandOvers takes in hand-overs by their approval's id.
func (s *Source) LearnHandOvers(found map[string]*approval.HandOver) {
	if s.handOvers == nil {
		s.handOvers = map[string]*approval.HandOver{}
	}
	maps.Copy(s.handOvers, found)
}

// UnreadHandOvers gives the entries that wait and were sent on, and whose earlier approvals have not been read.
func (s *Source) UnreadHandOvers(entries []*approval.Entry) []*approval.Entry {
	var unread []*approval.Entry
	for _, entry := range entries {
		if entry.HandedOver() && s.HandOver(entry) == nil {
			unread = append(unread, entry)
		}
	}
	return unread
}

// LearnHandOvers moves each of their rows to its true place, and forgets the hand-overs of rows that are gone.
func (in *Inbox) LearnHandOvers(source *Source, found map[string]*approval.HandOver) {
	source.LearnHandOvers(found)
	maps.DeleteFunc(source.handOvers, func(id string, _ *approval.HandOver) bool { return in.Row(Key{source, id}) == nil })
	in.reorder()
}

// SentOnWarning counts a batch's targets that were sent on, and quotes the first reason that a person gave.
// It is "" if none was sent on.
func SentOnWarning(targets []*Row) string {
	const longestReason = 80
	count, example := 0, ""
	for _, row := range targets {
		if !row.HandedOver() {
			continue
		}
		count++
		for _, earlier := range cmp.Or(row.Source.HandOver(row.Entry), &approval.HandOver{}).Earlier {
			if example == "" && earlier.Decision != nil && earlier.Decision.Rationale != "" {
				reason := strings.Join(strings.Fields(safetext.Clip(earlier.Decision.Rationale, longestReason)), " ")
				example = " " + wording.Capital(approval.HowSentOn(earlier, row.Source.Viewer, row.Source.Names)) + ": " + reason
			}
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("%d of them came from a lower tier.%s", count, example)
}
