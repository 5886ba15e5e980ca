package deployment

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

const (
	keptDrafts      = 200
	textSuffix      = ".txt"
	droppedSuffix   = ".dropped"
	argumentsSuffix = ".arguments"
	privateFile     = 0o600
	privateDir      = 0o700
)

// draftFolder holds each draft's text in KEY.txt, its dropped targets in KEY.dropped, one a line,
// and its edited arguments in KEY.arguments.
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
func (f draftFolder) read() map[string]trackedDraft {
	drafts := map[string]trackedDraft{}
	listing, _ := os.ReadDir(string(f)) // the folder comes with the first draft
	for _, file := range listing {
		suffix := filepath.Ext(file.Name())
		key, nameErr := url.PathUnescape(strings.TrimSuffix(file.Name(), suffix))
		if nameErr != nil || !slices.Contains([]string{textSuffix, droppedSuffix, argumentsSuffix}, suffix) {
			continue
		}
		info, infoErr := file.Info()
		content, readErr := os.ReadFile(filepath.Join(string(f), file.Name()))
		if infoErr != nil || readErr != nil {
			continue
		}
		draft := drafts[key]
		switch suffix {
		case textSuffix:
			draft.Text = string(content)
		case droppedSuffix:
			draft.Dropped = strings.Fields(string(content))
		case argumentsSuffix:
			draft.Arguments = string(content)
		}
		if info.ModTime().After(draft.changedAt) {
			draft.changedAt = info.ModTime()
		}
		drafts[key] = draft
	}
	return drafts
}

// save orders its writes so that a crash between two never leaves the text without its drops or its change.
func (f draftFolder) save(key string, draft Draft) error {
	type file struct{ suffix, content string }
	files := []file{{textSuffix, draft.Text}}
	if strings.TrimSpace(draft.Text) == "" {
		files[0].content = ""
	}
	for _, part := range []file{{droppedSuffix, strings.Join(draft.Dropped, "\n")}, {argumentsSuffix, draft.Arguments}} {
		if part.content == "" {
			files = append(files, part)
		} else {
			files = slices.Insert(files, 0, part)
		}
	}
	for _, file := range files {
		if err := f.write(url.PathEscape(key)+file.suffix, file.content); err != nil {
			return err
		}
	}
	return nil
}

// write replaces a file in one step. With no content it removes the file.
func (f draftFolder) write(name, content string) error {
	path := filepath.Join(string(f), name)
	if content == "" {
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
