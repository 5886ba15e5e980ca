package store

import "golang.org/x/sys/unix"

// uptimeClock goes on while the machine sleeps, which Linux's CLOCK_MONOTONIC does not.
const uptimeClock = unix.CLOCK_BOOTTIME
