package tui

import "signoff/keymap"

// distance gives how far a moving key moves, where a page holds so many.
func distance(pressed keymap.Action, page int) (by int, moves bool) {
	const all = 1 << 30
	page = max(page, 1)
	half := (page + 1) / 2
	by, moves = map[keymap.Action]int{
		keymap.Down: 1, keymap.Up: -1,
		keymap.PageDown: page, keymap.PageUp: -page,
		keymap.ScrollDown: half, keymap.ScrollUp: -half,
		keymap.Bottom: all, keymap.Top: -all,
	}[pressed]
	return by, moves
}

// turnOf is 1 for the key to the next approval, -1 for the previous, and otherwise 0.
func turnOf(pressed keymap.Action) int {
	return map[keymap.Action]int{keymap.NextApproval: 1, keymap.PreviousApproval: -1}[pressed]
}

// scrolls reports whether a key moves the detail even while something else has the focus.
func scrolls(pressed keymap.Action) bool {
	return pressed == keymap.ScrollDown || pressed == keymap.ScrollUp ||
		pressed == keymap.NextMatch || pressed == keymap.PreviousMatch
}

// window is the part of a list that is in view.
type window struct{ from, to, height int }

// follow scrolls by half a window when the cursor leaves it, so that most moves redraw only two rows.
func (w *window) follow(cursor, count, height int) {
	w.height = max(height, 1)
	if cursor < w.from || cursor >= w.from+w.height {
		w.from = cursor - w.height/2
	}
	w.from = max(min(w.from, count-w.height), 0)
	w.to = min(w.from+w.height, count)
}

// within keeps a cursor on a list.
func within(cursor, count int) int { return max(min(cursor, count-1), 0) }
