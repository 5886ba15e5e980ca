package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/local/store"
	"signoff/internal/login"
	"signoff/internal/safetext"
)

// The agent side has variables of its own, so that it can never pick up a reviewer's login.
const (
	agentURLVariable   = "SIGNOFF_URL"
	agentTokenVariable = "SIGNOFF_TOKEN"
	agentNameVariable  = "SIGNOFF_AGENT"

	localInboxCommand = "signoff --local"
)

// askerFlags are what ask and mcp share.
type askerFlags struct {
	url, token, agent, project, tier string
	allowHTTP                        bool
	deadline, wait, lease            spanFlag
}

func (f *askerFlags) register(cmd *cobra.Command) {
	f.deadline, f.lease = spanFlag(store.DefaultDeadline), spanFlag(store.DefaultLease)
	flags := cmd.Flags()
	flags.StringVar(&f.project, "project", "", "the project to file it under; a new name adds one")
	flags.StringVar(&f.tier, "tier", string(client.Standard), "the lowest tier that may answer: standard, senior or admin")
	flags.Var(&f.deadline, "deadline", "the time that each tier has before it goes to the next")
	flags.Var(&f.wait, "wait", "withdraw it after this long in all (default: wait until it expires)")
	flags.Var(&f.lease, "lease", "withdraw it if this process is gone for this long")
	flags.StringVar(&f.agent, "agent", "", "the agent's name on the embedded runtime (default $"+agentNameVariable+")")
	flags.StringVar(&f.url, "url", "", "the address of a signoff serve (default $"+agentURLVariable+", or the embedded runtime)")
	flags.StringVar(&f.token, "token", "", "the agent's token; $"+agentTokenVariable+" keeps it out of the process list")
	flags.BoolVar(&f.allowHTTP, "allow-http", false, "let the token travel to another machine in clear text")
	completeWith(cmd, "tier", client.Roles)
}

func setting(flag, variable string) string {
	return cmp.Or(strings.TrimSpace(flag), strings.TrimSpace(os.Getenv(variable)))
}

// refuseEmpty keeps an unset shell variable, or a length of zero, from passing for a flag that was left out.
// That would mean no TLS, no limit or no filter.
func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		flag := cmd.Flag(name)
		span, isSpan := flag.Value.(*spanFlag)
		if flag.Changed && (isSpan && *span == 0 || strings.TrimSpace(flag.Value.String()) == "") {
			return misuse("--%s is empty or zero: give it a value, or leave it out", name)
		}
	}
	return nil
}

// stderrLog prints lines for the person who runs a command whose stdout belongs to a program.
func stderrLog(cmd *cobra.Command) func(string) {
	return func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), safetext.Line(line)) }
}

// connect makes an asker. It calls itself defaultAgent unless the flags or its token say otherwise.
func (f *askerFlags) connect(cmd *cobra.Command, defaultAgent string) (asker *agent.Asker, done func(), err error) {
	if err := refuseEmpty(cmd, "url", "token", "tier", "wait"); err != nil {
		return nil, nil, err
	}
	asker = &agent.Asker{
		Project: f.project, Log: stderrLog(cmd),
		Deadline: time.Duration(f.deadline), Wait: time.Duration(f.wait), Lease: time.Duration(f.lease),
	}
	if asker.Role, err = oneOf("--tier", f.tier, client.Roles); err != nil {
		return nil, nil, err
	}
	if min(asker.Deadline, asker.Lease) < store.MinWait || max(asker.Deadline, asker.Lease) > store.MaxWait {
		return nil, nil, misuse("--deadline and --lease must be between 1s and 365d")
	}
	if _, err := store.CleanName("a project", cmp.Or(strings.TrimSpace(f.project), "default")); err != nil {
		return nil, nil, askFailure(err)
	}
	address, token := setting(f.url, agentURLVariable), setting(f.token, agentTokenVariable)
	if address != "" || token != "" {
		return asker, func() {}, f.useServer(asker, address, token)
	}
	done, err = useEmbedded(cmd, asker, cmp.Or(setting(f.agent, agentNameVariable), defaultAgent))
	return asker, done, err
}

func (f *askerFlags) useServer(asker *agent.Asker, address, token string) error {
	switch {
	case address == "":
		return misuse("there is a token but no address: set %s, or unset %s to use the embedded runtime", agentURLVariable, agentTokenVariable)
	case token == "":
		return misuse("there is an address but no token: set %s to one from `signoff token create --agent NAME`", agentTokenVariable)
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return misuse("the token holds a space or a character that no token has: copy it again")
	case f.agent != "":
		return misuse("--agent is for the embedded runtime: on a server, the token names the agent")
	}
	url, err := login.ParseAddress(address, f.allowHTTP)
	if err != nil {
		return misuse("%w", err)
	}
	asker.API, asker.InboxCommand = client.New(url.String(), token, nil), "signoff --url "+url.String()
	return nil
}

func useEmbedded(cmd *cobra.Command, asker *agent.Asker, name string) (done func(), err error) {
	if _, err := store.CleanName("an agent", name); err != nil {
		return nil, askFailure(err)
	}
	// Once this process is done, nothing waits that a message could tell of.
	runtime, done, err := openAnnouncing(cmd, localInboxCommand, 0)
	if err != nil {
		return nil, err
	}
	asker.API, asker.InboxCommand = inProcess(runtime.AgentHandler(name), "local").api, localInboxCommand
	return done, nil
}

// askFailure words an error of the agent side or of the store's rules, and gives it its exit code.
func askFailure(err error) error {
	code := exitFailed
	switch {
	case err == nil:
		return nil
	case errors.Is(err, agent.ErrNotKnown):
		code = exitNotKnown
	case agent.Invalid(err):
		code = exitMisuse
	}
	return &exitError{code: code, cause: errors.New(agent.Explain(err))}
}
