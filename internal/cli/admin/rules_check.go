package admin

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/jsonvalue"
	"signoff/internal/loop"
	"signoff/internal/rules"
	"signoff/internal/safetext"
	"signoff/internal/textfile"
	"signoff/internal/wording"
)

// longestCheckedLine is more than a runtime takes in one request.
const longestCheckedLine = 4 << 20

func rulesCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Say what the rules make of each call on stdin",
		Long: "Read one call a line, as JSON with \"tool\" and \"arguments\", and print allow, ask or deny, a tab, " +
			"and why.\nA line may also give \"agent\", \"server\" and \"project\", and where the call runs:\n" +
			"\"folder\", \"root\", \"repo\" for a worktree, \"home\", and \"outside_sandbox\": true.",
		Example: `  echo '{"tool": "Bash", "arguments": {"command": "git status | head"}}' | signoff rules check
  signoff rules check --rules draft.toml < calls.jsonl`,
		Args: cobra.NoArgs,
		RunE: checkRules,
	}
}

func checkRules(cmd *cobra.Command, _ []string) error {
	set, err := readRulesToTry(cmd)
	if err != nil {
		return err
	}
	if cmdutil.IsTerminal(os.Stdin) {
		cmdutil.StderrLog(cmd)(fmt.Sprintf("Read %s. Type one call a line, as JSON, and end with Ctrl+D.",
			wording.Count(set.Len(), "rule")))
	}
	// A read of stdin cannot be interrupted, so a signal leaves it behind.
	err = loop.Await(cmd.Context(), 0, func() error { return checkCalls(cmd, set) })
	if cmd.Context().Err() != nil {
		return cmdutil.ExitWith(cmdutil.ExitFailed)
	}
	return err
}

// checkCalls answers a line that is no call too, so that the answers stay in step with the lines.
func checkCalls(cmd *cobra.Command, set *rules.Set) error {
	lines := bufio.NewScanner(textfile.NewReader(cmd.InOrStdin()))
	lines.Buffer(nil, longestCheckedLine)
	var firstMistake error
	number := 0
	for lines.Scan() {
		number++
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		call, err := readCall(line)
		ruling := set.Judge(call)
		if err != nil {
			ruling = rules.Ruling{Verdict: rules.Ask, Reason: fmt.Sprintf("line %d %v", number, err)}
		}
		if err != nil && firstMistake == nil {
			firstMistake = fmt.Errorf(`%s: write each call on one line, as {"tool": "…", "arguments": {…}}`, ruling.Reason)
		}
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\t%s\n", ruling.Verdict, safetext.Line(ruling.Why())); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d MiB, which no call can be", number+1, longestCheckedLine>>20)
	}
	return errors.Join(lines.Err(), firstMistake)
}

func readCall(line []byte) (rules.Call, error) {
	if !json.Valid(line) {
		return rules.Call{}, errors.New("is not JSON")
	}
	fields := jsonvalue.Parse(string(line))
	arguments := fields.Get("arguments")
	switch {
	case len(fields.Repeats()) > 0:
		return rules.Call{}, errors.New("repeats a key")
	case fields.Get("tool").Type != jsonvalue.String && fields.Get("question").Type != jsonvalue.String:
		return rules.Call{}, errors.New("names no tool")
	case arguments.Type != jsonvalue.Object && arguments.Type != jsonvalue.Absent:
		return rules.Call{}, errors.New("has arguments that are not an object")
	}
	name := func(key string) string { return strings.TrimSpace(fields.Get(key).Text) }
	place, err := readPlace(fields)
	return rules.Call{
		Tool: name("tool"), Agent: name("agent"), Server: name("server"), Project: cmp.Or(name("project"), place.Project()),
		Arguments: json.RawMessage(arguments.Text),
		Setting:   client.Setting{Place: place, OutsideSandbox: name("outside_sandbox") == "true"},
	}, err
}

// readPlace takes a line's folders as they are written, so they need not exist on this machine.
func readPlace(fields jsonvalue.Value) (place client.Place, err error) {
	place.Home, _ = os.UserHomeDir() // without one, paths that start with ~ are not known
	read := func(key, fallback string) string {
		written := fields.Get(key).Text
		if written == "" || written == "null" {
			return fallback
		}
		folder, isWhole := client.Place{Home: place.Home}.Resolve(written)
		if !isWhole {
			err = fmt.Errorf("has a %s that is not a whole path", key)
		}
		return folder
	}
	place.Home = read("home", place.Home)
	place.Root = read("root", read("repo", ""))
	place.Repo = read("repo", place.Root)
	place.Folder = read("folder", place.Root)
	if err == nil && place.Root != "" && !client.Within(place.Folder, place.Root) {
		place.Root, place.Repo = "", ""
	}
	return place, err
}
