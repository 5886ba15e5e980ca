package ask

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"signoff/internal/agent/hook/setup"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/rules"
	"signoff/internal/safetext"
	"signoff/internal/xdg"
)

// namedSets is the change that --use asks for. A server's rules are out of reach.
func (f *hookInstallFlags) namedSets() (setup.Plan, error) {
	for i, written := range f.use {
		name, err := cmdutil.OneOf("--use", written, rules.BuiltinNames())
		if err != nil {
			return nil, err
		}
		f.use[i] = name
	}
	if f.address != "" || len(f.use) == 0 {
		return nil, nil
	}
	return planToUse(f.use)
}

func planToUse(names []string) (setup.Plan, error) {
	path, err := xdg.RulesFile()
	if err != nil {
		return nil, err
	}
	return setup.Edit(path, func(text string) (string, error) { return rules.WithUse(filepath.Base(path), text, names) })
}

// offerSets says what each built-in set means. Unless the flags have settled it, it asks about those that are off.
func (f *hookInstallFlags) offerSets(cmd *cobra.Command) error {
	out := cmd.OutOrStdout()
	path := cmdutil.OwnRules().Path
	set, err := cmdutil.ReadRulesFile(path)
	// The hook's status reports a broken file.
	isBroken := err != nil && !errors.Is(err, fs.ErrNotExist)
	mayAsk := f.address == "" && !isBroken && len(f.use) == 0 && !f.yes && cmdutil.RequireAsking(false) == nil

	var chosen []string
	fmt.Fprintln(out)
	for _, builtin := range rules.Builtins {
		if f.address == "" && slices.Contains(set.Uses(), builtin.Name) {
			fmt.Fprintf(out, "The rule set %s is on. It %s\n", builtin.Name, builtin.Offer)
			continue
		}
		fmt.Fprintf(out, "The rule set %s %s\n", builtin.Name, builtin.Offer)
		if mayAsk {
			// Each set includes the one before it, so a no holds for the rest.
			if mayAsk = cmdutil.Confirm(cmd, "Turn "+builtin.Name+" on?") == nil; mayAsk {
				chosen = append(chosen, builtin.Name)
			}
		}
	}
	switch {
	case f.address != "":
		names := f.use
		if len(names) == 0 {
			names = rules.BuiltinNames()
		}
		fmt.Fprintf(out, "The server's rules apply. To turn sets on, put this at the top of the rules file that "+
			"`signoff serve` reads:\n  %s\n", rules.UseLine(names))
	case len(chosen) > 0:
		plan, err := planToUse(chosen)
		if err != nil {
			return err
		}
		fmt.Fprint(out, safetext.Block(plan.Show()))
		return plan.Save()
	case len(set.Uses()) == 0:
		fmt.Fprintln(out, "Both are off, so at first you may be asked more often than without signoff.\n"+
			"`signoff rules sets` says what they cover, and how to turn them on.")
	}
	return nil
}
