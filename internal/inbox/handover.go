package inbox

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/safetext"
)

// HandOver is how an approval came to its tier. It never changes once made.
type HandOver struct {
	// Earlier is the approvals that it was sent on from, the latest first, without what they ask.
	Earlier []*client.Approval
	// Whole is false if the chain goes on to one that the viewer cannot read.
	Whole bool
}

// HandedOver reports whether the approval waits, and was sent on from an earlier one.
func (e *Entry) HandedOver() bool { return e.EscalatedFrom != "" && !e.Status.Closed() }

// FirstAsked is when the agent began to wait, as far as a hand-over tells. That may be nil.
func (e *Entry) FirstAsked(handOver *HandOver) time.Time {
	if handOver == nil || len(handOver.Earlier) == 0 {
		return e.CreatedAt
	}
	return handOver.Earlier[len(handOver.Earlier)-1].CreatedAt
}

// HandOver is nil for an approval that was not sent on, and until the earlier ones have been read.
func (s *Source) HandOver(e *Entry) *HandOver {
	if e.EscalatedFrom == "" {
		return nil
	}
	return s.handOvers[e.ID]
}

// FirstAsked is when the agent began to wait for an approval, by the runtime's clock.
func (s *Source) FirstAsked(e *Entry) time.Time { return e.FirstAsked(s.HandOver(e)) }

// LearnHandOvers takes in hand-overs by their approval's id.
func (s *Source) LearnHandOvers(found map[string]*HandOver) {
	if s.handOvers == nil {
		s.handOvers = map[string]*HandOver{}
	}
	maps.Copy(s.handOvers, found)
}

// UnreadHandOvers gives the entries that wait and were sent on, and whose earlier approvals have not been read.
func (s *Source) UnreadHandOvers(entries []*Entry) []*Entry {
	var unread []*Entry
	for _, entry := range entries {
		if entry.HandedOver() && s.HandOver(entry) == nil {
			unread = append(unread, entry)
		}
	}
	return unread
}

// LearnHandOvers moves each of their rows to its true place, and forgets the hand-overs of rows that are gone.
func (in *Inbox) LearnHandOvers(source *Source, found map[string]*HandOver) {
	source.LearnHandOvers(found)
	maps.DeleteFunc(source.handOvers, func(id string, _ *HandOver) bool { return in.Row(Key{source, id}) == nil })
	in.reorder()
}

// HowSentOn says who sent an earlier approval on, or that its time ran out.
func HowSentOn(earlier *client.Approval, viewer Viewer, names Names) string {
	if earlier.Decision == nil {
		return "sent on, as its time with " + string(earlier.RequiredRole) + " reviewers ran out"
	}
	return HowClosed(earlier, viewer, names)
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
		for _, earlier := range cmp.Or(row.Source.HandOver(row.Entry), &HandOver{}).Earlier {
			if example == "" && earlier.Decision != nil && earlier.Decision.Rationale != "" {
				reason := strings.Join(strings.Fields(safetext.Clip(earlier.Decision.Rationale, longestReason)), " ")
				example = " " + Capital(HowSentOn(earlier, row.Source.Viewer, row.Source.Names)) + ": " + reason
			}
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("%d of them came from a lower tier.%s", count, example)
}

// NearDeadline counts the approvals that wait and whose deadline is close. now is by this machine's clock.
// Every frame asks, so the count is kept for the rest of the second, or until a row changes.
func (in *Inbox) NearDeadline(now time.Time) int {
	at := moment{in.revision, now.Unix()}
	if in.nearCountedAt == at {
		return in.near
	}
	in.near = 0
	in.nearCountedAt = at
	for _, row := range in.all {
		if !row.Gone() && Urgent(row.Approval, row.Source.Now(now)) {
			in.near++
		}
	}
	return in.near
}

// moment is one state of the rows in one second.
type moment struct {
	revision int
	second   int64
}

// ExpiresForGood reports whether nobody gets the approval after its deadline.
func ExpiresForGood(a *client.Approval) bool {
	_, hasNext := a.RequiredRole.Next()
	return !hasNext || a.Approver.UserID != ""
}
