// Package admin is the commands of whoever runs a runtime: serve, token, reviewers, audit, rules and prune.
package admin

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/cli/cmdutil"
	"signoff/internal/local/store"
	"signoff/internal/login"
)

const (
	serveHost = "127.0.0.1"
	servePort = "4747"
	// slackPatience is how long a stopping server waits for its last messages to leave.
	slackPatience = 2 * time.Second
)

type serveFlags struct {
	listen, cert, key, publicURL, rules string
	allowHTTP                           bool
}

// ServeCommand is `signoff serve`.
func ServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Put the embedded runtime on a port, for a team",
		Long: "Put the embedded runtime on a port. Every caller needs a token from `signoff token create`.\n" +
			"With " + cmdutil.WebhookVariable + " set, each new request is posted to Slack.",
		Example: "  signoff serve --listen :4747 --tls-cert cert.pem --tls-key key.pem \\\n" +
			"    --public-url https://signoff.example.com:4747",
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", net.JoinHostPort(serveHost, servePort),
		"the `host:port` to listen on; port 0 takes a free one")
	flags.StringVar(&f.cert, "tls-cert", "", "a PEM `file` with the certificate chain")
	flags.StringVar(&f.key, "tls-key", "", "a PEM `file` with its private key")
	flags.StringVar(&f.publicURL, "public-url", "",
		"the address that reviewers use, for links and Slack's messages (default: where it listens)")
	flags.StringVar(&f.rules, "rules", "", "the `file` of rules (default: rules.toml in signoff's config folder)")
	flags.BoolVar(&f.allowHTTP, "allow-http", false, "serve other machines without TLS, as behind a proxy that adds it")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command, _ []string) error {
	if err := cmdutil.RefuseEmpty(cmd, "tls-cert", "tls-key", "rules"); err != nil {
		return err
	}
	rules, err := f.rulesFile()
	if err != nil {
		return err
	}
	listener, err := f.open(cmd.Context())
	if err != nil {
		return err
	}
	defer listener.Close()
	own := f.ownURL(listener.Addr())
	public, err := login.ParseAddress(cmp.Or(f.publicURL, own), true)
	if err != nil {
		return cmdutil.Misuse("--public-url: %w", err)
	}
	inboxCommand := "signoff --url " + public.String()
	runtime, done, err := cmdutil.OpenAnnouncing(cmd, rules, inboxCommand, slackPatience)
	if err != nil {
		return err
	}
	defer done()
	fmt.Fprintf(cmd.ErrOrStderr(), `Listening on %s
  Reviewers:  %s=TOKEN %s
  Agents:     %s=TOKEN %s=%s signoff mcp
  Tokens:     signoff token create --reviewer NAME, or --agent NAME
`, own, login.TokenVariable, inboxCommand, cmdutil.AgentTokenVariable, cmdutil.AgentURLVariable, public)
	problem := runtime.Store.LoadRules()
	if problem != "" {
		cmdutil.StderrLog(cmd)("No rule allows anything until this is fixed: " + problem)
	}
	stopPruning := cmdutil.PruneByConfig(cmd.Context(), runtime.Store, func(err error) { cmdutil.Warn(cmd, err.Error()) })
	defer stopPruning()
	linkURL := ""
	if f.publicURL != "" {
		linkURL = public.String()
	}
	return runtime.Serve(cmd.Context(), listener, linkURL, log.New(cmd.ErrOrStderr(), "", log.LstdFlags))
}

func (f *serveFlags) rulesFile() (store.RulesFile, error) {
	if f.rules == "" {
		file := cmdutil.OwnRules()
		// Reviewers elsewhere do not change what holds for the whole team.
		file.Own = false
		return file, nil
	}
	path, err := filepath.Abs(f.rules)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return store.RulesFile{}, cmdutil.Misuse("--rules must name a file that is there: %w", err)
	}
	return store.RulesFile{Path: path, Required: true}, nil
}

// hostPort also takes a URL, a host alone, or a port alone, which stays on loopback.
func (f *serveFlags) hostPort() (host, port string) {
	text := strings.TrimSuffix(strings.TrimSpace(f.listen), "/")
	if _, rest, isURL := strings.Cut(text, "://"); isURL {
		text = rest
	}
	if _, err := strconv.Atoi(text); err == nil {
		return serveHost, text
	}
	host, port, err := net.SplitHostPort(text)
	if err == nil {
		return host, port
	}
	return cmp.Or(strings.Trim(text, "[]"), serveHost), servePort
}

func (f *serveFlags) open(ctx context.Context) (net.Listener, error) {
	host, port := f.hostPort()
	var config *tls.Config
	if f.cert != "" {
		pair, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key must be a PEM certificate and its key: %w", err)
		}
		config = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	} else if !login.Loopback(host) && !f.allowHTTP {
		return nil, cmdutil.Misuse("on %s tokens would travel in clear text: "+
			"give --tls-cert and --tls-key, or --allow-http behind a proxy that adds TLS", f.listen)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w: pick another address with --listen", err)
	}
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	return listener, nil
}

func (f *serveFlags) ownURL(bound net.Addr) string {
	host, _ := f.hostPort()
	name, err := os.Hostname()
	if err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		host = name
	}
	_, port, _ := net.SplitHostPort(bound.String()) // a TCP address always has one
	if f.cert == "" {
		return "http://" + net.JoinHostPort(host, port)
	}
	return "https://" + net.JoinHostPort(host, port)
}
