package session

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"signoff/internal/xdg"
)

// lockPatience is how long a change waits for another's, which takes well under a millisecond.
const lockPatience = time.Second

// Folder holds the records of the sessions that are reported to one runtime, on the same terms.
// Its reporter holds a lock on it, and whoever changes a record holds one on the folder of records inside it.
type Folder string

// FolderFor finds a host's folder for all that decides where and how a report goes.
func FolderFor(host string, terms ...string) (Folder, error) {
	state, err := xdg.StateDir()
	// A home folder may be shared by machines and containers, and a reporter sees only the processes of its own.
	machine, _ := os.Hostname()
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return Folder(filepath.Join(state, "sessions", host, digest(append(terms, machine, namespace)...))), err
}

// Forget removes the records of a host's sessions, which ends their reporters.
func Forget(host string) {
	for _, path := range find(host) {
		_ = os.RemoveAll(path) // what is left goes with its session
	}
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return fmt.Sprintf("%x", sum[:12])
}

func (f Folder) records() string { return filepath.Join(string(f), "records") }

// find gives the paths that match a pattern, which starts at the hosts' folders.
func find(pattern string) []string {
	state, _ := xdg.StateDir() // without one there is nothing to find
	paths, _ := fs.Glob(os.DirFS(state), "sessions/"+pattern)
	for i, path := range paths {
		paths[i] = filepath.Join(state, path)
	}
	return paths
}

// lastWritten is when any of the files was. It is zero if none is there.
func lastWritten(paths ...string) (latest time.Time) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}

// Add records an event of a session.
func (f Folder) Add(event Event, origin Origin) error {
	if err := os.MkdirAll(f.records(), 0o700); err != nil {
		return err
	}
	return update(filepath.Join(f.records(), digest(origin.ID)), event, &origin)
}

// Note records an event of a session that has a record already, in whichever folder.
func Note(sessionID string, event Event) {
	for _, path := range find("*/*/records/" + digest(sessionID)) {
		_ = update(path, event, nil) // the session's next event puts its state right
	}
}

func update(path string, event Event, origin *Origin) error {
	return whileLocked(filepath.Dir(path), func() error {
		record, err := readRecord(path)
		if err != nil && origin == nil {
			return err
		}
		record.Add(event, origin)
		text, err := json.Marshal(record)
		if err != nil {
			return err
		}
		// It is not synced, since no session outlives its machine's crash.
		draft := filepath.Join(filepath.Dir(filepath.Dir(path)), "draft")
		if err := os.WriteFile(draft, text, 0o600); err != nil {
			return err
		}
		return os.Rename(draft, path)
	})
}

func readRecord(path string) (record Record, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &record)
	}
	return record, err
}

// removeIfOlder removes a record that no event has changed since a time.
func removeIfOlder(path string, than time.Time) {
	_ = whileLocked(filepath.Dir(path), func() error { // what is left is tried again
		if lastWritten(path).After(than) {
			return nil
		}
		return os.Remove(path)
	})
}

func lockOn(folder string) *flock.Flock { return flock.New(folder, flock.SetFlag(os.O_RDONLY)) }

func whileLocked(folder string, change func() error) error {
	ctx, stop := context.WithTimeout(context.Background(), lockPatience)
	defer stop()
	lock := lockOn(folder)
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	return errors.Join(change(), lock.Unlock())
}

// NeedsReporter reports whether none is at work on the folder.
func (f Folder) NeedsReporter() bool {
	lock := lockOn(string(f))
	free, _ := lock.TryLock() // a reporter could not take a lock that fails here
	return lock.Unlock() == nil && free
}
