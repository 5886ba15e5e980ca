package deployment

import "signoff/internal/query"

// Refiltered reads what may pass the inbox's new filter, if the latest poll did not cover that.
func (l *Live) Refiltered(before query.Filter) {
	filter, viewer := l.inbox.Filter(), l.Source.Viewer
	aboveTier := filter.Tier != before.Tier && (viewer.Below(filter.Tier) || viewer.Below(before.Tier))
	uncovered := filter.AsksOtherThan(before) && !l.Source.Covers(filter)
	if _, unsearched := l.TooLarge(); aboveTier || uncovered || unsearched > 0 {
		l.PollNow()
	}
}

// TooLarge counts the approvals that wait and of which only the start is in memory,
// and those of them that the inbox's search has not covered yet.
func (l *Live) TooLarge() (count, unsearched int) {
	count = l.feed.WithoutBody()
	if count > 0 {
		unsearched = query.Unsearched(l.inbox.Entries(l.Source), l.inbox.Filter())
	}
	return count, unsearched
}
