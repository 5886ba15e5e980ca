// Package ask is the commands of an agent that needs an answer: ask, mcp and hook.
package ask

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/loop"
	"signoff/internal/safetext"
)

// The exit codes that only ask has.
const (
	exitRejected  = 4
	exitWithdrawn = 5
	exitPending   = 6
	// exitChanged is not 0, so that a script that knows nothing of changes does not run what it asked about.
	exitChanged = 7
)

// statusChanged does for --json what exitChanged does: a script that looks only for approved runs nothing.
const statusChanged client.Status = "changed"

// durableSlackPatience leaves time for one post to wait its turn.
const durableSlackPatience = 3 * time.Second

type askFlags struct {
	gateFlags
	context, key, tool, arguments string
	choices                       []string
	json, noWait                  bool
	help                          ownHelp
}

// ownHelp takes --help away from cobra, which would exit 0: a question such as `run df -h` would pass for approved.
type ownHelp struct{ wanted bool }

func (*ownHelp) Type() string   { return "bool" }
func (*ownHelp) String() string { return "false" }

func (h *ownHelp) Set(string) error {
	h.wanted = true
	return nil
}

// Command is `signoff ask`.
func Command() *cobra.Command {
	var f askFlags
	cmd := &cobra.Command{
		Use:   "ask QUESTION",
		Short: "Ask a person, and wait for the answer",
		Long: `Ask a person a question, or to approve a tool call, and wait. What they type goes to stdout.

Exit codes: 0 approved, 4 rejected, 5 withdrawn or expired, 1 failed, 2 misuse, 3 not known,
6 still waiting (with --id), 7 approved with other arguments, which go to stdout (with --tool).`,
		Example: `  signoff ask "Deploy build 412?" && ./deploy
  signoff ask "Send this?" --context @draft.json --tier senior --wait 2h
  signoff ask "Which region?" --choice eu --choice us
  signoff ask --tool shop.refund --arguments '{"cents":500}' --context "It arrived broken"
  signoff ask "Deploy build 412?" --id deploy-412 --no-wait`,
		RunE: f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.context, "context", "",
		"a JSON object for the reviewer to read, @FILE, or - for stdin; with --tool, also plain words")
	flags.StringArrayVar(&f.choices, "choice", nil, "an `answer` that the reviewer can pick; repeat it")
	flags.StringVar(&f.tool, "tool", "", "ask about a call of the tool of this `name`, in place of a question")
	flags.StringVar(&f.arguments, "arguments", "{}", "the call's arguments: a JSON object, @FILE, or - for stdin")
	flags.StringVar(&f.key, "id", "", "keep the request open past this process; a run with the same `key` finds it")
	flags.BoolVar(&f.noWait, "no-wait", false, "with --id, exit 6 at once if there is no answer yet")
	flags.BoolVar(&f.json, "json", false, "print how it stands as JSON, in place of the answer")
	flags.VarPF(&f.help, "help", "h", "print this and exit 2, since only an approval exits 0").NoOptDefVal = "true"
	return cmd
}

func (f *askFlags) run(cmd *cobra.Command, words []string) error {
	if f.help.wanted {
		cmd.HelpFunc()(cmd, words)
		return cmdutil.ExitWith(cmdutil.ExitMisuse)
	}
	ctx, stop := agent.WhileParentLives(cmd.Context())
	defer stop()
	draft, err := f.draft(cmd, words)
	if err != nil {
		return err
	}
	if draft.Key != "" {
		f.slackPatience = durableSlackPatience
	}
	gate, done, err := f.connect(cmd, "script")
	if err != nil {
		return err
	}
	defer done()

	ticket := gate.Open(ctx, draft)
	if !f.noWait {
		ticket.Wait(ctx)
	} else if ticket.Pending() {
		ticket.Announce()
	}
	ticket.Take(ctx)
	if ctx.Err() != nil {
		gate.Log(fmt.Sprintf("Stopped: %v.", context.Cause(ctx)))
	}
	switch {
	case ticket.Err == nil || ctx.Err() != nil && ticket.Request.Status == client.Withdrawn:
		return cmdutil.ExitWith(f.tell(cmd, gate, ticket))
	case ctx.Err() != nil:
		gate.Log("The answer is not known, so do not go ahead.")
		return cmdutil.ExitWith(cmdutil.ExitNotKnown)
	}
	return logFailure(gate, cmdutil.AskFailure(ticket.Err))
}

// tell says how the request stands, and returns the exit code for that.
func (f *askFlags) tell(cmd *cobra.Command, gate *agent.Gate, ticket *agent.Ticket) int {
	code := exitCodeOf(ticket)
	switch code {
	case exitPending:
		gate.Log("There is no answer yet, and the request stays open. Run the same command again to collect it.")
	case exitChanged:
		gate.Log(agent.Ending(ticket.Request) + " Run only those, which are on stdout. " + ticket.Note())
	default:
		gate.Log(agent.Ending(ticket.Request))
	}
	// The exit code is the decision, and a stdout that takes nothing does not change it.
	err := loop.Await(cmd.Context(), flushPatience, func() error { return f.print(cmd.OutOrStdout(), ticket) })
	if err != nil {
		gate.Log(fmt.Sprintf("The answer could not be written to stdout (%v). It was: %s", err, ticket.Note()))
	}
	return code
}

func exitCodeOf(ticket *agent.Ticket) int {
	switch {
	case ticket.Pending():
		return exitPending
	case ticket.Approved() && ticket.Request.Arguments != nil:
		return exitChanged
	case ticket.Approved():
		return cmdutil.ExitDone
	case ticket.Request.Status == client.Rejected:
		return exitRejected
	}
	return exitWithdrawn
}

func (f *askFlags) print(out io.Writer, ticket *agent.Ticket) (err error) {
	request := *ticket.Request
	if ticket.Approved() && request.Arguments != nil {
		request.Status = statusChanged
	}
	switch {
	case f.json:
		err = cmdutil.PrintJSON(out, request)
	case request.Status == statusChanged:
		_, err = fmt.Fprintf(out, "%s\n", safetext.JSON(request.Arguments))
	case request.Choice != "":
		_, err = fmt.Fprintln(out, safetext.BlockWithSecrets(request.Choice))
	case ticket.Note() != "":
		_, err = fmt.Fprintln(out, safetext.BlockWithSecrets(ticket.Note()))
	}
	return err
}
