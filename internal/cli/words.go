package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// oneOf reads a word from a fixed set, in any letter case, with a dash, a space or an underscore between its parts.
func oneOf[Word ~string](what, given string, words []Word) (Word, error) {
	plain := func(text string) string {
		return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(text)))
	}
	at := slices.IndexFunc(words, func(word Word) bool { return plain(string(word)) == plain(given) })
	if at < 0 {
		return "", misuse("%s cannot be %q: give one of %s", what, given, strings.Join(asStrings(words), ", "))
	}
	return words[at], nil
}

func asStrings[Word ~string](words []Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return texts
}

func completeWith[Word ~string](cmd *cobra.Command, flag string, words []Word) {
	completions := cobra.FixedCompletions(asStrings(words), cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, completions))
}
