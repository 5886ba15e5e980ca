package ask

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

	"signoff/internal/agent/hook"
	"signoff/internal/agent/hook/setup"
	"signoff/internal/agent/session"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/lists"
	"signoff/internal/safetext"
	"signoff/internal/span"
)

const installedWait = 24 * time.Hour

// installPurpose follows a diff that is longer than a screen.
const installPurpose = "\nThese hooks ask in the Inbox, pass your notes to the model, and fill the Agents tab."

type hookInstallFlags struct {
	gateFlags
	gate, yes bool
	use       []string
	// address is the server's, once the flags have been checked. It is empty for the embedded runtime.
	address string
}

func hookInstallCommand() *cobra.Command {
	var f hookInstallFlags
	cmd := &cobra.Command{
		Use:   "install HOST",
		Short: "Add signoff to the settings of claude, codex or gemini",
		Long: `Show the change to the host's settings, ask, and make it. Every other setting stays as it is.
Flags such as --tier and --url go into the hook's command. ` + cmdutil.AgentTokenVariable + ` goes into a private file.
It then offers the built-in rule sets. With --yes they stay off, unless --use names them.
It ends with what signoff hook status says, and exits 0 once the change is made.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cmdutil.CompleteFirstWith(hostNames()),
		RunE:              f.run,
	}
	f.lease = span.Flag(hookLease)
	f.wait = span.Flag(installedWait)
	f.register(cmd)
	cmd.Flag("wait").Usage = "how long a call waits for an answer; the host's time-out is set a little longer"
	cmd.Flag("token").Hidden = true
	cmd.Flags().BoolVar(&f.gate, "gate", false, "also see calls that the host would not prompt for")
	cmd.Flags().StringSliceVar(&f.use, "use", nil, "turn on these built-in rule `sets`: read, or read,work")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask first")
	return cmd
}

func (f *hookInstallFlags) run(cmd *cobra.Command, args []string) error {
	host, err := hostNamed(args[0])
	if err != nil {
		return err
	}
	installation, err := f.installation(cmd, host.Host)
	if err != nil {
		return err
	}
	plan, err := host.Install(installation)
	if err != nil {
		return err
	}
	named, err := f.namedSets()
	if err != nil {
		return err
	}
	if err := carryOut(cmd, host, plan, named, installPurpose, f.yes); err != nil {
		return err
	}
	if err := f.offerSets(cmd); err != nil {
		return err
	}
	report, err := reportOn(host)
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout())
	return report.print(cmd.OutOrStdout())
}

// installation checks the flags now, since a gate with a wrong one would deny every call.
func (f *hookInstallFlags) installation(cmd *cobra.Command, host *setup.Host) (setup.Installation, error) {
	installation := setup.Installation{Wait: time.Duration(f.wait), Gate: f.gate}
	if _, err := f.terms(cmd); err != nil {
		return installation, err
	}
	switch {
	case f.token != "":
		return installation, cmdutil.Misuse("a token does not belong on a command line: run this with %s set",
			cmdutil.AgentTokenVariable)
	case installation.Wait > setup.MaxWait:
		return installation, cmdutil.Misuse("--wait can be at most 24d, since a host cannot count a longer time-out")
	}
	address, token, err := f.server()
	if err != nil {
		return installation, err
	}
	f.address = address
	installation.Env = func(before setup.SavedEnv) setup.SavedEnv { return envToSave(host, address, token, before) }

	installation.Flags = []string{"--wait", f.wait.String()}
	if address != "" {
		installation.Flags = append(installation.Flags, "--url", address)
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch {
		case slices.Contains([]string{"gate", "yes", "use", "wait", "token", "url"}, flag.Name):
		case flag.NoOptDefVal != "":
			installation.Flags = append(installation.Flags, "--"+flag.Name+"="+flag.Value.String())
		default:
			installation.Flags = append(installation.Flags, "--"+flag.Name, flag.Value.String())
		}
	})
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
		return "", cmdutil.Misuse("`go run` keeps no binary for a hook to call: run `go install .`, and then signoff itself")
	}
	return filepath.Abs(path)
}

func hookUninstallCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:               "uninstall HOST",
		Short:             "Take signoff out of the settings of claude, codex or gemini",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cmdutil.CompleteFirstWith(hostNames()),
		RunE: func(cmd *cobra.Command, args []string) error {
			host, err := hostNamed(args[0])
			if err != nil {
				return err
			}
			plan, err := host.Uninstall()
			if err != nil {
				return err
			}
			return carryOut(cmd, host, plan, nil, "", yes)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return cmd
}

func hostNames() []string {
	return lists.Map(hook.Hosts, func(host *hook.Host) string { return host.Name })
}

func hostNamed(name string) (*hook.Host, error) {
	name, err := cmdutil.OneOf("the host", name, hostNames())
	if err != nil {
		return nil, err
	}
	return hook.Hosts[slices.Index(hostNames(), name)], nil
}

// carryOut shows the changes to a host's settings and to the rules, and makes them once the person agrees.
func carryOut(cmd *cobra.Command, host *hook.Host, toHost, toRules setup.Plan, purpose string, yes bool) error {
	out, plan := cmd.OutOrStdout(), slices.Concat(toHost, toRules)
	if len(plan) == 0 {
		_, err := fmt.Fprintln(out, host.Title, "needs no change.")
		return err
	}
	fmt.Fprintln(out, safetext.Block(plan.Show()+purpose))
	if cmdutil.RequireAsking(yes) != nil {
		return cmdutil.Misuse("there is no terminal to ask on, so nothing was changed: pass --yes to make this change")
	}
	if !yes {
		if err := cmdutil.Confirm(cmd, "Make this change?"); err != nil {
			return errors.New("nothing was changed")
		}
	}
	if err := plan.Save(); err != nil {
		return err
	}
	if len(toHost) == 0 {
		_, err := fmt.Fprintln(out, "Changed.", host.Title, "needs no restart.")
		return err
	}
	// A reporter would go on sending its agents' words on the old terms.
	session.Forget(host.Name)
	_, err := fmt.Fprintln(out, "Changed. Start", host.Title, "again for it to take effect.")
	return err
}
