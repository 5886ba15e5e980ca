// Package testenv sets a package's tests up to run fast, and alike every time.
package testenv

import (
	"flag"
	"os"
	"syscall"
	"testing"

	"signoff/internal/gc"
)

// GCPercent trades memory, which a test has to spare, for fewer collections.
const GCPercent = 400

// Run runs the tests, from TestMain. Flags on the command line win over those set here.
// Benchmarks keep the disk and the collector that users have.
func Run(m *testing.M) {
	// Many tests only wait, so more of them than there are cores can run at once.
	_ = flag.Set("test.parallel", "16")
	_ = flag.Set("rapid.seed", "1") // a package without property tests has no such flag
	flag.Parse()
	if flag.Lookup("test.bench").Value.String() == "" {
		gc.SetPercent(GCPercent)
		if folder, ok := folderInMemory(); ok {
			defer os.RemoveAll(folder)
			_ = os.Setenv("TMPDIR", folder)
		}
	}
	m.Run()
}

// folderInMemory makes a folder where fsync costs nothing. A container's is often too small, or runs no programs.
func folderInMemory() (string, bool) {
	const shared, room, noExec = "/dev/shm", 1 << 30, 8
	var disk syscall.Statfs_t
	if syscall.Statfs(shared, &disk) != nil || disk.Bavail*uint64(disk.Bsize) < room || disk.Flags&noExec != 0 {
		return "", false
	}
	folder, err := os.MkdirTemp(shared, "signoff-")
	return folder, err == nil
}
