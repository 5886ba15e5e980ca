package cli

import (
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
func (f *periodFlags) at(now time.Time) (span.Period, error) {
	since, err := span.ParseMoment(f.since, now)
	if err != nil {
		return span.Period{}, misuse("--since cannot be %q: %w", f.since, err)
	}
	until, err := span.ParseMoment(f.until, now)
	if err != nil {
		return span.Period{}, misuse("--until cannot be %q: %w", f.until, err)
	}
	period := span.Period{Since: since.Since, Until: until.Until}
	if period.Backwards() {
		return span.Period{}, misuse("--since is not before --until, so nothing could match")
	}
	return period, nil
}

// stamp is a time in this machine's zone, which --since reads back.
func stamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Local().Format(time.RFC3339)
}
