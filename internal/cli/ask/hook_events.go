package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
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
	// reporterFlag makes a hook's command the reporter of its host's sessions.
	reporterFlag = "report-sessions"
	// eventPatience bounds an event's hook, whose input may never end.
	eventPatience = 2 * time.Second
	// reporterVariables are all that a reporter needs to reach its runtime. Any other may hold a secret.
	reporterVariables = `^(HOME|USER|XDG_\w+|SSL_CERT_\w+|(?i:(https?|no)_proxy)|` + cmdutil.AgentNameVariable + `)=`
)

// reportTerms is what a reporter reads from its input, where no other process can see it.
type reportTerms struct {
	Folder session.Folder
	// Address and Token are empty for the embedded runtime.
	Address, Token       string
	Agent, Project, Tier string
	AllowHTTP            bool
}

func (f *hookFlags) reportTerms(cmd *cobra.Command, host *hook.Host) (terms reportTerms, err error) {
	if err := f.useSavedEnv(cmd); err != nil {
		return terms, err
	}
	terms = reportTerms{Agent: f.agent, Project: f.project, Tier: f.tier, AllowHTTP: f.allowHTTP}
	terms.Address, terms.Token, err = f.server()
	if err != nil {
		return terms, err
	}
	store, _ := xdg.Store() // a server needs none
	terms.Folder, err = session.FolderFor(host.Name, fmt.Sprint(terms), store, os.Getenv(cmdutil.AgentNameVariable))
	return terms, err
}

// recordEvent prints nothing and cannot fail, since a host gives a hook's words to its model or its user.
func (f *hookFlags) recordEvent(cmd *cobra.Command, host *hook.Host, mistake error) {
	loop.Within(eventPatience, func() {
		defer func() { _ = recover() }()
		terms, err := f.reportTerms(cmd, host)
		if cmp.Or(mistake, err) != nil || host.RecordEvent(cmd.InOrStdin(), terms.Folder, terms.Token) != nil {
			return
		}
		if terms.Folder.NeedsReporter() {
			_ = startReporter(host, terms) // the next event tries again
		}
	})
}

// startReporter runs one apart from the host, so that it outlives a host that is killed.
func startReporter(host *hook.Host, terms reportTerms) error {
	program, missing := os.Executable()
	input, pipe, err := os.Pipe()
	if err := cmp.Or(missing, err); err != nil {
		return err
	}
	needed := regexp.MustCompile(reporterVariables)
	reporter := exec.CommandContext(context.Background(), program, "hook", host.Name, "--"+reporterFlag)
	reporter.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return !needed.MatchString(pair) })
	reporter.Dir, reporter.Stdin = "/", input
	reporter.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return errors.Join(reporter.Start(), json.NewEncoder(pipe).Encode(terms))
}

// reportSessions runs for as long as a session does. After a failure a new process takes over, which also takes in
// a signoff that was upgraded or a store that was replaced.
func reportSessions(cmd *cobra.Command, host *hook.Host, f gateFlags) error {
	var terms reportTerms
	if err := json.NewDecoder(cmd.InOrStdin()).Decode(&terms); err != nil {
		return fmt.Errorf("only an event's hook starts a reporter: %w", err)
	}
	f.url, f.token, f.allowHTTP = terms.Address, terms.Token, terms.AllowHTTP
	f.agent, f.project, f.tier = terms.Agent, terms.Project, terms.Tier
	reporter := session.Reporter{
		Folder: terms.Folder, Host: host.Title,
		Connect:      func() (*agent.Gate, func(), error) { return f.connect(cmd, host.Name) },
		ReadProgress: func(record *session.Record) session.Progress { return host.ReadProgress(record, terms.Token) },
	}
	if tryAgain := reporter.Run(cmd.Context()); tryAgain {
		return startReporter(host, terms)
	}
	return nil
}
