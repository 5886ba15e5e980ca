// Package gc tunes the garbage collector, unless the user has done so.
package gc

import (
	"os"
	"runtime/debug"
)

// SetPercent sets the collector's pace as GOGC would. A GOGC in the environment wins.
func SetPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
