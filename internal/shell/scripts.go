package shell

import (
	"strings"

	"signoff/internal/lazy"
)

// awkOffender lets through a program that is spelled out, and has no way to write or run.
func awkOffender(command *Command) (Word, bool) {
	if len(command.Operands) == 0 {
		return Word{}, false
	}
	program := command.Operands[0]
	return program.Word, !program.Literal || program.MayBeValue || !awkOnlyPrints(program.Text)
}

func awkOnlyPrints(program string) bool {
	if containsAny(program, "system", "getline", "ARGV", "SYMTAB", "extension", "@", "\\\n") {
		return false
	}
	// Only a print sends its output elsewhere, with > or |.
	_, afterPrint, _ := strings.Cut(program, "print")
	return !strings.ContainsAny(awkComparison().ReplaceAllString(afterPrint, " "), ">|")
}

// awkComparison finds >= and ||, and a > at the start of a pattern or a condition.
var awkComparison = lazy.Regexp(`([;}]|\bif *\() *\$?\w+ *>|>=|\|\|`)

// sedOffender lets through scripts that are spelled out, and only print.
func sedOffender(command *Command) (Word, bool) {
	var scripts []Word
	firstScriptAt := len(command.Words)
	for _, option := range command.Options {
		if option.Is("-e") {
			scripts, firstScriptAt = append(scripts, option.Value), min(firstScriptAt, option.At)
		}
	}
	// To BSD, an operand that comes before any -e is the script.
	if len(command.Operands) > 0 && command.Operands[0].At < firstScriptAt {
		scripts = append(scripts, command.Operands[0].Word)
	}
	// BSD's -i takes the first operand for a suffix, and the second for the script.
	if command.Has("-i") && len(command.Operands) > 1 {
		if second := command.Operands[1]; command.Operands[0].Text == "" || containsAny(second.Text, "w ", "w/") {
			scripts = append(scripts, second.Word)
		}
	}
	return first(scripts, func(script Word) bool { return !script.Literal || !sedOnlyPrints(script.Text) })
}

// sedOnlyPrints knows the common commands. It refuses all others, among them w and e, which write and run.
func sedOnlyPrints(script string) bool {
	const addressSigns, plainCommands = "0123456789$,~+! \t\n;{}", "pPdDqQnNgGhHxlI="
	for script != "" {
		sign, rest := script[0], script[1:]
		ok := true
		switch {
		case strings.IndexByte(addressSigns+plainCommands, sign) >= 0:
		case sign == '/':
			rest, ok = skipDelimited(rest, '/', true)
		case sign == 'a' || sign == 'i' || sign == 'c':
			rest, ok = skipDelimited(rest+"\n", '\n', false)
		case (sign == 's' || sign == 'y') && rest != "" && strings.IndexByte("/|#,:@!%", rest[0]) >= 0:
			delimiter := rest[0]
			rest, ok = skipDelimited(rest[1:], delimiter, true)
			if ok {
				rest, ok = skipDelimited(rest, delimiter, false)
			}
			rest = strings.TrimLeft(rest, "gpiI0123456789")
		default:
			ok = false
		}
		if !ok {
			return false
		}
		script = rest
	}
	return true
}

// skipDelimited gives the text after a pattern or a replacement.
func skipDelimited(text string, delimiter byte, isPattern bool) (rest string, ok bool) {
	for i := 0; i < len(text) && (text[i] != '\n' || delimiter == '\n'); i++ {
		switch {
		case text[i] == delimiter:
			return text[i+1:], true
		case text[i] == '\\':
			i++
		case text[i] == '[' && isPattern:
			// Versions of sed disagree on whether a delimiter in brackets ends the pattern.
			length := bracketLength(text[i:])
			if length == 0 || strings.IndexByte(text[i:i+length], delimiter) >= 0 {
				return "", false
			}
			i += length - 1
		}
	}
	return "", false
}

// bracketLength measures an expression such as [^][:space:]], or gives 0 if it has no end.
func bracketLength(text string) int {
	rest := strings.TrimPrefix(strings.TrimPrefix(text[1:], "^"), "]")
	for rest != "" && rest[0] != ']' {
		if len(rest) > 1 && rest[0] == '[' && strings.IndexByte(":.=", rest[1]) >= 0 {
			_, rest, _ = strings.Cut(rest[2:], rest[1:2]+"]")
		} else {
			rest = rest[1:]
		}
	}
	if rest == "" {
		return 0
	}
	return len(text) - len(rest) + 1
}
