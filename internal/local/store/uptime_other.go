//go:build !linux

package store

import "golang.org/x/sys/unix"

// uptimeClock goes on while a Mac sleeps.
const uptimeClock = unix.CLOCK_MONOTONIC
