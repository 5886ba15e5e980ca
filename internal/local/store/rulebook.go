package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"

	"signoff/internal/rules"
	"signoff/internal/textfile"
)

// RulesFile is where a runtime's rules are written. Without a Path everything is asked.
type RulesFile struct {
	Path string
	// Required makes a file that is not there a broken one. It suits a file that somebody named.
	Required bool
}

// rulebook is the rules file as it was last read.
type rulebook struct {
	file    RulesFile
	current atomic.Pointer[rulesInForce]

	// loading is held while the file is read, so that an older reading never replaces a newer one.
	loading sync.Mutex
	// latest is the file's text, and lastGood the text that stands in for a broken one.
	latest, lastGood parsedRules
}

type rulesInForce struct {
	set *rules.Set
	// problem is set while the file is broken.
	problem string
}

// parsedRules saves parsing the same text again. Its zero value is the empty text.
type parsedRules struct {
	text    []byte
	set     *rules.Set
	mistake error
	// checked is true once the conditions are known to be good, or mistake says that they are not.
	checked bool
}

func (p *parsedRules) update(path string, text []byte) {
	if !bytes.Equal(text, p.text) {
		p.text = text
		p.set, p.mistake = rules.Skim(filepath.Base(path), text)
		p.checked = false
	}
}

// read brings latest up to date, and says what is wrong with the file. The caller holds loading.
// It compares the text, since an edit can keep a file's size and time.
func (b *rulebook) read() error {
	text, err := textfile.ReadFile(b.file.Path, rules.MaxFileBytes)
	absent := errors.Is(err, fs.ErrNotExist) && !b.file.Required
	if err != nil && !absent {
		return fmt.Errorf("%s cannot be read: %w", filepath.Base(b.file.Path), err)
	}
	b.latest.update(b.file.Path, text)
	return b.latest.mistake
}

// readAhead parses the file while the store opens, which a hook would otherwise wait for in turn.
func (b *rulebook) readAhead() {
	b.loading.Lock()
	defer b.loading.Unlock()
	_ = b.read() // LoadRules finds the same
}

// LoadRules reads the rules file for the transactions that follow, and says what is wrong with it, if anything.
func (s *Store) LoadRules() (problem string) {
	book := &s.rulebook
	if book.file.Path == "" {
		return ""
	}
	book.loading.Lock()
	defer book.loading.Unlock()
	err := book.read()
	if err == nil && !book.latest.checked {
		err = s.checkRules(&book.latest)
	}
	if err != nil {
		book.lastGood.update(book.file.Path, s.goodRules())
		book.current.Store(&rulesInForce{set: book.lastGood.set.Broken(), problem: err.Error()})
		return err.Error()
	}
	book.current.Store(&rulesInForce{set: book.latest.set})
	return ""
}

// checkRules looks for mistakes in the conditions of a new text, and keeps it if it has none.
// A hook so pays only for the conditions that its call needs, once any process has found the text good.
func (s *Store) checkRules(latest *parsedRules) error {
	latest.checked = true
	if bytes.Equal(latest.text, s.goodRules()) {
		return nil
	}
	latest.mistake = latest.set.Check()
	if latest.mistake == nil {
		s.keepGoodRules(latest.text)
	}
	return latest.mistake
}

// goodRules reads the last text of the file that any process found good.
// A hook is a new process for each call, so only the store can remember it.
func (s *Store) goodRules() (text []byte) {
	_ = s.Peek(context.Background(), func(tx *Tx) error { // a store that cannot be read decides nothing
		text, _ = one[[]byte](tx, `SELECT text FROM good_rules WHERE path = ?`, s.rulebook.file.Path)
		return nil
	})
	return text
}

func (s *Store) keepGoodRules(text []byte) {
	_ = s.Update(context.Background(), func(tx *Tx) error { // nor does a store that cannot be written
		tx.exec(`REPLACE INTO good_rules VALUES (?, ?)`, s.rulebook.file.Path, string(text))
		return nil
	})
}

// rules gives the rules as LoadRules left them.
func (tx *Tx) rules() rulesInForce {
	if current := tx.store.rulebook.current.Load(); current != nil {
		return *current
	}
	return rulesInForce{}
}
