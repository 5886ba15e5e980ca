package ask

import (
	"cmp"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/local/store"
	"signoff/internal/login"
	"signoff/internal/span"
	"signoff/internal/xdg"
)

// gateFlags are what every front of the gate shares.
type gateFlags struct {
	url, token, agent, project, tier string
	allowHTTP                        bool
	deadline, wait, lease            span.Flag
	// slackPatience is how long the end waits for Slack. It needs none unless a request outlives the process.
	slackPatience time.Duration
}

// register takes a lease and a wait that are set already for the defaults.
func (f *gateFlags) register(cmd *cobra.Command) {
	f.deadline = span.Flag(store.DefaultDeadline)
	f.lease = cmp.Or(f.lease, span.Flag(store.DefaultLease))
	flags := cmd.Flags()
	flags.StringVar(&f.project, "project", "", "the project to file it under; a new name adds one")
	flags.StringVar(&f.tier, "tier", string(client.Standard),
		"the lowest tier that may answer: standard, senior or admin")
	flags.Var(&f.deadline, "deadline", "the time that each tier has before it goes to the next")
	flags.Var(&f.wait, "wait", "give up after this long in all (default: wait until it expires)")
	flags.Var(&f.lease, "lease", "withdraw it if this process is gone for this long")
	flags.StringVar(&f.agent, "agent", "",
		"the agent's name on the embedded runtime (default $"+cmdutil.AgentNameVariable+")")
	flags.StringVar(&f.url, "url", "",
		"the address of a signoff serve (default $"+cmdutil.AgentURLVariable+", or the embedded runtime)")
	flags.StringVar(&f.token, "token", "",
		"the agent's token; $"+cmdutil.AgentTokenVariable+" keeps it out of the process list")
	flags.BoolVar(&f.allowHTTP, "allow-http", false, "let the token travel to another machine in clear text")
	cmdutil.CompleteWith(cmd, "tier", client.Roles)
}

// connect makes a gate. It calls itself defaultAgent unless the flags or its token say otherwise.
// done sends the last reports and closes the store. Until then, writing to the command's stderr never blocks.
func (f *gateFlags) connect(cmd *cobra.Command, defaultAgent string) (gate *agent.Gate, done func(), err error) {
	settings, err := f.terms(cmd)
	if err != nil {
		return nil, nil, err
	}
	address, token, err := f.server()
	if err != nil {
		return nil, nil, err
	}
	// A caller that dies breaks the pipes. That must not kill this process before it withdraws what waits.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stderr := newLossyWriter(cmd.ErrOrStderr())
	cmd.SetErr(stderr)
	settings.Log = cmdutil.StderrLog(cmd)

	closeStore := func() {}
	if address != "" {
		err = useServer(&settings, address, token)
	} else {
		name := cmp.Or(cmdutil.Setting(f.agent, cmdutil.AgentNameVariable), defaultAgent)
		closeStore, err = f.useEmbedded(cmd, &settings, name)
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
	if err := cmdutil.RefuseEmpty(cmd, "url", "token", "tier", "wait"); err != nil {
		return agent.Settings{}, err
	}
	role, err := cmdutil.OneOf("--tier", f.tier, client.Roles)
	if err != nil {
		return agent.Settings{}, err
	}
	deadline, lease := time.Duration(f.deadline), time.Duration(f.lease)
	if min(deadline, lease) < store.MinWait || max(deadline, lease) > store.MaxWait {
		return agent.Settings{}, cmdutil.Misuse("--deadline and --lease must be between 1s and 365d")
	}
	_, err = store.CleanName("a project", cmp.Or(strings.TrimSpace(f.project), "default"))
	if err != nil {
		return agent.Settings{}, cmdutil.AskFailure(err)
	}
	return agent.Settings{
		Project: f.project, Role: role, Deadline: deadline, Lease: lease, Wait: time.Duration(f.wait),
	}, nil
}

// server is where the flags or the environment say to ask, with the token as it is sent. The address is empty for the
// embedded runtime. The token may be missing, since a hook can get it later.
func (f *gateFlags) server() (address, token string, err error) {
	address = cmdutil.Setting(f.url, cmdutil.AgentURLVariable)
	token = cmdutil.Setting(f.token, cmdutil.AgentTokenVariable)
	tokensAddress := cmdutil.Setting("", cmdutil.AgentURLVariable)
	switch {
	case address == "" && token == "":
		return "", "", nil
	case address == "":
		return "", "", cmdutil.Misuse("there is a token but no address: set %s, or unset %s to use the embedded runtime",
			cmdutil.AgentURLVariable, cmdutil.AgentTokenVariable)
	case f.agent != "":
		return "", "", cmdutil.Misuse("--agent is for the embedded runtime: on a server, the token names the agent")
	case token != "" && f.token == "" && tokensAddress != "" && !sameServer(tokensAddress, address):
		return "", "", cmdutil.Misuse("%s here belongs to %s, which is another address than --url: unset one of the two",
			cmdutil.AgentTokenVariable, cmdutil.AgentURLVariable)
	case token != "":
		token, err = login.CleanToken(token)
	}
	if err != nil {
		return "", "", cmdutil.Misuse("the token %w", err)
	}
	url, err := login.ParseAddress(address, f.allowHTTP)
	if err != nil {
		return "", "", cmdutil.Misuse("%w", err)
	}
	return url.String(), token, nil
}

func useServer(settings *agent.Settings, address, token string) error {
	if token == "" {
		return cmdutil.Misuse("there is an address but no token: set %s to one from `signoff token create --agent NAME`",
			cmdutil.AgentTokenVariable)
	}
	settings.API = client.New(address, token, nil)
	settings.Place = address
	settings.InboxCommand = "signoff --url " + address
	return nil
}

func (f *gateFlags) useEmbedded(cmd *cobra.Command, settings *agent.Settings, name string) (done func(), err error) {
	_, err = store.CleanName("an agent", name)
	if err != nil {
		return nil, cmdutil.AskFailure(err)
	}
	settings.Place, err = xdg.Store()
	if err != nil {
		return nil, err
	}
	runtime, done, err := cmdutil.OpenAnnouncing(cmd, cmdutil.OwnRules(), cmdutil.LocalInboxCommand, f.slackPatience)
	if err != nil {
		return nil, err
	}
	settings.API = cmdutil.InProcessClient(runtime.AgentHandler(name))
	settings.InboxCommand = cmdutil.LocalInboxCommand
	return done, nil
}

// logFailure prints err through the gate's log, where a stderr that nobody reads cannot hold up the exit.
func logFailure(gate *agent.Gate, err error) error {
	if err == nil {
		return nil
	}
	gate.Log("signoff: " + err.Error())
	return cmdutil.ExitWith(cmdutil.ExitCode(err))
}
