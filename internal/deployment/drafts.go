package deployment

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"signoff/client"
	"signoff/internal/crash"
	"signoff/internal/lists"
)

// saveDelay is the most typing that a kill -9 can cost.
const saveDelay = 150 * time.Millisecond

// Draft is what was done in a step and not sent.
type Draft struct {
	Text string
	// Dropped has the KeyFor of each target that was taken out of a batch.
	Dropped []string
	// Arguments is a call's arguments as they were edited, whether valid or not.
	Arguments string
}

func (d Draft) blank() bool {
	return strings.TrimSpace(d.Text) == "" && len(d.Dropped) == 0 && d.Arguments == ""
}

// KeyFor is the key of the draft for a verdict on one approval.
func KeyFor(approvalID string, verdict client.Verdict) string {
	return approvalID + "." + string(verdict)
}

// KeyOf makes a key for a draft that no one approval owns.
func KeyOf(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// trackedDraft is a draft in memory.
type trackedDraft struct {
	Draft
	changedAt time.Time
	unsaved   bool
}

// Drafts holds a viewer's drafts in memory and saves them in the background, so that no key waits for the disk.
// It is safe for concurrent use.
type Drafts struct {
	// failed, if set, is told of a save that went wrong in the background.
	failed func(error)

	// disk keeps the reads and writes of the folder in order.
	disk   sync.Mutex
	folder draftFolder
	readAt time.Time

	mu      sync.Mutex
	byKey   map[string]trackedDraft
	saveDue bool
}

// Load gives the draft under a key. Most keys have none.
func (d *Drafts) Load(key string) Draft {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.byKey[key].Draft
}

// Dropping gives the key of the newest draft that drops one of these targets and changes no call, or "".
func (d *Drafts) Dropping(targets map[string]bool) string {
	isTarget := func(key string) bool { return targets[key] }
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, key := range d.newestFirst() {
		draft := d.byKey[key]
		if draft.Arguments == "" && slices.ContainsFunc(draft.Dropped, isTarget) {
			return key
		}
	}
	return ""
}

// Keep replaces the draft under a key. A blank one removes it.
func (d *Drafts) Keep(key string, draft Draft) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byKey[key].blank() && draft.blank() {
		return
	}
	d.keep(key, draft)
}

// KeepForRecall keeps text that belongs to no step any more.
func (d *Drafts) KeepForRecall(text string) { d.Keep(KeyOf(text), Draft{Text: text}) }

func (d *Drafts) keep(key string, draft Draft) {
	if d.byKey == nil {
		d.byKey = map[string]trackedDraft{}
	}
	d.byKey[key] = trackedDraft{Draft: draft, changedAt: time.Now(), unsaved: true}
	d.saveSoon()
}

func (d *Drafts) saveSoon() {
	if d.saveDue {
		return
	}
	d.saveDue = true
	time.AfterFunc(saveDelay, func() {
		defer crash.Guard()
		if err := d.Flush(); err != nil && d.failed != nil {
			d.failed(err)
		}
	})
}

// forgetChanges drops the edited arguments of approvals that have closed. Until then a change outlasts its
// sending, so that trying again cannot approve the call as it was asked.
// closed is told when the draft was last changed.
func (d *Drafts) forgetChanges(closed func(approvalID string, draftedAt time.Time) bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for key, draft := range d.byKey {
		id, forApproving := strings.CutSuffix(key, KeyFor("", client.Approve))
		if draft.Arguments != "" && forApproving && closed(id, draft.changedAt) {
			d.keep(key, Draft{})
			// The text was written for the change, so it must not come back in a step without it.
			d.keep(KeyOf(draft.Text), Draft{Text: draft.Text})
		}
	}
}

// Recent is the text of every draft, newest first.
func (d *Drafts) Recent() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return lists.Map(d.newestFirst(), func(key string) string { return d.byKey[key].Text })
}

func (d *Drafts) newestFirst() []string {
	return slices.SortedFunc(maps.Keys(d.byKey), func(a, b string) int {
		return cmp.Or(d.byKey[b].changedAt.Compare(d.byKey[a].changedAt), cmp.Compare(a, b))
	})
}

// open names the journal that the drafts lie beside, which is known only with the viewer.
func (d *Drafts) open(journalDir string) {
	d.disk.Lock()
	defer d.disk.Unlock()
	if d.folder != "" {
		return
	}
	d.folder = draftFolder(filepath.Join(journalDir, "drafts"))
	d.readAt = d.folder.changedAt()
	stored := d.folder.read()

	d.mu.Lock()
	defer d.mu.Unlock()
	for key, typed := range maps.Clone(d.byKey) {
		// This was typed before the stored draft could be shown, so that one must not be lost under it.
		if earlier := stored[key].Text; earlier != "" {
			d.keep(KeyOf(earlier), Draft{Text: earlier})
		}
		d.keep(key, typed.Draft)
	}
	d.merge(stored)
}

// refresh takes in what another signoff has saved.
func (d *Drafts) refresh() {
	d.disk.Lock()
	defer d.disk.Unlock()
	changedAt := d.folder.changedAt()
	if changedAt.Equal(d.readAt) {
		return
	}
	d.readAt = changedAt
	stored := d.folder.read()

	d.mu.Lock()
	defer d.mu.Unlock()
	d.merge(stored)
}

func (d *Drafts) merge(stored map[string]trackedDraft) {
	for key, draft := range d.byKey {
		if draft.unsaved {
			stored[key] = draft
		}
	}
	d.byKey = stored
}

// Flush saves what has changed. Until the viewer is known there is nowhere to save.
func (d *Drafts) Flush() error {
	d.disk.Lock()
	defer d.disk.Unlock()
	var failures error
	for key, draft := range d.takeUnsaved() {
		if err := d.folder.save(key, draft.Draft); err != nil {
			failures = errors.Join(failures, fmt.Errorf("save a draft: %w", err))
			continue
		}
		d.markSaved(key, draft)
	}
	return failures
}

// takeUnsaved gives what Flush has to write, with a blank draft for each that is past the limit.
func (d *Drafts) takeUnsaved() map[string]trackedDraft {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.saveDue = false
	if d.folder == "" {
		return nil
	}
	unsaved := map[string]trackedDraft{}
	kept := 0
	for _, key := range d.newestFirst() {
		if !d.byKey[key].blank() {
			kept++
		}
		if kept > keptDrafts {
			d.byKey[key] = trackedDraft{unsaved: true}
		}
		if d.byKey[key].unsaved {
			unsaved[key] = d.byKey[key]
		}
	}
	return unsaved
}

func (d *Drafts) markSaved(key string, saved trackedDraft) {
	d.mu.Lock()
	defer d.mu.Unlock()
	draft := d.byKey[key]
	if draft.Text != saved.Text || draft.Arguments != saved.Arguments || !slices.Equal(draft.Dropped, saved.Dropped) {
		return
	}
	draft.unsaved = false
	d.byKey[key] = draft
	if draft.blank() {
		delete(d.byKey, key)
	}
}
