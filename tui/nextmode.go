package tui

import (
	"slices"

	"signoff/client"
	"signoff/views"
)

// modeEffects says how the agent goes on after its plan. The empty mode leaves that to its host.
var modeEffects = map[client.Mode]string{
	"":                    "in the mode that it had before",
	client.AskBeforeEdits: "and asks before each edit",
	client.AcceptEdits:    "and edits files without asking",
	client.AutoMode:       "in auto mode, where its host decides what to ask",
}

// offersModes reports whether the step approves a plan whose host takes its next mode from the answer.
func (s *step) offersModes() bool {
	return s.single != nil && s.verdict == client.Approve && s.single.whole().Extras.Asker.SetsMode
}

// pickMode goes to the next mode, or with a negative step to the one before.
func (s *step) pickMode(by int) {
	modes := append([]client.Mode{""}, client.Modes...)
	s.mode = modes[within(slices.Index(modes, s.mode)+by, len(modes))]
}

func (s *step) describeMode(box *views.Box) {
	if s.offersModes() {
		box.Terms = "The agent then goes on " + modeEffects[s.mode] + "."
	}
}
