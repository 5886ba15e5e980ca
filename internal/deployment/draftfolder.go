package deployment

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

const (
	keptDrafts    = 200
	textSuffix    = ".txt"
	droppedSuffix = ".dropped"
	privateFile   = 0o600
	privateDir    = 0o700
)

// draftFolder holds each draft's text in KEY.txt, and its dropped targets in KEY.dropped, one id a line.
type draftFolder string

// changedAt is zero until the first draft has made the folder.
func (f draftFolder) changedAt() time.Time {
	info, err := os.Stat(string(f))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// read gives every draft that can be read.
func (f draftFolder) read() map[string]heldDraft {
	drafts := map[string]heldDraft{}
	listing, _ := os.ReadDir(string(f)) // the folder comes with the first draft
	for _, file := range listing {
		suffix := filepath.Ext(file.Name())
		key, nameErr := url.PathUnescape(strings.TrimSuffix(file.Name(), suffix))
		if nameErr != nil || suffix != textSuffix && suffix != droppedSuffix {
			continue
		}
		info, infoErr := file.Info()
		content, readErr := os.ReadFile(filepath.Join(string(f), file.Name()))
		if infoErr != nil || readErr != nil {
			continue
		}
		draft := drafts[key]
		if suffix == textSuffix {
			draft.Text = string(content)
		} else {
			draft.Dropped = strings.Fields(string(content))
		}
		if info.ModTime().After(draft.changedAt) {
			draft.changedAt = info.ModTime()
		}
		drafts[key] = draft
	}
	return drafts
}

// save orders its two writes so that a crash between them never leaves the text without its drops.
func (f draftFolder) save(key string, draft Draft) error {
	name := url.PathEscape(key)
	if len(draft.Dropped) > 0 {
		if err := f.write(name+droppedSuffix, strings.Join(draft.Dropped, "\n")); err != nil {
			return err
		}
	}
	if err := f.write(name+textSuffix, draft.Text); err != nil || len(draft.Dropped) > 0 {
		return err
	}
	return f.write(name+droppedSuffix, "")
}

// write replaces a file in one step. Blank content removes it.
func (f draftFolder) write(name, content string) error {
	path := filepath.Join(string(f), name)
	if strings.TrimSpace(content) == "" {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := os.MkdirAll(string(f), privateDir); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), privateFile, renameio.WithTempDir(string(f)))
}
