package query

import (
	"signoff/internal/approval"
)

// Coverage is how much of what waits a reading holds.
type Coverage uint8

// Only a Complete reading proves that an approval it lacks has left.
const (
	// Partial is a read that is still going, or that failed.
	Partial Coverage = iota
	Complete
	// OverLimit holds the oldest, all of the viewer's and the newest page.
	OverLimit
	// Gap is a read that the runtime cut off without a way to go on.
	Gap
)

// Reading is what one poll found.
type Reading struct {
	Entries  []*approval.Entry
	Coverage Coverage
	// Covers is a filter whose remote part the runtime answered in full, though the whole was cut.
	Covers Filter
}
