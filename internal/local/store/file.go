package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"signoff/client"
)

// file is where a store is kept. It is zero for one in memory.
type file struct {
	path string
	// opened is the file and its write-ahead log, as they were found.
	opened map[string]fs.FileInfo
}

// createFile makes the file private before SQLite sees it; its -wal and -shm files take the same mode.
func createFile(path string) (file, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return file{}, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return file{}, err
	}
	// O_EXCL, since closing a second descriptor of the file would drop this process's locks on it.
	created, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		_ = created.Close() // nothing was written
	} else if !errors.Is(err, fs.ErrExist) {
		return file{}, err
	}
	// SQLite follows links too, and keeps its other files beside the real one.
	path, err = filepath.EvalSymlinks(path)
	return file{path: path}, err
}

func (f *file) source(throwaway bool) string {
	settings := url.Values{"_synchronous": {"FULL"}}
	if throwaway {
		settings.Set("_synchronous", "OFF")
	}
	// Some commit has to pay for each checkpoint, so they are kept small.
	settings.Add("_pragma", "wal_autocheckpoint(250)")
	// With any limit, the last process to leave empties the log. It then fits whatever file is restored beside it.
	settings.Add("_pragma", "journal_size_limit(4194304)")
	return sourceName(f.path, settings)
}

func sourceName(path string, settings url.Values) string {
	settings.Set("_busy_timeout", strconv.FormatInt(lockWait.Milliseconds(), 10))
	return (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String()
}

func (f *file) remember() error {
	if f.path == "" {
		return nil
	}
	f.opened = map[string]fs.FileInfo{}
	for _, path := range []string{f.path, f.path + "-wal"} {
		info, err := os.Stat(path)
		if err == nil {
			f.opened[path] = info
		} else if path == f.path {
			return err
		}
	}
	return nil
}

// Size is the bytes that the file and its log take.
func (s *Store) Size() (size int64) {
	for path := range s.file.opened {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}

// CheckFile refuses a store whose file was replaced or removed.
// SQLite would go on with the old one, which no new request reaches.
func (s *Store) CheckFile() error {
	for path, opened := range s.file.opened {
		current, err := os.Stat(path)
		if err != nil || !os.SameFile(opened, current) {
			return s.replaced("was replaced or removed")
		}
	}
	return nil
}

// checkContents refuses a file that became another store, or a later format, while it was open.
func (tx *Tx) checkContents() error {
	version, _ := one[int](tx, `PRAGMA user_version`)
	if version != FormatVersion {
		return tx.store.replaced(fmt.Sprintf("was changed to format %d", version))
	}
	tenantID, _ := one[string](tx, `SELECT id FROM tenant`)
	if tenantID != tx.Tenant.ID {
		return tx.store.replaced("was overwritten")
	}
	return nil
}

func (s *Store) replaced(how string) error {
	return Refuse(http.StatusConflict, client.CodeStoreReplaced, nil,
		"The store %s %s while signoff had it open: start signoff again", s.file.path, how)
}

// CountOpen counts what waits in the store at path, of any format, without changing it. A missing store has none.
func CountOpen(ctx context.Context, path string) (int, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return 0, nil
	}
	db, err := sql.Open("sqlite", sourceName(path, url.Values{"mode": {"ro"}}))
	if err != nil {
		return 0, err
	}
	defer db.Close()
	// Nobody may have applied the deadlines yet. Each tier above an approval's own has as long again.
	const waiting = `
		SELECT count(*) FROM approvals INDEXED BY approvals_due
		WHERE open AND expires_at + (?2 - tier) * (expires_at - created_at) > ?1
		AND NOT EXISTS (SELECT 1 FROM requests WHERE requests.id = run_id AND lease_ends <= ?1)`
	var count int
	err = db.QueryRowContext(ctx, waiting, time.Now().UnixMicro(), len(client.Roles)).Scan(&count)
	if err != nil {
		return 0, fmt.Errorf("the store %s cannot be read: %w", path, err)
	}
	return count, nil
}
