package tui

import (
	"fmt"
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

// typedNumber gives the number in the field, if one there would stand for a choice.
// It does not where the choices are numbers themselves.
func (s *step) typedNumber() (number int, typed bool) {
	number, err := strconv.Atoi(strings.TrimSpace(s.rationale.text))
	isNumber := func(choice string) bool {
		_, err := strconv.ParseFloat(choice, 64)
		return err == nil
	}
	return number, err == nil && !slices.ContainsFunc(s.choices(), isNumber)
}

// answer is the text to send.
func (s *step) answer() string {
	number, typed := s.typedNumber()
	if !typed || number < 1 || number > len(s.choices()) {
		return s.rationale.text
	}
	return s.choices()[number-1]
}

func (s *step) describeChoices(box *views.Box) {
	if len(s.choices()) == 0 {
		return
	}
	box.Question = "Answer " + s.single.shown.entry.Phrase() + "?"
	box.Effect = "The agent is told to go ahead with your answer."
	number, typed := s.typedNumber()
	if slices.Contains(s.choices(), s.answer()) {
		box.Effect = "The agent is told to go ahead with this choice: " + s.answer()
	} else if typed {
		box.Warnings = append(box.Warnings, fmt.Sprintf("There is no choice %d, so the answer is that number.", number))
	}
	box.Placeholder = "A choice's number, or another answer"
}

// lacksAnswer reports whether a question with choices would be answered with none.
func (s *step) lacksAnswer() bool {
	return len(s.choices()) > 0 && strings.TrimSpace(s.rationale.text) == ""
}
