package cli

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/local/store"
	"signoff/internal/login"
	"signoff/internal/span"
	"signoff/internal/xdg"
)

// The agent side has variables of its own, so that it can never pick up a reviewer's login.
const (
	agentURLVariable   = "SIGNOFF_URL"
	agentTokenVariable = "SIGNOFF_TOKEN"
	agentNameVariable  = "SIGNOFF_AGENT"

	localInboxCommand = "signoff --local"
)

// gateFlags are what every front of the gate shares.
type gateFlags struct {
	url, token, agent, project, tier string
	allowHTTP                        bool
	deadline, wait, lease            span.Flag
	// slackPatience is how long the end waits for Slack. It needs none unless a request outlives the process.
	slackPatience time.Duration
}

func (f *gateFlags) register(cmd *cobra.Command) {
	f.deadline = span.Flag(store.DefaultDeadline)
	f.lease = span.Flag(store.DefaultLease)
	flags := cmd.Flags()
	flags.StringVar(&f.project, "project", "", "the project to file it under; a new name adds one")
	flags.StringVar(&f.tier, "tier", string(client.Standard),
		"the lowest tier that may answer: standard, senior or admin")
	flags.Var(&f.deadline, "deadline", "the time that each tier has before it goes to the next")
	flags.Var(&f.wait, "wait", "give up after this long in all (default: wait until it expires)")
	flags.Var(&f.lease, "lease", "withdraw it if this process is gone for this long")
	flags.StringVar(&f.agent, "agent", "",
		"the agent's name on the embedded runtime (default $"+agentNameVariable+")")
	flags.StringVar(&f.url, "url", "",
		"the address of a signoff serve (default $"+agentURLVariable+", or the embedded runtime)")
	flags.StringVar(&f.token, "token", "",
		"the agent's token; $"+agentTokenVariable+" keeps it out of the process list")
	flags.BoolVar(&f.allowHTTP, "allow-http", false, "let the token travel to another machine in clear text")
	completeWith(cmd, "tier", client.Roles)
}

// connect makes a gate. It calls itself defaultAgent unless the flags or its token say otherwise.
// done sends the last reports and closes the store. Until then, writing to the command's stderr never blocks.
func (f *gateFlags) connect(cmd *cobra.Command, defaultAgent string) (gate *agent.Gate, done func(), err error) {
	settings, err := f.terms(cmd)
	if err != nil {
		return nil, nil, err
	}
	// A caller that dies breaks the pipes. That must not kill this process before it withdraws what waits.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stderr := &lossyWriter{out: cmd.ErrOrStderr()}
	cmd.SetErr(stderr)
	settings.Log = stderrLog(cmd)

	address := setting(f.url, agentURLVariable)
	token := setting(f.token, agentTokenVariable)
	closeStore := func() {}
	if address != "" || token != "" {
		err = f.useServer(&settings, address, token)
	} else {
		closeStore, err = f.useEmbedded(cmd, &settings, cmp.Or(setting(f.agent, agentNameVariable), defaultAgent))
	}
	if err != nil {
		stderr.flush()
		return nil, nil, err
	}
	gate = agent.NewGate(settings)
	return gate, func() {
		gate.Close()
		closeStore()
		stderr.flush()
	}, nil
}

// terms checks the flags that do not depend on where the gate asks.
func (f *gateFlags) terms(cmd *cobra.Command) (agent.Settings, error) {
	if err := refuseEmpty(cmd, "url", "token", "tier", "wait"); err != nil {
		return agent.Settings{}, err
	}
	role, err := oneOf("--tier", f.tier, client.Roles)
	if err != nil {
		return agent.Settings{}, err
	}
	deadline, lease := time.Duration(f.deadline), time.Duration(f.lease)
	if min(deadline, lease) < store.MinWait || max(deadline, lease) > store.MaxWait {
		return agent.Settings{}, misuse("--deadline and --lease must be between 1s and 365d")
	}
	_, err = store.CleanName("a project", cmp.Or(strings.TrimSpace(f.project), "default"))
	if err != nil {
		return agent.Settings{}, askFailure(err)
	}
	return agent.Settings{
		Project: f.project, Role: role, Deadline: deadline, Lease: lease, Wait: time.Duration(f.wait),
	}, nil
}

func (f *gateFlags) useServer(settings *agent.Settings, address, token string) error {
	switch {
	case address == "":
		return misuse("there is a token but no address: set %s, or unset %s to use the embedded runtime",
			agentURLVariable, agentTokenVariable)
	case token == "":
		return misuse("there is an address but no token: set %s to one from `signoff token create --agent NAME`",
			agentTokenVariable)
	case f.agent != "":
		return misuse("--agent is for the embedded runtime: on a server, the token names the agent")
	}
	token, err := login.CleanToken(token)
	if err != nil {
		return misuse("the token %w", err)
	}
	url, err := login.ParseAddress(address, f.allowHTTP)
	if err != nil {
		return misuse("%w", err)
	}
	settings.API = client.New(url.String(), token, nil)
	settings.Place = url.String()
	settings.InboxCommand = "signoff --url " + url.String()
	return nil
}

func (f *gateFlags) useEmbedded(cmd *cobra.Command, settings *agent.Settings, name string) (done func(), err error) {
	_, err = store.CleanName("an agent", name)
	if err != nil {
		return nil, askFailure(err)
	}
	settings.Place, err = xdg.Store()
	if err != nil {
		return nil, err
	}
	runtime, done, err := openAnnouncing(cmd, ownRules(), localInboxCommand, f.slackPatience)
	if err != nil {
		return nil, err
	}
	settings.API = inProcessClient(runtime.AgentHandler(name))
	settings.InboxCommand = localInboxCommand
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

// logFailure prints err through the gate's log, where a stderr that nobody reads cannot hold up the exit.
func logFailure(gate *agent.Gate, err error) error {
	if err == nil {
		return nil
	}
	gate.Log("signoff: " + err.Error())
	return exitWith(exitCode(err))
}
