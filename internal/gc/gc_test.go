package gc_test

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/internal/gc"
)

func TestTheUsersGOGCWins(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(200))
	for setting, want := range map[string]int{"200": 200, "": 40} {
		t.Setenv("GOGC", setting)
		gc.SetPercent(40)
		assert.Equal(t, want, debug.SetGCPercent(200))
	}
}
