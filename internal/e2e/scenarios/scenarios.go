// Package scenarios sets up the test packages that drive the real binary.
package scenarios

import (
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"signoff/internal/testenv"
)

// Main builds signoff, sets binary to its path and runs the tests. SIGNOFF_BINARY names one to test in its place.
func Main(m *testing.M, binary *string) {
	*binary = os.Getenv("SIGNOFF_BINARY")
	if *binary == "" {
		folder, err := os.MkdirTemp("", "signoff-e2e-")
		if err != nil {
			log.Panic(err)
		}
		defer os.RemoveAll(folder)
		*binary = filepath.Join(folder, "signoff")
		// Without a debugger's tables, the link takes half as long.
		build := exec.Command("go", "build", "-ldflags=-w", "-o", *binary, "signoff")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			log.Panicf("%v\n%s", err, output)
		}
	}
	testenv.Run(m)
}

// Env is what a scenario adds to the binary's environment. Most of its runs are then over before a collection is due.
// A benchmark adds nothing.
func Env(t testing.TB) []string {
	if _, timed := t.(*testing.B); timed {
		return nil
	}
	return []string{"GOGC=" + strconv.Itoa(testenv.GCPercent)}
}

var statOnce sync.Once

// DependOnSources makes go test's cache depend on the sources under root, which it otherwise knows nothing of.
// Only a call from a running test counts.
func DependOnSources(root string) {
	statOnce.Do(func() {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && entry.Name() == ".git" {
				return filepath.SkipDir
			}
			if extension := filepath.Ext(path); extension == ".go" || extension == ".sql" {
				_, _ = os.Stat(path) // go test notes that it was asked, whatever the answer
			}
			return nil
		})
	})
}
