package tui

import (
	"slices"
	"unicode/utf8"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/keymap"
	"signoff/views"
)

// minTargetsPane is the lines that are left for what is decided, however much the box has to say.
const minTargetsPane = 4

// banners leaves a low screen to what is decided, unless that cannot be trusted.
func (s *step) banners() []views.Text {
	if s.display.size.Height < lowScreen {
		return s.overview.troubles()
	}
	return slices.Concat([]views.Text{s.overview.headline()}, s.overview.troubles(), s.overview.limits())
}

// split gives the sizes of the pane to the left, which is zero on a narrow screen, and of the one above the box.
func (s *step) split(size views.Size) (side, above views.Size) {
	side, column, wide := size.Split()
	if !wide {
		side = views.Size{}
	}
	return side, views.Size{Width: column.Width, Height: column.Height - s.box.Height}
}

func (s *step) fit(size views.Size) {
	_, column, _ := size.Split()
	s.rationale.fit(s.display.theme, views.Size{Width: column.Inner().Width - views.FieldIndent, Height: size.Height / 4})
	box := s.describe()
	s.hasField = box.Obstacle == "" || s.rationale.text != ""
	if s.hasField {
		box = s.rationale.asFieldOf(box)
	}
	box.Roomy = s.display.size.Height >= lowScreen
	most := views.Size{Width: column.Width, Height: column.Height - minTargetsPane}
	s.showsTerms = s.display.theme.ShowsTerms(box, most)

	fitTargets := func() {
		s.box, s.fieldTop = s.display.theme.Box(box, most)
		side, above := s.split(size)
		s.targets.fit(side, above, s.reviewing)
	}
	// The box tells what could not be checked only if the pane above, which has all of it, may not show that.
	unchecked := box.Aside
	box.Aside = ""
	fitTargets()
	main := s.targets.main()
	if unchecked != "" && (main.top > 0 || main.doc.Partial || len(main.doc.Lines) > main.inner.Height) {
		box.Aside = unchecked
		fitTargets()
	}
	if !s.reviewing {
		s.watchFindings(fitTargets)
	}
}

func (s *step) draw(size views.Size) body {
	side, above := s.split(size)
	left, top := s.targets.draw(side, above, s.reviewing)
	drawn := body{columns: []views.Column{{*top.first(), s.box}}}
	if s.hasField && !s.reviewing {
		drawn.cursor = cursorIn(s.rationale.shown, side.Width, above.Height+s.fieldTop)
	}
	if side.Width == 0 {
		return drawn
	}
	return left.beside(drawn)
}

// warnOfOverflow says in a pane's border that what is decided goes on below it.
func warnOfOverflow(pane *views.Pane, what string) {
	scroll := keymap.Of(keymap.Step, keymap.ScrollDown).Keys[0]
	note := "▲ " + what + " runs past the screen: " + scroll
	const ending, corners = " shows the rest", 4
	if utf8.RuneCountInString(note+ending)+corners <= pane.Width {
		note += ending
	}
	pane.Note = views.Warn.Of(note)
}

func (s *step) footer() (views.Text, []views.Hint) {
	leave := views.Hint{Action: keymap.Back, Label: "leave"}
	if s.reviewing {
		return nil, slices.Concat(views.Hints(keymap.Focus), s.targets.reviewHints(), []views.Hint{leave})
	}
	if s.describe().Obstacle != "" {
		return nil, append([]views.Hint{leave}, s.flaggedHints()...)
	}
	newLine := views.Hint{Action: keymap.NewLine}
	if s.display.shiftEnter && keymap.Lookup(keymap.Step, "shift+enter") == keymap.NewLine {
		newLine.Key = "shift+enter"
	}
	confirm := views.Hint{Action: keymap.Confirm, Label: s.targets.verb()}
	if s.findingsUnseen() {
		confirm.Label = "more findings"
	}
	return nil, slices.Concat([]views.Hint{confirm, leave}, s.offerHints(), s.details.callHints(s.targets.main(), true),
		[]views.Hint{{Action: keymap.Focus}, newLine, {Action: keymap.Recall}})
}

func (s *step) flaggedHints() []views.Hint {
	if batch, inBatch := s.targets.(*batchTargets); inBatch && len(batch.flagged) > 0 {
		return []views.Hint{{Action: keymap.NextMatch, Label: "flagged"}}
	}
	return nil
}

// offerHints names what this step can do besides recording as asked.
func (s *step) offerHints() []views.Hint {
	switch {
	case s.likeIt.on():
		return append(s.likeItHints(), s.flaggedHints()...)
	case s.single == nil:
		return s.flaggedHints()
	case s.verdict != client.Approve:
		return nil
	case s.offersModes():
		return []views.Hint{{Action: keymap.Down, Label: "next mode"}, {Action: keymap.Up, Label: "previous mode"}}
	case len(s.choices()) > 0:
		return views.Hints(keymap.Down)
	}
	var hints []views.Hint
	entry, viewer := s.single.whole(), s.single.row.Source.Viewer
	if viewer.KeepsStanding && entry.IsCall() && s.rationale.arguments == "" {
		hints = append(hints, views.Hint{Action: keymap.LikeIt})
	}
	if approval.WhyNoChange(entry, viewer) == "" {
		hints = append(hints, views.Hint{Action: keymap.Edit})
	}
	return hints
}
