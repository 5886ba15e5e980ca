package cmdutil

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"signoff/internal/lists"
	"signoff/internal/span"
)

// OneOf reads a word from a fixed set, in any letter case, with a dash, a space or an underscore between its parts.
func OneOf[Word ~string](what, given string, words []Word) (Word, error) {
	plain := func(text string) string {
		return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(text)))
	}
	at := slices.IndexFunc(words, func(word Word) bool { return plain(string(word)) == plain(given) })
	if at < 0 {
		return "", Misuse("%s cannot be %q: give one of %s", what, given, strings.Join(AsStrings(words), ", "))
	}
	return words[at], nil
}

// AsStrings gives typed words as plain strings.
func AsStrings[Word ~string](words []Word) []string {
	return lists.Map(words, func(word Word) string { return string(word) })
}

// CompleteWith offers words as a flag's completions.
func CompleteWith[Word ~string](cmd *cobra.Command, flag string, words []Word) {
	completions := cobra.FixedCompletions(AsStrings(words), cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, completions))
}

// CompleteFirstWith offers words for a command's first argument, and nothing for the others.
func CompleteFirstWith[Word ~string](words []Word) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return AsStrings(words), cobra.ShellCompDirectiveNoFileComp
	}
}

// Setting is a flag's value, or else that of its environment variable.
func Setting(flag, variable string) string {
	return cmp.Or(strings.TrimSpace(flag), strings.TrimSpace(os.Getenv(variable)))
}

// RefuseEmpty keeps an unset shell variable, or a length of zero, from passing for a flag that was left out.
// That would mean no TLS, no limit or no filter.
func RefuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		flag := cmd.Flag(name)
		length, isSpan := flag.Value.(*span.Flag)
		if flag.Changed && (isSpan && *length == 0 || strings.TrimSpace(flag.Value.String()) == "") {
			return Misuse("--%s is empty or zero: give it a value, or leave it out", name)
		}
	}
	return nil
}
