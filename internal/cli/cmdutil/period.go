package cmdutil

import (
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/span"
)

// PeriodFlags are --since and --until.
type PeriodFlags struct{ since, until string }

// Register adds the flags.
func (f *PeriodFlags) Register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.since, "since", "",
		"from this `time`: 2026-10-12, \"2026-10-12 08:00\", yesterday, today, or an age such as 7d")
	cmd.Flags().StringVar(&f.until, "until", "", "before this `time`, or to the end of this day")
}

// Given is the two flags as they were typed.
func (f *PeriodFlags) Given() (since, until string) { return f.since, f.until }

// Check finds a mistake in the flags before any runtime is asked.
func (f *PeriodFlags) Check(cmd *cobra.Command) error {
	if err := RefuseEmpty(cmd, "since", "until"); err != nil {
		return err
	}
	_, err := f.At(time.Now())
	return err
}

// At gives the period. An age counts back from now, which should be by the runtime's clock.
func (f *PeriodFlags) At(now time.Time) (span.Period, error) {
	since, err := span.ParseMoment(f.since, now)
	if err != nil {
		return span.Period{}, Misuse("--since cannot be %q: %w", f.since, err)
	}
	until, err := span.ParseMoment(f.until, now)
	if err != nil {
		return span.Period{}, Misuse("--until cannot be %q: %w", f.until, err)
	}
	period := span.Period{Since: since.Since, Until: until.Until}
	if period.Backwards() {
		return span.Period{}, Misuse("--since is not before --until, so nothing could match")
	}
	return period, nil
}

// Stamp is a time in this machine's zone, which --since reads back.
func Stamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Local().Format(time.RFC3339)
}
