package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/local"
	"signoff/internal/safetext"
)

type askFlags struct {
	gateFlags
	context string
	json    bool
	help    ownHelp
}

// ownHelp takes --help away from cobra, which would exit 0: a question such as `run df -h` would pass for approved.
type ownHelp struct{ wanted bool }

func (*ownHelp) Type() string   { return "bool" }
func (*ownHelp) String() string { return "false" }

func (h *ownHelp) Set(string) error {
	h.wanted = true
	return nil
}

func askCommand() *cobra.Command {
	var f askFlags
	cmd := &cobra.Command{
		Use:   "ask QUESTION",
		Short: "Ask a person, and wait for the answer",
		Long: `Ask a person a yes-or-no question, and wait. What they type goes to stdout.

Exit codes: 0 approved, 4 rejected, 5 withdrawn or expired, 1 failed, 2 misuse, 3 not known.`,
		Example: `  signoff ask "Deploy build 412?" && ./deploy
  signoff ask "Send this?" --context @draft.json --tier senior --wait 2h`,
		RunE: f.run,
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.context, "context", "", "a JSON object for the reviewer to read; @FILE reads a file, and - reads stdin")
	cmd.Flags().BoolVar(&f.json, "json", false, "print how it ended as JSON, in place of the answer")
	cmd.Flags().VarPF(&f.help, "help", "h", "print this and exit 2, since only an approval exits 0").NoOptDefVal = "true"
	return cmd
}

func (f *askFlags) run(cmd *cobra.Command, args []string) error {
	if f.help.wanted {
		cmd.HelpFunc()(cmd, args)
		return exitWith(exitMisuse)
	} else if len(args) == 0 {
		return misuse(`there is no question: write one, as in signoff ask "Deploy?"`)
	}
	details, err := f.readContext(cmd)
	if err != nil {
		return err
	}
	gate, done, err := f.connect(cmd, "script")
	if err != nil {
		return err
	}
	defer done()
	ticket := gate.Ask(cmd.Context(), client.NewRequest{Question: strings.Join(args, " "), Context: details})
	request, err := ticket.Request, ticket.Err
	if cmd.Context().Err() != nil && request.Status != client.Withdrawn {
		return &exitError{code: exitNotKnown, cause: fmt.Errorf("interrupted, so do not go ahead; if the question still waits, it is withdrawn within %s", &f.lease)}
	} else if err != nil && cmd.Context().Err() == nil {
		return askFailure(err)
	}
	gate.Log(agent.Ending(request))
	if err := f.print(cmd.OutOrStdout(), request); err != nil {
		return err
	}
	switch request.Status {
	case client.Approved:
		return nil
	case client.Rejected:
		return exitWith(exitRejected)
	default:
		return exitWith(exitWithdrawn)
	}
}

func (f *askFlags) print(out io.Writer, request *client.Request) (err error) {
	if f.json {
		err = printJSON(out, request)
	} else if request.Answer != "" {
		_, err = fmt.Fprintln(out, safetext.Block(request.Answer))
	}
	return err
}

func (f *askFlags) readContext(cmd *cobra.Command) (json.RawMessage, error) {
	var source io.Reader
	switch path, isFile := strings.CutPrefix(f.context, "@"); {
	case f.context == "":
		return nil, refuseEmpty(cmd, "context")
	case path == "-":
		source = interruptible(cmd.Context(), cmd.InOrStdin())
	case isFile:
		file, err := os.Open(path)
		if err != nil {
			return nil, misuse("--context: %w", err)
		}
		defer file.Close()
		source = file
	default:
		source = strings.NewReader(f.context)
	}
	data, err := io.ReadAll(io.LimitReader(source, local.MaxBodyBytes+1))
	if err != nil {
		return nil, misuse("--context: %w", err)
	}
	if len(data) > local.MaxBodyBytes {
		return nil, misuse("--context is larger than %d MiB: send only what the reviewer needs", local.MaxBodyBytes>>20)
	}
	if !utf8.Valid(data) {
		return nil, misuse("--context is not UTF-8: convert it, for example with iconv")
	}
	var details json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &details); err != nil {
		return nil, misuse(`--context is not JSON (%w): write an object, such as '{"build":412}'`, err)
	}
	return details, nil
}

// interruptible lets Ctrl+C end a read that would otherwise wait for ever.
func interruptible(ctx context.Context, source io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, source)
		writer.CloseWithError(err)
	}()
	return reader
}
