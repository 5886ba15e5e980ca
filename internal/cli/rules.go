package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"signoff/internal/rules"
	"signoff/internal/textfile"
	"signoff/internal/xdg"
)

func rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "Try the rules that allow, ask about or deny calls",
		Long: "The rules are in rules.toml in signoff's config folder, and apply to signoff's own runtime.\n" +
			"These commands only read: they run no call, and change no file.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().String("rules", "", "read this `file` in place of the one in the config folder")
	cmd.AddCommand(rulesCheckCommand(), rulesReplayCommand(), rulesSuggestCommand())
	return cmd
}

// readRules gives a nil set if the file in the config folder is not there. One that was named must be.
func readRules(cmd *cobra.Command) (set *rules.Set, path string, err error) {
	if err := refuseEmpty(cmd, "rules"); err != nil {
		return nil, "", err
	}
	flag := cmd.Flag("rules")
	path = flag.Value.String()
	if !flag.Changed {
		path, err = xdg.RulesFile()
		if err != nil {
			return nil, "", err
		}
	}
	set, err = readRulesFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !flag.Changed:
		return nil, path, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, "", fmt.Errorf("there is no rules file at %s", path)
	}
	return set, path, err
}

// readRulesFile gives fs.ErrNotExist for a file that is not there, but not for a link that leads nowhere.
func readRulesFile(path string) (*rules.Set, error) {
	text, err := textfile.ReadFile(path, rules.MaxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		err = cmp.Or(textfile.DanglingLink(path), err)
	}
	if err != nil {
		return nil, fmt.Errorf("the rules in %s cannot be read: %w", path, err)
	}
	set, err := rules.Parse(filepath.Base(path), text)
	if err != nil {
		return nil, fmt.Errorf("%w\nCorrect that line of %s", err, path)
	}
	return set, nil
}

// readRulesToTry is readRules for a command whose result means little without a file.
func readRulesToTry(cmd *cobra.Command) (*rules.Set, error) {
	set, path, err := readRules(cmd)
	if err == nil && set == nil {
		stderrLog(cmd)("There is no " + path + ", so everything is asked.")
	}
	return set, err
}
