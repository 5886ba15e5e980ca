package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"signoff/internal/inbox"
	"signoff/internal/local/demo"
	"signoff/internal/login"
	"signoff/internal/safetext"
	"signoff/tui"
)

const (
	remotePoll   = 15 * time.Second
	embeddedPoll = 2 * time.Second
)

// inboxFlags are those of the Inbox itself.
type inboxFlags struct {
	filterFlags
	poll, sort string
	quiet      bool
}

var sortWords = []string{"waiting", "deadline"}

func (f *inboxFlags) register(cmd *cobra.Command) {
	f.filterFlags.register(cmd)
	cmd.Flags().StringVar(&f.poll, "poll", "", "how often to read, at least 1s (default 15s, or 2s on the embedded runtime)")
	cmd.Flags().StringVar(&f.sort, "sort", "waiting", "the order: waiting or deadline")
	cmd.Flags().BoolVar(&f.quiet, "quiet", false, "ring no bell and send no notification")
	completeWith(cmd, "sort", sortWords)
}

func (f *inboxFlags) options() (options tui.Options, err error) {
	options = tui.Options{Limit: f.limit, Quiet: f.quiet}
	if options.Filter, err = f.filter(); err != nil {
		return options, err
	}
	sort, err := oneOf("--sort", f.sort, sortWords)
	if sort == "deadline" {
		options.Sort = inbox.NearestDeadline
	}
	if poll := strings.ToLower(strings.ReplaceAll(f.poll, " ", "")); poll != "" && err == nil {
		if _, err := strconv.ParseFloat(poll, 64); err == nil {
			poll += "s"
		}
		if options.Poll, err = time.ParseDuration(poll); err != nil || options.Poll < time.Second {
			return options, misuse("--poll cannot be %q: give a time of at least a second, such as 15s or 2m", f.poll)
		}
	}
	return options, err
}

func inboxCommand() *cobra.Command {
	var logins loginFlags
	var flags inboxFlags
	cmd := &cobra.Command{
		Use:   "signoff [ID | LINK]",
		Short: "Approve or refuse what AI agents want to do",
		Long: `signoff is a terminal inbox for approving what AI agents want to do, on Kindgi or with no server.

With no command it opens the Inbox; with an id or a console link, on that approval.
It finds your login as Kindgi's own CLI does. In the Inbox, ? lists the keys.

Exit codes: 0 done, 1 failed or refused, 2 misuse, 3 an outcome is not known.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			references, err := parseReferences(args)
			if err != nil {
				if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
					return misuse("%q is neither a command nor an approval: did you mean `signoff %s`?", args[0], similar[0])
				}
				return err
			}
			options, err := flags.options()
			if err != nil {
				return err
			}
			c, err := logins.connect(references...)
			if errors.Is(err, login.ErrNone) && localStoreExists() {
				logins.Local = true
				options.Notice = "No Kindgi login was found, so this is the embedded runtime."
				c, err = logins.connect(references...)
			}
			if err != nil {
				return err
			}
			defer c.close()
			places, _, err := connections{c}.locate(cmd.Context(), references)
			if err != nil {
				return err
			}
			if len(places) > 0 {
				options.OpenID = places[0].id
			}
			options.Quiet = options.Quiet || logins.Config.Quiet
			return runInbox(cmd, c, options, &flags)
		},
		SuggestionsMinimumDistance: 2,
	}
	logins.register(cmd)
	flags.register(cmd)
	return cmd
}

func demoCommand() *cobra.Command {
	var flags inboxFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Open the Inbox on a throwaway runtime with sample agents",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := flags.options()
			if err != nil {
				return err
			}
			handler, stop, err := demo.Start(cmd.Context())
			if err != nil {
				return err
			}
			defer stop()
			c := inProcess(handler, "demo")
			c.origin = "The demo keeps nothing once it ends."
			c.link = func(id string) string { return id }
			if c.stateDir, err = os.MkdirTemp("", "signoff-demo-"); err != nil {
				return err
			}
			defer os.RemoveAll(c.stateDir)
			return runInbox(cmd, c, options, &flags)
		},
	}
	flags.register(cmd)
	return cmd
}

func runInbox(cmd *cobra.Command, c *connection, options tui.Options, flags *inboxFlags) (err error) {
	const instead = "`signoff list`, `signoff show` and `signoff decide` work without one"
	if !term.IsTerminal(os.Stdin.Fd()) || !isTerminal(os.Stdout) {
		return misuse("the Inbox needs a terminal, and there is none: over SSH, use ssh -t. %s", instead)
	}
	if os.Getenv("TERM") == "dumb" {
		return misuse("the Inbox needs a terminal that can move its cursor, and TERM is dumb. %s", instead)
	}
	if options.Filter.ProjectID, err = flags.findProject(cmd.Context(), c); err != nil {
		return err
	}
	options.API, options.Deployment, options.Origin, options.Link, options.JournalDir = c.api, c.title, c.origin, c.link, c.journalDir
	if options.Poll == 0 {
		if options.Poll = remotePoll; c.embedded {
			options.Poll = embeddedPoll
		}
	}

	unfinished, err := tui.Run(cmd.Context(), options, os.Stdin, os.Stdout)
	code := exitDone
	var report strings.Builder
	for _, batch := range unfinished {
		if len(batch.Items) > 1 {
			fmt.Fprintf(&report, "Batch %s on %s: %s.\n", batch.ID, c.title, batch.Summary())
		}
		for _, item := range batch.Items {
			if item.Outcome == inbox.NotKnown {
				code = exitNotKnown
				fmt.Fprintf(&report, "Not known: whether %s (%s) was %s. The next start reads what became of it.\n",
					safetext.Line(item.Subject), safetext.Line(item.ApprovalID), inbox.Past(batch.Verdict))
			}
		}
	}
	printUnlessStuck(report.String())
	if err != nil {
		return &exitError{code: max(code, exitFailed), cause: err}
	}
	return exitWith(code)
}

// printUnlessStuck gives up on a terminal that takes no output, so that the process cannot outlive it.
func printUnlessStuck(text string) {
	printed := make(chan struct{})
	go func() {
		defer close(printed)
		if text != "" {
			fmt.Print(text)
		}
	}()
	select {
	case <-printed:
	case <-time.After(time.Second):
	}
}
