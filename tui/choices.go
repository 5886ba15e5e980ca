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
	at := -1
	if picked := s.picked(); len(picked) == 1 {
		at = slices.Index(choices, picked[0])
	}
	if len(choices) == 0 || at < 0 && s.rationale.text != "" {
		return passOn{}
	}
	s.rationale.pick(choices[within(at+by, len(choices))])
	return nil
}

// takesSeveral reports whether the answer may be more than one of the choices.
func (s *step) takesSeveral() bool { return len(s.choices()) > 0 && s.single.whole().Several }

// typedNumbers gives the numbers in the field, if it holds nothing else and they would stand for choices.
// They do not where the choices are numbers themselves.
func (s *step) typedNumbers() []int {
	isNumber := func(choice string) bool {
		_, err := strconv.ParseFloat(choice, 64)
		return err == nil
	}
	if slices.ContainsFunc(s.choices(), isNumber) {
		return nil
	}
	words := []string{strings.TrimSpace(s.rationale.text)}
	if s.takesSeveral() {
		words = strings.Fields(strings.ReplaceAll(s.rationale.text, ",", " "))
	}
	var numbers []int
	for _, word := range words {
		number, err := strconv.Atoi(word)
		if err != nil {
			return nil
		}
		if !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (s *step) isNoChoice(number int) bool { return number < 1 || number > len(s.choices()) }

// picked gives the choices that the field names: by their numbers, or one by its text.
func (s *step) picked() []string {
	if slices.Contains(s.choices(), s.rationale.text) {
		return []string{s.rationale.text}
	}
	var picked []string
	for _, number := range s.typedNumbers() {
		if s.isNoChoice(number) {
			return nil
		}
		picked = append(picked, s.choices()[number-1])
	}
	return picked
}

// answer is the text to send.
func (s *step) answer() string {
	switch picked := s.picked(); {
	case len(picked) == 0:
		return s.rationale.text
	case s.takesSeveral():
		return client.JoinChoices(picked)
	default:
		return picked[0]
	}
}

func (s *step) describeChoices(box *views.Box) {
	if len(s.choices()) == 0 {
		return
	}
	box.Question = "Answer " + s.single.shown.entry.Phrase() + "?"
	box.Placeholder = "A choice's number, or another answer"
	box.Effect = "The agent is told to go ahead with your answer."
	if s.takesSeveral() {
		box.Placeholder = "Numbers of choices, such as 1 2, or another answer"
		box.Effect = "You can pick several. " + box.Effect
	}
	switch picked := s.picked(); {
	case len(picked) == 1:
		box.Effect = "The agent is told to go ahead with this choice: " + s.answer()
	case len(picked) > 1:
		box.Effect = "The agent is told to go ahead with these choices: " + s.answer()
	}
	numbers := s.typedNumbers()
	if at := slices.IndexFunc(numbers, s.isNoChoice); at >= 0 {
		warning := fmt.Sprintf("There is no choice %d, so the answer is what you typed.", numbers[at])
		box.Warnings = append(box.Warnings, warning)
	}
}

// lacksAnswer reports whether a question with choices would be answered with none.
func (s *step) lacksAnswer() bool {
	return len(s.choices()) > 0 && strings.TrimSpace(s.rationale.text) == ""
}
