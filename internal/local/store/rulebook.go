package store

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"signoff/internal/rules"
)

// rulebook is the rules file as it was last read.
//
// A half-written file is often a good one that lacks its denials. So a new text stands alone only once the file has
// settled. Until then the earlier texts hold beside it, and each call gets the strictest of their rulings.
type rulebook struct {
	file    RulesFile
	current atomic.Pointer[rulesInForce]

	// loading is held while the file is read, so that an older reading never replaces a newer one.
	loading sync.Mutex
	// parsed saves parsing the same text again. It holds the texts that are in use.
	parsed []*parsedRules
	// kept is the text that the store is known to hold, with no other beside it. It may be nil.
	kept *parsedRules
}

type rulesInForce struct {
	set *rules.Set
	// problem is set while the file is broken.
	problem string
	// latest is the file's text, unless that is broken.
	latest *parsedRules
}

type parsedRules struct {
	text    string
	set     *rules.Set
	mistake error
}

// parse does not look for mistakes in conditions. The caller holds loading.
func (b *rulebook) parse(text string) *parsedRules {
	if at := slices.IndexFunc(b.parsed, func(p *parsedRules) bool { return p.text == text }); at >= 0 {
		return b.parsed[at]
	}
	p := &parsedRules{text: text}
	p.set, p.mistake = rules.Skim(filepath.Base(b.file.Path), []byte(text))
	b.parsed = append(b.parsed, p)
	return p
}

// readAhead parses the file while the store opens, which a hook would otherwise wait for in turn.
func (b *rulebook) readAhead() {
	b.loading.Lock()
	defer b.loading.Unlock()
	if text, err := b.file.read(); err == nil {
		b.parse(text)
	}
}

// LoadRules reads the rules file for the transactions that follow, and says what is wrong with it, if anything.
// It compares the text, since an edit can keep a file's size and time.
func (s *Store) LoadRules() (problem string) {
	book := &s.rulebook
	if book.file.Path == "" {
		return ""
	}
	book.loading.Lock()
	defer book.loading.Unlock()
	text, err := book.file.read()
	if err == nil && book.kept != nil && book.kept.text == text {
		return ""
	}
	book.kept = nil
	known := s.knownRules()
	if err == nil && text == "" && len(known) > 0 {
		text, err = book.file.readOnceFilled()
	}
	book.parsed = slices.DeleteFunc(book.parsed, func(p *parsedRules) bool {
		return p.text != text && !slices.Contains(known, p.text)
	})
	var inForce rulesInForce
	if err == nil {
		inForce.latest = book.parse(text)
		inForce.set, err = s.admitRules(inForce.latest, known)
	}
	if err != nil {
		inForce = rulesInForce{set: rules.Broken(book.setsOf(known)...), problem: err.Error()}
	}
	book.current.Store(&inForce)
	return inForce.problem
}

// admitRules gives the rules that hold with this text in the file, and has the store remember it if it is good.
func (s *Store) admitRules(latest *parsedRules, known []string) (*rules.Set, error) {
	book := &s.rulebook
	// A hook pays only for the conditions that its call needs, once any process has found the text good.
	if latest.mistake == nil && !slices.Contains(known, latest.text) {
		latest.mistake = latest.set.Check()
	}
	switch {
	case latest.mistake != nil:
		return nil, latest.mistake
	case slices.Equal(known, []string{latest.text}), len(known) == 0 && latest.text == "":
		book.kept = latest
		return latest.set, nil
	case len(known) == 0 || book.file.settled():
		if s.keepRules(latest.text) == nil {
			book.kept = latest
		}
		return latest.set, nil
	}
	// The start of a known text adds nothing to it.
	if !slices.ContainsFunc(known, func(text string) bool { return strings.HasPrefix(text, latest.text) }) {
		s.keepSettlingRules(latest.text)
	}
	return rules.StricterOf(latest.set, book.setsOf(known)...), nil
}

func (b *rulebook) setsOf(texts []string) (sets []*rules.Set) {
	for _, text := range texts {
		sets = append(sets, b.parse(text).set)
	}
	return sets
}

// knownRules reads the last good text of the file that had settled, and the good ones that have been seen since.
// A hook is a new process for each call, so only the store can remember them.
func (s *Store) knownRules() (texts []string) {
	const query = `
		SELECT text FROM good_rules WHERE path = ?1 AND text != ''
		UNION SELECT text FROM settling_rules WHERE path = ?1`
	_ = s.Peek(context.Background(), func(tx *Tx) error { // a store that cannot be read decides nothing
		texts = column[string](tx, query, s.rulebook.file.Path)
		return nil
	})
	return texts
}

func (s *Store) keepRules(text string) error {
	return s.Update(AheadOfBacklog(context.Background()), func(tx *Tx) error {
		tx.keepRules(text)
		return nil
	})
}

func (tx *Tx) keepRules(text string) {
	tx.exec(`REPLACE INTO good_rules VALUES (?, ?)`, tx.store.rulebook.file.Path, text)
	tx.exec(`DELETE FROM settling_rules WHERE path = ?`, tx.store.rulebook.file.Path)
}

// keepSettlingRules keeps the latest few, since a program may rewrite the file for ever without a rest.
func (s *Store) keepSettlingRules(text string) {
	const most = 4
	// A store that cannot be written decides nothing.
	_ = s.Update(AheadOfBacklog(context.Background()), func(tx *Tx) error {
		tx.exec(`INSERT INTO settling_rules VALUES (?, ?)`, s.rulebook.file.Path, text)
		tx.exec(`DELETE FROM settling_rules WHERE path = ?1 AND rowid NOT IN
			(SELECT rowid FROM settling_rules WHERE path = ?1 ORDER BY rowid DESC LIMIT ?2)`, s.rulebook.file.Path, most)
		return nil
	})
}

// rules gives the rules as LoadRules left them.
func (tx *Tx) rules() *rulesInForce { return tx.store.rulebook.current.Load() }
