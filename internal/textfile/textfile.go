// Package textfile reads text as editors and shells save it, and changes a file without undoing their ways.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"signoff/internal/lists"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader drops a byte order mark, and turns the UTF-16 that one announces into UTF-8. Other bytes stay as they are.
func NewReader(source io.Reader) io.Reader {
	return transform.NewReader(source, unicode.BOMOverride(transform.Nop))
}

// Read gives all that NewReader does. It refuses more than limit bytes of text, which is a whole number of MiB.
func Read(source io.Reader, limit int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(NewReader(source), int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(text) > limit {
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	return text, nil
}

// ReadFile is Read on the file at path. A missing file gives fs.ErrNotExist.
func ReadFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file, limit)
}

// ReadRegular is ReadFile for an ordinary file only. Opening a named pipe would hang a hook.
func ReadRegular(path string, limit int) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	return ReadFile(path, limit)
}

// List gives the paths in a folder, and none if it cannot be read.
func List(folder string) []string {
	entries, _ := os.ReadDir(folder)
	return lists.Map(entries, func(entry os.DirEntry) string { return filepath.Join(folder, entry.Name()) })
}

// DanglingLink names the link that makes a file seem missing, or gives nil if it really is.
func DanglingLink(path string) error {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		}
		if target, err := os.Readlink(path); err == nil {
			return fmt.Errorf("%s is a link to %s, which is not there", path, target)
		}
	}
	return nil
}

// Same reports whether two paths are equal, or lead to one file.
func Same(a, b string) bool {
	aInfo, aErr := os.Stat(a)
	bInfo, bErr := os.Stat(b)
	return a == b || aErr == nil && bErr == nil && os.SameFile(aInfo, bInfo)
}
