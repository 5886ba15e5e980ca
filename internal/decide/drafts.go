package decide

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

const keptDrafts = 200

// Drafts is a folder of rationales that were typed and not sent, one file each.
type Drafts string

// DraftsIn is the drafts beside a journal.
func DraftsIn(dir string) Drafts { return Drafts(filepath.Join(dir, "drafts")) }

func (d Drafts) path(key string) string { return filepath.Join(string(d), url.PathEscape(key)+".txt") }

// Load gives the draft under a key, or "".
func (d Drafts) Load(key string) string {
	text, _ := os.ReadFile(d.path(key)) // most keys have none
	return string(text)
}

// Save replaces a draft in one step. Blank text removes it.
func (d Drafts) Save(key, text string) error {
	if strings.TrimSpace(text) == "" {
		if err := os.Remove(d.path(key)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := os.MkdirAll(string(d), privateDir); err != nil {
		return err
	}
	if paths := d.newestFirst(); len(paths) > keptDrafts {
		_ = os.Remove(paths[len(paths)-1]) // the next save tries again
	}
	return renameio.WriteFile(d.path(key), []byte(text), privateFile, renameio.WithTempDir(string(d)))
}

// Recent is every draft, newest first.
func (d Drafts) Recent() []string {
	var texts []string
	for _, path := range d.newestFirst() {
		if text, err := os.ReadFile(path); err == nil {
			texts = append(texts, string(text))
		}
	}
	return texts
}

func (d Drafts) newestFirst() []string {
	listing, _ := os.ReadDir(string(d)) // the folder comes with the first draft
	var paths []string
	savedAt := map[string]time.Time{}
	for _, file := range listing {
		if info, err := file.Info(); err == nil && strings.HasSuffix(file.Name(), ".txt") {
			path := filepath.Join(string(d), file.Name())
			paths, savedAt[path] = append(paths, path), info.ModTime()
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return savedAt[b].Compare(savedAt[a]) })
	return paths
}
