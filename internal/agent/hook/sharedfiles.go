package hook

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"signoff/internal/textfile"
	"signoff/internal/xdg"
)

// sharedFiles is how the hooks of one agent tell each other something, since each is a process of its own.
type sharedFiles struct {
	// prefix starts the name of each file that is about the same thing.
	folder, prefix string
	// life is how long a file is kept that nobody removes.
	life time.Duration
	// err is why there is no folder.
	err error
}

func (in input) sharedFiles(folder string, life time.Duration, about ...string) sharedFiles {
	state, err := xdg.StateDir()
	digest := sha256.Sum256([]byte(strings.Join(append([]string{in.Session, in.SubagentID}, about...), "\n")))
	return sharedFiles{folder: filepath.Join(state, folder), prefix: fmt.Sprintf("%x-", digest[:16]), life: life, err: err}
}

// prepare makes the folder, and removes the old files in it. Any that it misses is tried again the next time.
func (f sharedFiles) prepare() error {
	if f.err != nil {
		return f.err
	}
	for _, path := range textfile.List(f.folder) {
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > f.life {
			_ = os.Remove(path)
		}
	}
	return os.MkdirAll(f.folder, 0o700)
}

func (f sharedFiles) add(text []byte) (path string, err error) {
	if err := f.prepare(); err != nil {
		return "", err
	}
	path = filepath.Join(f.folder, fmt.Sprint(f.prefix, time.Now().UnixNano(), "-", os.Getpid()))
	return path, renameio.WriteFile(path, text, 0o600)
}

// since gives the files that were added after a time, oldest first.
func (f sharedFiles) since(start time.Time) (paths []string, err error) {
	if f.err != nil {
		return nil, f.err
	}
	files, err := os.ReadDir(f.folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), f.prefix) {
			continue
		}
		if info, err := file.Info(); err == nil && info.ModTime().After(start) {
			paths = append(paths, filepath.Join(f.folder, file.Name()))
		}
	}
	return paths, err
}

// path is the one file of a thing that has no more than one.
func (f sharedFiles) path() string { return filepath.Join(f.folder, f.prefix) }

// read gives zero values if that file is not there.
func (f sharedFiles) read() (text string, writtenAt time.Time) {
	info, err := os.Stat(f.path())
	if f.err != nil || err != nil {
		return "", time.Time{}
	}
	content, _ := os.ReadFile(f.path()) // another hook may just have removed it
	return string(content), info.ModTime()
}

// remove reports whether that file was there. Of two hooks that try at once, one is told so.
func (f sharedFiles) remove() bool { return f.err == nil && os.Remove(f.path()) == nil }

// claim fails only if another hook has claimed the same thing.
func (f sharedFiles) claim() bool {
	if f.prepare() != nil {
		return true
	}
	file, err := os.OpenFile(f.path(), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = file.Close() // nothing was written
	}
	return !errors.Is(err, fs.ErrExist)
}

func (f sharedFiles) isClaimed() bool {
	_, claimedAt := f.read()
	return !claimedAt.IsZero()
}
