package decide

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"signoff/internal/journal"
	"signoff/internal/loop"
)

// This file keeps the engine's records in step with the journal's folder, which other processes share.

const (
	// The journal keeps this many settled batches, within this size, and every unsettled one.
	keptBatches = 200
	keptBytes   = 4 << 20
	// watchEvery is how often another process's batch, or its request to stop, is looked at.
	watchEvery = 200 * time.Millisecond
)

// Refresh reads what other processes have journalled.
func (e *Engine) Refresh() error {
	e.disk.Lock()
	defer e.disk.Unlock()
	return e.refresh()
}

// refresh needs the disk lock.
func (e *Engine) refresh() error {
	e.flush()
	listing, err := os.ReadDir(e.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read the journal: %w", err)
	}
	present := map[journalFile]bool{}
	for _, name := range listing {
		if !strings.HasSuffix(name.Name(), journalSuffix) {
			continue
		}
		info, err := name.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return fmt.Errorf("read the journal: %w", err)
		}
		file := journalFile(filepath.Join(e.dir, name.Name()))
		present[file] = true
		if e.outdated(file, info.Size()) {
			e.load(file, info)
		}
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	for file, r := range e.records {
		switch {
		case !present[file] && !r.running() && !r.noFile:
			delete(e.records, file)
			e.notify()
		case r.batch.Elsewhere && !e.watching && e.sending.Err() == nil:
			e.watching = true
			e.background(e.watchOthers)
		}
	}
	return nil
}

// outdated reports whether a file may hold more than its record does.
func (e *Engine) outdated(file journalFile, size int64) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.records[file]
	return r == nil || r.batch.Elsewhere || !r.running() && r.size != size
}

func (e *Engine) load(file journalFile, info fs.FileInfo) {
	// It is compared with approvals' times, which are by the runtime's clock.
	writtenAt := info.ModTime().Add(time.Until(e.api.Now()))
	batch := file.read(writtenAt)
	if batch == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if known := e.records[file]; known != nil {
		if len(known.unwritten) > 0 {
			return // the next refresh reads it with those events
		}
		batch.Problem = known.batch.Problem
	}
	e.records[file] = &record{file: file, size: info.Size(), batch: batch}
	e.notify()
}

// watchOthers follows another process's batch for a moment. refresh starts it again while one is live.
func (e *Engine) watchOthers() {
	loop.Sleep(e.sending, watchEvery)
	e.mu.Lock()
	e.watching = false
	e.mu.Unlock()
	_ = e.Refresh() // the next poll's Refresh reports a journal that cannot be read
}

// writeLater journals an event without making the caller, who holds mu, wait for the disk.
// A record that could not be read is never written to.
func (e *Engine) writeLater(r *record, happened event) {
	if r.noFile || r.batch.Damaged {
		return
	}
	r.unwritten = append(r.unwritten, happened)
	e.background(func() {
		e.disk.Lock()
		defer e.disk.Unlock()
		e.flush()
	})
}

// flush needs the disk lock.
func (e *Engine) flush() {
	unwritten := map[journalFile][]event{}
	e.mu.Lock()
	for file, r := range e.records {
		if len(r.unwritten) > 0 {
			unwritten[file], r.unwritten = r.unwritten, nil
		}
	}
	e.mu.Unlock()

	for file, events := range unwritten {
		for _, happened := range events {
			_ = file.append(happened, false) // what is lost here is read from the runtime, or told, once more
		}
	}
}

// prune drops the oldest batches that hold nothing unsettled or unseen. It needs the disk lock.
func (e *Engine) prune() {
	var dropped []journalFile
	count, size := 0, int64(0)
	e.mu.Lock()
	for _, r := range slices.Backward(e.oldestFirst()) {
		if r.batch.Live || r.batch.Interrupted || r.batch.Count(journal.NotKnown) > 0 {
			continue
		}
		count++
		size += r.size
		if count > keptBatches || count > 1 && size > keptBytes {
			dropped = append(dropped, r.file)
			delete(e.records, r.file)
		}
	}
	e.mu.Unlock()

	for _, file := range dropped {
		file.remove()
	}
}
