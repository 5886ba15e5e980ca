package ptytest_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/internal/e2e/ptytest"
)

// A message that follows a temporary path wraps at another place in each run.
func TestTextIsFoundWhereverItsLineWraps(t *testing.T) {
	for _, screen := range []string{"is not a colour", "is not\na colour", "is not a col\nour"} {
		assert.True(t, ptytest.Shows(screen, "not a colour"), screen)
	}
	assert.False(t, ptytest.Shows("is not\nthe colour", "not a colour"))
}

func TestAScrollRegionBelowTheScreenEndsAtItsLastLine(t *testing.T) {
	scrollDown := exec.CommandContext(t.Context(), "printf", `\033[1;33r\033Mstill here`)
	term := ptytest.Start(t, scrollDown, ptytest.Options{Width: 40, Height: 13})
	assert.Zero(t, term.Sees("still here").ExitCode())
}
