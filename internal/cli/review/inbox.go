// Package review is the commands of a reviewer: the Inbox, demo, list, show, decide and standing.
package review

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/internal/cli/cmdutil"
	"signoff/internal/config"
	"signoff/internal/deployment"
	"signoff/internal/local/demo"
	"signoff/internal/login"
	"signoff/internal/query"
	"signoff/internal/span"
	"signoff/internal/wording"
	"signoff/tui"
)

// inboxFlags are those of the Inbox itself.
type inboxFlags struct {
	filterFlags
	pollText, sort string
	quiet          bool
	// poll is pollText, once options has checked it. It is zero if that is not given.
	poll time.Duration
}

const pollHelp = "how often to read Kindgi, at least 1s (default 15s); signoff's own runtime tells of changes at once"

var sortWords = []string{"waiting", "deadline"}

func (f *inboxFlags) register(cmd *cobra.Command) {
	f.filterFlags.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.pollText, "poll", "", pollHelp)
	flags.StringVar(&f.sort, "sort", "waiting", "the order: waiting or deadline")
	flags.BoolVar(&f.quiet, "quiet", false, "ring no bell and send no notification")
	cmdutil.CompleteWith(cmd, "sort", sortWords)
}

func (f *inboxFlags) options() (tui.Options, error) {
	filter, err := f.filter()
	if err != nil {
		return tui.Options{}, err
	}
	sort, err := cmdutil.OneOf("--sort", f.sort, sortWords)
	if err != nil {
		return tui.Options{}, err
	}
	options := tui.Options{Limit: f.limit, Quiet: f.quiet, Filter: filter}
	if sort == "deadline" {
		options.Sort = query.NearestDeadline
	}
	f.poll, err = parsePoll(f.pollText)
	return options, err
}

// parsePoll takes a bare number for seconds.
func parsePoll(text string) (time.Duration, error) {
	written := strings.TrimSpace(text)
	if written == "" {
		return 0, nil
	}
	if _, err := strconv.ParseFloat(written, 64); err == nil {
		written += "s"
	}
	poll, err := span.Parse(written)
	if err != nil || poll < time.Second {
		return 0, cmdutil.Misuse("--poll cannot be %q: give a time of at least a second, such as 15s or 2m", text)
	}
	return poll, nil
}

// InboxCommand is `signoff`.
func InboxCommand() *cobra.Command {
	var logins cmdutil.LoginFlags
	var flags inboxFlags
	cmd := &cobra.Command{
		Use:   "signoff [ID | LINK]",
		Short: "Approve or refuse what AI agents want to do",
		Long: `signoff is a terminal inbox for approving what AI agents want to do, on Kindgi or with no server.

With no command it opens the Inbox; with an id or a console link, on that approval.
It finds your login as Kindgi's own CLI does. In the Inbox, ? lists the keys.

Exit codes: 0 done, 1 failed or refused, 2 misuse, 3 an outcome is not known.`,
		Args:                       cobra.MaximumNArgs(1),
		ValidArgsFunction:          cobra.NoFileCompletions,
		SuggestionsMinimumDistance: 2,
		RunE:                       func(cmd *cobra.Command, args []string) error { return flags.open(cmd, args, &logins) },
	}
	logins.RegisterSeveral(cmd)
	flags.register(cmd)
	return cmd
}

func (f *inboxFlags) open(cmd *cobra.Command, args []string, logins *cmdutil.LoginFlags) error {
	references, err := parseReferences(args)
	if err != nil {
		if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
			return cmdutil.Misuse("%q is neither a command nor an approval: did you mean `signoff %s`?", args[0], similar[0])
		}
		return err
	}
	options, err := f.options()
	if err != nil {
		return err
	}
	all, err := logins.ConnectAll(references...)
	if errors.Is(err, login.ErrNone) && cmdutil.RequireStore() == nil {
		logins.Local = true
		options.Notice = "No Kindgi login was found, so this is the embedded runtime."
		all, err = logins.ConnectAll(references...)
	}
	if err != nil {
		return err
	}
	defer all.Close()
	places, doubts, err := locate(cmd.Context(), all, references)
	if err != nil {
		return err
	}
	if len(doubts) > 0 {
		options.Notice = wording.Capital(mayHaveItToo(doubts))
	}
	options.Elsewhere = findOtherStores(logins, all).waiting
	return f.run(cmd, all, places, logins.Config, options)
}

// DemoCommand is `signoff demo`.
func DemoCommand() *cobra.Command {
	var flags inboxFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Open the Inbox on a throwaway runtime with sample agents",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return flags.openDemo(cmd) },
	}
	flags.register(cmd)
	return cmd
}

func (f *inboxFlags) openDemo(cmd *cobra.Command) error {
	options, err := f.options()
	if err != nil {
		return err
	}
	settings, err := config.Load()
	if err != nil {
		return err
	}
	handler, stop, err := demo.Start(cmd.Context())
	if err != nil {
		return err
	}
	defer stop()
	stateDir, err := os.MkdirTemp("", "signoff-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stateDir)
	c := &cmdutil.Connection{Embedded: true, Deployment: deployment.New(deployment.Config{
		API: cmdutil.InProcessClient(handler), Name: "demo", Title: "demo", StateDir: stateDir,
		Origin: "The demo keeps nothing once it ends.",
		Link:   func(id string) string { return id },
	})}
	return f.run(cmd, cmdutil.Connections{c}, nil, settings, options)
}
