package tui

import (
	"slices"
	"strconv"
	"strings"

	"signoff/client"
	"signoff/views"
)

// choices is the answers that a step's question offers. Only saying yes picks one.
func (s *step) choices() []string {
	if s.single == nil || s.verdict != client.Approve {
		return nil
	}
	return s.single.whole().Choices
}

// pickChoice puts the next choice in the field, or with a negative step the one before.
// It leaves the key to the field once the person has typed an answer of their own.
func (s *step) pickChoice(by int) action {
	choices := s.choices()
	at := slices.Index(choices, s.answer())
	if len(choices) == 0 || at < 0 && s.rationale.text != "" {
		return passOn{}
	}
	s.rationale.pick(choices[within(at+by, len(choices))])
	return nil
}

// answer is the text to send. A choice's number stands for the choice, unless the choices are numbers themselves.
func (s *step) answer() string {
	choices, text := s.choices(), s.rationale.text
	number, err := strconv.Atoi(strings.TrimSpace(text))
	isNumber := func(choice string) bool {
		_, err := strconv.ParseFloat(choice, 64)
		return err == nil
	}
	if err != nil || number < 1 || number > len(choices) || slices.ContainsFunc(choices, isNumber) {
		return text
	}
	return choices[number-1]
}

func (s *step) describeChoices(box *views.Box) {
	if len(s.choices()) == 0 {
		return
	}
	box.Question = "Answer " + s.single.shown.entry.Phrase() + "?"
	box.Effect = "The agent is told to go ahead with your answer."
	if slices.Contains(s.choices(), s.answer()) {
		box.Effect = "The agent is told to go ahead with this choice: " + s.answer()
	}
	box.Placeholder = "A choice's number, or another answer"
}

// lacksAnswer reports whether a question with choices would be answered with none.
func (s *step) lacksAnswer() bool {
	return len(s.choices()) > 0 && strings.TrimSpace(s.rationale.text) == ""
}
