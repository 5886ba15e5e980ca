package tui

import (
	"slices"
	"time"

	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

const newsLife = time.Minute

// status is the notices above the footer.
type status struct {
	// flash answers a key, and goes with the next one.
	flash views.Text
	// news tells what left the inbox. It outlasts keys, since nobody asked for it.
	news   views.Text
	newsAt time.Time
}

func (s *status) report(news views.Text) {
	s.news = news
	s.newsAt = time.Now()
}

func (s *status) hasNews() bool { return s.news != nil && time.Since(s.newsAt) < newsLife }

// clear reports whether there was any news.
func (s *status) clear() bool {
	hadNews := s.hasNews()
	*s = status{}
	return hadNews
}

func (a *app) statusLines() []views.Text {
	lines := []views.Text{a.status.flash}
	if a.top().scope() != keymap.Outcomes {
		lines = append(lines, a.outcomeLines()...)
	}
	if a.status.hasNews() && !a.cramped() {
		lines = append(lines, a.status.news)
	}
	return lines
}

// outcomeLines gives the latest step's outcome, and any batch that still runs. An earlier outcome that
// went wrong is counted until it has been looked at, so that a quick next decision cannot hide it.
func (a *app) outcomeLines() []views.Text {
	var lines []views.Text
	var latest *sentBatch
	earlier := 0
	for _, batch := range slices.Backward(a.batchLog.batches) {
		if !a.batchLog.onShow(batch) {
			continue
		}
		if latest == nil {
			latest = &batch
		}
		switch {
		case a.cramped() && !batch.Troubled() && !batch.Waits():
		case a.batchLog.sameStep(batch, *latest) || batch.running():
			lines = append(lines, a.outcomeLine(batch))
		case batch.Troubled():
			earlier++
		}
	}
	if earlier > 0 {
		text := views.Warn.Of("▲ " + wording.Count(earlier, "earlier outcome") + " to look at.")
		lines = append(lines, append(text, views.InlineHints(a.top().scope(), keymap.ShowOutcomes)...))
	}
	return lines
}
