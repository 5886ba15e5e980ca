// Package gc tunes the garbage collector, unless the user has done so.
package gc

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"signoff/internal/loop"
)

// SetPercent sets the collector's pace as GOGC would. A GOGC in the environment wins.
func SetPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// SaveMemory is for a program that stays open all day and mostly idles. Until ctx ends it collects often,
// and when a spell of work is over it gives the system back what that has left unused.
func SaveMemory(ctx context.Context) {
	const (
		// The start is spared a collection, since a person waits for it.
		startPercent, startIsOver = 200, 20 * time.Millisecond
		// Garbage may then grow to laterPercent of what is in use. With a long list it gets only about spareBytes.
		laterPercent, leastPercent, spareBytes = 40, 15, 6 << 20
		// A program that allocates less than idleBytes in an interval is at rest.
		interval, idleBytes = 500 * time.Millisecond, 64 << 10
	)
	SetPercent(startPercent)
	loop.Sleep(ctx, startIsOver)
	SetPercent(laterPercent)
	var stats runtime.MemStats
	var lastAllocated, releasedAt uint64
	for loop.Sleep(ctx, interval) {
		runtime.ReadMemStats(&stats)
		SetPercent(min(max(int(100*spareBytes/stats.HeapAlloc), leastPercent), laterPercent))
		isIdle := stats.TotalAlloc-lastAllocated < idleBytes
		lastAllocated = stats.TotalAlloc
		// A release costs two collections, so a little work, such as a poll, does not bring one about.
		if isIdle && stats.TotalAlloc-releasedAt > stats.HeapAlloc/2 {
			runtime.GC() // what lies in a sync.Pool takes two collections to go
			debug.FreeOSMemory()
			releasedAt = stats.TotalAlloc
		}
	}
}
