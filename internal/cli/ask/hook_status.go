package ask

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"signoff/internal/agent/hook"
	"signoff/internal/agent/hook/setup"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/safetext"
	"signoff/internal/wording"
	"signoff/internal/xdg"
)

func hookStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status [HOST]",
		Short: "Say whether the hook works in this folder, and what it misses",
		Long: `Read each host's settings as it would in this folder, and say where requests go.
It exits 1 if a hook that is installed has a problem, or if none is installed.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cmdutil.CompleteFirstWith(hostNames()),
		RunE:              runHookStatus,
	}
}

func runHookStatus(cmd *cobra.Command, args []string) error {
	hosts := hook.Hosts
	if len(args) > 0 {
		host, err := hostNamed(args[0])
		if err != nil {
			return err
		}
		hosts = []*hook.Host{host}
	}
	installed, failing := false, false
	for n, host := range hosts {
		report, err := reportOn(host)
		if err != nil {
			return err
		}
		if n > 0 {
			fmt.Fprintln(cmd.OutOrStdout())
		}
		if err := report.print(cmd.OutOrStdout()); err != nil {
			return err
		}
		installed = installed || len(report.Hooks) > 0
		failing = failing || len(report.Hooks) > 0 && len(report.Problems) > 0
	}
	if failing || !installed {
		return cmdutil.ExitWith(cmdutil.ExitFailed)
	}
	return nil
}

// hookReport is a host's status in this folder, with where its hooks ask.
type hookReport struct {
	setup.Status
	host *hook.Host
	rows []reportRow
}

type reportRow struct{ label, text string }

func reportOn(host *hook.Host) (*hookReport, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	status, err := host.Status(folder)
	if err != nil {
		return nil, err
	}
	r := &hookReport{Status: status, host: host}
	for _, installed := range r.Hooks {
		r.add("Hook in", installed.File)
		r.follow(installed)
	}
	return r, nil
}

func (r *hookReport) add(label, text string) { r.rows = append(r.rows, reportRow{label, text}) }

func (r *hookReport) fault(cause, cure string) {
	r.Problems = append(r.Problems, setup.Problem{Cause: cause, Cure: cure})
}

// follow reads a hook's flags and variables as the hook would, and says where it asks. It opens nothing.
func (r *hookReport) follow(installed setup.Hook) {
	if installed.Computed {
		r.add("Requests", "not checked, since its command sets or uses variables")
		return
	}
	ownStore, _ := xdg.Store()
	defer keepVariables()()
	var f hookFlags
	cmd := &cobra.Command{}
	f.register(cmd, r.host)
	if err := f.check(cmd, installed.Flags); err != nil {
		r.fault("The hook cannot ask: "+err.Error()+".", "Correct the hook in "+installed.File+".")
		return
	}
	if err := cmp.Or(setVariables(r.Env), f.useSavedEnv(cmd)); err != nil {
		r.fault("The hook cannot ask: "+err.Error()+".", installed.Repair)
		return
	}
	if time.Duration(f.wait) >= installed.Timeout {
		r.fault(r.host.Title+" stops waiting for the hook before its --wait is over.", installed.Repair)
	}
	switch address, token, err := f.server(); {
	case err != nil:
		r.fault("The hook cannot ask: "+err.Error()+".", installed.Repair)
	case address != "":
		r.add("Requests", "go to "+address+", whose rules apply")
		r.followToken(&f, token, installed)
	default:
		r.followToStore(ownStore)
		if f.savedEnv == "" && r.host.StaleEnvironment {
			r.add("Note", "Another terminal's variables can change the store and rules, until you run install.")
		}
	}
}

// check finds the mistakes in a hook's command line.
func (f *hookFlags) check(cmd *cobra.Command, words []string) error {
	if err := cmd.ParseFlags(words); err != nil {
		return err
	}
	if cmd.Flags().NArg() > 0 {
		return cmdutil.Misuse("its command has a word that belongs to no flag")
	}
	_, err := f.terms(cmd)
	return err
}

// followToken says where the hook of a server gets its token.
func (r *hookReport) followToken(f *hookFlags, token string, installed setup.Hook) {
	saveToken := "Set " + cmdutil.AgentTokenVariable + " to an agent's token. " + installed.Repair
	switch {
	case token == "":
		r.fault("No token is saved for the hook, and "+cmdutil.AgentTokenVariable+" is not set here.", saveToken)
	case f.token != "" && f.savedEnv != "":
		r.add("Token", "saved in "+f.savedEnv)
	case f.token != "":
		r.add("Token", "in the hook's command")
	case r.host.StaleEnvironment:
		r.fault("No token is saved for the hook, and "+r.host.Title+" may give it another terminal's.", saveToken)
	default:
		r.add("Token", "not saved: "+r.host.Title+" must pass on "+cmdutil.AgentTokenVariable)
	}
}

// followToStore is told the store that `signoff --local` opens in this terminal.
func (r *hookReport) followToStore(ownStore string) {
	store, err := xdg.Store()
	if err != nil {
		r.fault("The hook has no store: "+err.Error()+".", "Set one of the two, and install again.")
		return
	}
	r.add("Requests", "wait in "+store)
	if store == ownStore {
		r.add("Inbox", cmdutil.LocalInboxCommand)
	} else {
		r.add("Inbox", "XDG_DATA_HOME="+filepath.Dir(filepath.Dir(store))+" "+cmdutil.LocalInboxCommand)
	}
	path := cmdutil.OwnRules().Path
	switch set, err := cmdutil.ReadRulesFile(path); {
	case errors.Is(err, fs.ErrNotExist):
		r.add("Rules", "none, as there is no "+path)
	case err != nil:
		cause, _, _ := strings.Cut(err.Error(), "\n")
		r.fault("The rules are broken: "+cause, "Correct "+path+". Until then, no rule allows a call.")
	default:
		r.add("Rules", wording.Count(set.Len(), "rule")+" in "+path)
		if len(set.Uses()) > 0 {
			r.add("Sets", strings.Join(set.Uses(), ", "))
		}
	}
}

func (r *hookReport) headline() string {
	job := "relay"
	if r.Gate {
		job = "gate"
	}
	switch {
	case len(r.Hooks) == 0:
		return "no hook is installed"
	case !r.Fires:
		return "the " + job + " is OFF in this folder"
	case len(r.Problems) > 0:
		return "the " + job + " is on, but has a problem"
	}
	return "the " + job + " is on in this folder"
}

// lines puts the problems first. Those with the same cure have it once.
func (r *hookReport) lines() (rows []reportRow) {
	for n, problem := range r.Problems {
		rows = append(rows, reportRow{"Problem", problem.Cause})
		if n+1 == len(r.Problems) || r.Problems[n+1].Cure != problem.Cure {
			rows = append(rows, reportRow{"Fix", problem.Cure})
		}
	}
	if len(r.Hooks) == 0 {
		return append(rows, reportRow{"To add it", "signoff hook install " + r.host.Name})
	}
	if r.Gate {
		rows = append(rows, reportRow{"Sees", "its tool calls, whether or not it would prompt"})
	} else {
		rows = append(rows, reportRow{"Sees", "only what it would prompt for (--gate sees more)"})
	}
	for _, missed := range r.Misses {
		rows = append(rows, reportRow{"Misses", missed})
	}
	if why := r.NoEvents; why != nil && r.Fires && !slices.Contains(r.Problems, *why) {
		rows = append(rows, reportRow{"Agents", "The tab cannot tell how its sessions stand. " + why.Cause + " " + why.Cure})
	}
	if r.Note != "" {
		rows = append(rows, reportRow{"Note", r.Note})
	}
	return slices.Concat(rows, r.rows)
}

func (r *hookReport) print(out io.Writer) error {
	const margin = 13
	text := r.host.Title + ": " + r.headline() + "\n"
	above := ""
	for _, row := range r.lines() {
		label := row.label
		if label == above && label != "Problem" {
			label = ""
		}
		above = row.label
		for _, line := range wrapWords(shortenHome(safetext.Line(row.text)), cmdutil.TerminalWidth(out)-margin) {
			text += fmt.Sprintf("  %-*s%s\n", margin-2, label, line)
			label = ""
		}
	}
	_, err := io.WriteString(out, text)
	return err
}

// wrapWords breaks only at spaces, so that a path stays whole. A command at the end stays on one line, to be copied.
func wrapWords(text string, width int) (lines []string) {
	prose, command, hasCommand := strings.Cut(text, "Run: ")
	words := strings.Fields(prose)
	if hasCommand {
		words = append(words, "Run: "+command)
	}
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// shortenHome writes ~ for the home folder where a path starts with it.
func shortenHome(text string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return text
	}
	return strings.ReplaceAll(" "+text, " "+filepath.Clean(home)+"/", " ~/")[1:]
}
