package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/span"
)

// periodFlags are --since and --until.
type periodFlags struct{ since, until string }

func (f *periodFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.since, "since", "",
		"from this `time`: 2026-10-12, \"2026-10-12 08:00\", yesterday, today, or an age such as 7d")
	cmd.Flags().StringVar(&f.until, "until", "", "before this `time`, or to the end of this day")
}

// period is open on the side whose time is zero.
type period struct{ since, until time.Time }

func (p period) holds(at time.Time) bool {
	return !at.Before(p.since) && (p.until.IsZero() || at.Before(p.until))
}

func (f *periodFlags) isSet() bool { return f.since != "" || f.until != "" }

// check finds a mistake in the flags before any runtime is asked.
func (f *periodFlags) check(cmd *cobra.Command) error {
	if err := refuseEmpty(cmd, "since", "until"); err != nil {
		return err
	}
	_, err := f.at(time.Now())
	return err
}

// at gives the period. An age counts back from now, which should be by the runtime's clock.
func (f *periodFlags) at(now time.Time) (period, error) {
	since, _, err := parseMoment("--since", f.since, now)
	if err != nil {
		return period{}, err
	}
	_, until, err := parseMoment("--until", f.until, now)
	if err != nil {
		return period{}, err
	}
	if !until.IsZero() && !since.Before(until) {
		return period{}, misuse("--since is not before --until, so nothing could match")
	}
	return period{since, until}, nil
}

// stamp is a time in this machine's zone, which parseMoment reads back.
func stamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Local().Format(time.RFC3339)
}

// parseMoment reads a time, a day or an age. Only a day has an end that differs from its start.
func parseMoment(flag, text string, now time.Time) (start, end time.Time, err error) {
	given := strings.ToUpper(strings.TrimSpace(text))
	switch given {
	case "":
		return start, end, nil
	case "NOW":
		return now, now, nil
	case "TODAY":
		given = now.Format(time.DateOnly)
	case "YESTERDAY":
		given = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	if day, err := time.ParseInLocation(time.DateOnly, given, time.Local); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	layouts := []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, strings.Replace(given, " ", "T", 1), time.Local); err == nil {
			return at, at, nil
		}
	}
	if age, err := span.Parse(strings.TrimSuffix(given, "AGO")); err == nil {
		return now.Add(-age), now.Add(-age), nil
	}
	return start, end, misuse(`%s cannot be %q: write 2026-10-12, "2026-10-12 08:00", today, or an age such as 7d`,
		flag, text)
}
