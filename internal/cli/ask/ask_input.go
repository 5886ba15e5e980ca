package ask

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/local"
	"signoff/internal/loop"
	"signoff/internal/textfile"
)

// draft makes the request that the command line describes.
func (f *askFlags) draft(cmd *cobra.Command, words []string) (client.NewRequest, error) {
	draft := client.NewRequest{Key: strings.TrimSpace(f.key), Question: strings.Join(words, " "), Choices: f.choices}
	draft.Asker.CarriesNote = true
	err := f.check(cmd, words)
	if err != nil {
		return draft, err
	}
	draft.Context, err = f.readContext(cmd)
	if err != nil || f.tool == "" {
		return draft, err
	}
	draft.Call = &client.HeldCall{Tool: f.tool}
	draft.Asker.CarriesChange = true
	draft.Call.Arguments, err = readJSON(cmd, "--arguments", f.arguments)
	return draft, err
}

func (f *askFlags) check(cmd *cobra.Command, words []string) error {
	if err := cmdutil.RefuseEmpty(cmd, "context", "id", "tool", "arguments"); err != nil {
		return err
	}
	isCall := f.tool != ""
	switch {
	case !isCall && cmd.Flag("arguments").Changed:
		return cmdutil.Misuse("--arguments belong to a call: name its tool with --tool")
	case !isCall && len(words) == 0:
		return cmdutil.Misuse(`there is no question: write one, as in signoff ask "Deploy?"`)
	case isCall && len(words) > 0:
		return cmdutil.Misuse("--tool asks about a call, in place of a question: say why with --context")
	case isCall && len(f.choices) > 0:
		return cmdutil.Misuse("--choice belongs to a question: a call is approved or rejected")
	case f.noWait && f.key == "":
		return cmdutil.Misuse("--no-wait needs --id KEY, by which a later run collects the answer")
	case f.noWait && f.wait != 0:
		return cmdutil.Misuse("--no-wait and --wait contradict each other: leave one out")
	case fromStdin(f.context) && fromStdin(f.arguments):
		return cmdutil.Misuse("--context and --arguments cannot both read stdin: give one of them as @FILE")
	}
	return nil
}

func fromStdin(value string) bool { return value == "-" || value == "@-" }

// readContext also takes plain words, as the reason for a call.
func (f *askFlags) readContext(cmd *cobra.Command) (json.RawMessage, error) {
	text := strings.TrimSpace(strings.TrimPrefix(f.context, "\ufeff"))
	switch {
	case text == "":
		return nil, nil
	case f.tool != "" && !fromStdin(text) && !strings.ContainsAny(text[:1], "{@"):
		return json.Marshal(map[string]string{"why": text})
	}
	return readJSON(cmd, "--context", f.context)
}

// readJSON reads a flag's value, which is JSON, @FILE, or - for stdin.
func readJSON(cmd *cobra.Command, flag, value string) (json.RawMessage, error) {
	var text []byte
	var err error
	path, isFile := strings.CutPrefix(value, "@")
	switch {
	case fromStdin(value):
		// Ctrl+C must end a read that would otherwise wait for ever.
		err = loop.Await(cmd.Context(), 0, func() (err error) {
			text, err = textfile.Read(cmd.InOrStdin(), local.MaxBodyBytes)
			return err
		})
	case isFile:
		text, err = textfile.ReadFile(path, local.MaxBodyBytes)
	default:
		text, err = textfile.Read(strings.NewReader(value), local.MaxBodyBytes)
	}
	if err != nil {
		return nil, cmdutil.Misuse("%s: %w", flag, err)
	}
	if !utf8.Valid(text) {
		return nil, cmdutil.Misuse("%s is not UTF-8: convert it, for example with iconv", flag)
	}
	var object json.RawMessage
	if err := json.Unmarshal(text, &object); err != nil {
		return nil, cmdutil.Misuse(`%s is not JSON (%w): write an object, such as '{"build":412}'`, flag, err)
	}
	return object, nil
}
