package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
	"signoff/internal/local/store"
)

func TestOneKeyGoesToAnAgentsPaneAndGivesTmuxNoToken(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	program, socket := need(t, "tmux"), filepath.Join(d.home, "s")
	tmux := func(args ...string) string {
		said, err := d.command(program, append([]string{"-S", socket, "-f", "/dev/null"}, args...)...).Output()
		require.NoError(t, err)
		return strings.TrimSpace(string(said))
	}
	// The Inbox finds this in place of tmux. It writes down what it was given.
	given := filepath.Join(d.home, "given")
	d.write("bin/tmux", fmt.Sprintf("#!/bin/sh\n{ echo \"$@\"; set; } >>%s\nexec %s \"$@\"\n", given, program))
	require.NoError(t, os.Chmod(filepath.Join(d.home, "bin/tmux"), 0o700))
	d.setenv("SHELL=/bin/sh", "PATH="+filepath.Join(d.home, "bin"))
	t.Cleanup(func() { tmux("kill-server") })
	pane := client.Pane{ID: tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "echo the agent is here; read line")}
	pane.Server = tmux("display", "-p", "#{socket_path},#{pid}")
	pane.Machine, _ = os.Hostname()
	report := func(task string, pane client.Pane) {
		d.Update(func(tx *store.Tx) error {
			return tx.ReportSession("claude", client.Session{ID: "s", State: client.SessionWorking, Task: task, Pane: pane})
		})
	}
	term := ptytest.Start(t, d.command(program, "-S", socket, "new-session", "-s", "inbox", binary), d.Options)
	term.Sees("Ada Okafor").Press("5")

	for why, other := range map[string]client.Pane{
		"on another machine, far":   {Machine: "far", Server: pane.Server, ID: pane.ID},
		"in another tmux server":    {Machine: pane.Machine, Server: socket + ",1", ID: pane.ID},
		"not the id of a tmux pane": {Machine: pane.Machine, Server: pane.Server, ID: pane.ID + ";"},
		"tmux could not go there":   {Machine: pane.Machine, Server: pane.Server, ID: "%99"},
	} {
		report(strings.ToUpper(why), other)
		term.Sees(strings.ToUpper(why)).Press("p").Sees(why)
	}
	report("Fix the tax", pane)
	term.Sees("Fix the tax").Press("p").Sees("the agent is here")

	tmux("switch-client", "-t", "inbox")
	d.Update(func(tx *store.Tx) error {
		_, _, err := tx.Ask("claude", client.NewRequest{Session: "s", Question: "Push it?"})
		return err
	})
	term.Sees("Push it?").Press("1").Sees("● Inbox").Press("p").Sees("the agent is here")
	text, err := os.ReadFile(given)
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(string(text), "switch-client -t %"))
	assert.NotContains(t, string(text), d.ada.Token)
}

func TestKindgisRunsAreListedBesideAnotherDeploymentsSessions(t *testing.T) {
	prod, staging := prodAndStaging(t, "")
	staging.OfferFeatures()
	run := prod.Add(order("P-1", 0)).Provenance.RunID
	staging.Add(order("S-1", 0))
	staging.Update(func(tx *store.Tx) error {
		return tx.ReportSession("claude", client.Session{ID: "s", State: client.SessionWorking, Task: "Fix the tax"})
	})
	term := prod.start("--all").Sees("P-1", "S-1").Press("5").Sees("Fix the tax", "of 3")
	assert.Regexp(t, `(?s)working +claude +Fix the tax +staging.*run `+run[:8]+` +prod`, term.Screen())
	term.Press("g", "j").CursorOn(run[:8]).Press("\r").Sees("P-1", "1 hidden").SeesNo("S-1")
}
