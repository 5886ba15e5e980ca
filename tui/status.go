package tui

import (
	"slices"
	"time"

	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// status is the notices above the footer.
type status struct {
	// flash answers a key, and goes with the next one.
	flash views.Text
	// news tells what left the inbox. It outlasts keys, since nobody asked for it.
	news   views.Text
	newsAt time.Time
}

const newsLife = time.Minute

func (m *model) flash(style views.Style, text string) { m.status.flash = style.Of(text) }

func (m *model) statusLines() []views.Text {
	lines := []views.Text{m.status.flash}
	if _, listed := m.top().(*outcomesScreen); !listed {
		lines = append(lines, m.writes.statusLines()...)
	}
	if time.Since(m.status.newsAt) < newsLife {
		lines = append(lines, m.status.news)
	}
	return lines
}

// clearStatus reports whether there was anything to clear.
func (m *model) clearStatus() bool {
	hadNews := m.status.news != nil && time.Since(m.status.newsAt) < newsLife
	m.status = status{}
	return m.writes.dismiss() || hadNews
}

// dismiss clears the finished batches from the status lines, and reports whether there were any.
func (w *writes) dismiss() (cleared bool) {
	for _, batch := range w.batches {
		if w.told[batch.ID] && !batch.Live {
			w.told[batch.ID], cleared = false, true
			w.acknowledge(batch)
		}
	}
	return cleared
}

// statusLines gives the latest outcome, and any batch that still runs. An earlier outcome that
// went wrong is counted until it has been looked at, so that a quick next decision cannot hide it.
func (w *writes) statusLines() []views.Text {
	var lines []views.Text
	now, earlier := time.Now(), 0
	for _, batch := range slices.Backward(w.batches) {
		switch running := batch.Remaining() > 0 && len(batch.Items) > 1; {
		case !w.told[batch.ID]:
		case len(lines) == 0 || running:
			var actions []keymap.Action
			if running && !batch.Stopping {
				actions = append(actions, keymap.Stop)
			} else if w.m.offers(batch) {
				actions = append(actions, keymap.Retry)
			}
			if len(batch.Items) > 1 || batch.Troubled() || batch.Items[0].NextID != "" {
				actions = append(actions, keymap.ShowOutcomes)
			}
			lines = append(lines, append(views.Outcome(batch, now), views.InlineHints(w.m.top().scope(), actions...)...))
		case batch.Troubled():
			earlier++
		}
	}
	if earlier > 0 {
		text := views.Warn.Of("▲ " + inbox.Count(earlier, "earlier outcome") + " to look at.")
		lines = append(lines, append(text, views.InlineHints(w.m.top().scope(), keymap.ShowOutcomes)...))
	}
	return lines
}
