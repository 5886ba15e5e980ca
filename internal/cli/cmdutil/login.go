package cmdutil

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"signoff/internal/config"
	"signoff/internal/login"
)

// LoginFlags pick the runtimes. Config is filled in when they connect.
type LoginFlags struct {
	login.Request
	cmd *cobra.Command
}

// Register adds the flags of a command that works on one runtime.
func (f *LoginFlags) Register(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.StringVar(&f.URL, "url", "", "the runtime's address (default $"+login.URLVariable+", or the stored login)")
	flags.StringVar(&f.Token, "token", "", "your token; $"+login.TokenVariable+" keeps it out of the process list")
	flags.StringArrayVar(&f.Profiles, "profile", nil,
		"the login of this `name`, in signoff's config file or Kindgi's (default $"+login.ProfileVariable+")")
	flags.BoolVar(&f.Local, "local", false, "use the embedded runtime")
	flags.BoolVar(&f.AllowHTTP, "allow-http", false, "let the token travel to another machine in clear text")
	cmd.MarkFlagsMutuallyExclusive("local", "url")
	cmd.MarkFlagsMutuallyExclusive("local", "token")
}

// RegisterSeveral adds the flags of a command that works on any number of runtimes.
func (f *LoginFlags) RegisterSeveral(cmd *cobra.Command) {
	f.Register(cmd)
	cmd.Flags().BoolVar(&f.All, "all", false, "use every login: all profiles, Kindgi's own, and the embedded runtime")
	cmd.Flag("profile").Usage += "; repeat it for several"
}

// Check finds a mistake in the flags.
func (f *LoginFlags) Check() error {
	if err := RefuseEmpty(f.cmd, "url", "token"); err != nil {
		return err
	}
	if slices.ContainsFunc(f.Profiles, func(name string) bool { return strings.TrimSpace(name) == "" }) {
		return Misuse("--profile is empty: give it a name, or leave it out")
	}
	overrides := f.URL != "" || f.Token != ""
	if overrides && len(f.Profiles) > 0 && (len(f.Profiles) > 1 || f.All) {
		return Misuse("--url and --token are for one login, and there are several: leave them out")
	}
	return nil
}

// Find loads the config file, and gives the logins that the flags or the references pick.
func (f *LoginFlags) Find(references []login.Reference) ([]login.Login, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	var err error
	f.Config, err = config.Load()
	if err != nil {
		return nil, err
	}
	f.References = references
	logins, err := login.Find(f.Request)
	if errors.Is(err, login.ErrNone) {
		return nil, fmt.Errorf(`%w in %s, or %s.

  To use Kindgi:       set %s and %s, or run kindgi auth login
  To look around:      signoff demo
  To use no server:    signoff --local`, err, login.Sources, f.Config.Path, login.URLVariable, login.TokenVariable)
	}
	return logins, err
}
