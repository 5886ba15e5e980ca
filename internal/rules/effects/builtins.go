package effects

import (
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/shell"
)

// shellOffender lets through the options that leave a script meaning what the parser takes it to mean.
func shellOffender(program string, args []shell.Word) (shell.Word, bool) {
	for i, arg := range args {
		isOption := arg.MayBeOption() || strings.HasPrefix(arg.Text, "+") || i > 0 && strings.HasSuffix(args[i-1].Text, "o")
		if !isOption {
			break
		}
		if inspect.Among(program, "csh tcsh fish") || !isShellOption(arg, "celnuxo") {
			return arg, true
		}
	}
	return shell.Word{}, false
}

func isShellOption(arg shell.Word, letters string) bool {
	isGroup := strings.IndexAny(arg.Text, "-+") == 0 && strings.Trim(arg.Text[1:], letters) == ""
	const harmless = "pipefail errexit nounset xtrace --norc --noprofile --login"
	return arg.Literal && (isGroup || inspect.Among(arg.Text, harmless))
}

// testOffender looks for -v, which runs what is in the subscript of the name after it.
func testOffender(args []shell.Word) (shell.Word, bool) {
	for i, arg := range args {
		isLast := i == len(args)-1
		const operators = "] = == != -eq -ne -lt -le -gt -ge -a -o"
		beforeOperator := !isLast && args[i+1].Literal && inspect.Among(args[i+1].Text, operators)
		if arg.Several || arg.MayBe("-v") && !isLast && !beforeOperator {
			return arg, true
		}
	}
	return shell.Word{}, false
}

// printfOffender looks for -v and %n, which both set a variable.
func printfOffender(args []shell.Word) (shell.Word, bool) {
	if len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	return first(args[:min(len(args), 1)], func(format shell.Word) bool {
		counts := slices.ContainsFunc(strings.Split(format.Text, "%")[1:], func(directive string) bool {
			return strings.HasPrefix(strings.TrimLeft(directive, "0123456789#'-+ .*hjlLtz"), "n")
		})
		return !format.Literal || strings.HasPrefix(format.Text, "-v") || counts
	})
}

// readOffender lets read set only variables that no program looks at.
func readOffender(args []shell.Word) (shell.Word, bool) {
	return first(args, func(arg shell.Word) bool {
		isName := strings.Trim(arg.Text, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" && !shell.SteersPrograms(arg.Text)
		return !arg.Literal || !isName && arg.Text != "-r"
	})
}
