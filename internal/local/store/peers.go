package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"signoff/internal/crash"
)

// markLife bounds how long the mark of a killed process holds a deadline back.
const markLife = lockWait + 10*time.Second

// peers is how the processes on one store tell each other what SQLite cannot, through a folder beside it.
//
// A process that waits holds a named pipe open there. A byte in the pipe wakes it, and a pipe
// that has no reader belongs to a process that is gone. A file watcher would tell only the first.
//
// A decision that queues for the write lock leaves a mark there, so that nobody expires its approval meanwhile.
type peers struct {
	// folder is empty for a store in memory, which has no peers.
	folder string
	name   string
	onWake func()

	mu   sync.Mutex
	pipe *os.File
	left bool
}

func newPeers(storePath string, onWake func()) *peers {
	p := &peers{name: strings.ToLower(rand.Text()[:12]), onWake: onWake}
	if storePath != "" {
		p.folder = storePath + "-live"
	}
	return p
}

// join makes this process's pipe, unless it has one. It fails on a file system without named pipes.
func (p *peers) join() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.folder == "" || p.pipe != nil || p.left {
		return nil
	}
	if err := os.MkdirAll(p.folder, 0o700); err != nil {
		return err
	}
	// Until it is open the pipe looks abandoned, so it starts under a name that the others pass over.
	hidden := filepath.Join(p.folder, "."+p.name)
	if err := syscall.Mkfifo(hidden, 0o600); err != nil {
		return err
	}
	pipe, err := os.OpenFile(hidden, os.O_RDWR, 0)
	if err != nil {
		return errors.Join(err, os.Remove(hidden))
	}
	if err := os.Rename(hidden, filepath.Join(p.folder, p.name)); err != nil {
		return errors.Join(err, pipe.Close(), os.Remove(hidden))
	}
	p.pipe = pipe
	crash.Go(func() { p.listen(pipe) })
	return nil
}

func (p *peers) listen(pipe *os.File) {
	buffer := make([]byte, 512)
	for {
		if _, err := pipe.Read(buffer); err != nil {
			return
		}
		p.onWake()
	}
}

func (p *peers) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.left = true
	if p.pipe != nil {
		_ = os.Remove(filepath.Join(p.folder, p.name)) // the next process to wake it would remove it too
		_ = p.pipe.Close()                             // nothing was written
	}
}

// openPipe does not block, and clears away the pipe of a process that is gone.
func (p *peers) openPipe(name string) (descriptor int, alive bool) {
	path := filepath.Join(p.folder, name)
	descriptor, err := syscall.Open(path, syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if errors.Is(err, syscall.ENXIO) {
		_ = os.Remove(path) // another process may have been quicker
	}
	return descriptor, err == nil
}

func (p *peers) alive(name string) bool {
	descriptor, alive := p.openPipe(name)
	if alive {
		_ = syscall.Close(descriptor) // nothing was written
	}
	return alive
}

func (p *peers) wakeAll() {
	entries, _ := os.ReadDir(p.folder) // nobody can have made a pipe in a folder that cannot be read
	for _, entry := range entries {
		name := entry.Name()
		if entry.Type() != fs.ModeNamedPipe || name == p.name || strings.HasPrefix(name, ".") {
			continue
		}
		descriptor, alive := p.openPipe(name)
		if alive {
			_, _ = syscall.Write(descriptor, []byte{0}) // a full pipe wakes its reader anyway
			_ = syscall.Close(descriptor)
		}
	}
}

// mark says that a decision of an approval was made at a time. Without a mark it can still win the race.
func (p *peers) mark(approvalID string, at time.Time) (unmark func()) {
	if p.folder == "" {
		return func() {}
	}
	path := filepath.Join(p.folder, fmt.Sprintf("%s.%d", approvalID, at.UnixMicro()))
	_ = os.MkdirAll(p.folder, 0o700)
	_ = os.WriteFile(path, nil, 0o600)
	return func() { _ = os.Remove(path) }
}

// markedBefore reports whether a decision that was made before the deadline is still on its way.
func (p *peers) markedBefore(approvalID string, deadline, now time.Time) bool {
	entries, _ := os.ReadDir(p.folder) // nobody can have left a mark in a folder that cannot be read
	for _, entry := range entries {
		id, digits, _ := strings.Cut(entry.Name(), ".")
		micros, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || id != approvalID {
			continue
		}
		at := fromMicros(micros)
		if now.Sub(at) > markLife {
			_ = os.Remove(filepath.Join(p.folder, entry.Name())) // its process was killed
		} else if at.Before(deadline) {
			return true
		}
	}
	return false
}
