package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// rewrite gives a file new text, or leaves it as it was. Settings are often linked into a repository of dotfiles, and
// both kinds of link stay.
func rewrite(path string, text []byte) error {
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
