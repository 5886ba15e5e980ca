package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// ErrChanged is Replace's error for a file that no longer holds what its caller read.
var ErrChanged = errors.New("it has changed meanwhile")

// Replace gives a file that holds one text another, in the encoding that it has. A missing file is empty.
func Replace(path, old, text string) error {
	saved, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = DanglingLink(path); err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o700)
		}
	}
	if err != nil {
		return err
	}
	// A new file could take its place all the same, but its owner has said not to.
	if info, err := os.Stat(path); err == nil && info.Mode()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	if now, err := io.ReadAll(NewReader(bytes.NewReader(saved))); err != nil || string(now) != old {
		return ErrChanged
	}
	encoded, err := encodingOf(saved).NewEncoder().Bytes([]byte(text))
	if err != nil {
		return err
	}
	return Rewrite(path, encoded)
}

func encodingOf(saved []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(saved, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(saved, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(saved, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

// Rewrite gives a file new text, or leaves it as it was. Settings are often linked into a repository of dotfiles, and
// both kinds of link stay.
func Rewrite(path string, text []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && info.Sys().(*syscall.Stat_t).Nlink > 1 {
		return rewriteInPlace(path, text)
	}
	return renameio.WriteFile(path, text, 0o600)
}

// rewriteInPlace is for a file with several names, which a new file would part. It cannot be done in one step, so a
// copy of the old text is kept until the file is whole again.
func rewriteInPlace(path string, text []byte) error {
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	// A copy that a crash has left behind must not be written over.
	backup := fmt.Sprintf("%s.before-signoff-%d", path, os.Getpid())
	if err := renameio.WriteFile(backup, old, 0o600); err != nil {
		return err
	}
	err = overwrite(file, text)
	if err != nil && overwrite(file, old) != nil {
		return fmt.Errorf("%w: what it held is in %s", err, backup)
	}
	return errors.Join(err, os.Remove(backup))
}

// overwrite cuts the file only afterwards, so that on a full disk there is still room for the old text.
func overwrite(file *os.File, text []byte) error {
	if _, err := file.WriteAt(text, 0); err != nil {
		return err
	}
	if err := file.Truncate(int64(len(text))); err != nil {
		return err
	}
	return file.Sync()
}
