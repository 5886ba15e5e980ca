package rules

import (
	"cmp"
	"sync"

	"signoff/internal/rules/condition"
)

// when is a rule's condition. It is parsed when it is first needed, since most rules are for other tools than the one
// that a hook was started for. A nil one always holds.
type when struct {
	source string
	line   int

	once    sync.Once
	parsed  *condition.Condition
	mistake error
}

func (w *when) parse() (*condition.Condition, error) {
	if w == nil {
		return nil, nil
	}
	w.once.Do(func() { w.parsed, w.mistake = condition.Parse(w.source) })
	return w.parsed, w.mistake
}

// holdsForAll is the test of a rule that allows. The facts are only gathered if there is a condition.
func (w *when) holdsForAll(facts func() []*condition.Facts) (bool, error) {
	parsed, err := w.parse()
	if parsed == nil {
		return err == nil, err
	}
	for _, each := range facts() {
		if holds, err := parsed.Holds(each); err != nil || !holds {
			return false, err
		}
	}
	return true, nil
}

// holdsForAny is the test of a rule that denies or asks.
func (w *when) holdsForAny(facts func() []*condition.Facts) (bool, error) {
	parsed, err := w.parse()
	if parsed == nil {
		return err == nil, err
	}
	var doubt error
	for _, each := range facts() {
		holds, err := parsed.Holds(each)
		if holds && err == nil {
			return true, nil
		}
		doubt = cmp.Or(doubt, err)
	}
	return false, doubt
}

func (w *when) reads(key string) bool {
	parsed, _ := w.parse() // one with a mistake never holds
	return parsed.Reads(key)
}

func (w *when) searches(key string) bool {
	parsed, _ := w.parse() // one with a mistake never holds
	return parsed.Searches(key)
}

func (w *when) spells(key, text string) bool {
	parsed, _ := w.parse() // one with a mistake never holds
	return parsed.Spells(key, text)
}
