package scenarios

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// Home makes a test's home folder. When the test ends, so does each process that was started with it as HOME.
// The session reporter and Codex's daemon outlive their parents, and would write there while it is removed.
func Home(t testing.TB) string {
	home := t.TempDir()
	t.Cleanup(func() {
		allEnded := func() bool {
			left := processesAt(home)
			for _, id := range left {
				_ = syscall.Kill(id, syscall.SIGKILL) // it may have ended by itself
			}
			return len(left) == 0
		}
		assert.Eventually(t, allEnded, time.Minute, 10*time.Millisecond, "a process of the test does not end")
	})
	return home
}

// processesAt finds none on a system without /proc.
func processesAt(home string) (ids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		variables, _ := os.ReadFile(file)
		if slices.Contains(strings.Split(string(variables), "\x00"), "HOME="+home) {
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			ids = append(ids, id)
		}
	}
	return ids
}
