package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"signoff/internal/agent"
	"signoff/internal/agent/hook"
	"signoff/internal/safetext"
)

const installedWait = 24 * time.Hour

type hookInstallFlags struct {
	gateFlags
	gate, yes bool
}

func hookInstallCommand() *cobra.Command {
	var f hookInstallFlags
	cmd := &cobra.Command{
		Use:   "install HOST",
		Short: "Add signoff to the settings of claude, codex or gemini",
		Long: `Show the change to the host's settings, ask, and make it. Every other setting stays as it is.
Flags such as --tier and --url go into the hook's command.`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: hostNames(),
		RunE:      f.run,
	}
	f.register(cmd)
	setSpanDefault(cmd, "lease", hookLease)
	setSpanDefault(cmd, "wait", installedWait)
	cmd.Flag("wait").Usage = "how long a call waits for an answer; the host's time-out is set a little longer"
	cmd.Flag("token").Hidden = true
	cmd.Flags().BoolVar(&f.gate, "gate", false, "see every call, not only those that the host would prompt for")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask first")
	return cmd
}

func (f *hookInstallFlags) run(cmd *cobra.Command, args []string) error {
	installation, err := f.installation(cmd)
	if err != nil {
		return err
	}
	settings, err := hostSettings(args[0])
	if err != nil {
		return err
	}
	if err := settings.Install(installation); err != nil {
		return err
	}
	if err := saveSettings(cmd, settings, f.yes); err != nil {
		return err
	}
	advice := settings.Advice(installation)
	if address := setting(f.url, agentURLVariable); address == "" {
		advice = append(advice, "Requests will wait in the Inbox. Open it with: "+localInboxCommand)
	} else if f.url == "" {
		advice = append(advice, "Start the agent with "+agentURLVariable+" and "+agentTokenVariable+" set as they are here.")
	} else {
		advice = append(advice, "Start the agent with "+agentTokenVariable+" set to an agent's token for that server.")
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(advice, "\n"))
	return err
}

// installation checks the flags now, since a gate with a wrong one would deny every call.
func (f *hookInstallFlags) installation(cmd *cobra.Command) (hook.Installation, error) {
	installation := hook.Installation{Wait: time.Duration(f.wait), Gate: f.gate}
	if _, err := f.terms(cmd); err != nil {
		return installation, err
	}
	switch {
	case f.token != "":
		return installation, misuse("a token does not belong in settings: start the agent with %s set", agentTokenVariable)
	case installation.Wait > hook.MaxWait:
		return installation, misuse("--wait can be at most 24d, since a host cannot count a longer time-out")
	case f.url != "":
		// This sends nothing, and the real token comes from the agent's environment.
		if err := f.useServer(new(agent.Settings), f.url, "token"); err != nil {
			return installation, err
		}
	}

	installation.Flags = []string{"--wait", f.wait.String()}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch {
		case slices.Contains([]string{"gate", "yes", "wait", "token"}, flag.Name):
		case flag.NoOptDefVal != "":
			installation.Flags = append(installation.Flags, "--"+flag.Name+"="+flag.Value.String())
		default:
			installation.Flags = append(installation.Flags, "--"+flag.Name, flag.Value.String())
		}
	})
	var err error
	installation.Program, err = ownPath()
	return installation, err
}

// ownPath is the path that signoff was started by. Unlike the file behind a link, it stays valid across an upgrade.
func ownPath() (string, error) {
	path, err := exec.LookPath(os.Args[0])
	if err != nil {
		return "", err
	}
	if strings.Contains(path, "/go-build") {
		return "", misuse("`go run` keeps no binary for a hook to call: run `go install .`, and then signoff itself")
	}
	return filepath.Abs(path)
}

func hookUninstallCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:       "uninstall HOST",
		Short:     "Take signoff out of the settings of claude, codex or gemini",
		Args:      cobra.ExactArgs(1),
		ValidArgs: hostNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := hostSettings(args[0])
			if err != nil {
				return err
			}
			if err := settings.Uninstall(); err != nil {
				return err
			}
			return saveSettings(cmd, settings, yes)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return cmd
}

func hostNames() []string {
	var names []string
	for _, host := range hook.Hosts {
		names = append(names, host.Name)
	}
	return names
}

func hostSettings(name string) (*hook.Settings, error) {
	name, err := oneOf("the host", name, hostNames())
	if err != nil {
		return nil, err
	}
	return hook.Hosts[slices.Index(hostNames(), name)].ReadSettings()
}

// saveSettings shows the change, and makes it once the person agrees.
func saveSettings(cmd *cobra.Command, settings *hook.Settings, yes bool) error {
	out := cmd.OutOrStdout()
	path := safetext.Line(settings.Path)
	diff := settings.Diff()
	if diff == "" {
		_, err := fmt.Fprintln(out, path, "needs no change.")
		return err
	}
	fmt.Fprintln(out, safetext.Block(diff))
	if requireAsking(yes) != nil {
		return misuse("there is no terminal to ask on, so nothing was changed: pass --yes to make this change")
	}
	if !yes {
		if err := confirm(cmd, "Make this change?"); err != nil {
			return errors.New("nothing was changed")
		}
	}
	if err := settings.Save(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out, "Changed", path+".")
	return err
}
