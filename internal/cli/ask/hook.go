package ask

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/agent"
	"signoff/internal/agent/hook"
	"signoff/internal/agent/hook/setup"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/gc"
	"signoff/internal/span"
)

const (
	// hookLease is short because Codex ends a hook with SIGKILL, and only the lease then withdraws its request.
	hookLease = 10 * time.Second
	// hookGCPercent lets a call that a rule allows end before the collector runs, which would add a tenth to its time.
	hookGCPercent = 400
)

// HookCommand is `signoff hook`.
func HookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Approve what Claude Code, Codex or Gemini CLI wants to do",
		Example: `  signoff hook install claude         # its prompts come to the Inbox
  signoff hook install codex --gate   # so do calls that it would not prompt for
  signoff hook status                 # is it working in this folder?`,
		// Printing help and exiting 0 would let a call pass whose hook names no host, or a wrong one.
		RunE: func(*cobra.Command, []string) error {
			return cmdutil.Misuse(
				"name a host (claude, codex or gemini), or install, uninstall or status: see `signoff hook --help`")
		},
	}
	for _, host := range hook.Hosts {
		cmd.AddCommand(hostCommand(host))
	}
	cmd.AddCommand(hookInstallCommand(), hookUninstallCommand(), hookStatusCommand())
	return cmd
}

func hostCommand(host *hook.Host) *cobra.Command {
	var f hookFlags
	cmd := &cobra.Command{
		Use:   host.Name,
		Short: "Be the hook of " + host.Title + ": read its JSON, ask, and answer",
	}
	f.register(cmd, host)

	// A mistake in the hook's own command line is answered like any other failure.
	answer := func(cmd *cobra.Command, mistake error) error {
		if f.reports {
			return reportSessions(cmd, host, f.gateFlags)
		}
		gc.SetPercent(hookGCPercent)
		if f.event {
			f.recordEvent(cmd, host, mistake)
			return nil
		}
		if err := f.useSavedEnv(cmd); err != nil && mistake == nil {
			mistake = fmt.Errorf("%w: see `signoff hook status %s`", err, host.Name)
		}
		h := hook.Hook{
			Host:    host,
			Wait:    cmp.Or(time.Duration(f.wait), host.DefaultWait),
			AsRelay: f.relay,
			Token:   cmdutil.Setting(f.token, cmdutil.AgentTokenVariable),
			Stdin:   cmd.InOrStdin(),
			Stdout:  os.Stdout,
			Connect: func() (*agent.Gate, func(), error) {
				if mistake != nil {
					return nil, nil, mistake
				}
				return f.connect(cmd, host.Name)
			},
		}
		if err := h.Run(cmd.Context()); err != nil {
			return &cmdutil.ExitError{Code: cmdutil.ExitMisuse, Cause: fmt.Errorf("the tool must not run: %w", err)}
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmdutil.IsTerminal(os.Stdin) {
			return cmdutil.Misuse("%s runs this itself: set that up with `signoff hook install %s`", host.Title, host.Name)
		}
		return answer(cmd, cobra.NoArgs(cmd, args))
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, mistake error) error {
		if cmdutil.IsTerminal(os.Stdin) {
			return mistake
		}
		return answer(cmd, mistake)
	})
	return cmd
}

// hookFlags are those of a running hook.
type hookFlags struct {
	gateFlags
	savedEnv string
	event    bool
	reports  bool
	relay    bool
}

func (f *hookFlags) register(cmd *cobra.Command, host *hook.Host) {
	f.lease = span.Flag(hookLease)
	f.wait = span.Flag(host.DefaultWait)
	f.gateFlags.register(cmd)
	cmd.Flag("wait").Usage = "give up after this long, which must be less than the hook's time-out"
	cmd.Flags().StringVar(&f.savedEnv, setup.SavedEnvFlag, "",
		"the private file in which install saved the token and other variables")
	cmd.Flags().BoolVar(&f.event, setup.EventFlag, false, "decide nothing, and only note how the session stands")
	cmd.Flags().BoolVar(&f.reports, reporterFlag, false, "")
	cmd.Flag(reporterFlag).Hidden = true
	if !host.HasRelay() {
		cmd.Flags().BoolVar(&f.relay, setup.RelayFlag, false, "ask only in place of a prompt, or where a rule says so")
	}
}
