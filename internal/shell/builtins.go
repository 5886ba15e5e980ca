package shell

import (
	"slices"
	"strings"
)

// These builtins can set a variable, or take an argument for arithmetic, which runs what is in a subscript.

func first(words []Word, offends func(Word) bool) (Word, bool) {
	if at := slices.IndexFunc(words, offends); at >= 0 {
		return words[at], true
	}
	return Word{}, false
}

func isNoNumber(word Word) bool {
	return word.Text != "$?" && (!word.Literal || strings.Trim(word.Text, "0123456789.-") != "")
}

// numbersOffender is for those whose arguments are arithmetic to Zsh, such as exit.
func numbersOffender(command *Command) (Word, bool) { return first(command.Args(), isNoNumber) }

// testOffender looks for -v, and for Zsh's -t.
func testOffender(command *Command) (Word, bool) {
	const operators = "] = == != -eq -ne -lt -le -gt -ge -a -o"
	args := command.Args()
	for i, arg := range args {
		hasOperand := i+1 < len(args) && (!args[i+1].Literal || !among(args[i+1].Text, operators))
		if arg.Several || hasOperand && (arg.MayBe("-v") || arg.MayBe("-t") && isNoNumber(args[i+1])) {
			return arg, true
		}
	}
	return Word{}, false
}

// printfOffender looks for -v and %n, and for what Zsh is given in place of a number.
func printfOffender(command *Command) (Word, bool) {
	for _, option := range command.Options {
		// Zsh takes an option that it does not know for the format.
		if word := command.Words[option.At]; strings.Contains(word.Text, "%") {
			return word, true
		}
	}
	if len(command.Operands) == 0 {
		return Word{}, false
	}
	format := command.Operands[0].Word
	var verbs []byte
	inOrder := true
	for _, directive := range strings.Split(strings.ReplaceAll(format.Text, "%%", ""), "%")[1:] {
		verb := strings.TrimLeft(directive, "0123456789#'-+ .*$hjlLtz")
		inOrder = inOrder && verb != "" && !strings.ContainsAny(strings.TrimSuffix(directive, verb), "*$")
		verbs = append(verbs, verb[:min(len(verb), 1)]...)
	}
	if !format.Literal || slices.Contains(verbs, 'n') {
		return format, true
	}
	takesOnlyText := inOrder && strings.Trim(string(verbs), "sbqc") == ""
	for i, operand := range command.Operands[1:] {
		inOrder = inOrder && !operand.Several
		if !takesOnlyText && isNoNumber(operand.Word) && (!inOrder || verbs[i%len(verbs)] != 's') {
			return operand.Word, true
		}
	}
	return Word{}, false
}

// readOffender lets read set only variables that no program looks at.
func readOffender(command *Command) (Word, bool) {
	for _, name := range command.Operands {
		if !name.Literal || strings.Trim(name.Text, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" ||
			steersPrograms(name.Text) {
			return name.Word, true
		}
	}
	return Word{}, false
}

// dateOffender lets through a format. Any other operand sets the clock.
func dateOffender(command *Command) (Word, bool) {
	for _, operand := range command.Operands {
		if !strings.HasPrefix(operand.Prefix, "+") {
			return operand.Word, true
		}
	}
	return Word{}, false
}

// severalOffender is for a program whose second operand is its output, so that no word may become two.
func severalOffender(command *Command) (Word, bool) {
	return first(command.Args(), func(word Word) bool { return word.Several })
}
