package agents_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

// savedEnvs lists the private files of installed hooks.
func (m *machine) savedEnvs() []string {
	files, err := filepath.Glob(filepath.Join(m.home, ".local/state/signoff/hooks/*"))
	require.NoError(m.t, err)
	return files
}

func TestInstalledHookAsksWithItsSavedTokenWhateverItsHostGivesIt(t *testing.T) {
	forEachEvent(t, gates, func(t *testing.T, team *machine, event hookEvent) {
		s := team.serve()
		token, stale := team.token("--agent", "ada-laptop"), team.token("--agent", "someone-else")
		m := team.elsewhere("SIGNOFF_URL="+s.url, "SIGNOFF_TOKEN="+token)
		printed := m.run("hook", "install", event.host, "--gate", "--yes")
		// To change a flag, the token need not be at hand.
		m.env = nil
		printed += m.run("hook", "install", event.host, "--gate", "--yes", "--url", s.url+"/", "--wait", "1h")
		assert.Contains(t, printed, "saved in ~/.local/state/signoff/hooks/"+event.host)
		assert.NotContains(t, m.settings(event.host), token)
		require.Len(t, m.savedEnvs(), 1)
		info, err := os.Stat(m.savedEnvs()[0])
		require.NoError(t, err)
		assert.EqualValues(t, 0o600, info.Mode().Perm())

		ben := team.reviewerOf(s, "Ben")
		for _, env := range [][]string{nil, {"SIGNOFF_TOKEN=" + stale, "SIGNOFF_URL=not an address"}} {
			hook := m.runInstalled(event, env...)
			ben.decide(hook.waitsOn(), client.Approve, "")
			assert.Equal(t, event.allowed, hook.answer())
		}
		assert.JSONEq(t, `["ada-laptop","ada-laptop"]`, team.audit().Get(`#(kind=="asked")#.agent`).Raw)

		printed += m.run("hook", "uninstall", event.host, "--yes")
		assert.Empty(t, m.savedEnvs())
		assert.NotContains(t, printed, token)
	})
}

func TestSavedTokenGoesToNoOtherAddress(t *testing.T) {
	team := newMachine(t)
	own, other := team.serve(), team.serve()
	m := team.agentOf(own)
	m.start("hook", "install", "claude", "--yes", "--url", other.url).exits(2).says("another address")
	m.run("hook", "install", "claude", "--gate", "--yes")
	m.env = nil

	m.writeFile(settingsFiles["claude"], strings.ReplaceAll(m.settings("claude"), own.url, other.url))
	assert.Contains(t, m.runInstalled(claudeGate).denies(claudeGate), "is for another address")
	assert.Contains(t, m.run("hook", "install", "claude", "--gate", "--yes", "--url", other.url), "No token is saved")
	assert.Contains(t, m.runInstalled(claudeGate).denies(claudeGate), "no token")
	assert.Empty(t, m.savedEnvs())
	assert.Empty(t, team.audit().Get(`#(kind=="asked")#`).Array())
}

func TestSavedTokenThatIsOpenSpoiltOrGoneStopsTheCallAndSaysWhy(t *testing.T) {
	team := newMachine(t)
	m := team.agentOf(team.serve())
	for cause, spoil := range map[string]func(path string) error{
		"is open to other accounts": func(path string) error { return os.Chmod(path, 0o640) },
		"is not a JSON object":      func(path string) error { return os.WriteFile(path, []byte("a-token"), 0o600) },
		"is gone":                   os.Remove,
	} {
		m.run("hook", "install", "claude", "--gate", "--yes")
		m.run("hook", "status")
		require.NoError(t, spoil(m.savedEnvs()[0]))
		assert.Contains(t, m.runInstalled(claudeGate, m.env...).denies(claudeGate), cause)
		assert.Contains(t, m.status(1), cause)
	}
}

func TestInstalledHookKeepsTheStoreAndRulesOfItsInstallation(t *testing.T) {
	forEachEvent(t, gates, func(t *testing.T, m *machine, event hookEvent) {
		m.env = []string{"XDG_DATA_HOME=" + m.home + "/data", "XDG_CONFIG_HOME=" + m.home + "/config"}
		m.writeFile("config/signoff/rules.toml", denyDeploys)
		m.run("hook", "install", event.host, "--gate", "--yes")
		assert.Contains(t, m.runInstalled(event).denies(event), "Not from here")
		assert.FileExists(t, m.home+"/data/signoff/signoff.db")
		assert.NoFileExists(t, m.storePath())

		m.env = nil
		m.run("hook", "uninstall", event.host, "--yes")
		assert.Empty(t, m.savedEnvs())
	})
}

const denyDeploys = "[[rule]]\ntool = \"Bash\"\nthen = \"deny\"\nreason = \"Not from here\"\n"

func TestCodexsHookTakesNoVariableFromAnotherTerminal(t *testing.T) {
	m := newMachine(t)
	m.writeFile(".config/signoff/rules.toml", denyDeploys)
	m.run("hook", "install", "codex", "--gate", "--yes")
	stale := []string{"SIGNOFF_TOKEN=old", "XDG_DATA_HOME=" + m.home + "/old", "XDG_CONFIG_HOME=" + m.home + "/old"}
	assert.Contains(t, m.runInstalled(codexGate, stale...).denies(codexGate), "Not from here")
	assert.NoDirExists(t, m.home+"/old")
}

func TestHookWithNothingSavedAsksWhereItsAgentsVariablesSay(t *testing.T) {
	team := newMachine(t)
	s := team.serve()
	m := team.elsewhere()
	m.run("hook", "install", "claude", "--yes")
	hook := m.runInstalled(claudeRelay, team.agentOf(s).env...)
	team.reviewerOf(s, "Ben").decide(hook.waitsOn(), client.Approve, "")
	assert.JSONEq(t, claudeRelay.allowed, hook.answer())
}
