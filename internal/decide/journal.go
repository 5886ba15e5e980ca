package decide

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"signoff/client"
	"signoff/internal/inbox"
)

const (
	journalVersion = 1
	journalSuffix  = ".jsonl"
	stopSuffix     = ".stop"
	privateFile    = 0o600
	privateDir     = 0o700
)

// Dir is the folder for one user's journal and drafts on one runtime.
func Dir(stateDir, runtime string, viewer inbox.Viewer) string {
	sum := sha256.Sum256([]byte(runtime + "\n" + strings.ToLower(viewer.TenantID+"\n"+viewer.Actor)))
	return filepath.Join(stateDir, fmt.Sprintf("%x", sum[:8]))
}

// event is one line of a batch's journal file. One of its fields is set.
type event struct {
	Begin *beginEvent `json:"begin,omitempty"`
	Item  *itemEvent  `json:"item,omitempty"`
	// Seen is written when a batch ends in front of a person, or when they have read how it stood.
	Seen bool `json:"seen,omitempty"`
}

type beginEvent struct {
	Version   int            `json:"version"`
	ID        string         `json:"id"`
	Verdict   client.Verdict `json:"decision"`
	Rationale string         `json:"rationale"`
	StartedAt time.Time      `json:"startedAt"`
	Items     []inbox.Item   `json:"items"`
}

type itemEvent struct {
	Index          int    `json:"index"`
	IdempotencyKey string `json:"idempotencyKey,omitempty"`
	inbox.Result
}

// journalFile is the path of one batch's events. Its process locks it for as long as the batch is live.
type journalFile string

// append starts each event on a new line, so that one torn by a crash spoils no other.
func (f journalFile) append(e event, durably bool) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_APPEND, privateFile)
	if err != nil {
		return err
	}
	if _, err = file.Write(append([]byte("\n"), line...)); err == nil && durably {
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

// read folds the events into a batch. It gives nil for a file that this version did not write.
func (f journalFile) read() (*inbox.Batch, error) {
	// The lock is probed first: if it is free, the events that follow are all there will be.
	live := f.live()
	data, err := os.ReadFile(string(f))
	if err != nil {
		return nil, err
	}
	var batch *inbox.Batch
	seen := false
	for line := range bytes.Lines(data) {
		var e event
		switch err := json.Unmarshal(line, &e); {
		case err != nil:
		case e.Begin != nil && e.Begin.Version == journalVersion:
			batch = e.Begin.batch()
		case e.Item != nil && batch != nil && e.Item.Index >= 0 && e.Item.Index < len(batch.Items):
			batch.Items[e.Item.Index].Result = e.Item.Result
		case e.Seen:
			seen = true
		}
	}
	if batch == nil {
		return nil, nil
	}
	if live {
		batch.Live, batch.Elsewhere, batch.Stopping = true, true, f.stopRequested()
		return batch, nil
	}
	batch.Interrupted = !seen
	for i := range batch.Items {
		batch.Items[i].Result = abandoned(batch.Items[i].Result)
	}
	return batch, nil
}

func (b *beginEvent) batch() *inbox.Batch {
	return &inbox.Batch{ID: b.ID, Verdict: b.Verdict, Rationale: b.Rationale, StartedAt: b.StartedAt, Items: b.Items}
}

// abandoned is what a result means once no process will add to it.
func abandoned(result inbox.Result) inbox.Result {
	switch {
	case result.Outcome == inbox.Sending:
		return inbox.Result{Outcome: inbox.NotKnown, Note: "signoff ended before an answer came." + lookFirst}
	case result.Outcome.Pending():
		return inbox.Result{Outcome: inbox.Unsent, Note: noteEnded}
	case result.Resuming:
		result.Resuming, result.Note = false, noteFateUnseen
	}
	return result
}

// lockClaims keeps two processes from claiming one approval at the same moment.
func lockClaims(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, privateDir); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(dir, "claims.lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	return lock, nil
}

// begin creates and locks a batch's file. The lock comes first, so that no reader takes it for abandoned.
func begin(dir string, header *beginEvent) (journalFile, *flock.Flock, error) {
	file := journalFile(filepath.Join(dir, header.ID+journalSuffix))
	lock := flock.New(string(file), flock.SetPermissions(privateFile))
	err := lock.Lock()
	if err == nil {
		err = file.append(event{Begin: header}, false)
	}
	if err != nil {
		file.remove()
		return "", nil, errors.Join(err, lock.Close())
	}
	return file, lock, nil
}

func (f journalFile) size() int64 {
	info, err := os.Stat(string(f))
	if err != nil {
		return 0
	}
	return info.Size()
}
