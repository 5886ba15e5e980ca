package rules

import (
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

func (w *when) holds(facts *condition.Facts) (bool, error) {
	parsed, err := w.parse()
	if err != nil {
		return false, err
	}
	return parsed.Holds(facts)
}

func (w *when) reads(key string) bool {
	parsed, _ := w.parse() // one with a mistake never holds
	return parsed.Reads(key)
}

func (w *when) searches(key string) bool {
	parsed, _ := w.parse() // one with a mistake never holds
	return parsed.Searches(key)
}
