package ask

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/agent"
	"signoff/internal/agent/hook"
	"signoff/internal/agent/session"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/loop"
	"signoff/internal/xdg"
)

const (
	// reporterFlag turns the command line of an event's hook into that of its sessions' reporter.
	reporterFlag = "report-sessions"
	// eventPatience bounds an event's hook, whose input may never end.
	eventPatience = 2 * time.Second
)

// sessionFolder gives the folder of the sessions that are reported on this command line's terms, and their token.
func (f *hookFlags) sessionFolder(cmd *cobra.Command, host *hook.Host) (session.Folder, string, error) {
	if err := f.useSavedEnv(cmd); err != nil {
		return "", "", err
	}
	address, token := f.server()
	store, _ := xdg.Store() // a server needs none
	agentName := cmdutil.Setting(f.agent, cmdutil.AgentNameVariable)
	folder, err := session.FolderFor(host.Name, address, token, store, agentName, f.project, f.tier)
	return folder, token, err
}

// recordEvent prints nothing and cannot fail, since a host gives a hook's words to its model or its user.
func (f *hookFlags) recordEvent(cmd *cobra.Command, host *hook.Host, mistake error) {
	loop.Within(eventPatience, func() {
		defer func() { _ = recover() }()
		folder, token, err := f.sessionFolder(cmd, host)
		if cmp.Or(mistake, err) == nil && host.RecordEvent(cmd.InOrStdin(), folder, token) == nil && folder.NeedsReporter() {
			startReporter()
		}
	})
}

// startReporter runs this command line again, apart from the host, so that it outlives one that is killed.
func startReporter() {
	program, err := os.Executable()
	if err != nil {
		return
	}
	args := slices.Concat(os.Args[1:], []string{"--" + reporterFlag})
	reporter := exec.CommandContext(context.Background(), program, args...)
	reporter.Dir = "/"
	reporter.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	_ = reporter.Start() // the next event tries again
}

// reportSessions runs for as long as a session does. After a failure it starts afresh, which also takes in
// a signoff that was upgraded or a store that was replaced.
func (f *hookFlags) reportSessions(cmd *cobra.Command, host *hook.Host) error {
	folder, token, err := f.sessionFolder(cmd, host)
	if err != nil {
		return err
	}
	reporter := session.Reporter{
		Folder: folder, Host: host.Title,
		Connect: func() (*agent.Gate, func(), error) { return f.connect(cmd, host.Name) },
		Glance:  func(path string, prompt session.Event) session.Glance { return host.Glance(path, prompt, token) },
	}
	if tryAgain := reporter.Run(cmd.Context()); !tryAgain {
		return nil
	}
	return syscall.Exec(os.Args[0], os.Args, os.Environ())
}
