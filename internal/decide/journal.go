package decide

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/journal"
)

const (
	journalSuffix = ".jsonl"
	stopSuffix    = ".stop"
	privateFile   = 0o600
	privateDir    = 0o700
)

// Dir is the folder for one user's journal and drafts on one runtime.
func Dir(stateDir, runtime string, viewer approval.Viewer) string {
	sum := sha256.Sum256([]byte(runtime + "\n" + strings.ToLower(viewer.TenantID+"\n"+viewer.Actor)))
	return filepath.Join(stateDir, fmt.Sprintf("%x", sum[:8]))
}

// event is one line of a batch's journal file. It is a Begin, an Item or Seen.
type event struct {
	// Version is left out for version 1. It lets a later signoff add lines to an older one's file.
	Version int         `json:"version,omitempty"`
	Begin   *beginEvent `json:"begin,omitempty"`
	Item    *itemEvent  `json:"item,omitempty"`
	// Seen is written when a batch ends in front of a person, or when they have read how it stood.
	Seen bool `json:"seen,omitempty"`
}

type beginEvent struct {
	Version   int            `json:"version"`
	ID        string         `json:"id"`
	Verdict   client.Verdict `json:"decision"`
	Rationale string         `json:"rationale"`
	StartedAt time.Time      `json:"startedAt"`
	Items     []journal.Item `json:"items"`
}

type itemEvent struct {
	Index          int    `json:"index"`
	IdempotencyKey string `json:"idempotencyKey,omitempty"`
	journal.Result
}

// journalFile is the path of one batch's events. Its process locks it for as long as the batch is live.
type journalFile string

func fileOf(dir, batchID string) journalFile {
	return journalFile(filepath.Join(dir, batchID+journalSuffix))
}

// append starts each event on a new line, so that one torn by a crash spoils no other.
func (f journalFile) append(e event, durably bool) error {
	if journalVersion() > 1 {
		e.Version = journalVersion()
	}
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_APPEND, privateFile)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte("\n"), line...))
	if err == nil && durably {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// syncName makes the file's name as durable as its content.
func (f journalFile) syncName() error {
	dir, err := os.Open(filepath.Dir(string(f)))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (f journalFile) live() bool {
	probe := flock.New(string(f), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

func (f journalFile) stopPath() string {
	return strings.TrimSuffix(string(f), journalSuffix) + stopSuffix
}

func (f journalFile) requestStop() error { return os.WriteFile(f.stopPath(), nil, privateFile) }

func (f journalFile) stopRequested() bool {
	_, err := os.Stat(f.stopPath())
	return err == nil
}

func (f journalFile) remove() {
	_ = os.Remove(f.stopPath()) // there seldom is one
	_ = os.Remove(string(f))    // what stays is pruned next time
}

func (b *beginEvent) batch() *journal.Batch {
	return &journal.Batch{
		ID: b.ID, Verdict: b.Verdict, Rationale: b.Rationale, StartedAt: b.StartedAt, Items: slices.Clone(b.Items),
	}
}

// lockClaims keeps two processes from claiming one approval at the same moment.
func lockClaims(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, privateDir); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(dir, "claims.lock"))
	_, err := lock.TryLockContext(ctx, 2*time.Millisecond)
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	return lock, nil
}

// begin creates and locks the file. It gets its name last, so that no reader takes it for abandoned or damaged.
func (f journalFile) begin(header *beginEvent) (*flock.Flock, error) {
	unnamed := f + ".new"
	lock := flock.New(string(unnamed), flock.SetPermissions(privateFile))
	err := lock.Lock()
	if err == nil {
		err = unnamed.append(event{Begin: header}, true)
	}
	if err == nil {
		err = os.Rename(string(unnamed), string(f))
	}
	if err != nil {
		unnamed.remove()
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

func (f journalFile) size() int64 {
	info, err := os.Stat(string(f))
	if err != nil {
		return 0
	}
	return info.Size()
}
