package editsite

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/locate"
)

// MaxFileBytes is the largest file that is read.
const MaxFileBytes = 2 << 20

// file is one that a call edits, as the call's earlier edits leave it.
type file struct {
	state client.FileState
	// text has LF for its line ends, since every host matches an edit against either kind.
	text string
	crlf bool
	// stamp tells two versions apart of a file that is not read.
	stamp    string
	patching patching
}

// open follows a path's links, and gives the file that earlier edits had under any name.
func (r *reader) open(written string) *file {
	absolute, known := r.place.Expand(written)
	if !known {
		return &file{state: client.FileUnplaced}
	}
	var way client.Place
	target := locate.Follow(&way, absolute)
	if r.files[target] == nil {
		isCredentials := inspect.IsCredentials(absolute) || inspect.IsCredentials(target) ||
			slices.ContainsFunc(way.Links, func(link client.Link) bool { return inspect.IsCredentials(link.Path) })
		r.files[target] = readFile(target, isCredentials)
	}
	return r.files[target]
}

// readFile opens nothing but an ordinary file, since a pipe or a device could block or act.
func readFile(path string, isCredentials bool) *file {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &file{state: client.FileMissing}
	}
	if err != nil {
		return &file{state: client.FileUnreadable}
	}
	f := &file{stamp: fmt.Sprint(info.Size(), info.ModTime().UnixNano())}
	switch {
	case !info.Mode().IsRegular():
		return &file{state: client.FileSpecial}
	case isCredentials:
		f.state = client.FileCredentials
	case info.Sys().(*syscall.Stat_t).Nlink > 1:
		// Nothing tells what its other names are.
		f.state = client.FileHardLinked
	case info.Size() > MaxFileBytes:
		f.state = client.FileTooLarge
	default:
		f.read(path, info)
	}
	return f
}

func (f *file) read(path string, checked fs.FileInfo) {
	f.state = client.FileUnreadable
	opened, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return
	}
	defer opened.Close()
	if info, err := opened.Stat(); err != nil || !os.SameFile(info, checked) {
		return
	}
	// Going by the size also leaves alone the files under /proc, which have none and can block.
	content := make([]byte, checked.Size())
	if _, err := io.ReadFull(opened, content); err != nil {
		return
	}
	if slices.Contains(content, 0) {
		f.state = client.FileBinary
		return
	}
	f.state, f.stamp, f.text = "", "", withLF(string(content))
	f.crlf = len(f.text) < len(content)
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
