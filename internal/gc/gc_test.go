package gc_test

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/internal/gc"
	"signoff/internal/loop"
)

func TestTheUsersGOGCWins(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(200))
	for setting, want := range map[string]int{"200": 200, "": 40} {
		t.Setenv("GOGC", setting)
		gc.SetPercent(40)
		assert.Equal(t, want, debug.SetGCPercent(200))
	}
}

func TestWhatWorkHasLeftGoesBackToTheSystemAtRest(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	t.Setenv("GOGC", "off")
	const size = 32 << 20
	runtime.KeepAlive(make([]byte, size))
	stop := loop.Start(t.Context(), gc.SaveMemory)
	defer stop()
	assert.Eventually(t, func() bool {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.HeapSys-stats.HeapReleased < size
	}, 20*time.Second, 50*time.Millisecond)
}
