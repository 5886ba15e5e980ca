package ask

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/agent/proxy"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/config"
	"signoff/internal/gc"
	"signoff/internal/lists"
	"signoff/internal/local/store"
	"signoff/internal/login"
	"signoff/internal/span"
	"signoff/internal/xdg"
)

type mcpFlags struct {
	gateFlags
	alwaysAsk, serverHeaders []string
	serverURL, serverName    string
	hold                     span.Flag
}

// MCPCommand is `signoff mcp`.
func MCPCommand() *cobra.Command {
	var f mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp [--always-ask PATTERN]... [--server-url URL | -- SERVER ARGS...]",
		Short: "Give an agent escalate_to_human, and hold another MCP server's tools for approval",
		Long: `Run an MCP server over stdio with the tool escalate_to_human.

Given another server's command or URL, stand in front of it: each call of a tool that matches a pattern
waits until a person approves it. With no pattern, every call waits, unless a rule decides it.`,
		Example: `  signoff mcp
  signoff mcp --always-ask 'stripe_*' -- ./payments-server --live
  signoff mcp --hold 50s --server-url https://db.example.com/mcp --server-header Authorization=DB_AUTH`,
		RunE: f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.alwaysAsk, "always-ask", nil,
		"hold the tools that match this `pattern`, with * and ?; repeat it, or use commas")
	flags.StringVar(&f.serverURL, "server-url", "", "stand in front of the Streamable HTTP server at this `URL`")
	flags.StringArrayVar(&f.serverHeaders, "server-header", nil,
		"send that server a header from the environment, as `NAME=VARIABLE`; repeat it")
	flags.StringVar(&f.serverName, "server-name", "", "the `name` that reviewers see (default: the server's own)")
	flags.Var(&f.hold, "hold", "after this long, tell the model to call again; the request stays open")
	return cmd
}

func (f *mcpFlags) run(cmd *cobra.Command, words []string) error {
	if err := f.check(cmd, words); err != nil {
		return err
	}
	settings := proxy.Config{Hold: time.Duration(f.hold), Version: cmd.Root().Version}
	var err error
	settings.Patterns, err = f.patterns()
	if err != nil {
		return err
	}
	if f.serverName != "" {
		settings.ServerName, err = store.CleanName("a server", f.serverName)
		if err != nil {
			return cmdutil.AskFailure(err)
		}
	}
	remote, err := f.remote()
	if err != nil {
		return err
	}
	address, _, err := f.server()
	if err != nil {
		return err
	}
	// No rule decides a question, and a signoff serve has rules of its own.
	if address == "" && (remote != nil || len(words) > 0) {
		if err := xdg.CheckMovedRules(); err != nil {
			return err
		}
	}
	gate, done, err := f.connect(cmd, "mcp")
	if err != nil {
		return err
	}
	defer done()
	settings.Gate = gate
	if remote != nil {
		remote.Log = gate.Log
		settings.Server = *remote
	} else if len(words) > 0 {
		settings.Server, err = serverCommand(words, cmd.ErrOrStderr())
		if err != nil {
			return logFailure(gate, err)
		}
	}
	gate.Log("Requests will wait in " + gate.Place + ". Open it with: " + gate.InboxCommand)
	// Every message takes fresh buffers and the live heap is tiny,
	// so at the usual pace it is collections that set the slowest calls.
	gc.SetPercent(400)
	return logFailure(gate, proxy.Run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), settings))
}

func (f *mcpFlags) check(cmd *cobra.Command, words []string) error {
	if err := cmdutil.RefuseEmpty(cmd, "server-url", "server-name", "hold"); err != nil {
		return err
	}
	hasServer := len(words) > 0 || f.serverURL != ""
	switch {
	case len(words) > 0 && cmd.ArgsLenAtDash() != 0:
		return cmdutil.Misuse("%q is not a flag: put the server's command after --, "+
			"and quote a pattern so that the shell leaves its * alone", words[0])
	case len(words) > 0 && f.serverURL != "":
		return cmdutil.Misuse("there is both --server-url and a command: run one signoff mcp for each server")
	case len(f.serverHeaders) > 0 && f.serverURL == "":
		return cmdutil.Misuse("--server-header needs --server-url")
	case len(f.alwaysAsk) > 0 && !hasServer:
		return cmdutil.Misuse("--always-ask needs a server to stand in front of: add -- SERVER ARGS, or --server-url")
	case f.serverName != "" && !hasServer:
		return cmdutil.Misuse("--server-name needs a server to name: add -- SERVER ARGS, or --server-url")
	}
	return nil
}

func (f *mcpFlags) patterns() ([]string, error) {
	written := strings.Split(strings.Join(f.alwaysAsk, ","), ",")
	patterns := lists.Filter(lists.Map(written, strings.TrimSpace), func(pattern string) bool { return pattern != "" })
	if len(f.alwaysAsk) > 0 && len(patterns) == 0 {
		return nil, cmdutil.Misuse("--always-ask is empty: give a tool's name, or leave the flag out to hold every call")
	}
	return patterns, nil
}

// serverCommand keeps signoff's settings and every reviewer's token out of the server's environment.
func serverCommand(words []string, stderr io.Writer) (proxy.Server, error) {
	withheld := []string{login.TokenVariable}
	// Without a home folder there is no file that could name more.
	if path, err := xdg.ConfigFile(); err == nil {
		settings, err := config.Read(path)
		if err != nil {
			return nil, err
		}
		for _, profile := range settings.Profiles {
			withheld = append(withheld, profile.TokenEnv)
		}
	}
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "SIGNOFF_") || slices.Contains(withheld, name)
	})
	return proxy.Command{Words: words, Env: environment, Stderr: stderr}, nil
}

// remote is nil without --server-url. Its errors quote no value, since any may be a secret in the wrong place.
func (f *mcpFlags) remote() (*proxy.Remote, error) {
	if f.serverURL == "" {
		return nil, nil
	}
	address, err := url.Parse(strings.TrimSpace(f.serverURL))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, cmdutil.Misuse("--server-url is not an http or https URL: write it like https://tools.example.com/mcp")
	}
	if address.User != nil {
		return nil, cmdutil.Misuse("--server-url holds a user name or password: send it with --server-header instead")
	}
	if address.Scheme == "http" && !login.Loopback(address.Hostname()) && !f.allowHTTP {
		return nil, cmdutil.Misuse("--server-url would carry calls and headers to %s in clear text: "+
			"use https, or pass --allow-http if you trust the network", address.Host)
	}
	remote := &proxy.Remote{URL: address, Header: http.Header{}}
	for _, pair := range f.serverHeaders {
		name, value, err := headerFromEnvironment(pair)
		if err != nil {
			return nil, err
		}
		remote.Header.Add(name, value)
	}
	return remote, nil
}

func headerFromEnvironment(pair string) (name, value string, err error) {
	name, variable, _ := strings.Cut(pair, "=")
	name = strings.TrimSpace(name)
	variable = strings.Trim(variable, " ${}")
	if name == "" || variable == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == ':' }) {
		return "", "", cmdutil.Misuse("write --server-header as NAME=VARIABLE, such as Authorization=DB_AUTH, " +
			"and put the header's value in that environment variable")
	}
	value = strings.TrimSpace(os.Getenv(variable))
	if value == "" {
		return "", "", cmdutil.Misuse("--server-header %s names an environment variable that is not set: "+
			"set it, in the MCP client's env if a client starts signoff", name)
	}
	if strings.ContainsAny(value, "\r\n") {
		return "", "", cmdutil.Misuse("the value for --server-header %s has more than one line: copy it again", name)
	}
	return name, value, nil
}
