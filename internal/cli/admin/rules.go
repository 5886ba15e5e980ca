package admin

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"signoff/internal/cli/cmdutil"
	"signoff/internal/local/store"
	"signoff/internal/rules"
	"signoff/internal/span"
	"signoff/internal/xdg"
)

// RulesCommand is `signoff rules`.
func RulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "Try the rules that allow, ask about or deny calls",
		Long: "The rules are in rules.toml in signoff's config folder, and apply to signoff's own runtime.\n" +
			"These commands only read: they run no call, and change no file.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().String("rules", "", "read this `file` in place of the one in the config folder")
	cmd.AddCommand(rulesCheckCommand(), rulesReplayCommand(), rulesSuggestCommand(), rulesSetsCommand())
	return cmd
}

// readRules gives a nil set if the file in the config folder is not there. One that was named must be.
func readRules(cmd *cobra.Command) (set *rules.Set, path string, err error) {
	if err := cmdutil.RefuseEmpty(cmd, "rules"); err != nil {
		return nil, "", err
	}
	flag := cmd.Flag("rules")
	path = flag.Value.String()
	if !flag.Changed {
		xdg.NoteMovedRules()
		path, err = xdg.RulesFile()
		if err != nil {
			return nil, "", err
		}
	}
	set, err = cmdutil.ReadRulesFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !flag.Changed:
		return nil, path, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, "", fmt.Errorf("there is no rules file at %s", path)
	}
	return set, path, err
}

// readRulesToTry is readRules for a command whose result means little without a file.
func readRulesToTry(cmd *cobra.Command) (*rules.Set, error) {
	set, path, err := readRules(cmd)
	if err == nil && set == nil {
		cmdutil.StderrLog(cmd)("There is no " + path + ", so everything is asked.")
	}
	return set, err
}

// inHistory runs read on the store, with the period that the flags give.
func inHistory(cmd *cobra.Command, dates cmdutil.PeriodFlags, read func(*store.Tx, span.Period)) error {
	if err := dates.Check(cmd); err != nil {
		return err
	}
	return inExistingStore(cmd, (*store.Store).View, func(tx *store.Tx) error {
		during, err := dates.At(tx.Now)
		if err == nil {
			read(tx, during)
		}
		return err
	})
}
