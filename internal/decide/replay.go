package decide

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"signoff/internal/journal"
)

// A migration turns one line of a format version into the same line of the next.
type migration func(line []byte) []byte

// migrations[n] leads from version n+1 to version n+2, so adding one raises the version that is written.
// They run as a file is read. No file is rewritten, so neither a crash nor a second process can meet half of one.
// A new optional field needs none.
var migrations []migration

func journalVersion() int { return len(migrations) + 1 }

// read folds a file's events into a batch. It gives nil only for a file that has gone.
func (f journalFile) read(writtenAt time.Time) *journal.Batch {
	// The lock is probed first: if it is free, the events that follow are all there will be.
	live := f.live()
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var batch *journal.Batch
	if err == nil {
		batch, err = replay(data)
	}
	switch {
	case err != nil:
		return f.damaged(data, err, writtenAt)
	case live:
		batch.Live, batch.Elsewhere, batch.Stopping, batch.Interrupted = true, true, f.stopRequested(), false
	default:
		for i := range batch.Items {
			batch.Items[i].Result = abandoned(batch.Items[i].Result)
		}
	}
	return batch
}

func replay(data []byte) (*journal.Batch, error) {
	header, rest, _ := bytes.Cut(bytes.TrimSpace(data), []byte("\n"))
	version := int(gjson.GetBytes(header, "begin.version").Int())
	first, err := decode(header, version)
	if errors.Is(err, errLaterVersion) {
		return nil, err
	}
	if err != nil || !first.Begin.whole() {
		return nil, errors.New("its first line is damaged")
	}

	batch := first.Begin.batch()
	batch.Interrupted = true
	var unread [][]byte
	for line := range bytes.Lines(rest) {
		e, err := decode(line, version)
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case err == nil && e.Seen:
			batch.Interrupted = false
		case err == nil && e.Item != nil && e.Item.Index >= 0 && e.Item.Index < len(batch.Items) && e.Item.Outcome.Valid():
			batch.Items[e.Item.Index].Result = e.Item.Result
		default:
			unread = append(unread, line)
		}
	}
	for _, line := range unread {
		doubt(batch, line)
	}
	return batch, nil
}

var errLaterVersion = errors.New("a later signoff wrote it")

// decode reads one line as the current version. A line that was added to an older file names its own.
func decode(line []byte, fileVersion int) (event, error) {
	version := max(fileVersion, int(gjson.GetBytes(line, "version").Int()))
	if version > journalVersion() {
		return event{}, errLaterVersion
	}
	if version < 1 {
		return event{}, errors.New("it has no version")
	}
	for _, migrate := range migrations[version-1:] {
		line = migrate(line)
	}
	var e event
	err := json.Unmarshal(line, &e)
	return e, err
}

func (b *beginEvent) whole() bool {
	damaged := func(item journal.Item) bool { return item.ApprovalID == "" || !item.Outcome.Valid() }
	return b != nil && b.Verdict.Status() != "" && len(b.Items) > 0 && !slices.ContainsFunc(b.Items, damaged)
}

// doubt marks as sent each item that a line which cannot be read may have been about.
// A line that a crash cut short is one event. Any other damage may have swallowed many.
func doubt(batch *journal.Batch, line []byte) {
	err := json.NewDecoder(bytes.NewReader(bytes.TrimSpace(line))).Decode(new(json.RawMessage))
	cutShort := errors.Is(err, io.ErrUnexpectedEOF)
	// Only the line that is written before a decision is sent has this key, right after the index.
	_, afterIndex, _ := bytes.Cut(line, []byte(","))
	if cutShort && bytes.HasPrefix(afterIndex, []byte(`"o`)) {
		return
	}
	for i := range batch.Items {
		item := &batch.Items[i]
		if item.Outcome != journal.Queued && item.Outcome != journal.Limited {
			continue
		}
		item.Result = journal.Result{Outcome: journal.NotKnown, Note: "Its record in the journal is damaged." + lookFirst}
		if cutShort {
			return
		}
	}
}

// damaged stands for a file that cannot be read: all that it may name counts as perhaps sent.
// If its list of approvals is lost too, that is every approval older than the file.
func (f journalFile) damaged(data []byte, why error, writtenAt time.Time) *journal.Batch {
	// The runtime's clock is known only to within a few seconds.
	const clockMargin = 6 * time.Second
	batch := &journal.Batch{
		ID: strings.TrimSuffix(filepath.Base(string(f)), journalSuffix), StartedAt: writtenAt, Damaged: true,
	}
	notKnown := func(what string) journal.Result {
		const format = "A file of the journal cannot be read (%v), so a decision on %s may have been sent. " +
			"Look, then decide each alone. Once you are sure that none is on its way, you can delete %s"
		return journal.Result{Outcome: journal.NotKnown, Note: fmt.Sprintf(format, why, what, f)}
	}
	for _, item := range salvage(data) {
		item.Phrase, item.Result = clip(item.Phrase), notKnown("each approval that it names")
		batch.Items = append(batch.Items, item)
	}
	if len(batch.Items) == 0 {
		batch.StartedAt = writtenAt.Add(clockMargin)
		batch.Items = []journal.Item{{Phrase: "any older approval", Result: notKnown("any older approval")}}
	}
	return batch
}

// salvage finds a header's list of approvals, if all of that list can still be read.
func salvage(data []byte) []journal.Item {
	_, list, _ := bytes.Cut(data, []byte(`"items":`))
	var items []journal.Item
	err := json.NewDecoder(bytes.NewReader(list)).Decode(&items)
	if err != nil || slices.ContainsFunc(items, func(item journal.Item) bool { return item.ApprovalID == "" }) {
		return nil
	}
	return items
}

// abandoned is what a result means once no process will add to it.
func abandoned(result journal.Result) journal.Result {
	switch {
	case result.Outcome == journal.Sending:
		return journal.Result{Outcome: journal.NotKnown, Note: "signoff ended before an answer came." + lookFirst}
	case result.Outcome.Pending():
		return journal.Result{Outcome: journal.Unsent, Note: noteEnded}
	case result.Resuming:
		result.Resuming, result.Note = false, noteFateUnseen
	}
	return result
}
