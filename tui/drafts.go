package tui

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"signoff/internal/decide"
)

// draftDelay is the most typing that a kill -9 can cost.
const draftDelay = 150 * time.Millisecond

// drafts saves rationales as they are typed, off the Update goroutine, so that a stalled terminal cannot hold a save up.
type drafts struct {
	failed func(error)
	// saving keeps two flushes in order, without making keep wait for the disk.
	saving sync.Mutex

	mu      sync.Mutex
	store   decide.Drafts
	unsaved map[string]string
	due     bool
}

func newDrafts(failed func(error)) *drafts {
	return &drafts{failed: failed, unsaved: map[string]string{}}
}

// keepIn says where drafts go, which is known only with the viewer.
func (d *drafts) keepIn(store decide.Drafts) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.store = store
	d.schedule()
}

func (d *drafts) keep(key, text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unsaved[key] = text
	d.schedule()
}

func (d *drafts) schedule() {
	if d.due || len(d.unsaved) == 0 {
		return
	}
	d.due = true
	time.AfterFunc(draftDelay, func() {
		if err := d.flush(); err != nil {
			d.failed(err)
		}
	})
}

func (d *drafts) load(key string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if text, unsaved := d.unsaved[key]; unsaved || d.store == "" {
		return text
	}
	return d.store.Load(key)
}

func (d *drafts) recent() []string {
	_ = d.flush() // the timer reports a failure
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.store.Recent()
}

func (d *drafts) flush() (err error) {
	d.saving.Lock()
	defer d.saving.Unlock()
	d.mu.Lock()
	store, unsaved := d.store, maps.Clone(d.unsaved)
	d.due = false
	d.mu.Unlock()
	if store == "" {
		return nil
	}
	for key, text := range unsaved {
		if failure := store.Save(key, text); failure != nil {
			err = errors.Join(err, fmt.Errorf("save a draft: %w", failure))
			continue
		}
		d.mu.Lock()
		if d.unsaved[key] == text {
			delete(d.unsaved, key)
		}
		d.mu.Unlock()
	}
	return err
}

// draftKeyOf makes a key for a draft that no one approval owns.
func draftKeyOf(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }
