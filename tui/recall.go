package tui

import (
	"slices"

	"signoff/views"
)

// edited saves the draft. Text that one key replaces or wipes is kept too, for Recall.
func (s *step) edited(text string) {
	const wiped = 20
	if recalled := s.earlier != nil; recalled || len(s.typed)-len(text) > wiped {
		s.m.writes.drafts.keep(draftKeyOf(s.typed), s.typed)
	}
	s.typed, s.earlier = text, nil
	s.m.writes.drafts.keep(s.draftKey, text)
}

// recall goes through the drafts and the rationales that were sent, and comes round to what was typed.
func (s *step) recall() {
	if s.earlier == nil {
		texts := s.m.writes.drafts.recent()
		for _, batch := range slices.Backward(s.m.writes.batches) {
			texts = append(texts, batch.Rationale)
		}
		s.earlier = []string{s.rationale.text}
		for _, text := range texts {
			if text != "" && !slices.Contains(s.earlier, text) {
				s.earlier = append(s.earlier, text)
			}
		}
	}
	if len(s.earlier) == 1 {
		s.earlier = nil
		s.m.flash(views.Dim, "There is no earlier rationale.")
		return
	}
	s.earlier = append(s.earlier[1:], s.earlier[0])
	s.rationale.show(s.earlier[0])
}
