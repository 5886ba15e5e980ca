package span

import (
	"errors"
	"strings"
	"time"
)

// Period is open on the side whose time is zero.
type Period struct{ Since, Until time.Time }

// Holds reports whether a time is in the period.
func (p Period) Holds(at time.Time) bool {
	return !at.Before(p.Since) && (p.Until.IsZero() || at.Before(p.Until))
}

// Backwards reports whether the period ends before it starts, so that it holds nothing.
func (p Period) Backwards() bool { return !p.Until.IsZero() && !p.Since.Before(p.Until) }

var errNotAMoment = errors.New(`write 2026-10-12, "2026-10-12 08:00", today, or an age such as 7d`)

// ParseMoment reads a time, a day or an age, in this machine's zone. Only a day ends later than it starts.
// No text gives the zero Period.
func ParseMoment(text string, now time.Time) (Period, error) {
	given := strings.ToUpper(strings.TrimSpace(text))
	switch given {
	case "":
		return Period{}, nil
	case "NOW":
		return Period{now, now}, nil
	case "TODAY":
		given = now.Local().Format(time.DateOnly)
	case "YESTERDAY":
		given = now.Local().AddDate(0, 0, -1).Format(time.DateOnly)
	}
	day, err := time.ParseInLocation(time.DateOnly, given, time.Local)
	if err == nil {
		return Period{day, day.AddDate(0, 0, 1)}, nil
	}
	layouts := []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"}
	for _, layout := range layouts {
		at, err := time.ParseInLocation(layout, strings.Replace(given, " ", "T", 1), time.Local)
		if err == nil {
			return Period{at, at}, nil
		}
	}
	age, err := Parse(strings.TrimSuffix(given, "AGO"))
	if err != nil {
		return Period{}, errNotAMoment
	}
	return Period{now.Add(-age), now.Add(-age)}, nil
}
