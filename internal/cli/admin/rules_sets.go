package admin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"signoff/internal/rules"
	"signoff/internal/safetext"
)

func rulesSetsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sets",
		Short: "Say what the built-in rule sets allow, and which are on",
		Args:  cobra.NoArgs,
		RunE:  printSets,
	}
}

func printSets(cmd *cobra.Command, _ []string) error {
	set, path, err := readRules(cmd)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, builtin := range rules.Builtins {
		state := "off"
		if slices.Contains(set.Uses(), builtin.Name) {
			state = "on"
		}
		const nextLine = "\n          "
		fmt.Fprintf(&text, "%s is %s\n  Allows  %s\n  Never   %s\n\n", builtin.Name, state,
			strings.Join(builtin.Allows, nextLine), strings.Join(builtin.Never, nextLine))
	}
	fmt.Fprintf(&text, "Ask and deny rules, findings and a host's own protections come first.\n"+
		"This line turns both on, at the top of %s:\n  %s\n", safetext.Line(path), rules.UseLine(rules.BuiltinNames()))
	_, err = fmt.Fprint(cmd.OutOrStdout(), text.String())
	return err
}
