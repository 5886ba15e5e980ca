package store

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// clock gives times in whole microseconds, never the same one twice in a row.
type clock struct {
	// source is nil for the real clock.
	source         func() time.Time
	mu             sync.Mutex
	reading, given time.Time
}

func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	source := c.source
	if source == nil {
		source = time.Now
	}
	reading := source().UTC().Truncate(time.Microsecond)
	setBack := reading.Before(c.reading)
	if setBack || reading.After(c.given) {
		c.given = reading
	} else {
		c.given = c.given.Add(time.Microsecond)
	}
	c.reading = reading
	return c.given
}

// wallTime has no monotonic reading, so a difference of two includes a machine's sleep.
func wallTime() time.Time { return time.Now().Round(0) }

// uptime is how long the machine has been up. It is the same in every process, and nobody can set it.
func uptime() time.Duration {
	var reading unix.Timespec
	_ = unix.ClockGettime(uptimeClock, &reading) // it fails only for a clock that does not exist
	return time.Duration(reading.Nano())
}

// fromMicros reads a time column.
func fromMicros(micros int64) time.Time { return time.UnixMicro(micros).UTC() }
