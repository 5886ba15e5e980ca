package tui

import (
	"fmt"
	"slices"
	"time"

	"signoff/internal/lists"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

const (
	newsLife = time.Minute
	// successLife is how long an outcome that went well stays. The list of outcomes keeps it.
	successLife = 20 * time.Second
	mostNotices = 2
)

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

// notice is a status line. A pressing one tells of something that went wrong, or is still under way.
type notice struct {
	text     views.Text
	pressing bool
}

// statusLines gives at most two notices, and says so if a pressing one has no room.
// What is wrong with a read is no notice: it stays under the header for as long as it is true.
func (a *app) statusLines() []views.Text {
	var notices []notice
	if a.status.flash != nil {
		notices = append(notices, notice{a.status.flash, true})
	}
	if a.top().scope() != keymap.Outcomes {
		notices = append(notices, a.outcomeNotices()...)
	}
	if a.status.hasNews() && !a.cramped() {
		// Nothing else tells that an approval left, so this outlasts an outcome that went well.
		at := slices.IndexFunc(notices, func(n notice) bool { return !n.pressing })
		if at < 0 || len(notices) < mostNotices {
			at = len(notices)
		}
		notices = slices.Insert(notices, at, notice{text: a.status.news})
	}
	for i := len(notices) - 1; i >= 0 && len(notices) > mostNotices; i-- {
		if !notices[i].pressing {
			notices = slices.Delete(notices, i, i+1)
		}
	}
	lines := lists.Map(notices[:min(len(notices), mostNotices)], func(shown notice) views.Text { return shown.text })
	if unshown := len(notices) - len(lines); unshown > 0 {
		// It leads the line, whose end a low screen may cut.
		more := views.Warn.Of(fmt.Sprintf("(%d more in the outcomes) ", unshown))
		lines[mostNotices-1] = slices.Concat(more, lines[mostNotices-1])
	}
	return lines
}

// outcomeNotices gives the latest step's outcome, and any batch that still runs. An earlier outcome that
// went wrong is counted until it has been looked at, so that a quick next decision cannot hide it.
func (a *app) outcomeNotices() []notice {
	var lines []notice
	var latest *sentBatch
	earlier := 0
	for _, batch := range slices.Backward(a.batchLog.batches) {
		if !a.batchLog.onShow(batch) {
			continue
		}
		if latest == nil {
			latest = &batch
		}
		pressing := batch.Troubled() || batch.Waits() || batch.Remaining() > 0
		switch {
		case a.batchLog.lapsed(batch):
		case batch.TakenBack() && a.status.flash != nil:
		case a.cramped() && !batch.Troubled() && !batch.Waits():
		case a.batchLog.sameStep(batch, *latest) || batch.running():
			lines = append(lines, notice{a.outcomeLine(batch), pressing})
		case batch.Troubled():
			earlier++
		}
	}
	if earlier > 0 {
		text := views.Warn.Of("▲ " + wording.Count(earlier, "earlier outcome") + " to look at.")
		lines = append(lines, notice{append(text, views.InlineHints(a.top().scope(), keymap.ShowOutcomes)...), true})
	}
	return lines
}
